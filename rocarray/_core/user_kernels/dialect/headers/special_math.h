// The rest of CUDA's math library: special functions, norms, and the like.

#include "math.h"
#include "host_special.h"

#define __RA_XYZ(T) (T x, T y, T z)
#define __RA_XYZW(T) (T x, T y, T z, T w)
#define __RA_ARRAY(T) (int count, const T* values)
#define __RA_NX(T) (int n, T x)
#define __RA_X_LONG(T) (T x, long n)
#define __RA_XY_TO_INT(T) (T x, T y, int* n)

// As __RA_SPECIAL, for an odd function. AMD's i1 gives NaN from -8 down, and its j1 gives +0 for -0.
#define __RA_ODD(T, name, ...)                \
    __RA_SPECIAL(T, __ra_##name, __VA_ARGS__) \
    __RA_INLINE T name(T x) { return copysign(T(1), x) * __ra_##name(fabs(x)); }

inline namespace __ra_cuda {

__RA_UNARY(__RA_SPECIAL, sinpi, "sinpi") __RA_UNARY(__RA_SPECIAL, cospi, "cospi")
__RA_UNARY(__RA_SPECIAL, erfinv, "erfinv") __RA_UNARY(__RA_SPECIAL, erfcinv, "erfcinv")
__RA_UNARY(__RA_SPECIAL, erfcx, "erfcx")
__RA_UNARY(__RA_SPECIAL, normcdf, "ncdf") __RA_UNARY(__RA_SPECIAL, normcdfinv, "ncdfinv")
__RA_UNARY(__RA_SPECIAL, cyl_bessel_i0, "i0") __RA_UNARY(__RA_ODD, cyl_bessel_i1, "i1")
__RA_UNARY(__RA_SPECIAL, j0, "j0") __RA_UNARY(__RA_ODD, j1, "j1")
__RA_UNARY(__RA_SPECIAL, y0, "y0") __RA_UNARY(__RA_SPECIAL, y1, "y1")

}  // namespace __ra_cuda

namespace __ra {

inline double bessel_upwards(int order, double x, double below, double value) {
    for (int k = 1; k < order && !isinf(value); k++) {
        const double above = 2 * k / x * value - below;
        below = value;
        value = above;
    }
    return order == 0 ? below : order > 0 ? value : __builtin_nan("");
}

// Past x the recurrence is stable only downwards, where it gives the ratio of each order to the one before.
inline double bessel_j(int order, double x) {
    if (order < 2 || !(fabs(x) < order)) return bessel_upwards(order, x, j0(x), j1(x));
    const int known = int(fabs(x));
    double ratio = 0, product = 1;
    for (int k = order + 16 + int(sqrt(60.0 * order)); k > known; k--) {
        ratio = x / (2 * k - x * ratio);
        if (k <= order) product *= ratio;
    }
    return product * bessel_upwards(known, x, j0(x), j1(x));
}

// The three low bits of the rounded quotient are all that is promised.
template <class T> inline T remainder_and_quotient(T x, T y, int* quotient) {
    const T size = fabs(y), reduced = fmod(fabs(x), 8 * size), rest = remainder(reduced, size);
    const int low = isfinite(rest) ? int(rint(reduced / size - rest / size)) & 7 : 0;
    *quotient = signbit(x) == signbit(y) ? low : -low;
    return signbit(x) ? -rest : rest;
}

}  // namespace __ra

inline namespace __ra_cuda {

__RA_COMPOSED(sincospi, __RA_X_TO_TWO, *first = sinpi(x), *second = cospi(x))
__RA_COMPOSED(rcbrt, __RA_X, return 1 / cbrt(x))
__RA_COMPOSED(rhypot, __RA_XY, return 1 / hypot(x, y))
__RA_COMPOSED(norm3d, __RA_XYZ, return hypot(hypot(x, y), z))
__RA_COMPOSED(norm4d, __RA_XYZW, return hypot(hypot(x, y), hypot(z, w)))
__RA_COMPOSED(norm, __RA_ARRAY, T length = 0; while (count-- > 0) length = hypot(length, values[count]); return length)
__RA_COMPOSED(rnorm3d, __RA_XYZ, return 1 / norm3d(x, y, z))
__RA_COMPOSED(rnorm4d, __RA_XYZW, return 1 / norm4d(x, y, z, w))
__RA_COMPOSED(rnorm, __RA_ARRAY, return 1 / norm(count, values))
__RA_COMPOSED(jn, __RA_NX, return T(__ra::bessel_j(n, x)))
__RA_COMPOSED(yn, __RA_NX, return T(__ra::bessel_upwards(n, x, y0(double(x)), y1(double(x)))))
__RA_COMPOSED(scalbln, __RA_X_LONG, return ldexp(x, int(n < -9999 ? -9999 : n > 9999 ? 9999 : n)))
__RA_COMPOSED(remquo, __RA_XY_TO_INT, return __ra::remainder_and_quotient(x, y, n))

}  // namespace __ra_cuda
