// How a team of GPU threads folds. Generated code defines KEPT_RANK, RUN, UNROLL, ALONG_ROWS, SCATTERED, ONE_ROUND,
// Arguments and Totals, which has what earlier passes leave for later ones. A Pass has a `body`, and treats all the
// folds of one pass over the points as one.
//
// The first KEPT_RANK axes are kept and the rest are folded. Along rows, a run is RUN neighbours in the folded axes,
// and neighbouring threads are in one team. Along columns, a run is RUN neighbouring outputs, and neighbouring
// threads are in different teams. Either way a thread has RUN running states, and adds to them in order.

constexpr int FOLDED_RUN = ALONG_ROWS ? RUN : 1, KEPT_RUN = ALONG_ROWS ? 1 : RUN;

template <class State> RA_INLINE State state_from_above(State state, u32 lanes) {
    union {
        State state;
        u32 words[(sizeof(State) + 3) / 4];
    } parts = {state};
    RA_UNROLL for (u32 i = 0; i < sizeof(parts.words) / 4; ++i) parts.words[i] = shuffle_down(parts.words[i], lanes);
    return parts.state;
}

// Merge the states of teams of 2^bits threads that are `stride` apart. Only a team's first member gets the total.
template <class Pass, class State> RA_INLINE State merge_team(State state, int bits, u32 stride) {
    const u32 extent = stride << bits, spacing = stride > WAVE ? stride : WAVE;
    RA_ROLLED for (u32 gap = (extent < WAVE ? extent : WAVE) / 2; gap >= stride; gap /= 2) {
        state = Pass::merge(state, state_from_above(state, gap));
    }
    if (extent > spacing) {
        RA_SHARED State shared[THREADS];
        shared[thread_index()] = state;
        block_barrier();
        if ((thread_index() & (extent - 1)) < stride) {
            RA_ROLLED for (u32 gap = spacing; gap < extent; gap += spacing) {
                state = Pass::merge(state, shared[thread_index() + gap]);
            }
        }
        block_barrier();
    }
    return state;
}

RA_INLINE Point point_at(const Arguments& arguments, index_t kept, index_t folded) {
    Point point;
    point.unravel<0, KEPT_RANK>(kept, arguments.extents);
    point.unravel<KEPT_RANK, RANK>(folded, arguments.extents);
    return point;
}

// Add UNROLL runs that are `gap` folded positions apart.
template <class Pass, class State>
RA_INLINE void add_runs(const Arguments& arguments, Totals& totals, State (&states)[RUN], index_t kept,
                        index_t folded, index_t gap, index_t end) {
    // Where a run may cross the end of an axis, each of its points is found on its own.
    constexpr int PIECES = SCATTERED ? RUN : 1;
    Cursor<RUN / PIECES, UNROLL * PIECES, ALONG_ROWS ? RANK - 1 : KEPT_RANK - 1> cursor;
    RA_UNROLL for (int index = 0; index < UNROLL * PIECES; ++index) {
        const index_t start = folded + index / PIECES * gap, piece = index % PIECES;
        cursor.starts[index] = point_at(arguments, kept + !ALONG_ROWS * piece, start + ALONG_ROWS * piece);
        cursor.valid.of[index] = start < end;
    }
    const auto lifted = Pass::body(arguments, totals, cursor);
    RA_UNROLL for (int lane = 0; lane < RUN * UNROLL; ++lane) {
        if (cursor.holds(cursor.valid, lane)) states[lane % RUN] = Pass::merge(states[lane % RUN], lifted.of[lane]);
    }
}

// Fold the elements from `begin` to `end` that fall to a member of a team. The totals are the first KEPT_RUN states.
template <class Pass, class State>
RA_INLINE void add_elements(const Arguments& arguments, Totals& totals, State (&states)[RUN], index_t kept,
                            u32 member, index_t begin, index_t end) {
    const index_t team = 1 << arguments.plan.team_bits, gap = team * FOLDED_RUN, whole = end - end % FOLDED_RUN;
    if constexpr (ONE_ROUND) {
        add_runs<Pass>(arguments, totals, states, kept, begin + member * FOLDED_RUN, gap, whole);
    } else {
        RA_ROLLED for (index_t folded = begin + member * FOLDED_RUN; folded < whole; folded += gap * UNROLL) {
            add_runs<Pass>(arguments, totals, states, kept, folded, gap, whole);
        }
    }
    if constexpr (FOLDED_RUN > 1 && !ONE_ROUND) {
        RA_ROLLED for (index_t folded = whole + member; folded < end; folded += team) {
            const Cursor<1, 1, 0> cursor = {{point_at(arguments, kept, folded)}, {{true}}};
            states[0] = Pass::merge(states[0], Pass::body(arguments, totals, cursor).of[0]);
        }
    }
    RA_UNROLL for (int half = FOLDED_RUN / 2; half > 0; half /= 2) {
        RA_UNROLL for (int i = 0; i < half; ++i) states[i] = Pass::merge(states[i], states[i + half]);
    }
}
