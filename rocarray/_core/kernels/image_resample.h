// Interpolates AXES neighbouring axes of a dense array of In at some points, for each place along the axes before them
// (outer) and after them (inner). A call finds the taps of one point, and uses them for several such places.
//
// The source also defines Out, Real, ORDER, Coordinate, GRID (how many axes the points have), FILLS (whether the edge
// is FILLED) and MAPPING, which is one of the structs that have `locate`.

#include "for_each.h"
#include "image_splines.h"

struct Listed {
    const Coordinate* coordinates;

    RA_INLINE void locate(i64 point, i64 points, f64 (&x)[AXES]) const {
        RA_UNROLL for (int axis = 0; axis < AXES; ++axis) x[axis] = coordinates[axis * points + point];
    }
};

struct Grid {
    i64 lengths[GRID];

    RA_INLINE void unravel(i64 point, f64 (&place)[GRID]) const {
        RA_UNROLL for (int axis = GRID - 1; axis > 0; --axis) place[axis] = take_digit(point, lengths[axis]);
        place[0] = point;
    }
};

struct Affine : Grid {
    f64 matrix[AXES][GRID + 1];  // the last column is the offset

    RA_INLINE void locate(i64 point, i64, f64 (&x)[AXES]) const {
        f64 place[GRID];
        unravel(point, place);
        RA_UNROLL for (int axis = 0; axis < AXES; ++axis) {
            x[axis] = matrix[axis][GRID];
            RA_UNROLL for (int k = 0; k < GRID; ++k) x[axis] += place[k] * matrix[axis][k];
        }
    }
};

struct Scaled : Grid {
    struct {
        f64 before, factor, after;
    } scales[GRID];

    RA_INLINE void locate(i64 point, i64, f64 (&x)[GRID]) const {
        unravel(point, x);
        RA_UNROLL for (int axis = 0; axis < GRID; ++axis)
            x[axis] = (x[axis] + scales[axis].before) * scales[axis].factor + scales[axis].after;
    }
};

template <class Points> struct Resampling {
    const In* source;
    Out* out;
    i64 outer, points, inner, plane;  // `plane` elements of the source lie at each outer place
    i64 rows, lanes, run;             // a call has `rows` outer places, and `run` inner ones: `lanes` apart on a GPU
    Edge edge;
    f64 fill, margin;
    struct {
        i64 length, stride;
    } axes[AXES];
    Points mapping;
};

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
template <bool FILLS, int AXIS> RA_INLINE Real nested_sum(const Taps (&taps)[AXES], const In* at, bool filled, Real fill) {
    if constexpr (AXIS == AXES) {
        return FILLS && filled ? fill : Real(*at);
    } else {
        Real sum = 0;
        if constexpr (AXES - AXIS <= 2) {
            RA_UNROLL for (int k = 0; k < TAPS; ++k) {
                const i64 offset = taps[AXIS].offsets[k];
                const Real below = nested_sum<FILLS, AXIS + 1>(taps, at + offset, filled | (offset < 0), fill);
                sum = multiply_add(below, taps[AXIS].weights[k], sum);
            }
        } else {
            RA_ROLLED for (int k = 0; k < TAPS; ++k) {
                const i64 offset = picked(taps[AXIS].offsets, k);
                const Real below = nested_sum<FILLS, AXIS + 1>(taps, at + offset, filled | (offset < 0), fill);
                sum = multiply_add(below, picked(taps[AXIS].weights, k), sum);
            }
        }
        return sum;
    }
}

// Linear interpolation of integers often lands on a half, so this rounds each product and sum where SciPy does.
template <bool FILLS> RA_INLINE Real corner_sum(const Taps (&taps)[AXES], const In* at, Real fill) {
    constexpr int UNROLLED = ORDER * (AXES < 3 ? AXES : 3);
    Real sum = 0;
    RA_ROLLED for (u64 high = 0; high < 1ull << (ORDER * AXES - UNROLLED); ++high) {
        RA_UNROLL for (int low = 0; low < 1 << UNROLLED; ++low) {
            const u64 corner = high << UNROLLED | low;
            i64 offset = 0, signs = 0;
            RA_UNROLL for (int axis = 0; axis < AXES; ++axis) {
                const i64 part = picked(taps[axis].offsets, corner >> (AXES - 1 - axis) & 1);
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

template <class Points> RA_INLINE void resample_point(const Resampling<Points>& p, i64 index) {
    const i64 lane = take_digit(index, p.lanes), point = take_digit(index, p.points), first_row = index * p.rows;
    f64 x[AXES];
    p.mapping.locate(point, p.points, x);
    Taps taps[AXES];
    bool inside = true;
    RA_UNROLL for (int axis = 0; axis < AXES; ++axis)
        inside = inside && find_taps(taps[axis], x[axis] + p.margin, p.axes[axis].length, p.axes[axis].stride, p.edge);

    const Real fill = Real(p.fill);
    const auto value = [&](const In* at) {
        if (!inside) return rounded<Out>(fill);
        if constexpr (ORDER < 2) return rounded<Out>(corner_sum<FILLS>(taps, at, fill));
        else return rounded<Out>(nested_sum<FILLS, 0>(taps, at, false, fill));
    };
    const i64 first = ON_GPU ? lane : lane * p.run, rows = Least::merge(p.rows, p.outer - first_row);
    const In* __restrict from = p.source + first_row * p.plane + first;
    Out* __restrict to = p.out + (first_row * p.points + point) * p.inner + first;
    if constexpr (ON_GPU) {
        // Either `rows` or `run` is 1. Several results are computed before any is stored, so that their loads overlap.
        constexpr int BATCH = AXES == 1 ? 4 : 1;
        const bool across = p.run > 1;
        const i64 from_step = across ? p.lanes : p.plane, to_step = across ? p.lanes : p.points * p.inner;
        const int count = across ? p.run - ((p.run - 1) * p.lanes + lane >= p.inner) : rows;
        RA_ROLLED for (int done = 0; done < count; done += BATCH, from += BATCH * from_step, to += BATCH * to_step) {
            Out results[BATCH];
            RA_UNROLL for (int k = 0; k < BATCH; ++k) results[k] = value(done + k < count ? from + k * from_step : from);
            RA_UNROLL for (int k = 0; k < BATCH; ++k)
                if (done + k < count) to[k * to_step] = results[k];
        }
    } else if (AXES == 1 && p.inner > 1) {
        const i64 count = Least::merge(p.run, p.inner - first);
        for (i64 row = 0; row < rows; ++row, from += p.plane, to += p.points * p.inner)
            for (i64 k = 0; k < count; ++k) to[k] = value(from + k);
    } else {
        const i64 count = Least::merge(p.run, p.inner - first);
        for (i64 row = 0; row < rows; ++row, from += p.plane, to += p.points * p.inner) {
            i64 k = 0;
            do to[k] = value(from + k);
            while (AXES > 1 && ++k < count);
        }
    }
}

RA_FOR_EACH(resample, Resampling<MAPPING>, resample_point)
