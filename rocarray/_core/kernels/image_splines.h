// Evaluates the B-spline of degree ORDER whose coefficients lie along AXES axes of an array of In. The source also
// defines Out, Real, Index, which is signed and can count all elements, and FILLS: whether the edge is FILLED.

#include "image.h"
#include "real_math.h"

constexpr int TAPS = ORDER + 1;

// Which elements of an axis the spline covers around one coordinate.
struct alignas(16) Taps {
    Index offsets[TAPS];  // negative where the constant stands in
    Real weights[TAPS];
};

struct Scale {
    f64 before, factor, after;

    RA_INLINE f64 of(f64 place) const { return (place + before) * factor + after; }
};

// The coordinate within one period of the axis that stands for one outside it.
RA_INLINE f64 within_period(f64 x, f64 length, Edge edge) {
    if (length == 1) return 0;
    const f64 period = edge == MIRROR ? 2 * length - 2 : edge == REFLECT ? 2 * length : length - (edge == OVERLAPPING);
    const bool below = x < 0;
    x -= period * math::trunc((below && edge == PERIODIC ? x + 1 : x) / period);
    if (edge == MIRROR) return below ? (x <= 1 - length ? x + period : -x) : x >= length ? period - x : x;
    if (edge == REFLECT) return below ? (x < -length ? x + period : -x - 1) : x >= length ? period - x - 1 : x;
    return below ? x + period : x;
}

// Returns false if the result is the constant, which it also is at a coordinate that is NaN.
RA_INLINE bool find_taps(Taps& taps, f64 x, Index length, Index stride, Edge edge) {
    const f64 last = f64(length - 1);
    if (!(x >= 0 && x <= last)) {
        if (edge != NEAREST && edge != FILLED && edge != CUT_OFF) x = within_period(x, last + 1, edge);
        if (edge == CUT_OFF || x != x) return false;
        x = Least::merge(Greatest::merge(x, f64(-TAPS)), last + TAPS);  // farther out, nothing changes
    }
    if (ORDER % 2 == 0) x += 0.5;
    const f64 whole = math::floor(x);
    const Index first = Index(whole) - ORDER / 2;
    RA_UNROLL for (int k = 0; k < TAPS; ++k) taps.offsets[k] = (first + k) * stride;
    if (first < 0 || first + ORDER >= length) {
        const Edge beyond = edge == CUT_OFF || edge == OVERLAPPING ? MIRROR : edge;
        RA_UNROLL for (int k = 0; k < TAPS; ++k) taps.offsets[k] = brought_in(first + k, length, beyond) * stride;
    }

    // The recurrence of Cox and de Boor, with its divisions left to the end.
    const Real t = Real(x - whole);
    Real(&w)[TAPS] = taps.weights;
    Real scale = w[0] = 1;
    RA_UNROLL for (int degree = 1; degree <= ORDER; ++degree) {
        w[degree] = t * w[degree - 1];
        RA_UNROLL for (int k = ORDER - 1; k > 0; --k)
            if (k < degree) w[k] = multiply_add(t + (degree - k), w[k - 1], (k + 1 - t) * w[k]);
        w[0] *= 1 - t;
        scale /= degree;
    }
    RA_UNROLL for (int k = 0; k < TAPS; ++k) w[k] *= scale;
    if (ORDER == 1) w[ORDER] = 1 - w[0];
    return true;
}

// SciPy rounds halves away from zero, and saturates.
template <class To> RA_INLINE To rounded(Real x) {
    if constexpr (traits::real<To> || traits::same<To, bool>) {
        return truncated<To>(x);
    } else {
        constexpr To most = To(~0ull >> (64 - 8 * sizeof(To) + traits::signed_integer<To>)), least = To(~most);
        x += x > 0 ? Real(0.5) : Real(-0.5);
        return x >= Real(most) ? most : x <= Real(least) ? least : cast<To>(x);
    }
}

// array[k] by comparisons, since a GPU cannot index its registers.
template <class T> RA_INLINE T picked(const T (&array)[TAPS], int k) {
    T value = array[0];
    RA_UNROLL for (int other = 1; other < TAPS; ++other) value = k == other ? array[other] : value;
    return value;
}

// The sum over the axes from AXIS on. Only if FILLS can an offset be negative.
template <int AXIS> RA_INLINE Real nested_sum(const Taps (&taps)[AXES], const In* at, bool filled, Real fill) {
    if constexpr (AXIS == AXES) {
        return FILLS && filled ? fill : Real(*at);
    } else {
        Real sum = 0;
        if constexpr (AXES - AXIS <= 2) {
            RA_UNROLL for (int k = 0; k < TAPS; ++k) {
                const Index offset = taps[AXIS].offsets[k];
                const Real below = nested_sum<AXIS + 1>(taps, at + offset, filled | (offset < 0), fill);
                sum = multiply_add(below, taps[AXIS].weights[k], sum);
            }
        } else {
            RA_ROLLED for (int k = 0; k < TAPS; ++k) {
                const Index offset = picked(taps[AXIS].offsets, k);
                const Real below = nested_sum<AXIS + 1>(taps, at + offset, filled | (offset < 0), fill);
                sum = multiply_add(below, picked(taps[AXIS].weights, k), sum);
            }
        }
        return sum;
    }
}

// Linear interpolation of integers often lands on a half, so this rounds each product and sum where SciPy does.
RA_INLINE Real corner_sum(const Taps (&taps)[AXES], const In* at, Real fill) {
    constexpr int UNROLLED = ORDER * (AXES < 3 ? AXES : 3);
    Real sum = 0;
    RA_ROLLED for (u64 high = 0; high < 1ull << (ORDER * AXES - UNROLLED); ++high) {
        RA_UNROLL for (int low = 0; low < 1 << UNROLLED; ++low) {
            const u64 corner = high << UNROLLED | low;
            Index offset = 0, signs = 0;
            RA_UNROLL for (int axis = 0; axis < AXES; ++axis) {
                const Index part = picked(taps[axis].offsets, corner >> (AXES - 1 - axis) & 1);
                offset += part, signs |= part;
            }
            Real term = FILLS && signs < 0 ? fill : Real(at[offset]);
            RA_UNROLL for (int axis = 0; axis < AXES; ++axis)
                term *= picked(taps[axis].weights, corner >> (AXES - 1 - axis) & 1);
            sum += term;
        }
    }
    return sum;
}

RA_INLINE Real spline_sum(const Taps (&taps)[AXES], const In* at, Real fill) {
    if constexpr (ORDER < 2) return corner_sum(taps, at, fill);
    else return nested_sum<0>(taps, at, false, fill);
}
