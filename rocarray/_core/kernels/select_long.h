// Finds the keys of a given rank in long rows on a GPU, a digit at a time from the highest. The source is as for
// ordinal.h. For each digit, `count_matches` makes a histogram of the keys that begin with the digits found so far,
// with a block for each share of a row. `choose_digit` then finds the bin of the rank, with a block for each row.

#include "select.h"

constexpr int BIN_BITS = 11, BINS = 1 << BIN_BITS, BATCH = 64 / sizeof(Word);

// Starts as zeros.
struct Search {
    u64 low, before;   // the least key that begins with the digits found, and how many keys are less
    u64 last, beyond;  // the greatest key, and the complement of the least that is past the last histogram
    u64 bins[BINS];
};

struct Step {
    i64 first_block;
    Selection selection;
    Search* searches;
    i64 shift, shares, share;  // the digit's lowest bit; a share is less than 2^32 keys
};

template <bool FINAL> RA_INLINE void count_share(const Step& p, u32* bins) {
    const i64 block = p.first_block + block_index(), row = block / p.shares, first = block % p.shares * p.share;
    const i64 length = p.selection.length;
    Search& search = p.searches[row];
    const Word low = Word(search.low);
    const u32 shift = FINAL ? 0 : u32(p.shift);
    const Word high = low | Word(BINS - 1) << shift | ((Word(1) << shift) - 1);
    Word last = 0, beyond = ALL_ONES;
    for (u32 bin = thread_index(); bin < BINS; bin += THREADS) bins[bin] = 0;
    block_barrier();
    visit_items<THREADS, BATCH>(p.selection.in + row * length + first, lesser(p.share, length - first), [&](Word key) {
        key = ordinal<true>(key);
        if (key - low <= high - low) atomic_add(bins + u32((key - low) >> shift), 1u);
        if constexpr (FINAL) {
            last = greater(last, key);
            if (key > high) beyond = lesser(beyond, key);
        }
    });
    block_barrier();
    for (u32 bin = thread_index(); bin < BINS; bin += THREADS)
        if (bins[bin]) atomic_add(search.bins + bin, u64(bins[bin]));
    if constexpr (FINAL) {
        last = wave_max(last);
        const Word complement = wave_max(~beyond);
        if (lane_index() == 0) {
            atomic_max(&search.last, u64(last));
            atomic_max(&search.beyond, u64(complement));
        }
    }
}

RA_RESIDENT_KERNEL(THREADS, 4) count_matches(Step p) {
    RA_SHARED u32 bins[BINS];
    if (p.shift == 0) count_share<true>(p, bins);
    else count_share<false>(p, bins);
}

RA_KERNEL(THREADS) choose_digit(Step p) {
    RA_SHARED Finder<u64> finder;
    const i64 row = p.first_block + block_index();
    Search& search = p.searches[row];
    const u64 low = search.low, before = search.before, rank = p.selection.rank_in(row) - before;
    const Bin<u64> bin = finder.find<BINS>(search.bins, rank);
    if (p.shift != 0) {
        for (u32 each = thread_index(); each < BINS; each += THREADS) search.bins[each] = 0;
        if (thread_index() == 0) search.low = low + (bin.number << p.shift), search.before = before + bin.before;
        return;
    }
    block_barrier();
    if (thread_index() == 0) finder.found.count = 0;  // which stays so if the next key is in no bin
    const Bin<u64> next = finder.find<BINS>(search.bins, rank + 1);
    if (thread_index() != 0) return;
    const Word last = Word(search.last);
    p.selection.put(row, AT_RANK, Word(low + bin.number));
    p.selection.put(row, NEXT, next.count ? Word(low + next.number) : lesser(Word(~search.beyond), last));
    p.selection.put(row, LAST, last);
}
