// Running results along the middle axis of a dense array of shape (outer, length, inner), for any device.
//
// The source defines the types `Input`, `Stored` (an Input in memory), `Element` and `State`, and the function
// `combine(State, State, State&)`.
// A line may be cut into chunks: one launch totals each chunk, a second scans the totals, and a third scans each
// chunk from the total before it. No identity is used, so the first result is the first element, bit for bit.

#include "for_each.h"

RA_INLINE State lift(Stored x) { return cast<State>(cast<Element>(cast<Input>(x))); }

RA_INLINE State merge(State a, State b) {
    State result;
    combine(a, b, result);
    return result;
}

RA_INLINE i64 smaller(i64 a, i64 b) { return a < b ? a : b; }

// How a pass reads and writes: the array's elements, or the chunks' totals.
struct OfElements {
    using In = Stored;
    using Out = Element;
    static RA_INLINE Out element(In x) { return cast<Element>(cast<Input>(x)); }
    static RA_INLINE State read(In x) { return lift(x); }
};

struct OfTotals {
    using In = State;
    using Out = State;
    static RA_INLINE Out element(In x) { return x; }
    static RA_INLINE State read(In x) { return x; }
};

template <class Pass> struct Lines {
    const typename Pass::In* in;
    typename Pass::Out* out;
    State* totals;  // of shape (outer, chunks, inner)
    i64 length, inner, chunks, chunk_length;
};

// The arguments of a GPU's kernel that has a block or a wave for each piece. There are fewer than 2^32.
template <class Pass> struct Blocks {
    i64 first_block, pieces;
    Lines<Pass> lines;
};

// One chunk of `width` neighbouring lines. `at` is its first element, and `slot` its first total.
struct Piece {
    i64 at, slot, count, width;
    bool is_first;
};

// `Number` holds the number of pieces. Dividing in 32 bits takes a fraction of the code.
template <class Pass, class Number> RA_INLINE Piece find_piece(const Lines<Pass>& p, Number index, i64 width) {
    const Number bands = Number((p.inner + width - 1) / width), chunks = Number(p.chunks), band = index / bands;
    const i64 column = index % bands * width, first = band % chunks * p.chunk_length, outer = band / chunks;
    return {(outer * p.length + first) * p.inner + column, band * p.inner + column,
            smaller(p.chunk_length, p.length - first), smaller(width, p.inner - column), first == 0};
}

// The lines that one thread takes together. The CPU vectorizes across them; a GPU has a thread for each.
constexpr int BAND = ON_GPU ? 1 : 512;

template <class Pass> RA_INLINE void scan_piece(const Lines<Pass>& p, i64 index) {
    using Out = typename Pass::Out;
    const Piece piece = find_piece(p, index, BAND);
    const auto* in = p.in + piece.at;
    Out* out = p.out + piece.at;
    const i64 step = p.inner, width = BAND == 1 ? 1 : piece.width;
    State running[BAND];
    for (i64 k = 0; k < width; ++k) {
        const State first = Pass::read(in[k]);
        running[k] = piece.is_first ? first : merge(p.totals[piece.slot - step + k], first);
        out[k] = cast<Out>(running[k]);
    }
    if (width == 1) {
        State alone = running[0];
        i64 i = 1;
        // Loading ahead hides a GPU's latency: the compiler must assume that each store changes the input.
        constexpr int AHEAD = 8;
        for (; ON_GPU && i + AHEAD <= piece.count; i += AHEAD) {
            State next[AHEAD];
#pragma unroll
            for (int k = 0; k < AHEAD; ++k) next[k] = Pass::read(in[(i + k) * step]);
#pragma unroll
            for (int k = 0; k < AHEAD; ++k) out[(i + k) * step] = cast<Out>(alone = merge(alone, next[k]));
        }
        for (; i < piece.count; ++i) out[i * step] = cast<Out>(alone = merge(alone, Pass::read(in[i * step])));
        return;
    }
    for (i64 i = 1; i < piece.count; ++i) {
        for (i64 k = 0; k < width; ++k) {
            running[k] = merge(running[k], Pass::read(in[i * step + k]));
            out[i * step + k] = cast<Out>(running[k]);
        }
    }
}

// A contiguous run is read as rows of this many, which the CPU can vectorize.
constexpr int LANES = 16;

RA_INLINE void total_piece(const Lines<OfElements>& p, i64 index) {
    const Piece piece = find_piece(p, index, BAND);
    const Stored* in = p.in + piece.at;
    if (!ON_GPU && p.inner == 1 && piece.count >= LANES) {
        State lanes[LANES];
        for (int k = 0; k < LANES; ++k) lanes[k] = lift(in[k]);
        i64 i = LANES;
        for (; i + LANES <= piece.count; i += LANES)
            for (int k = 0; k < LANES; ++k) lanes[k] = merge(lanes[k], lift(in[i + k]));
        State total = lanes[0];
        for (int k = 1; k < LANES; ++k) total = merge(total, lanes[k]);
        for (; i < piece.count; ++i) total = merge(total, lift(in[i]));
        p.totals[piece.slot] = total;
        return;
    }
    const i64 width = BAND == 1 ? 1 : piece.width;
    State running[BAND];
    for (i64 k = 0; k < width; ++k) running[k] = lift(in[k]);
    for (i64 i = 1; i < piece.count; ++i)
        for (i64 k = 0; k < width; ++k) running[k] = merge(running[k], lift(in[i * p.inner + k]));
    for (i64 k = 0; k < width; ++k) p.totals[piece.slot + k] = running[k];
}
