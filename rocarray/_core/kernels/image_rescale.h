// Interpolates all axes of a dense array at the points of a grid. The taps of each place along each axis are found
// once, by `tabulate`, and `rescale` looks them up. A call of it has RUN points, which differ along one axis.

#include "for_each.h"
#include "image_splines.h"

struct Rescaling {
    const In* source;
    Out* out;
    Taps* table;  // the axes' places one after another. A negative weight says that the result is the constant.
    Edge edge;
    f64 fill, margin;
    struct {
        i64 length, stride, points;
        Scale scale;
    } axes[AXES];
};

RA_INLINE void tabulate_place(const Rescaling& p, i64 index) {
    auto along = p.axes[0];
    i64 place = index;
    RA_UNROLL for (int axis = 1; axis < AXES; ++axis)
        if (place >= along.points) place -= along.points, along = p.axes[axis];
    Taps taps;
    if (!find_taps(taps, along.scale.of(f64(place)) + p.margin, along.length, along.stride, p.edge)) taps = {{}, {-1}};
    p.table[index] = taps;
}

RA_INLINE void rescale_run(const Rescaling& p, i64 index) {
    constexpr int SWEPT = ON_GPU ? AXES - 2 : AXES - 1;  // on a GPU, the last axis is for neighbouring threads
    const Taps *table = p.table, *swept = nullptr;
    RA_UNROLL for (int axis = 0; axis < AXES; ++axis) table += p.axes[axis].points;
    Taps taps[AXES];
    Index rest = index, stride = 1, step = 0, count = 0;
    Out* to = p.out;
    bool inside = true;
    RA_UNROLL for (int axis = AXES - 1; axis >= 0; --axis) {
        const Index points = p.axes[axis].points, run = axis == SWEPT ? RUN : 1;
        const Index place = (axis ? take_digit(rest, (points + run - 1) / run) : rest) * run;
        table -= points;
        if (axis == SWEPT) swept = table + place, step = stride, count = Least::merge(run, points - place);
        else taps[axis] = table[place], inside &= taps[axis].weights[0] >= 0;
        to += place * stride;
        stride *= points;
    }
    const Real fill = Real(p.fill);
    const auto value = [&](Index r) {
        taps[SWEPT] = swept[r];
        const Real sum = spline_sum(taps, p.source, fill);
        return rounded<Out>(inside & (taps[SWEPT].weights[0] >= 0) ? sum : fill);
    };
    if constexpr (ON_GPU && ORDER < 2) {  // all results before any store, so that their loads overlap
        Out results[RUN];
        RA_UNROLL for (int r = 0; r < RUN; ++r) results[r] = value(r < count ? r : 0);
        RA_UNROLL for (int r = 0; r < RUN; ++r)
            if (r < count) to[r * step] = results[r];
    } else {
        RA_ROLLED for (Index r = 0; r < count; ++r) to[r * step] = value(r);
    }
}

RA_FOR_EACH(tabulate, Rescaling, tabulate_place)
RA_FOR_EACH(rescale, Rescaling, rescale_run)
