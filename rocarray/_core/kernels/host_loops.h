// What generated CPU kernels have in common.

#include "host_span.h"

// Points never depend on each other, even where an output is also an input.
#ifdef __clang__
#define RA_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define RA_INDEPENDENT _Pragma("GCC ivdep")
#endif

#define RA_EXPORT extern "C" __attribute__((visibility("default"))) void
