// Rounding in a chosen direction: round to nearest, find out on which side the exact value lies, and step if need be.

#include "math.h"

// Calls a macro with each direction's suffix and value.
#define __RA_DIRECTIONS(each, ...)                                              \
    each(_rn, __ra::NEAREST, __VA_ARGS__) each(_rz, __ra::TO_ZERO, __VA_ARGS__) \
    each(_ru, __ra::UP, __VA_ARGS__) each(_rd, __ra::DOWN, __VA_ARGS__)

namespace __ra {

enum Direction { NEAREST, TO_ZERO, UP, DOWN };

template <class T> __RA_INLINE int compare(T a, T b) { return (a > b) - (a < b); }

// `bits` are those of a float of any width, and `side` has the sign of the exact value less that float.
template <class Word> __RA_INLINE Word redirect(Word bits, int side, Direction direction) {
    const bool negative = bits >> (8 * sizeof bits - 1), further_out = negative ? side < 0 : side > 0;
    const bool outwards = direction == (negative ? DOWN : UP);
    if (side == 0 || direction == NEAREST || further_out != outwards) return bits;
    return outwards ? bits + 1 : bits - 1;
}

template <class T> __RA_INLINE T redirected(T nearest, int side, Direction direction) {
    return __ra::bit_cast<T>(redirect(__ra::bit_cast<Bits<T>>(nearest), side, direction));
}

template <class To, class From> __RA_INLINE int side_of_conversion(From exact, To nearest) {
    if constexpr (integer<From>)
        if (nearest >= 2 * To(largest_integer<From> / 2 + 1)) return -1;
    return compare(exact, From(nearest));
}

template <class To, class From> __RA_INLINE To to_real(From x, Direction direction) {
    return redirected(To(x), side_of_conversion(x, To(x)), direction);
}

// A float that rounds to any much narrower format as x itself would: its last bit says that something was cut off.
template <class From> __RA_INLINE float to_odd_float(From x) {
    if constexpr (sizeof x < 4 || same<From, float>) return float(x);
    else return __ra::bit_cast<float>(__ra::bit_cast<u32>(to_real<float>(x, TO_ZERO)) |
                                      (side_of_conversion(x, float(x)) != 0));
}

// It saturates, and gives 0 for NaN.
template <class To, class From> __RA_INLINE To to_integer(From x, Direction direction) {
    x = direction == NEAREST ? ::rint(x) : direction == UP ? ::ceil(x) : direction == DOWN ? ::floor(x) : ::trunc(x);
    constexpr To MOST = largest_integer<To>, LEAST = To(~MOST);
    return x >= 2 * From(MOST / 2 + 1) ? MOST : x <= From(LEAST) ? LEAST : x == x ? To(x) : To(0);
}

}  // namespace __ra
