// Filters whose windows have any shape. They read an array of Item that image_pad.h has given margins, so a window is
// a list of offsets with no bounds to check. RUN more items follow that array, for the last run to read.
//
// A filter is a function of (const Windows&, const Item* corner, i64 step, Out (&results)[RUN]), where the window of
// result r starts at corner[r * step]. RA_WINDOWS makes the kernel.

#include "image_rows.h"

struct Windows {
    const Item* padded;
    Out* out;
    const i64* offsets;
    const void* weights;
    i64 count, rank;
    Rows rows;
    struct {
        i64 length, stride;
    } leading[LEADING];
};

// A network on a GPU has a thread for each call. In a loop, AMD's compiler would hold all the offsets in registers.
#if defined(NETWORK) && defined(RA_KERNEL)
struct Calls {
    i64 first_block, count;
    Windows windows;
};

#define RA_CALLS(name, Arguments, function)                                       \
    RA_KERNEL(256) name(Calls calls) {                                            \
        const i64 i = (calls.first_block + block_index()) * 256 + thread_index(); \
        if (i < calls.count) function(calls.windows, i);                          \
    }
#else
#define RA_CALLS RA_FOR_EACH
#endif

#define RA_WINDOWS(filter)                                                                                   \
    RA_INLINE void filter_run(const Windows& p, i64 index) {                                                 \
        const Run run = run_of(p.rows, index);                                                               \
        Out results[RUN];                                                                                    \
        filter(p, corner_of(p, run), run.step, results);                                                     \
        store_run(p.out, p.rows, run, [&](int r) { return results[r]; });                                    \
    }                                                                                                        \
    RA_CALLS(filter_windows, Windows, filter_run)

RA_INLINE const Item* corner_of(const Windows& p, const Run& run) {
    i64 rest = run.row, offset = run.first;
    RA_UNROLL for (int axis = LEADING - 1; axis > 0; --axis)
        offset += take_digit(rest, p.leading[axis].length) * p.leading[axis].stride;
    return p.padded + offset + rest * p.leading[0].stride;
}

// Calls act(r, x) for element k of each window.
template <class Act> RA_INLINE void visit(const Windows& p, const Item* corner, i64 step, i64 k, Act act) {
    const Item* x = corner + p.offsets[k];
    RA_ACROSS for (int r = 0; r < RUN; ++r) act(r, x[r * step]);
}
