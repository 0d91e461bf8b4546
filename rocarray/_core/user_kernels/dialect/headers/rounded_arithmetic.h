// Arithmetic with a chosen rounding, which is never merged into a fused multiply-add.
//
// Products, quotients and roots are checked on their significands, so that the residual cannot underflow.

#include "rounding.h"

namespace __ra {

template <class T> __RA_INLINE T rounded_sum(T a, T b, Direction direction) {
    __RA_UNFUSED
    const T sum = a + b;
    if (direction == NEAREST || !isfinite(a) || !isfinite(b)) return sum;
    if (sum == 0) return direction == DOWN && (signbit(a) || signbit(b)) ? -T(0) : sum;
    const bool ordered = fabs(a) >= fabs(b);
    return redirected(sum, compare(ordered ? b : a, sum - (ordered ? a : b)), direction);
}

template <class T> __RA_INLINE T rounded_difference(T a, T b, Direction direction) {
    return rounded_sum(a, -b, direction);
}

template <class T> __RA_INLINE T rounded_product(T a, T b, Direction direction) {
    __RA_UNFUSED
    const T product = a * b;
    if (direction == NEAREST) return product;
    int a_power, b_power;
    a = frexp(a, &a_power), b = frexp(b, &b_power);
    return redirected(product, compare(fma(a, b, -ldexp(product, -a_power - b_power)), T(0)), direction);
}

// Division and roots go through double, where fast-math options leave them exact.
template <class T> __RA_INLINE T rounded_quotient(T a, T b, Direction direction) {
    const T quotient = double(a) / b;
    if (direction == NEAREST) return quotient;
    int a_power, b_power;
    a = frexp(a, &a_power), b = frexp(b, &b_power);
    const int side = compare(fma(-ldexp(quotient, b_power - a_power), b, a), T(0));
    return redirected(quotient, b < 0 ? -side : side, direction);
}

template <class T> __RA_INLINE T rounded_root(T a, Direction direction) {
    const T root = sqrt(double(a));
    if (direction == NEAREST) return root;
    int power;
    const T scaled = frexp(root, &power);
    return redirected(root, compare(fma(-scaled, scaled, ldexp(a, -2 * power)), T(0)), direction);
}

}  // namespace __ra

#define __RA_ARITHMETIC(suffix, direction, prefix, T)                                                 \
    __RA_INLINE T prefix##add##suffix(T a, T b) { return __ra::rounded_sum(a, b, direction); }        \
    __RA_INLINE T prefix##sub##suffix(T a, T b) { return __ra::rounded_difference(a, b, direction); } \
    __RA_INLINE T prefix##mul##suffix(T a, T b) { return __ra::rounded_product(a, b, direction); }    \
    __RA_INLINE T prefix##div##suffix(T a, T b) { return __ra::rounded_quotient(a, b, direction); }   \
    __RA_INLINE T prefix##rcp##suffix(T a) { return __ra::rounded_quotient(T(1), a, direction); }     \
    __RA_INLINE T prefix##sqrt##suffix(T a) { return __ra::rounded_root(a, direction); }

inline namespace __ra_cuda {

__RA_DIRECTIONS(__RA_ARITHMETIC, __f, float)
__RA_DIRECTIONS(__RA_ARITHMETIC, __d, double)
__RA_INLINE float __frsqrt_rn(float x) { return 1 / sqrt(double(x)); }
__RA_INLINE float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
__RA_INLINE float __fmaf_ieee_rn(float a, float b, float c) { return fmaf(a, b, c); }
__RA_INLINE double __fma_rn(double a, double b, double c) { return fma(a, b, c); }

}  // namespace __ra_cuda
