// The filters of image_lines.h on a GPU. A thread has RUN neighbouring results of one line, and slides their windows
// through its registers, so that a tap costs one load for them all. RUN is odd, which spreads the threads over the
// banks of shared memory. The source also defines THREADS, and TILE: 0 if the window is too wide for shared memory.

#include "for_each.h"

template <class Read> struct Sliding {
    Read read;

    // Both loops are unrolled RUN times, after which each value is back in the register that it started in.
    template <class Act> RA_INLINE void walk(int first, int count, Act act) const {
        Real x[RUN];
        RA_UNROLL for (int r = 0; r < RUN - 1; ++r) x[r] = read(first + r);
        RA_ROLLED for (int j = first;; j += RUN) {
            RA_UNROLL for (int k = 0; k < RUN; ++k) {
                if (j + k >= first + count) return;
                x[(k + RUN - 1) % RUN] = read(j + k + RUN - 1);
                RA_UNROLL for (int r = 0; r < RUN; ++r) act(r, j + k, x[(k + r) % RUN]);
            }
        }
    }

    template <class Act> RA_INLINE void walk_inward(int count, int last, Act act) const {
        Real x[RUN], y[RUN];
        RA_UNROLL for (int r = 0; r < RUN - 1; ++r) x[r] = read(r), y[r + 1] = read(last + r + 1);
        RA_ROLLED for (int j = 0;; j += RUN) {
            RA_UNROLL for (int k = 0; k < RUN; ++k) {
                if (j + k >= count) return;
                x[(k + RUN - 1) % RUN] = read(j + k + RUN - 1);
                y[(RUN - k) % RUN] = read(last - j - k);
                RA_UNROLL for (int r = 0; r < RUN; ++r) act(r, j + k, x[(k + r) % RUN], y[(RUN - k + r) % RUN]);
            }
        }
    }
};

template <class Read> RA_INLINE void filter_run(const Lines& p, Read read, Real (&results)[RUN]) {
    Filter::apply(p, Sliding<Read>{read}, results);
}

#if TILE

// From its low bits up, a thread's number gives its place along `inner`, along `length` and along `outer`.
struct Tiles {
    i64 first_block;
    Lines lines;
    i64 column_bits, part_bits, column_groups, pieces;
};

RA_KERNEL(THREADS) filter_lines(Tiles tiles) {
    RA_SHARED Real tile[TILE];
    constexpr int BATCH = RUN + 3;  // loads in flight: with a modest window, all that a thread has
    const Lines& p = tiles.lines;
    const int column_bits = tiles.column_bits, line_bits = column_bits + tiles.part_bits;
    const int columns = 1 << column_bits, parts = 1 << tiles.part_bits, span = parts * RUN, margin = p.width - 1;
    const int column = thread_index() & (columns - 1), part = (thread_index() >> column_bits) & (parts - 1);
    const int line = thread_index() >> line_bits;

    i64 block = tiles.first_block + block_index();
    const i64 inner = take_digit(block, tiles.column_groups) * columns + column;
    const i64 start = take_digit(block, tiles.pieces) * span, outer = block * (THREADS >> line_bits) + line;
    const bool live = outer < p.outer && inner < p.inner;
    const int count = !live ? 0 : p.length - start < span ? p.length - start : span;
    const i64 origin = outer * p.length * p.inner + inner, from = start - p.before, step = parts * p.inner;
    Real* held = tile + line * (span + margin) * columns + column;

    if (live) {
        const int needed = count + margin, low = from < 0 ? -from : 0;
        const int high = p.length - from < needed ? p.length - from : needed;
        const In* next = p.source + origin + (from + low + part) * p.inner;
        RA_ROLLED for (int q = low + part; q < high; q += BATCH * parts) {
            In loaded[BATCH];
            RA_UNROLL for (int k = 0; k < BATCH; ++k, next += step) loaded[k] = q + k * parts < high ? *next : In();
            RA_UNROLL for (int k = 0; k < BATCH; ++k)
                if (q + k * parts < high) held[(q + k * parts) * columns] = Real(loaded[k]);
        }
        RA_ROLLED for (int beyond = part; beyond < needed - (high - low); beyond += parts) {
            const int q = beyond < low ? beyond : beyond + (high - low);
            held[q * columns] = element_of(p, p.source + origin, from + q);
        }
    }
    block_barrier();

    Real results[RUN] = {};
    Real* own = held + part * RUN * columns;
    const int left = count - part * RUN;
    if (left > 0) filter_run(p, [&](int j) { return own[j * columns]; }, results);

    if (columns >= 16) {
        Out* to = p.out + origin + (start + part * RUN) * p.inner;
        RA_UNROLL for (int r = 0; r < RUN; ++r, to += p.inner)
            if (r < left) *to = truncated<Out>(results[r]);
        return;
    }
    // Neighbouring threads have results far apart, which they trade so that their stores are neighbours too.
    block_barrier();
    RA_UNROLL for (int r = 0; r < RUN; ++r) own[r * columns] = results[r];
    block_barrier();
    Out* to = p.out + origin + (start + part) * p.inner;
    RA_UNROLL for (int r = 0; r < RUN; ++r, to += step)
        if (part + r * parts < count) *to = truncated<Out>(held[(part + r * parts) * columns]);
}

#else

RA_INLINE void filter_piece(const Lines& p, i64 index) {
    const i64 inner = take_digit(index, p.inner), start = take_digit(index, (p.length + RUN - 1) / RUN) * RUN;
    const i64 origin = index * p.length * p.inner + inner;
    Real results[RUN];
    filter_run(p, [&](int j) { return element_of(p, p.source + origin, start - p.before + j); }, results);
    RA_UNROLL for (int r = 0; r < RUN; ++r)
        if (start + r < p.length) p.out[origin + (start + r) * p.inner] = truncated<Out>(results[r]);
}

RA_FOR_EACH(filter_lines, Lines, filter_piece)

#endif
