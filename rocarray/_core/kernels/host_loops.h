// What generated CPU kernels have in common.

#include "host_span.h"

// Points never depend on each other, even where an output is also an input.
#ifdef __clang__
#define RA_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define RA_INDEPENDENT _Pragma("GCC ivdep")
#endif

// `to = value`, by member: GCC does not vectorize a copy of a whole structure.
template <class T, class From> RA_INLINE void put(T& to, From value) {
    if constexpr (traits::complex<T>) to.re = value.re, to.im = value.im;
    else if constexpr (traits::half<T>) to.bits = value.bits;
    else to = value;
}

#define RA_EXPORT extern "C" __attribute__((visibility("default"))) void
