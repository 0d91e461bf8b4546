// What every built-in kernel starts with on the CPU, under GCC or Clang. It includes no system header.

#define RA_INLINE inline __attribute__((always_inline))
#define RA_LARGE static __attribute__((noinline))  // a copy for each use would take too long to compile

#include "types.h"

constexpr bool ON_GPU = false;

template <class To, class From> RA_INLINE To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __builtin_memcpy(&to, &from, sizeof(To));
    return to;
}

// Compilers do not vectorize the processor's own half conversions, so these work on the bits, with no branch and
// no subnormal f32 operand (which is slow). The exponent biases of the two formats differ by 112.
RA_INLINE f32 widen_half(f16 x) {
    const i32 bits = x.bits, moved = (bits & 0x7fff) << 13;
    const i32 normal = moved + (moved >= (31 << 23) ? 224 << 23 : 112 << 23);
    const i32 subnormal = bit_cast<i32>(f32(moved) * 0x1p-37f);
    return bit_cast<f32>(u32(moved < (1 << 23) ? subnormal : normal) | u32(bits & 0x8000) << 16);
}

RA_INLINE f16 narrow_half(f32 x) {
    const u32 bits = bit_cast<u32>(x);
    const i32 size = bits & 0x7fffffff, overflow = (127 + 16) << 23, capped = size < overflow ? size : overflow;
    // Adding 2^13 times the value's power of two makes the processor round to the last place of an f16.
    const i32 exponent = (capped > (113 << 23) ? capped : 113 << 23) & 0x7f800000, shifter = exponent + (13 << 23);
    const i32 significand = bit_cast<i32>(bit_cast<f32>(capped) + bit_cast<f32>(shifter)) - shifter;
    const i32 rounded = (exponent >> 13) - (113 << 10) + significand;
    return {u16(rounded | (size > 0x7f800000 ? 0x200 : 0) | (bits >> 16 & 0x8000))};
}

#include "cast.h"

// Rounds once where the processor can, as NumPy's complex product does.
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__FP_FAST_FMA)
RA_INLINE f32 multiply_add(f32 a, f32 b, f32 c) { return __builtin_fmaf(a, b, c); }
RA_INLINE f64 multiply_add(f64 a, f64 b, f64 c) { return __builtin_fma(a, b, c); }
#else
template <class T> RA_INLINE T multiply_add(T a, T b, T c) { return a * b + c; }
#endif

// How real_math.h reaches the C library: overloads for f32 and f64 of the function that C calls `name`. Declared
// under another name, it is one that the compiler cannot evaluate, merge or narrow, which could change its bits.
#define RA_LIBM(T, name, symbol, parameters, arguments)                        \
    __attribute__((const)) T libm_##symbol parameters noexcept asm(#symbol); \
    RA_INLINE T name parameters { return libm_##symbol arguments; }
#define RA_LIBRARY(name, parameters, arguments) \
    RA_LIBM(f32, name, name##f, parameters(f32), arguments) RA_LIBM(f64, name, name, parameters(f64), arguments)
// The same for a function whose result IEEE 754 fixes, and for which most processors have an instruction.
#define RA_INSTRUCTION(name, parameters, arguments)                                \
    RA_INLINE f32 name parameters(f32) { return __builtin_##name##f arguments; } \
    RA_INLINE f64 name parameters(f64) { return __builtin_##name arguments; }
