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
constexpr i64 AHEAD = 32, CACHED_BYTES = 1 << 18;

// Any address will do: one that is not valid is ignored.
RA_INLINE void prefetch(const char* base, u64 offset) {
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<u64>(base) + offset));
}
#endif

// Where each row is. On a GPU the indices are always offsets in bytes, with an extent of 0 and a step of 1.
template <class Index> struct Offsets {
    const Index* indices;  // in range; the negative ones count from the extent
    i64 extent, step;

    RA_INLINE i64 operator[](i64 row) const {
        const i64 index = indices[row];
        return ON_GPU ? index : (index + (extent & index >> 63)) * step;
    }

    // On the CPU, prefetches for a later row, unless the cache holds all the rows anyway.
    RA_INLINE void announce(const Places& places, const Run& run, const char* target) const {
#ifndef RA_KERNEL
        const bool cached = (extent != 0) & (u64(extent * step + CACHED_BYTES) < 2 * CACHED_BYTES);
        if (!cached && run.row + AHEAD < places.count)
            prefetch(target, run.outer * places.outer_step + (*this)[run.row + AHEAD]);
#endif
    }
};

// RA_FOR_PLACES(name, Arguments, function): like RA_FOR_EACH, for arguments that have the member `places`. The CPU gets
// a second copy of the loop for a plain list of single elements, in which the compiler drops all that deals with rows.
#ifdef RA_KERNEL
#define RA_FOR_PLACES RA_FOR_EACH
#else
#define RA_FOR_PLACES(name, Arguments, function)                                \
    RA_INLINE void function##_single(const Arguments& given, i64 i) {           \
        Arguments a = given;                                                    \
        a.places.outer = a.places.inner = 1;                                    \
        function(a, i);                                                         \
    }                                                                           \
    RA_FOR_EACH(name##_singles, Arguments, function##_single)                   \
    RA_FOR_EACH(name##_rows, Arguments, function)                               \
    extern "C" void name(const ForEach<Arguments>* each, long task) {           \
        const Places& places = each->arguments.places;                          \
        if (places.outer == 1 && places.inner == 1) name##_singles(each, task); \
        else name##_rows(each, task);                                           \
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
