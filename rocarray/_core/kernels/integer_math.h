// Integer operations. Each is defined for every input, and gives NumPy's result.

#include "basic_math.h"

namespace math {

template <class T> RA_INLINE bool is_negative(T a) {
    if constexpr (traits::signed_integer<T>) return a < 0;
    else return false;
}

template <class T> RA_INLINE traits::Word<T> magnitude(T a) { return is_negative(a) ? 0 - wrapping(a) : wrapping(a); }

// -1, 0 or 1 as a is below, equal to or above b, where no one type holds both.
RA_INLINE i32 compare(i64 a, u64 b) { return ((a >= 0) & (u64(a) > b)) - ((a < 0) | (u64(a) < b)); }
RA_INLINE i32 compare(u64 a, i64 b) { return -compare(b, a); }

// Rounds toward zero; b is not 0. A floating-point quotient truncates to the right integer if the format has bits
// to spare, and it vectorizes. Most GPUs are too slow at f64 to gain by that.
template <class T> RA_INLINE T truncated_quotient(T a, T b) {
    if constexpr (sizeof(T) <= 2) {
        return T(i32(f32(a) / f32(b)));
    } else if constexpr (sizeof(T) == 4 && !ON_GPU) {
        return cast<T>(f64(a) / f64(b));
    } else {
        const bool negates = is_negative(b) & (b == T(-1));  // the most negative a would trap
        const T quotient = a / (negates ? T(1) : b);
        return negates ? T(0 - wrapping(quotient)) : quotient;
    }
}

// Division by zero gives zero for both quotient and remainder.
template <class T> RA_INLINE Pair<T> truncated_divmod(T a, T b) {
    const T divisor = T(b + (b == 0)), quotient = truncated_quotient(a, divisor);
    return {b == 0 ? T(0) : quotient, T(wrapping(a) - wrapping(quotient) * wrapping(divisor))};
}

template <class T> RA_INLINE Pair<T> integer_divmod(T a, T b) {
    const Pair<T> truncated = truncated_divmod(a, b);
    const bool above_floor = (truncated.second != 0) & is_negative(T(a ^ b));
    return {T(truncated.first - above_floor), T(truncated.second + (above_floor ? b : T(0)))};
}

// A negative exponent, which NumPy refuses, gives the integer part of the true power.
template <class T> RA_INLINE T integer_power(T a, T b) {
    if (is_negative(b) && magnitude(a) != 1) return 0;
    traits::Word<T> result = 1, square = wrapping(a);
    for (auto exponent = magnitude(b); exponent != 0; exponent >>= 1, square *= square) {
        if (exponent & 1) result *= square;
    }
    return T(result);
}

template <class T> RA_INLINE traits::Word<T> gcd(T a, T b) {
    auto larger = magnitude(a), smaller = magnitude(b);
    while (smaller != 0) {
        const auto rest = larger % smaller;
        larger = smaller;
        smaller = rest;
    }
    return larger;
}

template <class T> RA_INLINE T lcm(T a, T b) {
    const auto common = gcd(a, b);
    return common == 0 ? T(0) : T(magnitude(a) / common * magnitude(b));
}

// A count that is negative or not below the width shifts every bit out.
template <class T> RA_INLINE T left_shift(T a, T b) {
    constexpr u32 width = 8 * sizeof(T);
    const T shifted = T(wrapping(a) << (wrapping(b) % width));
    return wrapping(b) < width ? shifted : T(0);
}

template <class T> RA_INLINE T right_shift(T a, T b) {
    constexpr u32 width = 8 * sizeof(T);
    const T shifted = T(a >> (wrapping(b) % width));
    return wrapping(b) < width ? shifted : T(is_negative(a) ? -1 : 0);
}

// Sums neighbouring bits, then pairs, then nibbles; the product gathers the bytes' counts in the top one.
template <class Word> RA_INLINE u8 count_bits(Word bits) {
    constexpr Word ones = ~Word(0);
    bits -= bits >> 1 & ones / 3;
    bits = (bits & ones / 5) + (bits >> 2 & ones / 5);
    bits = (bits + (bits >> 4)) & ones / 17;
    return u8(bits * (ones / 255) >> (8 * sizeof(Word) - 8));
}

}  // namespace math
