// Keeps the elements at which a mask is true, or their positions. Needs the type Item and the macro POSITIONS.
//
// Each block or task has a share of the mask. `count_true` counts in each, and `compact` then knows where each starts.

struct Compaction {
    const u8* mask;  // on a GPU, at a multiple of 16 bytes
    i64 size, share;
    i64* counts;
    u64* total;  // at first 0
    const Item* source;
    Item* out;

    RA_INLINE i64 end_of(i64 part) const { return (part + 1) * share < size ? (part + 1) * share : size; }
#if POSITIONS
    RA_INLINE Item item(i64 i) const { return i; }
#else
    RA_INLINE Item item(i64 i) const { return source[i]; }
#endif
};

#ifdef RA_KERNEL

#include "teamwork.h"

constexpr int THREADS = 256, EACH = 16, TILE = THREADS * EACH;  // a share is a whole number of tiles

struct alignas(EACH) Flags {
    u32 words[EACH / 4];

    // A bit for each byte that is not zero.
    RA_INLINE u32 bits() const {
        constexpr u32 LOW = 0x7f7f7f7f;
        u32 packed = 0;
#pragma unroll
        for (int k = 0; k < EACH / 4; ++k)
            packed |= ((words[k] | ((words[k] & LOW) + LOW)) & ~LOW) * 0x00204081u >> 28 << 4 * k;
        return packed;
    }
};

RA_INLINE Flags load_flags(const u8* mask, i64 first, i64 end) {
    if (first + EACH <= end) return *reinterpret_cast<const Flags*>(mask + first);
    u32 bits = 0;
#pragma unroll 1
    for (i64 i = end - 1; i >= first; --i) bits = 2 * bits + (mask[i] != 0);
    Flags flags;
#pragma unroll
    for (int k = 0; k < EACH / 4; ++k) flags.words[k] = (bits >> 4 * k & 15) * 0x00204081u & 0x01010101u;
    return flags;
}

RA_KERNEL(THREADS) count_true(Compaction a) {
    RA_SHARED i64 partial[THREADS / WAVE];
    const i64 end = a.end_of(block_index());
    i64 count = 0;
#pragma unroll 1
    for (i64 i = block_index() * a.share + thread_index() * EACH; i < end; i += 2 * TILE) {
        const Flags first = load_flags(a.mask, i, end), second = load_flags(a.mask, i + TILE, end);
        count += count_ones(first.bits() | second.bits() << EACH);
    }
    count = block_sums<THREADS>(count, partial).all;
    if (thread_index() != 0) return;
    a.counts[block_index()] = count;
    atomic_add(a.total, u64(count));
}

RA_KERNEL(THREADS) compact(Compaction a) {
    constexpr int BATCH = sizeof(Item) > 8 ? 4 : 8;
    RA_SHARED i64 partial[THREADS / WAVE];
    RA_SHARED u32 wave_counts[THREADS / WAVE];
    RA_SHARED u16 kept[TILE];  // positions in the tile, so that neighbouring threads write neighbouring items
    if (a.counts[block_index()] == 0) return;
    const int thread = thread_index();
    const i64 first = block_index() * a.share, end = a.end_of(block_index());
    Flags ahead = load_flags(a.mask, first + thread * EACH, end);
    i64 written = 0;
#pragma unroll 4
    for (u32 block = thread; block < block_index(); block += THREADS) written += a.counts[block];
    Item* out = a.out + block_sums<THREADS>(written, partial).all;

#pragma unroll 1
    for (i64 tile = first; tile < end; tile += TILE) {
        const u32 flags = ahead.bits();
        ahead = load_flags(a.mask, tile + TILE + thread * EACH, end);
        const Sums<u32> sums = block_sums<THREADS>(count_ones(flags), wave_counts);
        u32 place = sums.before;
#pragma unroll
        for (int k = 0; k < EACH; ++k)
            if (flags >> k & 1) kept[place++] = u16(thread * EACH + k);
        block_barrier();
#pragma unroll 1
        for (int i = thread; i < int(sums.all); i += BATCH * THREADS) {
            const int left = int(sums.all) - i;
            Item items[BATCH] = {};
#pragma unroll
            for (int k = 0; k < BATCH; ++k)
                if (k * THREADS < left) items[k] = a.item(tile + kept[i + k * THREADS]);
            settle(items);
#pragma unroll
            for (int k = 0; k < BATCH; ++k)
                if (k * THREADS < left) (out + i)[k * THREADS] = items[k];
        }
        out += sums.all;
    }
}

#else

constexpr int GROUP = 64;

// A bit for each of up to GROUP flags.
RA_INLINE u64 flag_bits(const u8* flags, i64 count) {
    constexpr u64 LOW = 0x7f7f7f7f7f7f7f7full;
    u64 bits = 0;
    if (count < GROUP) {
        for (int k = 0; k < count; ++k) bits |= u64(flags[k] != 0) << k;
        return bits;
    }
    for (int k = 0; k < GROUP; k += 8) {
        u64 bytes;
        __builtin_memcpy(&bytes, flags + k, 8);
        bits |= ((bytes | ((bytes & LOW) + LOW)) & ~LOW) * 0x0002040810204081ull >> 56 << k;
    }
    return bits;
}

extern "C" void count_true(const Compaction* arguments, long task) {
    const Compaction a = *arguments;
    const i64 end = a.end_of(task);
    i64 count = 0, i = task * a.share;
    for (; i + 2 * GROUP <= end; i += 2 * GROUP) {
        u8 few = 0;  // which the compiler adds many at a time
        for (int k = 0; k < 2 * GROUP; ++k) few += a.mask[i + k] != 0;
        count += few;
    }
    for (; i < end; ++i) count += a.mask[i] != 0;
    a.counts[task] = count;
    __atomic_fetch_add(a.total, u64(count), __ATOMIC_RELAXED);
}

extern "C" void compact(const Compaction* arguments, long task) {
    const Compaction a = *arguments;
    i64 place = 0;
    for (long earlier = 0; earlier < task; ++earlier) place += a.counts[earlier];
    const i64 last = place + a.counts[task], end = a.end_of(task);
    for (i64 i = task * a.share; place < last && i < end; i += GROUP)
        for (u64 bits = flag_bits(a.mask + i, end - i); bits && place < last; bits &= bits - 1)
            a.out[place++] = a.item(i + __builtin_ctzll(bits));
}

#endif
