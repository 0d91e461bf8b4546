// The elementwise loop of a GPU. Generated code defines RUN, UNROLL, STACKED, Arguments and `body` first.

RA_KERNEL(THREADS) elements(const Arguments arguments) {
    const index_t points = arguments.plan.extents[0], whole = points - points % RUN;
    const index_t item = index_t(arguments.plan.first_item) + block_index();
    Cursor<RUN, UNROLL, RANK - 1> cursor;
    RA_UNROLL for (int run = 0; run < UNROLL; ++run) {
        const index_t flat = ((STACKED ? item : item * UNROLL + run) * THREADS + thread_index()) * RUN;
        cursor.starts[run].unravel<0, RANK>(flat, arguments.extents);
        cursor.valid.of[run] = flat < whole;
        if constexpr (STACKED) {
            // The extents count stacks of UNROLL rows. The runs then share their index arithmetic, and a stencil
            // finds most of the rows above and below in the nearest cache.
            index_t& row = cursor.starts[run].at[RANK - 1 - STACKED];
            row = row * UNROLL + run;
            cursor.valid.of[run] &= row < index_t(arguments.plan.extents[1]);
        }
    }
    if (UNROLL > 1 || cursor.valid.of[0]) body(arguments, cursor);

    // With more axes, runs are chosen only if they fill the rows.
    if constexpr (RUN > 1 && RANK == 1) {
        if (item == 0 && whole + thread_index() < points) {
            body(arguments, Cursor<1, 1, 0>{{{{whole + thread_index()}}}, {{true}}});
        }
    }
}
