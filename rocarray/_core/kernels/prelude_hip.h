// What every built-in kernel starts with on AMD GPUs. It needs no header, and does not mind hipRTC's own.

#define RA_INLINE __attribute__((device)) inline __attribute__((always_inline))
#define RA_LARGE RA_INLINE  // a call could need scratch memory
#define RA_KERNEL(max_threads) \
    extern "C" __attribute__((global)) __attribute__((amdgpu_flat_work_group_size(1, max_threads))) void
#define RA_RESIDENT_KERNEL(max_threads, blocks) RA_KERNEL(max_threads)  // fewer registers could need scratch memory
#define RA_SHARED __attribute__((shared))

#include "types.h"

constexpr bool ON_GPU = true;

template <class To, class From> RA_INLINE To bit_cast(From from) { return __builtin_bit_cast(To, from); }

RA_INLINE f32 widen_half(f16 x) { return f32(bit_cast<_Float16>(x)); }

RA_INLINE f16 narrow_half(f32 x) {
    // Hide where x comes from. The compiler would merge a multiplication and this conversion into one
    // v_fma_mixlo_f16, which rounds once, so that a fused kernel would differ from the two unfused ones.
    asm("" : "+v"(x));
    return bit_cast<f16>(_Float16(x));
}

#include "cast.h"

RA_INLINE f32 multiply_add(f32 a, f32 b, f32 c) { return __builtin_fmaf(a, b, c); }
RA_INLINE f64 multiply_add(f64 a, f64 b, f64 c) { return __builtin_fma(a, b, c); }

RA_INLINE u32 thread_index() { return __builtin_amdgcn_workitem_id_x(); }
RA_INLINE u32 block_index() { return __builtin_amdgcn_workgroup_id_x(); }
RA_INLINE u32 multiply_high(u32 a, u32 b) { return u32(u64(a) * b >> 32); }

// Hides where a value comes from, so that the compiler does not keep its parts in registers instead.
RA_INLINE u32 opaque(u32 value) {
    asm("" : "+v"(value));
    return value;
}

// What is at an address in global memory, or zeros. Under a branch the load would draw its first use in after it, and
// the wave would wait there for each load in turn.
alignas(16) static __attribute__((device)) char ra_zeros[128];
template <class T> RA_INLINE T load_if(bool wanted, const T* place) {
    static_assert(sizeof(T) <= sizeof(ra_zeros));
    return *(wanted ? place : reinterpret_cast<const T*>(ra_zeros));
}

// Has a value ready in registers here, after all the loads above and before any use of it. Without that, the scheduler
// may wait for each load in turn, to save registers. And CDNA counts loads and stores together, so a conditional store
// that waited for its own load would also wait for the store before it.
template <class T> RA_INLINE void settle(T& value) {
    u32 words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
    for (u32& word : words) asm volatile("" : "+v"(word));
    __builtin_memcpy(&value, words, sizeof(T));
}

RA_INLINE void block_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Every lane of a wave must call these together. A lane's number is taken modulo WAVE.
using Lanes = traits::Choice<WAVE == 64, u64, u32>::Type;  // a bit for each
RA_INLINE void wave_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();  // no instruction: it only holds the compiler back
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#ifdef RA_CAUTIOUS
#include "lanes_in_memory.h"
#else
RA_INLINE u32 shuffle(u32 value, u32 lane) { return __builtin_amdgcn_ds_bpermute(lane % WAVE * 4, value); }

// The lanes whose lowest byte is the same as this lane's.
RA_INLINE Lanes lanes_with_the_same_byte(u32 value) {
    u32 low = 0, high = 0;  // the lanes that differ
#pragma unroll
    for (int bit = 0; bit < 8; ++bit) {
        const u32 own = opaque(i32(value << (31 - bit)) >> 31);  // in every bit
        u64 ones;
        if constexpr (WAVE == 64) ones = __builtin_amdgcn_ballot_w64(own != 0);
        else ones = __builtin_amdgcn_ballot_w32(own != 0);
        low |= u32(ones) ^ own;
        high |= u32(ones >> 32) ^ own;
    }
    return ~Lanes(u64(high) << 32 | low);
}

RA_INLINE u32 count_lower_lanes(Lanes lanes) {
    const u32 low = __builtin_amdgcn_mbcnt_lo(u32(lanes), 0);
    return WAVE == 64 ? __builtin_amdgcn_mbcnt_hi(u32(u64(lanes) >> 32), low) : low;
}
#endif

// The value of the lane `lanes` above this one, or this lane's own where there is none.
RA_INLINE u32 shuffle_down(u32 value, u32 lanes) {
    const u32 lane = thread_index() % WAVE;
    return shuffle(value, lane + lanes < WAVE ? lane + lanes : lane);
}

RA_INLINE u32 count_ones(u32 bits) { return __builtin_popcount(bits); }
RA_INLINE u32 bit_length(u64 bits) { return bits ? 64 - __builtin_clzll(bits) : 0; }

// On u32 or u64 in global or shared memory. All return the old value, and order no other access.
template <class T> RA_INLINE T atomic_add(T* place, T value) {
    return __atomic_fetch_add(place, value, __ATOMIC_RELAXED);
}
template <class T> RA_INLINE T atomic_or(T* place, T value) {
    return __atomic_fetch_or(place, value, __ATOMIC_RELAXED);
}
template <class T> RA_INLINE T atomic_max(T* place, T value) {
    return __atomic_fetch_max(place, value, __ATOMIC_RELAXED);
}
template <class T> RA_INLINE T atomic_replace(T* place, T expected, T value) {
    __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

// How real_math.h reaches the device's math library: overloads for f32 and f64 of the function that C calls `name`.
#define RA_OCML(T, name, parameters, arguments)                            \
    extern "C" __attribute__((device)) T __ocml_##name##_##T parameters; \
    RA_INLINE T name parameters { return __ocml_##name##_##T arguments; }
#define RA_LIBRARY(name, parameters, arguments) \
    RA_OCML(f32, name, parameters(f32), arguments) RA_OCML(f64, name, parameters(f64), arguments)
// The same for a function whose result IEEE 754 fixes, and for which most processors have an instruction.
#define RA_INSTRUCTION RA_LIBRARY
