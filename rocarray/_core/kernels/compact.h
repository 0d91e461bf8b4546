// Keeps the elements at which a mask is true, or their positions. Needs the type Item and the macro POSITIONS.
//
// Each block or task has a share of the mask. `count_true` counts in each, and `compact` then knows where each starts.

struct Compaction {
    const u8* mask;
    i64 size, share;
    i64* counts;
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

constexpr u32 THREADS = 256, EACH = 8, TILE = THREADS * EACH;  // a share is a whole number of tiles

// The EACH flags from `first` on, each as the lowest bit of a byte.
RA_INLINE u64 load_flags(const u8* mask, i64 first, i64 end) {
    u64 bytes = 0;
    if (first + EACH <= end && reinterpret_cast<u64>(mask) % EACH == 0) {
        bytes = *reinterpret_cast<const u64*>(mask + first);
    } else {
        for (u32 k = 0; k < EACH && first + k < end; ++k) bytes |= u64(mask[first + k]) << 8 * k;
    }
    constexpr u64 LOW = 0x7f7f7f7f7f7f7f7full;
    return ((bytes | ((bytes & LOW) + LOW)) & ~LOW) >> 7;
}

RA_INLINE u32 count_flags(u64 flags) { return u32(flags * 0x0101010101010101ull >> 56); }

RA_INLINE i64 block_total(i64 value, i64* partial) {
    partial[thread_index()] = value;
    block_barrier();
    for (u32 half = THREADS / 2; half > 0; half /= 2) {
        if (thread_index() < half) partial[thread_index()] += partial[thread_index() + half];
        block_barrier();
    }
    return partial[0];
}

RA_KERNEL(THREADS) count_true(Compaction a) {
    RA_SHARED i64 partial[THREADS];
    const i64 end = a.end_of(block_index());
    i64 count = 0;
    for (i64 i = block_index() * a.share + thread_index() * EACH; i < end; i += TILE)
        count += count_flags(load_flags(a.mask, i, end));
    count = block_total(count, partial);
    if (thread_index() == 0) a.counts[block_index()] = count;
}

RA_KERNEL(THREADS) compact(Compaction a) {
    RA_SHARED i64 partial[THREADS];
    RA_SHARED u32 wave_counts[THREADS / WAVE];
    RA_SHARED u16 kept[TILE];  // positions in the tile, so that neighbouring threads write neighbouring items
    const u32 thread = thread_index(), lane = thread % WAVE, wave = thread / WAVE;
    i64 written = 0;
    for (u32 block = thread; block < block_index(); block += THREADS) written += a.counts[block];
    written = block_total(written, partial);

    const i64 end = a.end_of(block_index());
    for (i64 tile = block_index() * a.share; tile < end; tile += TILE) {
        const u64 flags = load_flags(a.mask, tile + thread * EACH, end);
        u32 from_here = count_flags(flags);  // becomes the count in this lane and those above it
        for (u32 distance = 1; distance < WAVE; distance *= 2) {
            const u32 above = shuffle_down(from_here, distance);
            if (lane + distance < WAVE) from_here += above;
        }
        if (lane == 0) wave_counts[wave] = from_here;
        block_barrier();
        u32 total = 0, place = 0;
        for (u32 other = 0; other < THREADS / WAVE; ++other) {
            total += wave_counts[other];
            if (other == wave) place = total - from_here;
        }
        for (u32 k = 0; k < EACH; ++k)
            if (flags >> 8 * k & 1) kept[place++] = u16(thread * EACH + k);
        block_barrier();
        for (u32 k = thread; k < total; k += THREADS) a.out[written + k] = a.item(tile + kept[k]);
        written += total;
    }
}

#else

extern "C" void count_true(const Compaction* arguments, long task) {
    const Compaction a = *arguments;
    const i64 end = a.end_of(task);
    i64 count = 0;
    for (i64 i = task * a.share; i < end; ++i) count += a.mask[i] != 0;
    a.counts[task] = count;
}

extern "C" void compact(const Compaction* arguments, long task) {
    const Compaction a = *arguments;
    i64 place = 0;
    for (long earlier = 0; earlier < task; ++earlier) place += a.counts[earlier];
    // Every item is stored, and the next overwrites one that is not kept: a branch would often be mispredicted.
    const i64 last = place + a.counts[task], end = a.end_of(task);
    for (i64 i = task * a.share; place < last && i < end; ++i) {
        a.out[place] = a.item(i);
        place += a.mask[i] != 0;
    }
}

#endif
