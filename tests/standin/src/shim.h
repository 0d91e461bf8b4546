// Comes before every kernel's source: what Clang has built in for AMD GPUs, for the host's compiler.
#pragma once

#include "kernel_abi.h"

#define __HIPCC_RTC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#define __AMDGCN__ 1

#if defined(__aarch64__) && __GNUC__ < 13 && !defined(__clang__)
#define _Float16 __fp16
#endif

#define __builtin_amdgcn_workitem_id_x() standin_thread_id(0)
#define __builtin_amdgcn_workitem_id_y() standin_thread_id(1)
#define __builtin_amdgcn_workitem_id_z() standin_thread_id(2)
#define __builtin_amdgcn_workgroup_id_x() standin_block_id(0)
#define __builtin_amdgcn_workgroup_id_y() standin_block_id(1)
#define __builtin_amdgcn_workgroup_id_z() standin_block_id(2)
#define __builtin_amdgcn_workgroup_size_x() standin_block_size(0)
#define __builtin_amdgcn_workgroup_size_y() standin_block_size(1)
#define __builtin_amdgcn_workgroup_size_z() standin_block_size(2)
#define __builtin_amdgcn_grid_size_x() standin_grid_size(0)
#define __builtin_amdgcn_grid_size_y() standin_grid_size(1)
#define __builtin_amdgcn_grid_size_z() standin_grid_size(2)

#define __builtin_amdgcn_s_barrier() standin_block_barrier()
#define __builtin_amdgcn_wave_barrier() standin_wave_barrier()
#define __builtin_amdgcn_fence(...) asm volatile("" ::: "memory")
#define __builtin_amdgcn_ds_bpermute(address, value) standin_permute(address, value)
#define __builtin_amdgcn_ballot_w64(vote) standin_ballot(vote)
#define __builtin_amdgcn_ballot_w32(vote) unsigned(standin_ballot(vote))
#define __builtin_amdgcn_mbcnt_lo(mask, base) standin::count_below(unsigned(mask), base)
#define __builtin_amdgcn_mbcnt_hi(mask, base) standin::count_below(static_cast<unsigned long long>(mask) << 32, base)
#define __atomic_fetch_max(place, value, order) standin::fetch_max(place, value)
#define __builtin_amdgcn_s_sleep(cycles) void(0)
#define __builtin_readcyclecounter() standin_ticks()
#define __builtin_fmaf16(a, b, c) _Float16(double(a) * double(b) + double(c))

// One thread runs at a time.
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5
#define STANDIN_ATOMIC(at, changed) ({ const auto old = *(at); *(at) = changed; old; })
#define __hip_atomic_fetch_add(at, x, order, scope) STANDIN_ATOMIC(at, old + (x))
#define __hip_atomic_fetch_min(at, x, order, scope) STANDIN_ATOMIC(at, (x) < old ? (x) : old)
#define __hip_atomic_fetch_max(at, x, order, scope) STANDIN_ATOMIC(at, (x) > old ? (x) : old)
#define __hip_atomic_fetch_and(at, x, order, scope) STANDIN_ATOMIC(at, old & (x))
#define __hip_atomic_fetch_or(at, x, order, scope) STANDIN_ATOMIC(at, old | (x))
#define __hip_atomic_fetch_xor(at, x, order, scope) STANDIN_ATOMIC(at, old ^ (x))
#define __hip_atomic_exchange(at, x, order, scope) STANDIN_ATOMIC(at, x)
#define __hip_atomic_compare_exchange_strong(at, expected, x, order, other_order, scope) \
    __atomic_compare_exchange_n(at, expected, x, false, order, other_order)

// The hooks that users' kernels have, for what the host's compiler and the fibers cannot work out.
#define __RA_EXPECT(lanes, line) standin_expect(lanes, line)
#define __RA_DYNAMIC_SHARED static
#define __RA_DYNAMIC_NAME(name) (&name)
#define __RA_DYNAMIC_PLACE = ::standin::DynamicShared()

namespace standin {

struct DynamicShared {
    template <class Array> operator Array&() const { return *static_cast<Array*>(standin_dynamic_shared()); }
};

template <class T>
T fetch_max(T* place, T value) {
    T seen = __atomic_load_n(place, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange_n(place, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return seen;
}

inline unsigned count_below(unsigned long long lanes, unsigned base) {
    return base + __builtin_popcountll(lanes & ((1ull << standin_lane()) - 1));
}

template <auto kernel>
struct Entry;

template <class... Types, void (*kernel)(Types...)>
struct Entry<kernel> {
    static constexpr Parameter parameters[] = {{sizeof(Types), alignof(Types)}..., {0, 0}};

    struct Call {
        Call(const Types&... values) { kernel(values...); }
    };

    static void run_thread(const void* parameter_addresses) {
        auto next = static_cast<const void* const*>(parameter_addresses);
        Call{*static_cast<const Types*>(*next++)...};  // braces evaluate from left to right
    }
};

}  // namespace standin

// Without --hiprtc-no-builtin-header, HIP's own header comes first. A prelude has to live with its names.
#ifdef STANDIN_BUILTIN_HEADER
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
typedef __SIZE_TYPE__ size_t;
#endif
