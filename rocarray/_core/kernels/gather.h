// Copies the elements that indices pick into a dense array. Needs the types Item and Index.

#include "places.h"

struct Gather {
    Places places;
    const char* source;
    const Index* index;
    i64 extent, step;  // of the indexed axis. With an extent of 0, the indices are offsets and are trusted.
    Item* out;
    u32* out_of_range;
};

RA_INLINE void gather_run(const Gather& a, i64 i) {
    const Run run = run_of(a.places, i);
#ifndef RA_KERNEL
    if (run.row + AHEAD < a.places.count)
        prefetch(a.source, run.outer * a.places.outer_step + u64(a.index[run.row + AHEAD]) * a.step);
#endif
    i64 position = a.index[run.row];
    position += a.extent & position >> 63;
    if (a.extent != 0 && u64(position) >= u64(a.extent)) {
        *a.out_of_range = 1;
        return;
    }
    const char* row = a.source + run.outer * a.places.outer_step + position * a.step;
    if (a.places.inner == 1) {
        a.out[i] = *reinterpret_cast<const Item*>(row);
        return;
    }
    Item* out = a.out + (run.outer * a.places.count + run.row) * a.places.inner;
    for (i64 k = run.first; k < (ON_GPU ? run.first + 1 : run.last); ++k)
        out[k] = *reinterpret_cast<const Item*>(row + k * a.places.inner_step);
}

RA_FOR_PLACES(gather, Gather, gather_run)
