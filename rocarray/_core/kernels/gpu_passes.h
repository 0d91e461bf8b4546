// The loop of a GPU kernel that uses the results of its folds. A team has a whole row, and goes over it once for each
// of Passes. A pass computes anew what it needs, unless the row fits in the team's registers, where Totals then carries
// its values from pass to pass. Only the last pass stores, and then `finish_row` does.

#include "gpu_team.h"

template <class Pass>
RA_INLINE void run_pass(const Arguments& arguments, Totals& totals, index_t kept, u32 member, index_t end) {
    using State = typename Pass::State;
    State states[RUN];
    RA_UNROLL for (int i = 0; i < RUN; ++i) states[i] = Pass::start();
    add_elements<Pass>(arguments, totals, states, kept, member, 0, end);
    if constexpr (Pass::FOLDS > 0) {
        State total = merge_team<Pass>(states[0], arguments.plan.team_bits, 1);
        if (arguments.plan.team_bits > 0) {
            RA_SHARED State of_teams[THREADS / 2];
            State& place = of_teams[thread_index() >> arguments.plan.team_bits];
            if (member == 0) place = total;
            block_barrier();
            total = place;
        }
        Pass::finish(arguments, total, totals);
    }
}

template <class... Pass>
RA_INLINE void run_passes(Sequence<Pass...>, const Arguments& arguments, index_t kept, u32 member, bool exists) {
    Totals totals;
    (run_pass<Pass>(arguments, totals, kept, member, exists ? index_t(arguments.plan.extents[1]) : 0), ...);
    block_barrier();  // the team may have read what the row's results replace
    if (exists && member == 0) finish_row(arguments, totals, Cursor<1, 1, 0>{{point_at(arguments, kept, 0)}, {{true}}});
}

RA_KERNEL(THREADS) passes(const Arguments arguments) {
    const Plan& plan = arguments.plan;
    const u32 member = thread_index() & ((1u << plan.team_bits) - 1), place = thread_index() >> plan.team_bits;
    const index_t item = index_t(plan.first_item) + block_index();
    const index_t kept = (item << (THREAD_BITS - plan.team_bits)) + place;
    run_passes(Passes{}, arguments, kept, member, kept < index_t(plan.extents[0]));
}
