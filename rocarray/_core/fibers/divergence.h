// Which lanes of a wave go on, when they wait at different shuffles and votes.
//
// Hardware knows the shape of the code. Here there are only the lanes that each one names, and where it stands.
#pragma once

#include <cstdint>
#include <tuple>

namespace fibers {

struct Meeting {
    const void* site;
    uint64_t named;    // the lanes to wait for, or 0 for those that come to the same place
    uint64_t sources;  // the lanes whose values are read
    unsigned line, previous_line;
};

class Divergence {
public:
    // `meetings` has an entry for each lane, of which those in `waiting` count. Lanes not in `alive` have ended.
    Divergence(const Meeting* meetings, uint64_t waiting, uint64_t alive)
        : meetings_(meetings), waiting_(waiting), alive_(alive) {}

    uint64_t lanes_to_release() const {
        const uint64_t complete = complete_meetings();
        return complete ? complete : earliest_meeting();
    }

private:
    const Meeting& first_of(uint64_t lanes) const { return meetings_[__builtin_ctzll(lanes)]; }

    template <class Test> uint64_t select(uint64_t lanes, Test test) const {
        uint64_t chosen = 0;
        for (; lanes; lanes &= lanes - 1)
            if (test(first_of(lanes))) chosen |= lanes & -lanes;
        return chosen;
    }

    // All the groups at one site that have every lane they name. They go together, as they would on hardware.
    uint64_t complete_meetings() const {
        uint64_t complete = 0;
        for (uint64_t rest = waiting_, group; rest; rest &= ~group) {
            const Meeting& first = first_of(rest);
            group = select(rest, [&](const Meeting& m) { return m.named == first.named && m.site == first.site; });
            const bool all_here = first.named && !(first.named & alive_ & ~group);
            if (all_here && (!complete || first_of(complete).site == first.site)) complete |= group;
        }
        return complete;
    }

    // The lanes that the others are most likely waiting for. One that went back in the source has begun another
    // round of a loop, and so is ahead.
    uint64_t earliest_meeting() const {
        uint64_t best = 0;
        std::tuple<bool, bool, bool, unsigned> best_rank;
        for (uint64_t rest = waiting_, group; rest; rest &= ~group) {
            const Meeting& first = first_of(rest);
            group = select(rest, [&](const Meeting& m) { return m.line == first.line && m.site == first.site; });
            const bool lacks_a_source = select(group, [&](const Meeting& m) { return m.sources & alive_ & ~group; });
            const bool went_back = first.line <= first.previous_line;
            const auto rank = std::make_tuple(first.named != 0, lacks_a_source, went_back, first.line);
            if (!best || rank < best_rank) best = group, best_rank = rank;
        }
        return best;
    }

    const Meeting* meetings_;
    uint64_t waiting_, alive_;
};

}  // namespace fibers
