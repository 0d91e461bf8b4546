// The reduction loops of a GPU. Generated code defines KEPT_RANK, RUN, UNROLL, ALONG_ROWS, SCATTERED, Arguments,
// `body`, and Folds, which treats all the kernel's folds as one.
//
// The first KEPT_RANK axes are kept and the rest are folded. Along rows, a run is RUN neighbours in the folded axes,
// and neighbouring threads are in one team. Along columns, a run is RUN neighbouring outputs, and neighbouring
// threads are in different teams. Either way a thread has RUN running states, and adds to them in order.

using State = Folds::State;
constexpr int FOLDED_RUN = ALONG_ROWS ? RUN : 1, KEPT_RUN = ALONG_ROWS ? 1 : RUN;

RA_INLINE State state_from_above(State state, u32 lanes) {
    union {
        State state;
        u32 words[(sizeof(State) + 3) / 4];
    } parts = {state};
    RA_UNROLL for (u32 i = 0; i < sizeof(parts.words) / 4; ++i) parts.words[i] = shuffle_down(parts.words[i], lanes);
    return parts.state;
}

// Merge the states of teams of 2^bits threads that are `stride` apart. Only a team's first member gets the total.
RA_INLINE State merge_team(State state, int bits, u32 stride) {
    RA_SHARED State shared[THREADS];
    u32 gap = (stride << bits) / 2;
    RA_ROLLED for (; gap >= stride; gap /= 2) {
        State other;
        if (gap >= WAVE) {
            shared[thread_index()] = state;
            block_barrier();
            other = shared[(thread_index() + gap) % THREADS];
            block_barrier();
        } else {
            other = state_from_above(state, gap);
        }
        state = Folds::merge(state, other);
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
RA_INLINE void add_runs(
    const Arguments& arguments, State (&states)[RUN], index_t kept, index_t folded, index_t gap, index_t end) {
    // Where a run may cross the end of an axis or the edge of a box, each of its points is found on its own.
    constexpr int PIECES = SCATTERED ? RUN : 1;
    Cursor<RUN / PIECES, UNROLL * PIECES, ALONG_ROWS ? RANK - 1 : KEPT_RANK - 1> cursor;
    RA_UNROLL for (int index = 0; index < UNROLL * PIECES; ++index) {
        const index_t start = folded + index / PIECES * gap, piece = index % PIECES;
        cursor.starts[index] = point_at(arguments, kept + !ALONG_ROWS * piece, start + ALONG_ROWS * piece);
        cursor.valid.of[index] = start < end;
    }
    const auto lifted = body(arguments, cursor);
    RA_UNROLL for (int lane = 0; lane < RUN * UNROLL; ++lane) {
        if (cursor.holds(cursor.valid, lane)) states[lane % RUN] = Folds::merge(states[lane % RUN], lifted.of[lane]);
    }
}

// Fold the elements from `begin` to `end` that fall to a member of a team. The totals are the first KEPT_RUN states.
RA_INLINE void add_elements(
    const Arguments& arguments, State (&states)[RUN], index_t kept, u32 member, index_t begin, index_t end) {
    const index_t team = 1 << arguments.plan.team_bits, gap = team * FOLDED_RUN, whole = end - end % FOLDED_RUN;
    RA_ROLLED for (index_t folded = begin + member * FOLDED_RUN; folded < whole; folded += gap * UNROLL) {
        add_runs(arguments, states, kept, folded, gap, whole);
    }
    if constexpr (FOLDED_RUN > 1) {
        RA_ROLLED for (index_t folded = whole + member; folded < end; folded += team) {
            const Cursor<1, 1, 0> cursor = {{point_at(arguments, kept, folded)}, {{true}}};
            states[0] = Folds::merge(states[0], body(arguments, cursor).of[0]);
        }
        RA_UNROLL for (int half = RUN / 2; half > 0; half /= 2) {
            RA_UNROLL for (int i = 0; i < half; ++i) states[i] = Folds::merge(states[i], states[i + half]);
        }
    }
}

// Neighbouring threads have neighbouring partial results.
RA_INLINE State* partial(const Plan& plan, index_t kept, index_t split) {
    const index_t at = ALONG_ROWS ? kept * index_t(plan.splits) + split : split * index_t(plan.extents[0]) + kept;
    return (State*)plan.partials + at;
}

// No block may wait for another, so a split reduction is launched again to merge its partial results. The two launches
// share this kernel, because a second one would take a third longer to compile.
RA_KERNEL(THREADS) reduce(const Arguments arguments) {
    const Plan& plan = arguments.plan;
    const index_t outputs = plan.extents[0], length = plan.extents[1], span = plan.span;
    const int team_bits = plan.team_bits, place_bits = THREAD_BITS - team_bits;
    const u32 member = ALONG_ROWS ? thread_index() & ((1u << team_bits) - 1) : thread_index() >> place_bits;
    const u32 place = ALONG_ROWS ? thread_index() >> team_bits : thread_index() & ((1u << place_bits) - 1);

    RA_ROLLED for (index_t item = block_index(); item < index_t(plan.items); item += index_t(plan.blocks)) {
        const index_t split = quotient(item, plan.groups), group = item - split * index_t(plan.groups.value);
        const index_t kept = ((group << place_bits) + place) * KEPT_RUN;
        const index_t begin = split * span;
        const index_t end = kept >= outputs ? begin : length - begin < span ? length : begin + span;

        State states[RUN];
        RA_UNROLL for (int i = 0; i < RUN; ++i) states[i] = Folds::start();
        if (plan.merging) {
            RA_ROLLED for (index_t folded = member; folded < end; folded += 1 << team_bits) {
                const State* found = partial(plan, kept, folded);
                RA_UNROLL for (int i = 0; i < KEPT_RUN; ++i) states[i] = Folds::merge(states[i], found[i]);
            }
        } else {
            add_elements(arguments, states, kept, member, begin, end);
        }

        RA_ROLLED for (int output = 0; output < KEPT_RUN; ++output) {
            const State total = merge_team(states[0], team_bits, ALONG_ROWS ? 1 : 1 << place_bits);
            RA_UNROLL for (int i = 1; i < KEPT_RUN; ++i) states[i - 1] = states[i];  // an index would need memory
            if (member != 0 || kept >= outputs) continue;
            if (plan.partials && !plan.merging) {
                *partial(plan, kept + output, split) = total;
            } else {
                Folds::finish(arguments, total, kept + output);
            }
        }
    }
}
