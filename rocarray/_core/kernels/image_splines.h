// The B-spline of degree ORDER around one coordinate: which elements of an axis it covers, and their weights in Real.

#include "image.h"
#include "real_math.h"

constexpr int TAPS = ORDER + 1;

struct Taps {
    i64 offsets[TAPS];  // negative where the constant stands in
    Real weights[TAPS];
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
RA_INLINE bool find_taps(Taps& taps, f64 x, i64 length, i64 stride, Edge edge) {
    const f64 last = f64(length - 1);
    if (!(x >= 0 && x <= last)) {
        if (edge != NEAREST && edge != FILLED && edge != CUT_OFF) x = within_period(x, last + 1, edge);
        if (edge == CUT_OFF || x != x) return false;
        x = Least::merge(Greatest::merge(x, f64(-TAPS)), last + TAPS);  // farther out, nothing changes
    }
    if (ORDER % 2 == 0) x += 0.5;
    const f64 whole = math::floor(x);
    const i64 first = i64(whole) - ORDER / 2;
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
