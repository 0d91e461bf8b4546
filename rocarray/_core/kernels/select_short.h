// Finds the keys of a given rank in rows that fit in a block's registers, on a GPU, with one read of each.
// The source defines what ordinal.h needs, and ITEMS: the keys of each thread.
//
// A histogram of the range that holds the rank narrows it to one bin, until few keys are left to compare.

#include "select.h"

constexpr int BIN_BITS = 10, BINS = 1 << BIN_BITS, FEW = 128;

struct ShortRows {
    i64 first_block;
    Selection selection;
};

// A barrier must come before the next use of `partial`.
RA_INLINE Word block_max(Word value, Word* partial) {
    value = wave_max(value);
    if (lane_index() == 0) partial[wave_index()] = value;
    block_barrier();
#pragma unroll
    for (int wave = 0; wave < THREADS / WAVE; ++wave) value = greater(value, partial[wave]);
    return value;
}

RA_RESIDENT_KERNEL(THREADS, ITEMS * sizeof(Word) > 128 ? 2 : 4) select_in_short_rows(ShortRows arguments) {
    RA_SHARED u32 bins[BINS];
    RA_SHARED Finder<u32> finder;
    RA_SHARED Word extremes[3][THREADS / WAVE];
    RA_SHARED Word candidates[FEW];
    RA_SHARED u32 gathered;
    const Selection& p = arguments.selection;
    const u32 thread = thread_index();
    const i64 row = arguments.first_block + block_index();
    const Raw* own = p.in + row * p.length + thread;
    const int left = int(p.length) - int(thread);
    const bool full = p.length == THREADS * ITEMS;

    Word keys[ITEMS], low = ALL_ONES, last = 0;
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) keys[k] = ALL_ONES;
    for_items<ITEMS, THREADS>(full, left, [&](int k) { keys[k] = own[k * THREADS]; });
    for_items<ITEMS, THREADS>(full, left, [&](int k) {
        keys[k] = ordinal<true>(keys[k]);
        low = lesser(low, keys[k]);
        last = greater(last, keys[k]);
    });
    if (thread == 0) gathered = 0;
    low = ~block_max(~low, extremes[0]);
    last = block_max(last, extremes[1]);

    // The key is the one of this rank among the `inside` keys from `low` to `low + span`.
    u32 rank = u32(p.rank_in(row)), inside = THREADS * ITEMS;
    Word span = last - low;
#pragma unroll 1
    while (span != 0 && inside > FEW) {
        const u32 shift = greater<u32>(bit_length(span), BIN_BITS) - BIN_BITS;
#pragma unroll
        for (int k = 0; k < BINS / THREADS; ++k) bins[k * THREADS + thread] = 0;
        block_barrier();
#pragma unroll
        for (int k = 0; k < ITEMS; ++k)
            if (keys[k] - low <= span) atomic_add(bins + u32((keys[k] - low) >> shift), 1u);
        block_barrier();
        const Bin<u32> bin = finder.find<BINS>(bins, rank);
        low += Word(bin.number) << shift;
        span = lesser(span - (Word(bin.number) << shift), (Word(1) << shift) - 1);
        rank -= bin.before;
        inside = bin.count;
    }

    if (span == 0) {
        if (thread == 0) p.put(row, AT_RANK, low);
        if (thread == 0 && rank + 1 < inside) p.put(row, NEXT, low);
    } else {
#pragma unroll
        for (int k = 0; k < ITEMS; ++k)
            if (keys[k] - low <= span) candidates[atomic_add(&gathered, 1u)] = keys[k];
        block_barrier();
        if (thread < inside) {
            const Word key = candidates[thread];
            u32 place = 0;
#pragma unroll 4
            for (u32 other = 0; other < inside; ++other)
                place += (candidates[other] < key) | ((candidates[other] == key) & (other < thread));
            if (place == rank) p.put(row, AT_RANK, key);
            if (place == rank + 1) p.put(row, NEXT, key);
        }
    }
    if (rank + 1 == inside) {
        Word next = last;
#pragma unroll
        for (int k = 0; k < ITEMS; ++k)
            if (keys[k] > low + span) next = lesser(next, keys[k]);
        next = ~block_max(~next, extremes[2]);
        if (thread == 0) p.put(row, NEXT, next);
    }
    if (thread == 0) p.put(row, LAST, last);
}
