// Adds up what each tap of each window contributes to an element of an image: the transpose of copying the windows out.
// `columns` is (channels, *taps, batch, *outputs) and `images` is (batch, channels, *inputs), with three axes to each.
//
// The source defines Element, and RUN: how many neighbours in a row one call computes.

#include "for_each.h"

struct ColumnAxis {
    i64 input, output, taps, stride, padding, dilation;
};

struct Columns {
    const Element* columns;
    Element* images;
    i64 batch, channels;
    ColumnAxis depth, height, width;
};

// The output whose window has this tap on this input, or -1.
RA_INLINE i64 output_at(const ColumnAxis& axis, i64 input, i64 tap) {
    const i64 start = input + axis.padding - tap * axis.dilation, output = start / axis.stride;
    return start >= 0 && output * axis.stride == start && output < axis.output ? output : -1;
}

RA_INLINE void add_row(const ColumnAxis& axis, const Element* terms, i64 tap, Element* row, i64 begin, i64 end) {
    const i64 shift = tap * axis.dilation - axis.padding;  // output k lies on input k * stride + shift
    const i64 first = begin > shift ? (begin - shift + axis.stride - 1) / axis.stride : 0;
    const i64 past = end > shift ? (end - shift + axis.stride - 1) / axis.stride : 0;
    const i64 last = past < axis.output ? past : axis.output;
    for (i64 k = first; k < last; ++k) row[k * axis.stride + shift] += terms[k];
}

RA_INLINE void sum_run(const Columns& p, i64 index) {
    const i64 runs = (p.width.input + RUN - 1) / RUN, line = index / runs, begin = index % runs * RUN;
    const i64 end = begin + RUN < p.width.input ? begin + RUN : p.width.input;
    const i64 y = line % p.height.input, z = line / p.height.input % p.depth.input;
    const i64 image = line / p.height.input / p.depth.input, sample = image / p.channels, channel = image % p.channels;
    const i64 tap_step = p.batch * p.depth.output * p.height.output * p.width.output;
    Element* row = p.images + line * p.width.input;
    for (i64 x = begin; x < end; ++x) row[x] = 0;
    for (i64 i = 0; i < p.depth.taps; ++i) {
        const i64 plane = output_at(p.depth, z, i);
        for (i64 j = 0; plane >= 0 && j < p.height.taps; ++j) {
            const i64 level = output_at(p.height, y, j);
            if (level < 0) continue;
            const i64 first_tap = ((channel * p.depth.taps + i) * p.height.taps + j) * p.width.taps;
            const Element* terms = p.columns + first_tap * tap_step;
            terms += ((sample * p.depth.output + plane) * p.height.output + level) * p.width.output;
            for (i64 k = 0; k < p.width.taps; ++k) add_row(p.width, terms + k * tap_step, k, row, begin, end);
        }
    }
}

RA_FOR_EACH(sum_columns, Columns, sum_run)
