// Ranks in long windows along rows, on the CPU: a window is kept sorted as it slides. The items are keys of Value.

#include "for_each.h"
#include "image.h"
#include "image_keys.h"

using Item = KeyOf<Value>;

struct SortedWindows {
    const Item* padded;
    Out* out;
    Item* scratch;  // a window for each call
    i64 width, rank, length, total, share;
};

RA_INLINE i64 count_below(const Item* sorted, i64 count, Item key) {
    const Item* first = sorted;
    for (; count > 1; count -= count / 2) first += first[count / 2 - 1] < key ? count / 2 : 0;
    return first - sorted + (count && *first < key);
}

// Puts a key in place of sorted[gap], and moves those between there and where it belongs.
RA_INLINE void replace(Item* sorted, i64 count, i64 gap, Item key) {
    const i64 below = count_below(sorted, count, key), place = below - (below > gap);
    const i64 low = Least::merge(gap, place), up = place < gap;
    __builtin_memmove(sorted + low + up, sorted + low + !up, (Greatest::merge(gap, place) - low) * sizeof(Item));
    sorted[place] = key;
}

RA_INLINE void slide_share(const SortedWindows& p, i64 call) {
    Item* sorted = p.scratch + call * p.width;
    for (i64 i = call * p.share, end = Least::merge(i + p.share, p.total); i < end;) {
        const i64 row = i / p.length, stop = Least::merge(end, (row + 1) * p.length);
        const Item* window = p.padded + i + row * (p.width - 1);
        for (i64 k = 0; k < p.width; ++k) replace(sorted, k, k, window[k]);
        for (;; ++window) {
            p.out[i] = truncated<Out>(value_of<Value>(sorted[p.rank]));
            if (++i == stop) break;
            replace(sorted, p.width, count_below(sorted, p.width, window[0]), window[p.width]);
        }
    }
}

RA_FOR_EACH(slide_ranks, SortedWindows, slide_share)
