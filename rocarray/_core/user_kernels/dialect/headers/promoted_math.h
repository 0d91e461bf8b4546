// Math on integers, and on float with double, for which the plain overloads are ambiguous. It is done in double.

#include "math.h"

#define __RA_PROMOTE_ONE(name) \
    template <class T, __ra::If<__ra::integer<T>> = 0> __RA_INLINE auto name(T x) { return ::name(double(x)); }
#define __RA_PROMOTE_TWO(name)                                       \
    template <class A, class B, __ra::If<__ra::ambiguous<A, B>> = 0> \
    __RA_INLINE double name(A x, B y) { return ::name(double(x), double(y)); }
#define __RA_FOUR(each, a, b, c, d) each(a) each(b) each(c) each(d)

namespace __ra {

template <class... Types>
constexpr bool ambiguous = (number<Types> && ...) && among<float, Types...> == among<double, Types...>;

}  // namespace __ra

inline namespace __ra_cuda {

__RA_FOUR(__RA_PROMOTE_ONE, sin, cos, tan, asin) __RA_FOUR(__RA_PROMOTE_ONE, acos, atan, sinh, cosh)
__RA_FOUR(__RA_PROMOTE_ONE, tanh, asinh, acosh, atanh) __RA_FOUR(__RA_PROMOTE_ONE, exp, exp2, exp10, expm1)
__RA_FOUR(__RA_PROMOTE_ONE, log, log2, log10, log1p) __RA_FOUR(__RA_PROMOTE_ONE, logb, sqrt, rsqrt, cbrt)
__RA_FOUR(__RA_PROMOTE_ONE, erf, erfc, lgamma, tgamma) __RA_FOUR(__RA_PROMOTE_ONE, fabs, floor, ceil, trunc)
__RA_FOUR(__RA_PROMOTE_ONE, rint, round, nearbyint, lround) __RA_FOUR(__RA_PROMOTE_ONE, isnan, isinf, isfinite, signbit)
__RA_FOUR(__RA_PROMOTE_TWO, atan2, hypot, pow, fmod) __RA_FOUR(__RA_PROMOTE_TWO, remainder, fdim, fmin, fmax)
__RA_PROMOTE_TWO(copysign) __RA_PROMOTE_TWO(nextafter)

template <class A, class B, class C, __ra::If<__ra::ambiguous<A, B, C>> = 0> __RA_INLINE double fma(A x, B y, C z) {
    return ::fma(double(x), double(y), double(z));
}

}  // namespace __ra_cuda
