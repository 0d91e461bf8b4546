// The reduction loop of a GPU, in one pass.

#include "gpu_team.h"

using State = Pass0::State;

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

    const index_t item = index_t(plan.first_item) + block_index();
    const index_t split = quotient(item, plan.groups), group = item - split * index_t(plan.groups.value);
    const index_t kept = ((group << place_bits) + place) * KEPT_RUN;
    const index_t begin = split * span;
    const index_t end = kept >= outputs ? begin : length - begin < span ? length : begin + span;

    State states[RUN];
    RA_UNROLL for (int i = 0; i < RUN; ++i) states[i] = Pass0::start();
    if (plan.merging) {
        RA_ROLLED for (index_t folded = member; folded < end; folded += 1 << team_bits) {
            const State* found = partial(plan, kept, folded);
            RA_UNROLL for (int i = 0; i < KEPT_RUN; ++i) states[i] = Pass0::merge(states[i], found[i]);
        }
    } else {
        Totals none;
        add_elements<Pass0>(arguments, none, states, kept, member, begin, end);
    }

    RA_ROLLED for (int output = 0; output < KEPT_RUN; ++output) {
        const State total = merge_team<Pass0>(states[0], team_bits, ALONG_ROWS ? 1 : 1 << place_bits);
        RA_UNROLL for (int i = 1; i < KEPT_RUN; ++i) states[i - 1] = states[i];  // an index would need memory
        if (member != 0 || kept >= outputs) continue;
        if (plan.partials && !plan.merging) {
            *partial(plan, kept + output, split) = total;
        } else {
            Pass0::finish(arguments, total, kept + output);
        }
    }
}
