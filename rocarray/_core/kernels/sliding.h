// out[k] is the sum over j of signal[k - before + j] * taps[j], for the j at which the signal has an element. The rest
// are skipped and not taken as zero, since zero times an infinite tap is NaN.
//
// The source defines Element, the fold Products, and RUN: how many neighbouring results one call computes.

#include "for_each.h"

struct Sliding {
    const Element* signal;
    const Element* taps;
    Element* out;
    i64 length, width, before, count;
};

RA_INLINE i64 first_tap(i64 shift) { return shift < 0 ? -shift : 0; }

RA_INLINE i64 end_of_taps(const Sliding& p, i64 shift) {
    return p.length - shift < p.width ? p.length - shift : p.width;
}

RA_INLINE Products::State add_taps(const Sliding& p, Products::State sum, i64 shift, i64 from, i64 to) {
    for (i64 j = from; j < to; ++j) sum = Products::merge(sum, Products::lift(p.signal[shift + j], p.taps[j]));
    return sum;
}

RA_INLINE void slide_run(const Sliding& p, i64 index) {
    const i64 start = index * RUN, shift = start - p.before;
    const i64 from = first_tap(shift), to = end_of_taps(p, shift + RUN - 1);  // the taps that the whole run uses
    if (RUN == 1 || start + RUN > p.count || from >= to) {
        for (i64 k = start; k < start + RUN && k < p.count; ++k) {
            const i64 own = k - p.before;
            p.out[k] = Products::finish(add_taps(p, Products::start(), own, first_tap(own), end_of_taps(p, own)), 1);
        }
        return;
    }
    Products::State sums[RUN];
    for (int r = 0; r < RUN; ++r) sums[r] = Products::start();
    if (from > 0)
        for (int r = 0; r < RUN; ++r) sums[r] = add_taps(p, sums[r], shift + r, first_tap(shift + r), from);
    for (i64 j = from; j < to; ++j) {
        const Element tap = p.taps[j];
        const Element* window = p.signal + (shift + j);
        for (int r = 0; r < RUN; ++r) sums[r] = Products::merge(sums[r], Products::lift(window[r], tap));
    }
    if (to < p.width)
        for (int r = 0; r < RUN; ++r) sums[r] = add_taps(p, sums[r], shift + r, to, end_of_taps(p, shift + r));
    for (int r = 0; r < RUN; ++r) p.out[start + r] = Products::finish(sums[r], 1);
}

RA_FOR_EACH(sliding_products, Sliding, slide_run)
