// Copies values to the elements at given offsets. Needs the type Item.

#include "places.h"

struct Scatter {
    Places places;
    char* target;
    Offsets offsets;
    Values<Item> values;
    const bool* superseded;  // the rows to leave out, or null
};

RA_INLINE void scatter_run(const Scatter& a, i64 i) {
    const Run run = run_of(a.places, i);
#ifndef RA_KERNEL
    if (run.row + AHEAD < a.places.count)
        prefetch(a.target, run.outer * a.places.outer_step + a.offsets[run.row + AHEAD]);
#endif
    if (a.superseded && a.superseded[run.row]) return;
    char* row = a.target + run.outer * a.places.outer_step + a.offsets[run.row];
    for (i64 k = run.first; k < run.last; ++k)
        *reinterpret_cast<Item*>(row + k * a.places.inner_step) = a.values.at(run.outer, run.row, k);
}

RA_FOR_PLACES(scatter, Scatter, scatter_run)
