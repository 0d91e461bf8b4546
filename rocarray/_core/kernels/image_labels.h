// Connected components, by a forest in which each element points to an earlier one of its component. The roots are
// then the components' first elements, and counting them in order gives SciPy's numbers.
//
// The source defines Index, which is unsigned, LEADING (the axes before the rows) and RUN (a call's part of a row).

#include "for_each.h"
#include "image.h"
#include "image_atomics.h"

struct Forest {
    const u8* mask;
    Index *parents, *totals, *labels;  // `totals` has the roots in each run, and later the roots up to its end
    const i64* neighbours;             // for each one in an earlier row, its steps along all axes
    i64 neighbour_count, along_rows, length, runs;
    i64 leading[LEADING];
};

struct Stretch {
    i64 row, start, first;  // `start` is within the row, and `first` within the array
    int count;
};

RA_INLINE Stretch stretch_of(const Forest& p, i64 index) {
    const i64 start = take_digit(index, p.runs) * RUN;
    return {index, start, index * p.length + start, int(Least::merge(i64(RUN), p.length - start))};
}

// Halves the path on the way. Whatever other threads write meanwhile, and however late it is seen, is an ancestor too.
RA_INLINE Index root_of(volatile Index* parents, Index node) {
    for (Index parent = parents[node]; parent != node; parent = parents[node]) {
        const Index above = parents[parent];
        if (above == parent) return parent;
        parents[node] = above;
        node = above;
    }
    return node;
}

// An exchange fails only where another thread has linked that root, and says to what, so no thread waits.
RA_INLINE void unite(Index* parents, Index a, Index b) {
    for (a = root_of(parents, a), b = root_of(parents, b); a != b;) {
        const Index early = Least::merge(a, b), late = Greatest::merge(a, b);
        const Index found = atomic_replace(parents + late, late, early);
        if (found == late) return;
        a = root_of(parents, found), b = early;
    }
}

RA_INLINE void link_along_row(const Forest& p, i64 index) {
    const Stretch s = stretch_of(p, index);
    bool joined = p.along_rows && s.start > 0 && p.mask[s.first - 1];
    Index head = s.first - 1;
    for (i64 i = s.first; i < s.first + s.count; ++i) {
        head = joined ? head : i;
        p.parents[i] = head;
        joined = p.along_rows & (p.mask[i] != 0);
    }
}

RA_INLINE void link_to_earlier_rows(const Forest& p, i64 index) {
    const Stretch s = stretch_of(p, index);
    i64 place[LEADING], rest = s.row;
    RA_UNROLL for (int axis = LEADING - 1; axis >= 0; --axis) place[axis] = take_digit(rest, p.leading[axis]);
    for (i64 n = 0; n < p.neighbour_count; ++n) {
        const i64* steps = p.neighbours + n * (LEADING + 1);
        i64 offset = 0;
        bool exists = true;
        RA_UNROLL for (int axis = 0; axis < LEADING; ++axis) {
            exists &= u64(place[axis] + steps[axis]) < u64(p.leading[axis]);
            offset = offset * p.leading[axis] + steps[axis];
        }
        if (!exists) continue;
        const i64 sideways = steps[LEADING], low = sideways < 0, high = p.length - (sideways > 0);
        offset = offset * p.length + sideways;
        const i64 row = s.first - s.start, from = Greatest::merge(s.start, low);
        const auto touches = [&](i64 x) { return (p.mask[row + x] != 0) & (p.mask[row + x + offset] != 0); };
        // Where two stretches run side by side, their first contact is enough.
        bool linked = p.along_rows && from > low && touches(from - 1);
        for (i64 x = from; x < Least::merge(s.start + s.count, high); ++x) {
            const bool contact = touches(x);
            if (contact & !linked) unite(p.parents, row + x, row + x + offset);
            linked = contact & (p.along_rows != 0);
        }
    }
}

RA_INLINE bool is_root(const Forest& p, i64 i) { return (p.mask[i] != 0) & (p.parents[i] == Index(i)); }

RA_INLINE void count_run(const Forest& p, i64 index) {
    const Stretch s = stretch_of(p, index);
    Index roots = 0;
    for (i64 i = s.first; i < s.first + s.count; ++i) roots += is_root(p, i);
    p.totals[index] = roots;
}

RA_INLINE void number_run(const Forest& p, i64 index) {
    const Stretch s = stretch_of(p, index);
    Index number = index ? p.totals[index - 1] : 0;
    const Index last = p.totals[index];
    for (i64 i = s.first; number < last; ++i)
        if (is_root(p, i)) p.labels[i] = ++number;
}

RA_INLINE void label_element(const Forest& p, i64 i) {
    if (!p.mask[i]) p.labels[i] = 0;
    else if (const Index parent = p.parents[i]; parent != Index(i)) p.labels[i] = p.labels[root_of(p.parents, parent)];
}

RA_FOR_EACH(link_rows, Forest, link_along_row)
RA_FOR_EACH(link_across, Forest, link_to_earlier_rows)
RA_FOR_EACH(count_roots, Forest, count_run)
RA_FOR_EACH(number_roots, Forest, number_run)
RA_FOR_EACH(spread_labels, Forest, label_element)
