// Weighted sums and extremes of windows.

#include "complex.h"
#include "image_windows.h"

template <class T> RA_INLINE T add_product(T sum, T x, T weight) {
    if constexpr (traits::same<T, f32>) return multiply_add(x, weight, sum);
    else if constexpr (traits::same<T, bool>) return sum | (x & weight);
    else if constexpr (traits::real<T> || traits::complex<T>) return sum + x * weight;
    else return T(traits::Word<T>(sum) + traits::Word<T>(x) * traits::Word<T>(weight));
}

// If SPARSE, what lies under a weight that is next to zero is no part of the window, even if it is NaN.
template <bool SPARSE, class T> RA_INLINE void weighted(const Windows& p, const T* corner, i64 step, Out (&out)[RUN]) {
    T sums[RUN] = {};
    for (i64 k = 0; k < p.count; ++k) {
        const T weight = static_cast<const T*>(p.weights)[k];
        if constexpr (SPARSE) {
            if (!(weight > T(0x1p-52) || weight < T(-0x1p-52))) continue;
        }
        visit(p, corner, step, k, [&](int r, T x) { sums[r] = add_product(sums[r], x, weight); });
    }
    RA_UNROLL for (int r = 0; r < RUN; ++r) out[r] = truncated<Out>(sums[r]);
}

template <class Fold, class T> RA_INLINE void extreme(const Windows& p, const T* corner, i64 step, Out (&out)[RUN]) {
    T folds[RUN];
    visit(p, corner, step, 0, [&](int r, T x) { folds[r] = x; });
    for (i64 k = 1; k < p.count; ++k)
        visit(p, corner, step, k, [&](int r, T x) { folds[r] = Fold::merge(folds[r], x); });
    RA_UNROLL for (int r = 0; r < RUN; ++r) out[r] = truncated<Out>(folds[r]);
}

// The extreme of the elements plus their heights. As in SciPy, only the first sum is in f64, and the others wrap.
template <class Fold, class T> RA_INLINE void raised(const Windows& p, const T* corner, i64 step, Out (&out)[RUN]) {
    const f64* heights = static_cast<const f64*>(p.weights);
    f64 folds[RUN];
    visit(p, corner, step, 0, [&](int r, T x) { folds[r] = f64(x) + heights[0]; });
    for (i64 k = 1; k < p.count; ++k) {
        const T height = cast<T>(heights[k]);
        visit(p, corner, step, k, [&](int r, T x) {
            folds[r] = Fold::merge(folds[r], f64(add_product(x, height, T(1))));
        });
    }
    RA_UNROLL for (int r = 0; r < RUN; ++r) out[r] = truncated<Out>(folds[r]);
}
