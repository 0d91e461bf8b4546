// Where each region of a vector of Value has its first least element, or its last greatest. One kernel finds the
// extremes' keys and the next their positions. For the least, both are complemented, so that all are maxima.

#include "for_each.h"
#include "image_atomics.h"
#include "image_keys.h"

struct Extremes {
    const Value* values;
    const i64* regions;  // each element's, or `count` if it is in none
    u64 *keys, *positions;
    i64 count;
    u64 flip;
};

RA_INLINE void offer_key(const Extremes& p, i64 i) {
    if (p.regions[i] < p.count) raise_to(p.keys + p.regions[i], key_of(p.values[i]) ^ p.flip);
}

RA_INLINE void offer_position(const Extremes& p, i64 i) {
    const i64 region = p.regions[i];
    if (region < p.count && p.keys[region] == (key_of(p.values[i]) ^ p.flip))
        raise_to(p.positions + region, i ^ p.flip);
}

RA_FOR_EACH(find_extremes, Extremes, offer_key)
RA_FOR_EACH(locate_extremes, Extremes, offer_position)
