// What every built-in kernel starts with on NVIDIA GPUs. It needs only what NVRTC has built in.

#define RA_INLINE __device__ __forceinline__
#define RA_LARGE __device__ __noinline__  // a copy for each use would take too long to compile
#define RA_KERNEL(max_threads) extern "C" __global__ __launch_bounds__(max_threads) void
// The same, with few enough registers that this many blocks fit on a multiprocessor.
#define RA_RESIDENT_KERNEL(max_threads, blocks) extern "C" __global__ __launch_bounds__(max_threads, blocks) void
#define RA_SHARED __shared__

#include "types.h"

constexpr bool ON_GPU = true;

template <class To, class From> RA_INLINE To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof(To));
    return to;
}

RA_INLINE f32 widen_half(f16 x) {
    f32 wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
}

RA_INLINE f16 narrow_half(f32 x) {
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return {bits};
}

#include "cast.h"

RA_INLINE f32 multiply_add(f32 a, f32 b, f32 c) { return fmaf(a, b, c); }
RA_INLINE f64 multiply_add(f64 a, f64 b, f64 c) { return fma(a, b, c); }

RA_INLINE u32 thread_index() { return threadIdx.x; }
RA_INLINE u32 block_index() { return blockIdx.x; }
RA_INLINE u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }
RA_INLINE void block_barrier() { __syncthreads(); }

// The value of the lane `lanes` above this one, or this lane's own where there is none.
RA_INLINE u32 shuffle_down(u32 value, u32 lanes) { return __shfl_down_sync(~0u, value, lanes); }

// Every lane of a wave must call these together. A lane's number is taken modulo WAVE.
using Lanes = u32;  // a bit for each
RA_INLINE u32 shuffle(u32 value, u32 lane) { return __shfl_sync(~0u, value, lane); }
RA_INLINE void wave_barrier() { __syncwarp(); }

// The lanes whose lowest byte is the same as this lane's. From C++ this would take twice the instructions.
RA_INLINE Lanes lanes_with_the_same_byte(u32 value) {
    Lanes same = ~0u;
#pragma unroll
    for (u32 bit = 1; bit < 256; bit *= 2) {
        Lanes agree;
        asm volatile(
            "{ .reg .pred p; .reg .b32 masked; and.b32 masked, %1, %2; setp.ne.u32 p, masked, 0;"
            "  vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
            : "=r"(agree) : "r"(value), "r"(bit));
        same &= agree;
    }
    return same;
}

// Hides where a value comes from, so that the compiler does not keep its parts in registers instead.
RA_INLINE u32 opaque(u32 value) {
    asm("" : "+r"(value));
    return value;
}

// What is at an address in global memory, or zeros.
template <class T> RA_INLINE T load_if(bool wanted, const T* place) {
    T value = {};
    if (wanted) value = *place;
    return value;
}

template <class T> RA_INLINE void settle(T&) {}  // see prelude_hip.h

RA_INLINE u32 count_ones(u32 bits) { return __popc(bits); }
RA_INLINE u32 count_lower_lanes(Lanes lanes) { return __popc(lanes & ((1u << threadIdx.x % WAVE) - 1)); }
RA_INLINE u32 bit_length(u64 bits) { return 64 - __clzll(bits); }

// On u32 or u64 in global or shared memory. All return the old value, and order no other access.
template <class T> RA_INLINE T atomic_add(T* place, T value) { return atomicAdd(place, value); }
template <class T> RA_INLINE T atomic_or(T* place, T value) { return atomicOr(place, value); }
template <class T> RA_INLINE T atomic_max(T* place, T value) { return atomicMax(place, value); }
template <class T> RA_INLINE T atomic_replace(T* place, T expected, T value) {
    return atomicCAS(place, expected, value);
}

// How real_math.h reaches the device's math library: overloads for f32 and f64 of the function that C calls `name`.
#define RA_LIBRARY(name, parameters, arguments)                          \
    RA_INLINE f32 name parameters(f32) { return ::name##f arguments; } \
    RA_INLINE f64 name parameters(f64) { return ::name arguments; }
// The same for a function whose result IEEE 754 fixes, and for which most processors have an instruction.
#define RA_INSTRUCTION RA_LIBRARY
