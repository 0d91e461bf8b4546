// The exported routines, rocarray_<function>_<f32|f64>, and the choice of the instruction set that runs them.

#include <math.h>
#include <stdint.h>

#if !defined(__clang__)  // GCC 12 reports the deliberately undefined vectors in its own intrinsics
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define INLINE inline __attribute__((always_inline))

#define FOR_EACH_FUNCTION(X)                                                                                      \
    X(unary, exp) X(unary, exp2) X(unary, expm1) X(unary, log) X(unary, log2) X(unary, log10) X(unary, log1p)     \
    X(unary, sin) X(unary, cos) X(unary, tan) X(unary, asin) X(unary, acos) X(unary, atan) X(binary, atan2)       \
    X(unary, sinh) X(unary, cosh) X(unary, tanh) X(unary, asinh) X(unary, acosh) X(unary, atanh) X(unary, cbrt) \
    X(binary, pow)

namespace block_math {
namespace {

#include "constants.h"

template <class T> using unary_routine = void (*)(const T* a, T* out, long n);
template <class T> using binary_routine = void (*)(const T* a, const T* b, T* out, long n);

struct Routines {
#define MEMBERS(arity, name)           \
    arity##_routine<float> name##_f32; \
    arity##_routine<double> name##_f64;
    FOR_EACH_FUNCTION(MEMBERS)
};

// The algorithms need a fused multiply-add. Without one, the C library is faster than emulating it.
namespace scalar {

template <class T, double (*function)(double)> void unary(const T* a, T* out, long n) {
    for (long i = 0; i < n; i++) out[i] = T(function(a[i]));
}

template <class T, double (*function)(double, double)> void binary(const T* a, const T* b, T* out, long n) {
    for (long i = 0; i < n; i++) out[i] = T(function(a[i], b[i]));
}

#define ENTRIES(arity, name) arity<float, ::name>, arity<double, ::name>,
constexpr Routines ROUTINES = {FOR_EACH_FUNCTION(ENTRIES)};
#undef ENTRIES

}  // namespace scalar

#if defined(__x86_64__)

#define PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define BEGIN_TARGET(features) PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define END_TARGET PRAGMA(clang attribute pop)
#else
#define BEGIN_TARGET(features) PRAGMA(GCC push_options) PRAGMA(GCC target(features))
#define END_TARGET PRAGMA(GCC pop_options)
#endif

BEGIN_TARGET("avx2,fma")
namespace avx2 {
#define VECTOR_BYTES 32
#include "instruction_set.h"
#undef VECTOR_BYTES
}  // namespace avx2
END_TARGET

BEGIN_TARGET("avx2,fma,avx512f,avx512dq")
namespace avx512 {
#define VECTOR_BYTES 64
#include "instruction_set.h"
#undef VECTOR_BYTES
}  // namespace avx512
END_TARGET

#elif defined(__aarch64__)

namespace neon {
#define VECTOR_BYTES 16
#include "instruction_set.h"
#undef VECTOR_BYTES
}  // namespace neon

#endif

struct InstructionSet {
    const char* name;
    const Routines* routines;
    bool usable;
};

// The best first.
const InstructionSet INSTRUCTION_SETS[] = {
#if defined(__x86_64__)
    {"avx512", &avx512::ROUTINES, __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")},
    {"avx2", &avx2::ROUTINES, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")},
#elif defined(__aarch64__)
    {"neon", &neon::ROUTINES, true},
#endif
    {"scalar", &scalar::ROUTINES, true},
};
constexpr int INSTRUCTION_SET_COUNT = sizeof(INSTRUCTION_SETS) / sizeof(InstructionSet);

const Routines* best_routines() {
    const InstructionSet* set = INSTRUCTION_SETS;
    while (!set->usable) set++;
    return set->routines;
}

const Routines* chosen = best_routines();

}  // namespace
}  // namespace block_math

#define EXPORT extern "C" __attribute__((visibility("default"))) void
#define EXPORT_unary(T, name) \
    EXPORT rocarray_##name(const T* a, T* out, long n) { block_math::chosen->name(a, out, n); }
#define EXPORT_binary(T, name) \
    EXPORT rocarray_##name(const T* a, const T* b, T* out, long n) { block_math::chosen->name(a, b, out, n); }
#define EXPORTS(arity, name) EXPORT_##arity(float, name##_f32) EXPORT_##arity(double, name##_f64)
FOR_EACH_FUNCTION(EXPORTS)
