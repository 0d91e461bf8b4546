// Interpolates AXES neighbouring axes of a dense array of In at some points, for each place along the axes before them
// (outer) and after them (inner). A call finds the taps of one point, and uses them for several such places.
//
// The source also defines Coordinate, GRID (how many axes the points have), SHARED (whether there is more than one such
// place) and MAPPING, which is one of the structs that have `locate`.

#include "for_each.h"
#include "image_splines.h"

struct Listed {
    const Coordinate* coordinates;

    RA_INLINE void locate(Index point, i64 points, f64 (&x)[AXES]) const {
        RA_UNROLL for (int axis = 0; axis < AXES; ++axis) x[axis] = coordinates[axis * points + point];
    }
};

struct Affine {
    i64 lengths[GRID];
    f64 matrix[AXES][GRID + 1];  // the last column is the offset

    RA_INLINE void locate(Index point, i64, f64 (&x)[AXES]) const {
        f64 place[GRID];
        RA_UNROLL for (int axis = GRID - 1; axis > 0; --axis) place[axis] = take_digit(point, Index(lengths[axis]));
        place[0] = point;
        RA_UNROLL for (int axis = 0; axis < AXES; ++axis) {
            x[axis] = matrix[axis][GRID];
            RA_UNROLL for (int k = 0; k < GRID; ++k) x[axis] += place[k] * matrix[axis][k];
        }
    }
};

struct Scaled {
    Scale scale;

    RA_INLINE void locate(Index point, i64, f64 (&x)[1]) const { x[0] = scale.of(point); }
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

template <class Points> RA_INLINE void resample_point(const Resampling<Points>& p, i64 index) {
    Index rest = index;
    const Index lane = SHARED ? take_digit(rest, Index(p.lanes)) : 0;
    const Index point = SHARED ? take_digit(rest, Index(p.points)) : rest;
    f64 x[AXES];
    p.mapping.locate(point, p.points, x);
    Taps taps[AXES];
    bool inside = true;
    RA_UNROLL for (int axis = 0; axis < AXES; ++axis)
        inside = inside && find_taps(taps[axis], x[axis] + p.margin, p.axes[axis].length, p.axes[axis].stride, p.edge);

    const Real fill = Real(p.fill);
    const auto value = [&](const In* at) { return rounded<Out>(inside ? spline_sum(taps, at, fill) : fill); };
    if constexpr (!SHARED) {
        p.out[point] = value(p.source);
        return;
    }
    const i64 first = ON_GPU ? lane : lane * p.run, first_row = rest * p.rows;
    const i64 rows = Least::merge(p.rows, p.outer - first_row);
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
            RA_UNROLL for (int k = 0; k < BATCH; ++k)
                results[k] = value(done + k < count ? from + k * from_step : from);
            RA_UNROLL for (int k = 0; k < BATCH; ++k)
                if (done + k < count) to[k * to_step] = results[k];
        }
    } else {
        const i64 count = Least::merge(p.run, p.inner - first);
        for (i64 row = 0; row < rows; ++row, from += p.plane, to += p.points * p.inner) {
            if (AXES == 1 && count == 1) to[0] = value(from);  // without the cost of setting up a vector loop
            else for (i64 k = 0; k < count; ++k) to[k] = value(from + k);
        }
    }
}

RA_FOR_EACH(resample, Resampling<MAPPING>, resample_point)
