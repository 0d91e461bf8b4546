// The fast, approximate functions on float. The CPU computes them in full.

#include "math.h"

#ifdef __RA_AMD
#define __RA_FAST(name, full, ocml_name) __RA_LIBRARY(float, name, _fast##name, , ocml_name, (float x), (x))
#else
#define __RA_FAST(name, full, ocml_name) __RA_INLINE float name(float x) { return full(x); }
#endif

inline namespace __ra_cuda {

__RA_FAST(__expf, expf, "native_exp_f32") __RA_FAST(__exp10f, exp10f, "native_exp10_f32")
__RA_FAST(__logf, logf, "native_log_f32") __RA_FAST(__log2f, log2f, "native_log2_f32")
__RA_FAST(__log10f, log10f, "native_log10_f32")
__RA_FAST(__sinf, sinf, "native_sin_f32") __RA_FAST(__cosf, cosf, "native_cos_f32")
__RA_INLINE float __tanf(float x) { return __sinf(x) / __cosf(x); }
__RA_INLINE float __tanhf(float x) { return tanhf(x); }
__RA_INLINE void __sincosf(float x, float* sine, float* cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__RA_INLINE float __powf(float x, float y) { return exp2f(y * __log2f(x)); }
__RA_INLINE float __fdividef(float x, float y) { return x / y; }
__RA_INLINE float __saturatef(float x) { return x > 0 ? fminf(x, 1) : 0; }

}  // namespace __ra_cuda
