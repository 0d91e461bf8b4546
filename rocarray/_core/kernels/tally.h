// Counts how many items fall in each bin. Needs the types Item and Edge, and the macro HAS_EDGES.
// Without edges, an item is the number of its bin. The number `count` stands for none of the bins.

#include "for_each.h"

struct Bins {
    i64 count;
    const Edge* edges;  // one more than the bins, rising. The last bin includes its upper edge.
    f64 scale;          // bins per unit if the edges are evenly spaced, and else 0

#if HAS_EDGES
    RA_INLINE i64 find(Item item) const {
        const Edge x = cast<Edge>(item);
        if (!(x >= edges[0] && x <= edges[count])) return count;
        i64 low = 0, high = count - 1;
        if (scale != 0) {  // rounding can make the estimate wrong, and then the search decides
            const Edge estimate = (x - edges[0]) * Edge(scale);
            const i64 bin = estimate < Edge(high) ? i64(estimate) : high;
            if (x >= edges[bin] && x < edges[bin + 1]) return bin;
        }
        while (low < high) {
            const i64 middle = (low + high + 1) / 2;
            if (x >= edges[middle]) low = middle;
            else high = middle - 1;
        }
        return low;
    }
#else
    RA_INLINE i64 find(Item item) const { return u64(item) < u64(count) ? i64(item) : count; }
#endif
};

struct Finding {
    Bins bins;
    const Item* items;
    i64* out;
};

RA_INLINE void find_bin(const Finding& a, i64 i) { a.out[i] = a.bins.find(a.items[i]); }

RA_FOR_EACH(find_bins, Finding, find_bin)

struct Tally {
    Bins bins;
    const Item* items;
    i64 size, share;  // a block or a task takes one share, which is less than 2^32
    u64* counts;      // zeros: one row that the blocks of a GPU share, or one for each task of the CPU
};

#ifdef RA_KERNEL

constexpr u32 THREADS = 256, SHARED_BINS = 4096, BATCH = 4;

RA_KERNEL(THREADS) tally(Tally a) {
    RA_SHARED u32 own[SHARED_BINS];
    const u32 own_bins = a.bins.count <= SHARED_BINS ? u32(a.bins.count) : 0;
    for (u32 bin = thread_index(); bin < own_bins; bin += THREADS) own[bin] = 0;
    block_barrier();
    const i64 first = block_index() * a.share, end = first + a.share < a.size ? first + a.share : a.size;
    for (i64 i = first + thread_index(); i < end; i += THREADS * BATCH) {
        Item items[BATCH];  // several loads are in flight at once
        for (u32 k = 0; k < BATCH; ++k) items[k] = a.items[i + k * THREADS < end ? i + k * THREADS : i];
        for (u32 k = 0; k < BATCH; ++k) {
            const i64 bin = a.bins.find(items[k]);
            if (i + k * THREADS >= end || bin == a.bins.count) continue;
            if (own_bins) atomic_add(own + bin, 1u);
            else atomic_add(a.counts + bin, 1ull);
        }
    }
    block_barrier();
    for (u32 bin = thread_index(); bin < own_bins; bin += THREADS)
        if (own[bin]) atomic_add(a.counts + bin, u64(own[bin]));
}

#else

extern "C" void tally(const Tally* arguments, long task) {
    const Tally a = *arguments;
    const i64 first = task * a.share, end = first + a.share < a.size ? first + a.share : a.size;
    u64* counts = a.counts + task * a.bins.count;
    for (i64 i = first; i < end; ++i) {
        const i64 bin = a.bins.find(a.items[i]);
        if (bin != a.bins.count) ++counts[bin];
    }
}

#endif
