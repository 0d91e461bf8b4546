// Adds integers to the elements at given offsets. Their order does not matter. Needs the type Item: u32 or u64.

#include "places.h"

struct Addition {
    Places places;
    char* target;
    Offsets<i64> offsets;
    Values<Item> values;
};

RA_INLINE void add_element(const Addition& a, i64 i) {
    const Run run = run_of(a.places, i);
    char* place = a.target + run.outer * a.places.outer_step + a.offsets[run.row] + run.first * a.places.inner_step;
    atomic_add(reinterpret_cast<Item*>(place), a.values.at(run.outer, run.row, run.first));
}

RA_FOR_EACH(add_at, Addition, add_element)
