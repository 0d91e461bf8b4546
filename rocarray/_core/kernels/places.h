// The elements that an index array picks: `outer` by `count` rows of `inner` elements. See primitives/places.py.

#include "for_each.h"

struct Places {
    i64 outer, outer_step, count, inner, inner_step;  // the steps are in bytes
};

// What one call of a kernel's function covers: an element on a GPU, and a whole row on the CPU.
struct Run {
    i64 outer, row, first, last;
};

RA_INLINE Run run_of(const Places& places, i64 index) {
    Run run = {0, index, 0, places.inner};
    if (ON_GPU && places.inner != 1) {
        run.row = index / places.inner;
        run.first = index - run.row * places.inner;
        run.last = run.first + 1;
    }
    if (places.outer != 1) {
        run.outer = run.row / places.count;
        run.row -= run.outer * places.count;
    }
    return run;
}

#ifndef RA_KERNEL
// A processor does not see scattered accesses coming, so kernels announce them this many rows ahead.
constexpr i64 AHEAD = 32;

// Any address will do: one that is not valid is ignored.
RA_INLINE void prefetch(const char* base, u64 offset) {
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<u64>(base) + offset));
}
#endif

// Values that go to the places. The steps are in elements, and 0 where the values repeat.
template <class T> struct Values {
    const T* first;
    i64 outer_step, row_step, inner_step;

    RA_INLINE T at(i64 outer, i64 row, i64 inner) const {
        return first[outer * outer_step + row * row_step + inner * inner_step];
    }
};
