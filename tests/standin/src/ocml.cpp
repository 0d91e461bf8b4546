// AMD's device math library, by way of the host's.
#include <cmath>

#define UNARY(name)                                                     \
    extern "C" float __ocml_##name##_f32(float x) { return name##f(x); } \
    extern "C" double __ocml_##name##_f64(double x) { return name(x); }

#define BINARY(name, Second32, Second64)                                                \
    extern "C" float __ocml_##name##_f32(float x, Second32 y) { return name##f(x, y); } \
    extern "C" double __ocml_##name##_f64(double x, Second64 y) { return name(x, y); }

UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sqrt) UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(lgamma) UNARY(tgamma)
UNARY(fabs) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(rint)
BINARY(atan2, float, double) BINARY(hypot, float, double) BINARY(pow, float, double) BINARY(fmod, float, double)
BINARY(copysign, float, double) BINARY(nextafter, float, double) BINARY(fmin, float, double) BINARY(fmax, float, double)
BINARY(ldexp, int, int)

extern "C" float __ocml_fma_f32(float x, float y, float z) { return fmaf(x, y, z); }
extern "C" double __ocml_fma_f64(double x, double y, double z) { return fma(x, y, z); }
