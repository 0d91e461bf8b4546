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
    if (!ON_GPU && first >= 0 && first + RUN <= length)
        return store_run(p.out, p.rows, run, [&](int r) { return stored(cast<Value>(row[first + r])); });

    In loaded[RUN];
    RA_UNROLL for (int r = 0; r < RUN; ++r)
        loaded[r] = u64(first + r * run.step) < u64(length) ? row[first + r * run.step] : In();
    store_run(p.out, p.rows, run, [&](int r) { return stored(cast<Value>(loaded[r])); });
    if (first >= 0 && first + (RUN - 1) * run.step < length) return;
    RA_ROLLED for (int r = 0; r < RUN && run.first + r * run.step < p.rows.length; ++r) {
        if (u64(first + r * run.step) < u64(length)) continue;
        i64 place = run.first + r * run.step;
        auto* to = p.out + run.row * p.rows.length + place;
        const i64 within = take_digit(place, p.inner);
        place = extended(place - p.last.before, p.last.length, p.edge);
        *to = stored(place < 0 ? p.fill : cast<Value>(row[place * p.inner + within]));
    }
}

RA_FOR_EACH(pad, Padding, pad_run)
