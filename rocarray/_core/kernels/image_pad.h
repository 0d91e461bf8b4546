// Copies a dense array of In to one of Value with margins, as keys if KEYS. LEADING axes come before its rows.

#include "image_keys.h"
#include "image_rows.h"

struct PaddedAxis {
    i64 length, padded, before;
};

struct Padding {
    const In* source;
    traits::Choice<KEYS, KeyOf<Value>, Value>::Type* out;
    Rows rows;
    PaddedAxis leading[LEADING], last;
    i64 inner;  // a row is the last axis that has margins, with this many elements at each place
    Edge edge;
    union {
        u64 words[2];
        Value fill;
    };
};

template <class T> RA_INLINE auto stored(T value) {
    if constexpr (KEYS) return key_of(value);
    else return value;
}

RA_INLINE void pad_run(const Padding& p, i64 index) {
    const Run run = run_of(p.rows, index);
    const i64 length = p.last.length * p.inner, first = run.first - p.last.before * p.inner;
    i64 rest = run.row, stride = length;
    const In* row = p.source;
    bool filled = false;
    RA_UNROLL for (int axis = LEADING - 1; axis >= 0; --axis) {
        const PaddedAxis along = p.leading[axis];
        const i64 place = extended(take_digit(rest, along.padded) - along.before, along.length, p.edge);
        filled |= place < 0;
        row += place * stride;
        stride *= along.length;
    }
    if (filled) return store_run(p.out, p.rows, run, [&](int) { return stored(p.fill); });

    auto* to = p.out + run.row * p.rows.length + run.first;
    const auto store_margin = [&](i64 r) {
        i64 place = run.first + r * run.step;
        const i64 within = take_digit(place, p.inner);
        place = extended(place - p.last.before, p.last.length, p.edge);
        to[r * run.step] = stored(place < 0 ? p.fill : cast<Value>(row[place * p.inner + within]));
    };
    if constexpr (ON_GPU) {
        const auto inside = [&](int r) { return u64(first + r * run.step) < u64(length); };
        In loaded[RUN];
        RA_UNROLL for (int r = 0; r < RUN; ++r) loaded[r] = inside(r) ? row[first + r * run.step] : In();
        store_run(p.out, p.rows, run, [&](int r) { return stored(cast<Value>(loaded[r])); });
        if (inside(0) && inside(RUN - 1)) return;
        RA_ROLLED for (int r = 0; r < RUN && run.first + r * run.step < p.rows.length; ++r)
            if (!inside(r)) store_margin(r);
    } else {
        const i64 count = Least::merge(i64(RUN), p.rows.length - run.first);
        for (i64 r = 0; r < count; ++r) {
            const i64 end = first + r < 0 ? r : Least::merge(count, length - first);
            RA_ACROSS for (i64 k = r; k < end; ++k) to[k] = stored(cast<Value>(row[first + k]));
            r = Greatest::merge(r, end);
            if (r < count) store_margin(r);
        }
    }
}

RA_FOR_EACH(pad, Padding, pad_run)
