// The box around each label of a dense array of Label, whose rows follow LEADING other axes.

#include "for_each.h"
#include "image.h"
#include "image_atomics.h"

struct Boxes {
    const Label* labels;
    u64* bounds;  // for each label from 1 up and each axis: ~start and stop, which both grow from zero
    i64 count, length;
    i64 leading[LEADING];
};

// Only the ends of a stretch of equal labels can move a bound.
RA_INLINE void bound_element(const Boxes& p, i64 i) {
    const Label label = p.labels[i];
    if (label < 1 || u64(label) > u64(p.count)) return;
    i64 rest = i;
    const i64 x = take_digit(rest, p.length);
    u64* box = p.bounds + (u64(label) - 1) * 2 * (LEADING + 1);
    if (x == p.length - 1 || p.labels[i + 1] != label) raise_to(box + 2 * LEADING + 1, x + 1);
    if (x > 0 && p.labels[i - 1] == label) return;
    raise_to(box + 2 * LEADING, ~x);
    RA_UNROLL for (int axis = LEADING - 1; axis >= 0; --axis) {
        const i64 place = take_digit(rest, p.leading[axis]);
        raise_to(box + 2 * axis, ~place);
        raise_to(box + 2 * axis + 1, place + 1);
    }
}

RA_FOR_EACH(find_boxes, Boxes, bound_element)
