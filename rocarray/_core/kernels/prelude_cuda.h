// What every built-in kernel starts with on NVIDIA GPUs. It needs only what NVRTC has built in.

#define RA_INLINE __device__ __forceinline__
#define RA_LARGE __device__ __noinline__  // a copy for each use would take too long to compile
#define RA_KERNEL(max_threads) extern "C" __global__ __launch_bounds__(max_threads) void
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

// On u32 or u64 in global or shared memory. Both return the old value, and order no other access.
template <class T> RA_INLINE T atomic_add(T* place, T value) { return atomicAdd(place, value); }
template <class T> RA_INLINE T atomic_replace(T* place, T expected, T value) {
    return atomicCAS(place, expected, value);
}

// How real_math.h reaches the device's math library: overloads for f32 and f64 of the function that C calls `name`.
#define RA_LIBRARY(name, parameters, arguments)                          \
    RA_INLINE f32 name parameters(f32) { return ::name##f arguments; } \
    RA_INLINE f64 name parameters(f64) { return ::name arguments; }
// The same for a function whose result IEEE 754 fixes, and for which most processors have an instruction.
#define RA_INSTRUCTION RA_LIBRARY
