// Folds, from left to right, of slices along the middle axis of a dense array. The source is as for scan.h.

#include "scan.h"

struct Segments {
    const Stored* in;
    Element* out;            // of shape (outer, count, inner)
    const i64* starts;       // of the `count` slices, as `ufunc.reduceat` reads them; null for one slice of everything
    const Element* initial;  // null to start from the slice's first element
    const u8* mask;          // of the input's shape, or null; it needs `initial`
    const State* totals;     // of the chunks, which then stand in for their elements on a GPU; or null
    i64 length, inner, count, chunks, chunk_length;
};

// One slice of up to WIDTH neighbouring lines.
template <int WIDTH> RA_INLINE void fold_band(const Segments& p, i64 index) {
    const i64 bands = (p.inner + WIDTH - 1) / WIDTH, column = index % bands * WIDTH;
    const i64 segment = index / bands % p.count, outer = index / bands / p.count;
    const i64 width = WIDTH == 1 ? 1 : smaller(WIDTH, p.inner - column), line = outer * p.length * p.inner + column;
    const i64 end = segment + 1 < p.count ? p.starts[segment + 1] : p.length;
    const Stored* in = p.in + line;
    i64 i = p.starts ? p.starts[segment] : 0;
    State running[WIDTH];
    for (i64 k = 0; k < width; ++k) running[k] = p.initial ? cast<State>(*p.initial) : lift(in[i * p.inner + k]);
    if (!p.initial) ++i;
    if (ON_GPU && p.totals) {
        i64 chunk = (i + p.chunk_length - 1) / p.chunk_length;
        for (; i < smaller(end, chunk * p.chunk_length); ++i) running[0] = merge(running[0], lift(in[i * p.inner]));
        for (; i + p.chunk_length <= end; i += p.chunk_length)
            running[0] = merge(running[0], p.totals[(outer * p.chunks + chunk++) * p.inner + column]);
    }
    for (; i < end; ++i)
        for (i64 k = 0; k < width; ++k)
            if (!p.mask || p.mask[line + i * p.inner + k]) running[k] = merge(running[k], lift(in[i * p.inner + k]));
    for (i64 k = 0; k < width; ++k) p.out[index / bands * p.inner + column + k] = cast<Element>(running[k]);
}

RA_INLINE void fold_segment(const Segments& p, i64 index) {
    if (ON_GPU || p.inner == 1) fold_band<1>(p, index);
    else fold_band<BAND>(p, index);
}

RA_FOR_EACH(fold_segments, Segments, fold_segment)
RA_FOR_EACH(total_chunks, Lines<OfElements>, total_piece)
