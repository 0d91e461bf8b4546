// The primitives on AMD GPUs. They need no header, and do not mind hipRTC's own.

#define __RA_AMD 1

#undef __global__
#undef __device__
#undef __host__
#undef __shared__
#undef __constant__
#undef __managed__
#undef __launch_bounds__
#undef __forceinline__
#undef __noinline__
#undef __align__
#undef HIP_DYNAMIC_SHARED
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define __forceinline__ __attribute__((always_inline))

// A simulator that has no lockstep and no dynamic shared memory of its own may define these beforehand.
#ifndef __RA_DYNAMIC_SHARED
#define __RA_DYNAMIC_SHARED extern __shared__ __attribute__((aligned(16)))
#define __RA_DYNAMIC_NAME(name) name
#define __RA_DYNAMIC_PLACE
#define __RA_EXPECT(lanes, line)
#endif

#define __RA_COPY __builtin_memcpy
#define __RA_UNFUSED _Pragma("clang fp contract(off)")
#define __RA_LIBRARY(T, name, builtin, special, ocml_name, parameters, arguments) \
    __attribute__((const)) T __ra##builtin parameters asm("__ocml_" ocml_name);   \
    __RA_INLINE T name parameters { return __ra##builtin arguments; }
#define __RA_SPECIAL __RA_LIBRARY

#ifndef RA_HIP_HEADERS
extern "C" __device__ int printf(const char* format, ...);
#endif

// This makes every function a device function. A kernel that it touches cannot be declared twice or specialized, so
// rewriting.py lifts it for the head of each.
#pragma clang force_cuda_host_device begin
#define __RA_HEAD _Pragma("clang force_cuda_host_device end")
#define __RA_BODY _Pragma("clang force_cuda_host_device begin")

#include "base.h"

namespace __ra {

__attribute__((const)) Size group_count(u32 axis) asm("__ockl_get_num_groups");
void grid_barrier() asm("__ockl_grid_sync");
u64 heap_allocate(u64 nbytes) asm("__ockl_dm_alloc");
void heap_free(u64 address) asm("__ockl_dm_dealloc");

#define __RA_BY_AXIS(name, builtin) \
    __RA_INLINE u32 name(int axis) { return axis == 0 ? builtin##x() : axis == 1 ? builtin##y() : builtin##z(); }
__RA_BY_AXIS(thread_index, __builtin_amdgcn_workitem_id_)
__RA_BY_AXIS(block_index, __builtin_amdgcn_workgroup_id_)
__RA_BY_AXIS(block_size, __builtin_amdgcn_workgroup_size_)
__RA_INLINE u32 grid_size(int axis) { return group_count(axis); }

__RA_INLINE void block_barrier() {
    __RA_EXPECT(0, 0);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__RA_INLINE void block_fence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__RA_INLINE void device_fence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__RA_INLINE void system_fence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

// A wavefront runs in lockstep, so the lanes that meet are those that are active: `lanes` and `line` are not needed.
__RA_INLINE u32 wave_lane() {
    const u32 low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
    return __RA_WAVE == 32 ? low : __builtin_amdgcn_mbcnt_hi(~0u, low);
}

__RA_INLINE u32 wave_shuffle(u32 value, u32 source, u64 lanes, u32 line) {
    __RA_EXPECT(lanes, line);
    return __builtin_amdgcn_ds_bpermute(source * 4, value);
}

__RA_INLINE u64 wave_ballot(bool vote, u64 lanes, u32 line) {
    __RA_EXPECT(lanes, line);
#if __RA_WAVE == 64
    return __builtin_amdgcn_ballot_w64(vote);
#else
    return __builtin_amdgcn_ballot_w32(vote);
#endif
}

__RA_INLINE void wave_barrier(u64 lanes, u32 line) {
    __RA_EXPECT(lanes, line);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

template <bool system> struct Atomic {
    static constexpr int SCOPE = system ? __HIP_MEMORY_SCOPE_SYSTEM : __HIP_MEMORY_SCOPE_AGENT;

#define __RA_ATOMIC(name, builtin) \
    template <class T> static __RA_INLINE T name(T* at, T value) { return builtin(at, value, __ATOMIC_RELAXED, SCOPE); }
    __RA_ATOMIC(add, __hip_atomic_fetch_add)
    __RA_ATOMIC(exchange, __hip_atomic_exchange)
    __RA_ATOMIC(least, __hip_atomic_fetch_min)
    __RA_ATOMIC(greatest, __hip_atomic_fetch_max)
    __RA_ATOMIC(both, __hip_atomic_fetch_and)
    __RA_ATOMIC(either, __hip_atomic_fetch_or)
    __RA_ATOMIC(differ, __hip_atomic_fetch_xor)

    template <class T> static __RA_INLINE T replace(T* at, T expected, T value) {
        __hip_atomic_compare_exchange_strong(at, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, SCOPE);
        return expected;
    }
};

__RA_INLINE float widen_half(u16 bits) { return float(__ra::bit_cast<_Float16>(bits)); }

__RA_INLINE u16 narrow_half(float x) {
    asm("" : "+v"(x));  // or a multiplication and this conversion become one instruction, which rounds only once
    return __ra::bit_cast<u16>(_Float16(x));
}

// The cycle counter of RDNA 2 and 3 has 20 bits, so a loop that waits for a millisecond would never end.
#if defined(__GFX11__)
__RA_INLINE u64 ticks() { return 25 * __builtin_amdgcn_s_sendmsg_rtnl(131); }  // asks for the 100 MHz clock
#elif defined(__GFX10__)
__RA_INLINE u64 ticks() { return __builtin_amdgcn_s_memtime(); }
#else
__RA_INLINE u64 ticks() { return __builtin_readcyclecounter(); }
#endif

__RA_INLINE void pause() { __builtin_amdgcn_s_sleep(1); }
[[noreturn]] __RA_INLINE void stop(const char*) { __builtin_trap(); }

}  // namespace __ra

#include "language.h"
