// Maximum and average pooling of arrays laid out as (outer, *image, inner), and their gradients. Channels are part of
// `outer` in C order, and are `inner` when they come last. A gradient gathers from the windows that cover each element,
// so it needs no atomics and repeats exactly.
//
// The source defines Element, Real (in which it is computed), Index, RANK and ADAPTIVE.

#include "for_each.h"

struct Divisor {
    i64 value, multiplier, shift;
};

// `n` is not negative. A multiplication costs a tenth of a division.
RA_INLINE Index quotient(Index n, const Divisor& by) {
    if constexpr (sizeof(Index) == 8) return n / by.value;
    else return (u32(u64(u32(n)) * u32(by.multiplier) >> 32) + u32(n)) >> u32(by.shift);
}

struct Axis {
    Divisor input, output, stride;
    i64 reach, padding, dilation;  // a window reaches from its first element to its last
};

struct Pooling {
    const Element* source;
    Element* target;
    Index* indices;  // of each maximum within its image, or null
    i64 counts_padding;
    f64 divisor;  // of every sum, or 0
    Divisor inner;
    Axis axes[RANK];
};

struct Span {
    Index begin, end, with_padding;
};

// The inputs in the window of one output.
RA_INLINE Span window_of(const Axis& axis, Index at) {
    const Index extent = axis.input.value, padding = axis.padding;
    if constexpr (ADAPTIVE) {
        const Index begin = quotient(at * extent, axis.output), end = quotient((at + 1) * extent - 1, axis.output) + 1;
        return {begin, end, end - begin};
    }
    const Index first = at * Index(axis.stride.value) - padding, end = first + Index(axis.reach);
    Index begin = first;
    while (begin < 0) begin += Index(axis.dilation);
    return {begin, end < extent ? end : extent, (end < extent + padding ? end : extent + padding) - first};
}

// The outputs whose windows reach over one input.
RA_INLINE Span windows_over(const Axis& axis, Index at) {
    const Index extent = axis.output.value;
    if constexpr (ADAPTIVE) return {quotient(at * extent, axis.input), quotient((at + 1) * extent - 1, axis.input) + 1};
    const Index padded = at + Index(axis.padding), reach = axis.reach, end = quotient(padded, axis.stride) + 1;
    return {padded < reach ? 0 : quotient(padded - reach, axis.stride) + 1, end < extent ? end : extent};
}

// An element of the target, and the part of the source that it depends on.
template <bool BACKWARD> struct Neighbourhood {
    Index origin, inner, own = 0;  // the source's image starts at `origin`; `own` is the place in the target's image
    Span spans[RANK];

    RA_INLINE Neighbourhood(const Pooling& p, Index index) : inner(p.inner.value) {
        Index rest = quotient(index, p.inner), source_size = 1, target_size = 1;
        origin = index - rest * inner;
#pragma unroll
        for (int k = RANK - 1; k >= 0; --k) {
            const Axis& axis = p.axes[k];
            const Divisor& extent = BACKWARD ? axis.input : axis.output;
            const Index above = quotient(rest, extent), at = rest - above * Index(extent.value);
            spans[k] = BACKWARD ? windows_over(axis, at) : window_of(axis, at);
            own += at * target_size;
            target_size *= Index(extent.value);
            source_size *= Index(BACKWARD ? axis.output.value : axis.input.value);
            rest = above;
        }
        origin += rest * source_size * inner;
    }

    // Calls act(offset in the source, place in its image, size of that output's window if BACKWARD), in C order.
    template <int K = 0, class Act>
    RA_INLINE void visit(const Pooling& p, Act act, Index place = 0, Index size = 1) const {
        if constexpr (K == RANK) {
            act(origin + place * inner, place, size);
        } else {
            const Axis& axis = p.axes[K];
            place *= Index(BACKWARD ? axis.output.value : axis.input.value);
            for (Index at = spans[K].begin; at < spans[K].end; at += BACKWARD ? 1 : Index(axis.dilation))
                visit<K + 1>(p, act, place + at, BACKWARD ? size * counted(p, window_of(axis, at)) : 1);
        }
    }

    RA_INLINE Index counted(const Pooling& p, Span span) const {
        return p.counts_padding ? span.with_padding : span.end - span.begin;
    }
};

// The first of equal maxima wins, and NaN beats every number.
RA_INLINE void take_maximum(const Pooling& p, i64 index) {
    Real best = -bit_cast<f32>(0x7f800000u);
    Index winner = -1;
    Neighbourhood<false>(p, index).visit(p, [&](Index offset, Index place, Index) {
        const Real value = cast<Real>(p.source[offset]);
        if ((value > best) | (value != value) | (winner < 0)) best = value, winner = place;
    });
    p.target[index] = cast<Element>(best);
    if (p.indices) p.indices[index] = winner;
}

RA_INLINE void spread_maximum(const Pooling& p, i64 index) {
    const Neighbourhood<true> around(p, index);
    Real sum = 0;
    around.visit(p, [&](Index offset, Index, Index) {
        if (p.indices[offset] == around.own) sum += cast<Real>(p.source[offset]);
    });
    p.target[index] = cast<Element>(sum);
}

RA_INLINE void take_average(const Pooling& p, i64 index) {
    const Neighbourhood<false> around(p, index);
    Real sum = 0;
    Index size = 1;
    around.visit(p, [&](Index offset, Index, Index) { sum += cast<Real>(p.source[offset]); });
#pragma unroll
    for (int k = 0; k < RANK; ++k) size *= around.counted(p, around.spans[k]);
    p.target[index] = cast<Element>(sum / (p.divisor != 0 ? Real(p.divisor) : Real(size)));
}

RA_INLINE void spread_average(const Pooling& p, i64 index) {
    Real sum = 0;
    Neighbourhood<true>(p, index).visit(p, [&](Index offset, Index, Index size) {
        sum += cast<Real>(p.source[offset]) / (p.divisor != 0 ? Real(p.divisor) : Real(size));
    });
    p.target[index] = cast<Element>(sum);
}

RA_FOR_EACH(max_pool, Pooling, take_maximum)
RA_FOR_EACH(max_pool_backward, Pooling, spread_maximum)
RA_FOR_EACH(average_pool, Pooling, take_average)
RA_FOR_EACH(average_pool_backward, Pooling, spread_average)
