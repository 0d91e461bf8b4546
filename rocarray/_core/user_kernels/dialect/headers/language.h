// What every CUDA kernel may take for granted: qualifiers, indices, barriers and a little of the C library.

#define __RA_INFINITY __builtin_huge_valf()
#define __RA_NAN __builtin_nanf("")

#define __managed__ __device__
#define __grid_constant__
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __maxnreg__(registers)
#define __assume(condition) void(0)
#ifndef __clang__
#define __builtin_assume(condition) void(0)
#endif

// What rewriting.py puts in place of an asm statement, and of alignas among a declaration's specifiers.
#define __RA_REFUSE(why, ...) static_assert(false, why)
#define __RA_ALIGNAS(...) __attribute__((aligned(__ra::alignment<__VA_ARGS__>())))

namespace __ra {
template <Size bytes> constexpr Size alignment() { return bytes; }
template <class T> constexpr Size alignment() { return alignof(T); }
}  // namespace __ra

inline namespace __ra_cuda {

using size_t = __ra::Size;
using ptrdiff_t = __PTRDIFF_TYPE__;

struct uint3 {
    unsigned x, y, z;
};

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

// Macros, because `threadIdx.x` has to be a true unsigned int for printf and for templates.
#define __RA_INDICES(T, name) __RA_INLINE T __ra_##name() { return {__ra::name(0), __ra::name(1), __ra::name(2)}; }
__RA_INDICES(uint3, thread_index)
__RA_INDICES(uint3, block_index)
__RA_INDICES(dim3, block_size)
__RA_INDICES(dim3, grid_size)
#define threadIdx __ra_thread_index()
#define blockIdx __ra_block_index()
#define blockDim __ra_block_size()
#define gridDim __ra_grid_size()

constexpr int warpSize = __RA_WARP;

__RA_INLINE void __syncthreads() { __ra::block_barrier(); }
__RA_INLINE void __threadfence_block() { __ra::block_fence(); }
__RA_INLINE void __threadfence() { __ra::device_fence(); }
__RA_INLINE void __threadfence_system() { __ra::system_fence(); }

// Goes before each access to a volatile array, through which the lanes of a warp may talk without a barrier.
__RA_INLINE void __ra_in_step(unsigned line = __builtin_LINE()) { __ra::wave_barrier(0, line); }

}  // namespace __ra_cuda
