// Filters along the middle axis of a dense array of the shape (outer, length, inner).
//
// The source defines In, Out, Real, RUN and Filter, which is one of the structs here. A filter computes RUN results
// side by side from `windows`, which each device supplies:
//   windows.walk(first, count, act) calls act(r, j, x) for the elements j = first, first + 1... of each window r, and
//   windows.walk_inward(count, last, act) calls act(r, j, x, y) for the elements j = 0, 1... and last - j.

#include "image.h"

struct Lines {
    const In* source;
    Out* out;
    const Real* taps;  // after them, 1 if they are symmetric, -1 if they are antisymmetric, or else 0
    i64 outer, length, inner, width, before;
    Edge edge;
    f64 fill;
};

struct Weighted {
    static constexpr bool ASSOCIATIVE = false;

    template <class Windows> RA_INLINE static void apply(const Lines& p, Windows windows, Real (&sums)[RUN]) {
        const Real* taps = p.taps;
        const int last = p.width - 1;
        if constexpr (traits::same<Real, f32>) {
            RA_UNROLL for (int r = 0; r < RUN; ++r) sums[r] = 0;
            windows.walk(0, last + 1, [&](int r, int j, Real x) { sums[r] = multiply_add(x, taps[j], sums[r]); });
        } else {
            // Truncation to an integer shows the last bit, so the terms are added in the order in which SciPy does.
            const Real sign = taps[last + 1];
            windows.walk(sign ? last / 2 : last, 1, [&](int r, int j, Real x) { sums[r] = x * taps[j]; });
            if (sign) {
                windows.walk_inward(last / 2, last, [&](int r, int j, Real x, Real y) {
                    sums[r] += multiply_add(sign, y, x) * taps[j];
                });
            } else {
                windows.walk(0, last, [&](int r, int j, Real x) { sums[r] += x * taps[j]; });
            }
        }
    }
};

struct Sum {
    RA_INLINE static Real merge(Real a, Real b) { return a + b; }
};

template <class Fold> struct Folded : Fold {
    static constexpr bool ASSOCIATIVE = true;

    RA_INLINE static Real finish(const Lines& p, Real x) { return traits::same<Fold, Sum> ? x / Real(p.width) : x; }

    template <class Windows> RA_INLINE static void apply(const Lines& p, Windows windows, Real (&folds)[RUN]) {
        windows.walk(0, 1, [&](int r, int, Real x) { folds[r] = x; });
        windows.walk(1, p.width - 1, [&](int r, int, Real x) { folds[r] = Fold::merge(folds[r], x); });
        RA_UNROLL for (int r = 0; r < RUN; ++r) folds[r] = finish(p, folds[r]);
    }
};

// An element of the line that starts at `line`, at any distance from it.
RA_INLINE Real element_of(const Lines& p, const In* line, i64 position) {
    const i64 index = extended(position, p.length, p.edge);
    return index < 0 ? Real(p.fill) : Real(line[index * p.inner]);
}
