// Copies values to the elements at given offsets. Needs the types Item and Index.

#include "places.h"

struct Scatter {
    Places places;
    char* target;
    Offsets<Index> offsets;
    Values<Item> values;
    const bool* superseded;  // on a GPU, the rows to leave out, or null
};

RA_INLINE void scatter_run(const Scatter& a, i64 i) {
    const Run run = run_of(a.places, i);
    a.offsets.announce(a.places, run, a.target);
    if (ON_GPU && a.superseded && a.superseded[run.row]) return;
    char* row = a.target + run.outer * a.places.outer_step + a.offsets[run.row];
    for (i64 k = run.first; k < run.last; ++k)
        *reinterpret_cast<Item*>(row + k * a.places.inner_step) = a.values.at(run.outer, run.row, k);
}

RA_FOR_PLACES(scatter, Scatter, scatter_run)
