// The primitives on NVIDIA GPUs, for the few headers that add to what NVRTC has built in.

#define __RA_NVIDIA 1
#define __RA_DYNAMIC_SHARED extern __shared__
#define __RA_DYNAMIC_NAME(name) name
#define __RA_DYNAMIC_PLACE
#define __RA_COPY memcpy
#define __RA_INFINITY __builtin_bit_cast(float, 0x7f800000)
#define __RA_NAN __builtin_bit_cast(float, 0x7fc00000)

#define register  // sources for C++14 and before are compiled as C++17

#include "base.h"

namespace __ra {

// Only for the types that NVRTC's own functions do not take.
template <bool system> struct Atomic {
    template <class T> static T replace(T* at, T expected, T value) {
        return ::atomicCAS(reinterpret_cast<Bits<T>*>(at), Bits<T>(expected), Bits<T>(value));
    }

    template <class T> using Word = Either<(T(-1) < T(1)), long long, u64>;
    template <class T> static T add(T* at, T value) { return ::atomicAdd((u64*)at, u64(value)); }
    template <class T> static T exchange(T* at, T value) { return ::atomicExch((u64*)at, u64(value)); }
    template <class T> static T least(T* at, T value) { return ::atomicMin((Word<T>*)at, Word<T>(value)); }
    template <class T> static T greatest(T* at, T value) { return ::atomicMax((Word<T>*)at, Word<T>(value)); }
    template <class T> static T both(T* at, T value) { return ::atomicAnd((u64*)at, u64(value)); }
    template <class T> static T either(T* at, T value) { return ::atomicOr((u64*)at, u64(value)); }
    template <class T> static T differ(T* at, T value) { return ::atomicXor((u64*)at, u64(value)); }
};

__RA_INLINE float widen_half(u16 bits) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
    return wide;
}

__RA_INLINE u16 narrow_half(float x) {
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}

// The last block to arrive starts the next round. A cooperative launch has all blocks running at once.
inline void grid_barrier() {
    static u32 arrived, rounds;
    __syncthreads();
    if (threadIdx.x == 0 && threadIdx.y == 0 && threadIdx.z == 0) {
        const u32 round = ::atomicAdd(&rounds, 0), last = gridDim.x * gridDim.y * gridDim.z - 1;
        __threadfence();
        if (::atomicInc(&arrived, last) == last) {
            __threadfence();
            ::atomicAdd(&rounds, 1);
        }
        while (*static_cast<volatile u32*>(&rounds) == round) continue;
        __threadfence();
    }
    __syncthreads();
}

using Lanes = u32;

__RA_INLINE u32 lane() {
    u32 index;
    asm("mov.u32 %0, %%laneid;" : "=r"(index));
    return index;
}

}  // namespace __ra
