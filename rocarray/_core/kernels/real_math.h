// Operations on f32 and f64: the device's math library, and what NumPy has beyond it.

#include "basic_math.h"

namespace math {

#define RA_ONE(T) (T a)
#define RA_TWO(T) (T a, T b)
#define RA_THREE(T) (T a, T b, T c)
#define RA_UNARY(name) RA_LIBRARY(name, RA_ONE, (a))
#define RA_BINARY(name) RA_LIBRARY(name, RA_TWO, (a, b))

RA_INSTRUCTION(fabs, RA_ONE, (a))
RA_INSTRUCTION(sqrt, RA_ONE, (a))
RA_INSTRUCTION(floor, RA_ONE, (a))
RA_INSTRUCTION(ceil, RA_ONE, (a))
RA_INSTRUCTION(trunc, RA_ONE, (a))
RA_INSTRUCTION(rint, RA_ONE, (a))
RA_INSTRUCTION(copysign, RA_TWO, (a, b))
RA_INSTRUCTION(fma, RA_THREE, (a, b, c))
RA_UNARY(exp) RA_UNARY(exp2) RA_UNARY(cbrt)
RA_UNARY(log) RA_UNARY(log2) RA_UNARY(log10)
RA_UNARY(sin) RA_UNARY(cos) RA_UNARY(tan) RA_UNARY(asin) RA_UNARY(acos) RA_UNARY(atan)
RA_UNARY(sinh) RA_UNARY(cosh) RA_UNARY(tanh) RA_UNARY(asinh) RA_UNARY(acosh) RA_UNARY(atanh)
RA_BINARY(atan2) RA_BINARY(pow) RA_BINARY(fmod)

// AMD's library gives +0 for -0.
namespace library {
RA_UNARY(expm1) RA_UNARY(log1p)
}
RA_INLINE f32 expm1(f32 a) { return copysign(library::expm1(a), a); }
RA_INLINE f64 expm1(f64 a) { return copysign(library::expm1(a), a); }
RA_INLINE f32 log1p(f32 a) { return copysign(library::log1p(a), a); }
RA_INLINE f64 log1p(f64 a) { return copysign(library::log1p(a), a); }

constexpr f64 PI = 3.141592653589793, LN2 = 0.6931471805599453;
constexpr f64 LOG2_E = 1.4426950408889634, LOG10_E = 0.4342944819032518;

// One constant for each format.
template <class T> RA_INLINE T by_format(f32 single, f64 twice) { return sizeof(T) == 4 ? T(single) : T(twice); }
template <class T> RA_INLINE T infinity() { return T(bit_cast<f32>(0x7f800000u)); }
template <class T> RA_INLINE T not_a_number() { return T(bit_cast<f32>(0x7fc00000u)); }

template <class T> RA_INLINE bool is_inf(T a) {
    if constexpr (traits::complex<T>) return is_inf(a.re) | is_inf(a.im);
    else return fabs(a) == infinity<T>();
}

template <class T> RA_INLINE bool is_finite(T a) {
    if constexpr (traits::complex<T>) return is_finite(a.re) & is_finite(a.im);
    else return fabs(a) < infinity<T>();
}

template <class T> RA_INLINE bool sign_bit(T a) { return bit_cast<traits::Word<T>>(a) >> (8 * sizeof(T) - 1); }
template <class T> RA_INLINE T sign(T a) { return a > 0 ? T(1) : a < 0 ? T(-1) : fabs(a); }
template <class T> RA_INLINE T heaviside(T a, T at_zero) { return a > 0 ? T(1) : a < 0 ? T(0) : a == 0 ? at_zero : a; }

// Scaling by a power of two keeps the squares in range, and unlike the library's routine this vectorizes.
template <class T> RA_INLINE T hypot(T a, T b) {
    const T size = fabs(a) + fabs(b), limit = by_format<T>(0x1p48f, 0x1p480), step = by_format<T>(0x1p90f, 0x1p600);
    const bool large = size > limit, small = size < 1 / limit;
    const T scale = large ? 1 / step : small ? step : 1, x = a * scale, y = b * scale;
    const T length = sqrt(x * x + y * y) * (large ? step : small ? 1 / step : 1);
    return is_inf(a) | is_inf(b) ? infinity<T>() : length;
}

// Python's floor division and remainder. The remainder is exact, and the quotient is derived from it.
template <class T> RA_LARGE Pair<T> divmod(T a, T b) {
    T rest = fmod(a, b);
    if (b == 0) return {a / b, rest};
    T quotient = (a - rest) / b;
    if (rest != 0 && (rest < 0) != (b < 0)) {
        rest += b;
        quotient -= 1;
    }
    const T below = floor(quotient), whole = quotient - below > T(0.5) ? below + 1 : below;
    return {quotient == 0 ? copysign(T(0), a / b) : whole, rest == 0 ? copysign(T(0), b) : rest};
}

template <class T> RA_INLINE Pair<T> modf(T a) {
    const T whole = trunc(a);
    return {copysign(is_inf(a) ? T(0) : a - whole, a), whole};
}

template <class T> RA_INLINE Pair<T, i32> frexp(T a) {
    using Word = traits::Word<T>;
    constexpr i32 fraction_bits = sizeof(T) == 4 ? 23 : 52, bias_of_half = sizeof(T) == 4 ? 126 : 1022;
    const bool tiny = fabs(a) < T(0x1p-64), unchanged = (a == 0) | !is_finite(a);
    const Word bits = bit_cast<Word>(a * (tiny ? T(0x1p64) : T(1))), field = bit_cast<Word>(infinity<T>());
    const i32 exponent = i32((bits & field) >> fraction_bits) - bias_of_half - (tiny ? 64 : 0);
    const T fraction = bit_cast<T>((bits & ~field) | Word(bias_of_half) << fraction_bits);
    return {unchanged ? a : fraction, unchanged ? 0 : exponent};
}

// The power of two is applied in two halves, each a normal number. Only the second product can round.
template <class T> RA_INLINE T ldexp(T a, i64 doublings) {
    using Word = traits::Word<T>;
    constexpr i32 fraction_bits = sizeof(T) == 4 ? 23 : 52, bias = sizeof(T) == 4 ? 127 : 1023, reach = bias + 60;
    const Pair<T, i32> parts = frexp(a);
    const i32 exponent = clip(parts.second + i32(clip<i64>(doublings, -4096, 4096)), -reach, reach);
    const i32 half = exponent / 2;
    const T exact = parts.first * bit_cast<T>(Word(bias + half) << fraction_bits);
    return exact * bit_cast<T>(Word(bias + exponent - half) << fraction_bits);
}

// The bits of the neighbour of a, whose own bits are given, in the direction of b.
template <class Bits, class T> RA_INLINE Bits step_toward(Bits bits, T a, T b) {
    const Bits from_zero = b < 0 ? Bits(Bits(1) << (8 * sizeof(Bits) - 1) | 1) : Bits(1);
    return a == 0 ? from_zero : (a < b) == (a > 0) ? Bits(bits + 1) : Bits(bits - 1);
}

template <class T> RA_INLINE T nextafter(T a, T b) {
    const T next = bit_cast<T>(step_toward(bit_cast<traits::Word<T>>(a), a, b));
    return is_nan(a) ? a : (a == b) | is_nan(b) ? b : next;
}

template <class Half> RA_INLINE Half next_half(Half stored, Half toward) {
    const f32 a = widen_half(stored), b = widen_half(toward);
    return {is_nan(a) ? stored.bits : (a == b) | is_nan(b) ? toward.bits : step_toward(stored.bits, a, b)};
}

RA_INLINE f16 nextafter(f16 stored, f16 toward) { return next_half(stored, toward); }
RA_INLINE bf16 nextafter(bf16 stored, bf16 toward) { return next_half(stored, toward); }

// NumPy measures away from zero, except for float16, where it measures upward.
template <class T> RA_INLINE T spacing(T a) { return nextafter(a, a < 0 ? -infinity<T>() : infinity<T>()) - a; }

RA_INLINE f32 spacing(f16 stored) {
    const f32 a = widen_half(stored);
    return is_inf(a) ? not_a_number<f32>() : widen_half(nextafter(stored, f16{0x7c00})) - a;
}

RA_INLINE f32 spacing(bf16 stored) {
    return widen_half(nextafter(stored, bf16{u16((stored.bits & 0x8000) | 0x7f80)})) - widen_half(stored);
}

// Equal arguments are set apart because the difference of two infinities is NaN.
template <class T> RA_INLINE T logaddexp(T a, T b) {
    return a == b ? a + T(LN2) : maximum(a, b) + log1p(exp(-fabs(a - b)));
}

template <class T> RA_INLINE T logaddexp2(T a, T b) {
    return a == b ? a + 1 : maximum(a, b) + T(LOG2_E) * log1p(exp2(-fabs(a - b)));
}

// The square root as pow(a, 0.5) has it: positive for -0 and for minus infinity.
template <class T> RA_INLINE T power_root(T a) { return sqrt(is_inf(a) ? infinity<T>() : a + 0); }

// 1 / (a * b) for a and b on the same side of 1, right even where the product alone would overflow or be subnormal.
template <class T> RA_INLINE T reciprocal_of_product(T a, T b) {
    const T scale = fabs(a) > 1 ? T(0x1p-60) : T(0x1p60);
    return scale / (a * scale * b);
}

}  // namespace math
