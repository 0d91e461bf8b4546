// The filters of image_lines.h on the CPU. A tile of `columns` lines is copied with its margins into the cache, where
// it is one flat vector whose taps lie `columns` apart, however short the inner axis is.

#include "host_loops.h"

struct Tiles {
    Lines lines;
    Real* scratch;  // for each task, `room` for a tile and as much for its results
    i64 room, span, columns, share;
};

struct Flat {
    const Real* first;
    i64 step;

    template <class Act> RA_INLINE void walk(int from, int count, Act act) const {
        for (int j = from; j < from + count; ++j) {
            const Real* x = first + j * step;
            RA_ACROSS for (int r = 0; r < RUN; ++r) act(r, j, x[r]);
        }
    }

    template <class Act> RA_INLINE void walk_inward(int count, int last, Act act) const {
        for (int j = 0; j < count; ++j) {
            const Real *x = first + j * step, *y = first + (last - j) * step;
            RA_ACROSS for (int r = 0; r < RUN; ++r) act(r, j, x[r], y[r]);
        }
    }
};

template <class To, class From> RA_LARGE void convert(To* __restrict to, const From* __restrict from, i64 count) {
    for (i64 i = 0; i < count; ++i) to[i] = truncated<To>(from[i]);
}

template <class Fold> RA_LARGE void merge_into(Real* to, const Real* ahead, i64 count) {
    RA_INDEPENDENT for (i64 i = 0; i < count; ++i) to[i] = Fold::merge(to[i], ahead[i]);
}

// Folds windows of 1, 2, 4... elements in place, and joins those that add up to the width.
template <class Fold> RA_INLINE void fold_by_doubling(const Lines& p, Real* tile, i64 step, Real* results, i64 count) {
    for (i64 size = 1, done = 0; size <= p.width; size *= 2) {
        if (size > 1) merge_into<Fold>(tile, tile + size / 2 * step, count + (p.width - size) * step);
        if (!(p.width & size)) continue;
        if (done) merge_into<Fold>(results, tile + done * step, count);
        else convert(results, tile, count);
        done += size;
    }
    for (i64 i = 0; i < count; ++i) results[i] = Fold::finish(p, results[i]);
}

template <class Chosen> RA_INLINE void filter_tile(const Lines& p, Real* tile, i64 step, Real* results, i64 count) {
    if constexpr (Chosen::ASSOCIATIVE) {
        if (p.width > 16) return fold_by_doubling<Chosen>(p, tile, step, results, count);
    }
    for (i64 i = 0; i < count; i += RUN) {
        Real run[RUN];
        Chosen::apply(p, Flat{tile + i, step}, run);
        for (int r = 0; r < RUN; ++r) results[i + r] = run[r];
    }
}

extern "C" void filter_lines(const Tiles* tiles, long task) {
    const Lines p = tiles->lines;
    Real *tile = tiles->scratch + 2 * task * tiles->room, *results = tile + tiles->room;
    const i64 groups = (p.inner + tiles->columns - 1) / tiles->columns;
    const i64 pieces = (p.length + tiles->span - 1) / tiles->span;
    for (i64 number = task * tiles->share; number < (task + 1) * tiles->share; ++number) {
        i64 outer = number;
        const i64 inner = take_digit(outer, groups) * tiles->columns, start = take_digit(outer, pieces) * tiles->span;
        if (outer >= p.outer) return;
        const i64 columns = Least::merge(tiles->columns, p.inner - inner);
        const i64 count = Least::merge(tiles->span, p.length - start), needed = count + p.width - 1;
        const i64 origin = outer * p.length * p.inner + inner, from = start - p.before;
        const bool dense = columns == p.inner;

        for (i64 q = 0, rows; q < needed; q += rows) {
            const i64 index = extended(from + q, p.length, p.edge);
            rows = dense && index >= 0 && index == from + q ? Least::merge(needed - q, p.length - index) : 1;
            if (index >= 0) convert(tile + q * columns, p.source + origin + index * p.inner, rows * columns);
            else for (i64 c = 0; c < columns; ++c) tile[q * columns + c] = Real(p.fill);
        }
        for (int r = 0; r < RUN; ++r) tile[needed * columns + r] = 0;  // the last run reads on, and subnormals are slow
        filter_tile<Filter>(p, tile, columns, results, count * columns);
        for (i64 q = 0, rows = dense ? count : 1; q < count; q += rows)
            convert(p.out + origin + (start + q) * p.inner, results + q * columns, rows * columns);
    }
}
