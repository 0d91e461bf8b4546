// Counts how many items fall in each bin. Needs the types Item and Edge, and the macros HAS_EDGES and FEW_EDGES.
// Without edges, an item is the number of its bin. The number `count` stands for none of the bins.

#include "for_each.h"

// Finds the bins of items. `Number` holds the number of a bin.
template <class Number> struct Finder {
    Number count;
    const Edge* edges;  // one more than the bins, rising. The last bin includes its upper edge.
    Edge first, last;
    Edge scale;  // bins per unit if the edges are evenly spaced, and else 0

#if HAS_EDGES
    RA_INLINE Number find(Item item) const {
        const Edge x = cast<Edge>(item);
        if (!((x >= first) & (x <= last))) return count;
        Number low = 0, high = count - 1;
        if (traits::real<Edge> && scale != 0) {  // rounding can make the estimate wrong, and then the search decides
            const Edge estimate = (x - first) * scale;
            const Number bin = estimate < Edge(high) ? Number(estimate) : high;
            if ((x >= edges[bin]) & (x < edges[bin + 1])) return bin;
        }
#pragma unroll 1
        while (low < high) {
            const Number middle = (low + high + 1) / 2;
            if (x >= edges[middle]) low = middle;
            else high = middle - 1;
        }
        return low;
    }
#else
    RA_INLINE Number find(Item item) const { return u64(item) < u64(count) ? Number(item) : count; }
#endif
};

struct Bins {
    i64 count;
    const Edge* edges;
    f64 scale;

    template <class Number> RA_INLINE Finder<Number> finder(const Edge* copy) const {
        if (!HAS_EDGES) return {Number(count)};
        return {Number(count), copy, edges[0], edges[count], Edge(scale)};
    }
};

struct Finding {
    Bins bins;
    const Item* items;
    i64* out;
};

RA_INLINE void find_bin(const Finding& a, i64 i) { a.out[i] = a.bins.finder<i64>(a.bins.edges).find(a.items[i]); }

RA_FOR_EACH(find_bins, Finding, find_bin)

struct Tally {
    Bins bins;
    const Item* items;
    i64 size, share;  // a block or a task takes one share, which is less than 2^32
    u64* counts;      // zeros: one row that the blocks of a GPU share, or one for each task of the CPU
    u64* largest;     // null, or a zero for each row of counts, which becomes the largest item. Not with edges.
};

#ifdef RA_KERNEL

#include "teamwork.h"

constexpr int THREADS = 256, BATCH = sizeof(Item) > 4 || HAS_EDGES ? 8 : 16;
constexpr int SHARED_BINS = FEW_EDGES ? 2048 : 8192;  // a block counts this many of the first bins by itself

RA_RESIDENT_KERNEL(THREADS, FEW_EDGES && sizeof(Edge) < 8 ? 8 : 6) tally(Tally a) {
    RA_SHARED u32 own[SHARED_BINS];
    RA_SHARED Edge edges[FEW_EDGES ? SHARED_BINS + 1 : 1];
    const u32 own_bins = u32(lesser<i64>(a.bins.count, SHARED_BINS));
#pragma unroll 1
    for (u32 bin = thread_index(); bin < own_bins; bin += THREADS) own[bin] = 0;
#pragma unroll 1
    for (u32 bin = thread_index(); FEW_EDGES && bin <= own_bins; bin += THREADS) edges[bin] = a.bins.edges[bin];
    block_barrier();
    const auto finder = a.bins.finder<traits::Choice<FEW_EDGES, u32, u64>::Type>(FEW_EDGES ? edges : a.bins.edges);
    traits::Word<Item> largest = 0;
    u64 held_bin = 0;  // a thread adds a run of one bin at once, because additions to one address take turns
    u32 held = 0;
    const i64 first = block_index() * a.share;
    visit_items<THREADS, BATCH>(a.items + first, lesser(a.share, a.size - first), [&](Item item) {
#if HAS_EDGES
        const auto bin = finder.find(item);
#else
        const traits::Word<Item> bin = item;
        largest = greater(largest, bin);
#endif
        if (bin < own_bins) {
            atomic_add(own + bin, 1u);
        } else if (!FEW_EDGES && bin < finder.count) {
            if (held && bin != held_bin) atomic_add(a.counts + held_bin, u64(held)), held = 0;
            held_bin = bin;
            ++held;
        }
    });
    if (held) atomic_add(a.counts + held_bin, u64(held));
    block_barrier();
#pragma unroll 1
    for (u32 bin = thread_index(); bin < own_bins; bin += THREADS)
        if (own[bin]) atomic_add(a.counts + bin, u64(own[bin]));
    if (!HAS_EDGES && a.largest) {
        largest = wave_max(largest);
        if (lane_index() == 0) atomic_max(a.largest, u64(largest));
    }
}

#else

extern "C" void tally(const Tally* arguments, long task) {
    const Tally a = *arguments;
    const i64 first = task * a.share, end = first + a.share < a.size ? first + a.share : a.size;
    const Finder<i64> finder = a.bins.finder<i64>(a.bins.edges);
    u64 *counts = a.counts + task * a.bins.count, largest = 0;
    for (i64 i = first; i < end; ++i) {
        const Item item = a.items[i];
        const i64 bin = finder.find(item);
        if (bin != finder.count) ++counts[bin];
#if !HAS_EDGES
        largest = largest < item ? item : largest;
#endif
    }
    if (a.largest) a.largest[task] = largest;
}

#endif
