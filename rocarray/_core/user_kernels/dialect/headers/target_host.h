// The primitives on the CPU, where each GPU thread is a fiber. They include no system header.

#define __global__
#define __device__
#define __host__
#define __shared__ static thread_local  // a CPU thread runs one block at a time
#define __constant__
#define __launch_bounds__(...)
#define __forceinline__
#define __RA_HEAD
#define __RA_BODY

#define __RA_DYNAMIC_SHARED static thread_local
#define __RA_DYNAMIC_NAME(name) (&name)
#define __RA_DYNAMIC_PLACE = ::__ra::DynamicShared()

#define __RA_COPY __builtin_memcpy
#define __RA_UNFUSED
#define __RA_LIBRARY __RA_INSTRUCTION
#define __RA_SPECIAL(T, name, builtin, special, ocml_name, parameters, arguments) \
    inline T name parameters { return __ra::special arguments; }

#include "../../../fibers/running.h"
#include "base.h"
#include "host_atomic.h"

namespace __ra {

static thread_local __ra_running* running;
__RA_INLINE void enter(__ra_running* thread) { running = thread; }

struct DynamicShared {
    template <class Array> operator Array&() const { return *static_cast<Array*>(running->dynamic_shared); }
};

__RA_INLINE u32 thread_index(int axis) { return running->thread[axis]; }
__RA_INLINE u32 block_index(int axis) { return running->block[axis]; }
__RA_INLINE u32 block_size(int axis) { return running->block_size[axis]; }
__RA_INLINE u32 grid_size(int axis) { return running->grid_size[axis]; }

// The compiler may think that no call can reach a shared variable whose address is never taken.
__RA_INLINE void block_fence() { asm volatile("" ::: "memory"); }
__RA_INLINE void device_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
__RA_INLINE void system_fence() { device_fence(); }

__RA_INLINE void block_barrier() {
    block_fence();
    running->block_barrier(running);
    block_fence();
}

__RA_INLINE u32 wave_lane() { return running->lane; }
__RA_INLINE u64 wave_ballot(bool vote, u64 lanes, u32 line) { return running->ballot(running, vote, lanes, line); }

__RA_INLINE u32 wave_shuffle(u32 value, u32 source, u64 lanes, u32 line) {
    return running->shuffle(running, value, source, lanes, line);
}

__RA_INLINE void wave_barrier(u64 lanes, u32 line) {
    block_fence();
    wave_ballot(false, lanes, line);
    block_fence();
}

template <bool system> using Atomic = HostAtomic;

// The exponent biases of the two formats differ by 112.
inline float widen_half(u16 bits) {
    const u32 size = u32(bits & 0x7fff) << 13;
    const u32 wide = size >= 31 << 23 ? size | 255 << 23 : __ra::bit_cast<u32>(__ra::bit_cast<float>(size) * 0x1p112f);
    return __ra::bit_cast<float>(wide | u32(bits & 0x8000) << 16);
}

inline u16 narrow_half(float x) {
    const u32 bits = __ra::bit_cast<u32>(x), size = bits & 0x7fffffff, sign = bits >> 16 & 0x8000;
    if (size >= (127 + 16) << 23) return size > 255 << 23 ? 0x7fff : sign | 0x7c00;
    if (size < 113 << 23) return sign | u32(__builtin_rintf(__ra::bit_cast<float>(size) * 0x1p24f));
    return sign | (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
}

u64 heap_allocate(u64 nbytes) asm("malloc");
void heap_free(u64 address) asm("free");
int read_clock(int clock, long* seconds_and_nanoseconds) asm("clock_gettime");
int print_to(int descriptor, const char* format, __builtin_va_list values) asm("vdprintf");

inline u64 ticks() {
    constexpr int MONOTONIC = 1;
    long now[2];
    read_clock(MONOTONIC, now);
    return now[0] * 1000000000ull + now[1];
}

__RA_INLINE void pause() {}

[[noreturn]] inline void stop(const char* why) {
    running->abandon(running, why);
    __builtin_unreachable();
}

inline void grid_barrier() {
    if (grid_size(0) > 1 || grid_size(1) > 1 || grid_size(2) > 1)
        stop("the CPU does not run all blocks at once, so grid.sync() works only in a grid of one block");
    block_barrier();
}

}  // namespace __ra

inline namespace __ra_cuda {

inline int printf(const char* format, ...) {
    __builtin_va_list values;
    __builtin_va_start(values, format);
    const int written = __ra::print_to(1, format, values);
    __builtin_va_end(values);
    return written;
}

}  // namespace __ra_cuda

#include "language.h"
