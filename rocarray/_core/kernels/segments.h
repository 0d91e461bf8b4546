// Folds, from left to right, of slices along the middle axis of a dense array. The source is as for scan.h.

#include "scan.h"

struct Segments {
    const Stored* in;
    Element* out;            // of shape (outer, count, inner)
    const i64* starts;       // of the `count` slices, as `ufunc.reduceat` reads them; null for one slice of everything
    const Element* initial;  // null to start from the slice's first element
    const bool* mask;        // of the input's shape, or null; it needs `initial`
    const State* totals;     // of the chunks, which then stand in for their elements; or null
    i64 length, inner, count, chunks, chunk_length;
};

RA_INLINE void fold_segment(const Segments& p, i64 index) {
    const i64 column = index % p.inner, segment = index / p.inner % p.count, outer = index / p.inner / p.count;
    const i64 line = outer * p.length * p.inner + column;
    const i64 end = segment + 1 < p.count ? p.starts[segment + 1] : p.length;
    i64 i = p.starts ? p.starts[segment] : 0;
    State state = p.initial ? cast<State>(*p.initial) : lift(p.in[line + i++ * p.inner]);
    if (p.totals) {
        i64 chunk = (i + p.chunk_length - 1) / p.chunk_length;
        for (; i < smaller(end, chunk * p.chunk_length); ++i) state = merge(state, lift(p.in[line + i * p.inner]));
        for (; i + p.chunk_length <= end; i += p.chunk_length)
            state = merge(state, p.totals[(outer * p.chunks + chunk++) * p.inner + column]);
    }
    for (; i < end; ++i)
        if (!p.mask || p.mask[line + i * p.inner]) state = merge(state, lift(p.in[line + i * p.inner]));
    p.out[index] = cast<Element>(state);
}

RA_FOR_EACH(fold_segments, Segments, fold_segment)
RA_FOR_EACH(total_chunks, Lines<OfElements>, total_piece)
