// AMD's device libraries, by way of the host's, with the faults that the real ones have.
#include <cmath>

#include "kernel_abi.h"
#include "rocarray/_core/user_kernels/dialect/headers/host_special.h"

#define UNARY(name)                                                     \
    extern "C" float __ocml_##name##_f32(float x) { return name##f(x); } \
    extern "C" double __ocml_##name##_f64(double x) { return name(x); }

#define WITHOUT_NEGATIVE_ZERO(name)                                                   \
    extern "C" float __ocml_##name##_f32(float x) { return x == 0 ? 0 : name##f(x); } \
    extern "C" double __ocml_##name##_f64(double x) { return x == 0 ? 0 : name(x); }

#define BINARY(name, Second32, Second64)                                                \
    extern "C" float __ocml_##name##_f32(float x, Second32 y) { return name##f(x, y); } \
    extern "C" double __ocml_##name##_f64(double x, Second64 y) { return name(x, y); }

UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(log) UNARY(log2) UNARY(log10)
UNARY(sqrt) UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(lgamma) UNARY(tgamma)
UNARY(fabs) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(rint)
BINARY(atan2, float, double) BINARY(hypot, float, double) BINARY(pow, float, double) BINARY(fmod, float, double)
BINARY(copysign, float, double) BINARY(nextafter, float, double) BINARY(fmin, float, double) BINARY(fmax, float, double)
BINARY(ldexp, int, int) BINARY(remainder, float, double) BINARY(fdim, float, double)
UNARY(logb) UNARY(round) UNARY(j0) UNARY(y0) UNARY(y1)
WITHOUT_NEGATIVE_ZERO(expm1) WITHOUT_NEGATIVE_ZERO(log1p) WITHOUT_NEGATIVE_ZERO(j1)

#define IN_DOUBLE(name, value)                                          \
    extern "C" double __ocml_##name##_f64(double x) { return value; }   \
    extern "C" float __ocml_##name##_f32(float x) { return __ocml_##name##_f64(x); }

IN_DOUBLE(rsqrt, 1 / sqrt(x)) IN_DOUBLE(sinpi, __ra::host_sinpi(x)) IN_DOUBLE(cospi, __ra::host_cospi(x))
IN_DOUBLE(erfinv, __ra::host_erfinv(x)) IN_DOUBLE(erfcinv, __ra::host_erfcinv(x)) IN_DOUBLE(erfcx, __ra::host_erfcx(x))
IN_DOUBLE(ncdf, __ra::host_normcdf(x)) IN_DOUBLE(ncdfinv, __ra::host_normcdfinv(x))
IN_DOUBLE(i0, __ra::host_cyl_bessel_i0(x)) IN_DOUBLE(i1, x <= -8 ? NAN : __ra::host_cyl_bessel_i1(x))
IN_DOUBLE(native_exp, exp(x)) IN_DOUBLE(native_exp10, exp10(x)) IN_DOUBLE(native_log, log(x))
IN_DOUBLE(native_log2, log2(x)) IN_DOUBLE(native_log10, log10(x))
IN_DOUBLE(native_sin, sin(x)) IN_DOUBLE(native_cos, cos(x))

extern "C" size_t __ockl_get_num_groups(unsigned axis) { return standin_grid_size(axis) / standin_block_size(axis); }
extern "C" void* __ockl_dm_alloc(size_t nbytes) { return malloc(nbytes); }
extern "C" void __ockl_dm_dealloc(void* memory) { free(memory); }

extern "C" float __ocml_fma_f32(float x, float y, float z) { return fmaf(x, y, z); }
extern "C" double __ocml_fma_f64(double x, double y, double z) { return fma(x, y, z); }
