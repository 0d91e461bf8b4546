// What a kernel that was written in Python starts with. Unlike the other preludes it is CUDA C++, for every device:
// user_kernels/dialect supplies the names that it uses.

#define RA_INLINE __device__ inline __attribute__((always_inline))
#define RA_LARGE RA_INLINE

#include "types.h"

#ifdef ROCARRAY_CPU
constexpr bool ON_GPU = false;
RA_INLINE void fail(const char* why) { __ra::stop(why); }
#else
constexpr bool ON_GPU = true;
RA_INLINE void fail(const char*) {}
#endif

template <class To, class From> RA_INLINE To bit_cast(From from) { return __ra::bit_cast<To>(from); }
RA_INLINE f32 widen_half(f16 x) { return __ra::widen_half(x.bits); }
RA_INLINE f16 narrow_half(f32 x) { return {__ra::narrow_half(x)}; }

#include "cast.h"

// Rounds once where the other preludes' does.
template <class T> RA_INLINE T multiply_add(T a, T b, T c) {
#if !defined(ROCARRAY_CPU) || defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__FP_FAST_FMA)
    return ::fma(a, b, c);
#else
    return a * b + c;
#endif
}

#define RA_LIBRARY(name, parameters, arguments)                     \
    RA_INLINE f32 name parameters(f32) { return ::name arguments; } \
    RA_INLINE f64 name parameters(f64) { return ::name arguments; }
#define RA_INSTRUCTION RA_LIBRARY

template <class T> struct Words {
    u32 at[(sizeof(T) + 3) / 4];
};

template <class T> RA_INLINE Words<T> to_words(T value) {
    Words<T> words = {};
    memcpy(&words, &value, sizeof value);
    return words;
}

template <class T> RA_INLINE T from_words(Words<T> words) {
    T value;
    memcpy(&value, &words, sizeof value);
    return value;
}

#ifdef ROCARRAY_CPU
using SwapWord = u16;  // a wider one would reach past the end of memory that another library has allocated
#else
using SwapWord = u32;
#endif

// An atomic addition to a 16-bit float, by way of `swap`, a compare-and-swap of the word that holds it.
template <class T, class Swap> RA_INLINE T add_to_narrow(T* place, T value, Swap swap) {
    const u32 offset = u64(place) % sizeof(SwapWord), shift = 8 * offset;
    SwapWord* const word = (SwapWord*)((u8*)place - offset);
    for (u32 seen = *(volatile SwapWord*)word;;) {
        const T old = {u16(seen >> shift)}, sum = cast<T>(cast<f32>(old) + cast<f32>(value));
        const u32 found = swap(word, seen, (seen & ~(0xffffu << shift)) | u32(sum.bits) << shift);
        if (found == seen) return old;
        seen = found;
    }
}
