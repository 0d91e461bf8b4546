// cuComplex.h and hip_complex.h: complex numbers as float2 and double2.

#include "complex.h"
#include "vectors.h"

// `f` is the suffix of the functions' names.
#define __RA_C_COMPLEX(api, Name, f, T, V)                                                          \
    using api##Name##Complex = V;                                                                   \
    __RA_INLINE V make_##api##Name##Complex(T re, T im) { return {re, im}; }                        \
    __RA_INLINE T api##Creal##f(V a) { return a.x; }                                                \
    __RA_INLINE T api##Cimag##f(V a) { return a.y; }                                                \
    __RA_INLINE T api##Cabs##f(V a) { return ::hypot(a.x, a.y); }                                   \
    __RA_INLINE V api##Conj##f(V a) { return {a.x, -a.y}; }                                         \
    __RA_INLINE V api##Cadd##f(V a, V b) { return {a.x + b.x, a.y + b.y}; }                         \
    __RA_INLINE V api##Csub##f(V a, V b) { return {a.x - b.x, a.y - b.y}; }                         \
    __RA_INLINE V api##Cmul##f(V a, V b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
    __RA_INLINE V api##Cfma##f(V a, V b, V c) { return api##Cadd##f(api##Cmul##f(a, b), c); }       \
    __RA_INLINE V api##Cdiv##f(V a, V b) {                                                          \
        return __ra::bit_cast<V>(thrust::complex<T>(a.x, a.y) / thrust::complex<T>(b.x, b.y));      \
    }
#define __RA_C_COMPLEX_API(api)                                                     \
    __RA_C_COMPLEX(api, Float, f, float, float2)                                    \
    __RA_C_COMPLEX(api, Double, , double, double2)                                  \
    using api##Complex = float2;                                                    \
    __RA_INLINE float2 make_##api##Complex(float re, float im) { return {re, im}; } \
    __RA_INLINE double2 api##ComplexFloatToDouble(float2 a) { return {a.x, a.y}; }  \
    __RA_INLINE float2 api##ComplexDoubleToFloat(double2 a) { return {float(a.x), float(a.y)}; }

inline namespace __ra_cuda {

__RA_C_COMPLEX_API(cu)
__RA_C_COMPLEX_API(hip)

}  // namespace __ra_cuda
