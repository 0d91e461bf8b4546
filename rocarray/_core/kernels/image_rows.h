// Shares out the rows of a dense array, RUN elements to a call. On the CPU they are neighbours, for its vectors. On a
// GPU they lie `lanes` apart, so that neighbouring threads have neighbouring elements.

#include "for_each.h"
#include "image.h"

struct Rows {
    i64 length, lanes;  // a row's elements, and the calls that share them
};

struct Run {
    i64 row, first, step;
};

RA_INLINE Run run_of(const Rows& rows, i64 index) {
    const i64 lane = take_digit(index, rows.lanes);
    return {index, ON_GPU ? lane : lane * RUN, ON_GPU ? rows.lanes : 1};
}

// Stores value(r) for each element of the run that the row has.
template <class T, class Value> RA_INLINE void store_run(T* array, const Rows& rows, const Run& run, Value value) {
    T* to = array + run.row * rows.length + run.first;
    if constexpr (ON_GPU) {
        RA_UNROLL for (int r = 0; r < RUN; ++r)
            if (run.first + r * run.step < rows.length) to[r * run.step] = value(r);
    } else if (const i64 count = rows.length - run.first; count >= RUN) {
        RA_ACROSS for (int r = 0; r < RUN; ++r) to[r] = value(r);
    } else {
        RA_ACROSS for (i64 r = 0; r < count; ++r) to[r] = value(r);
    }
}
