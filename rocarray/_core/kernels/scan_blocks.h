// The passes of scan.h for long lines on a GPU: a whole block works on each chunk.
// Lines that would leave most of a block idle have a wave each instead.

#include "scan.h"
#include "teamwork.h"

constexpr int THREADS = 256, WAVES = THREADS / WAVE;

// In shared memory. Neighbouring lanes move neighbouring elements, but each scans a run of its own.
template <class Pass> struct Tile {
    using Out = typename Pass::Out;
    static constexpr int ITEMS = sizeof(Out) <= 4 ? 16 : 64 / sizeof(Out), SIZE = THREADS * ITEMS;
    static constexpr int LINE = 2 * ITEMS;  // a gap after each spreads the runs over the banks

    Out cells[SIZE + SIZE / LINE];
    State sums[2][WAVES];  // successive tiles take turns, which saves a barrier

    RA_INLINE Out& operator[](u32 i) { return cells[i + i / LINE]; }
};

// TEAM waves work on each piece: all of the block's, or one.
template <int TEAM, class Pass> RA_INLINE void scan_by_teams(const Blocks<Pass>& grid, Tile<Pass>& tile) {
    using Out = typename Pass::Out;
    constexpr int ITEMS = Tile<Pass>::ITEMS, SIZE = TEAM * WAVE * ITEMS;
    const Lines<Pass>& p = grid.lines;
    const int lane = lane_index(), wave = wave_index() % TEAM, moved = wave * WAVE * ITEMS + lane;
    const i64 index = (grid.first_block + block_index()) * (WAVES / TEAM) + wave_index() / TEAM;
    if (index >= grid.pieces) return;
    const Piece piece = find_piece(p, u32(index), 1);
    bool carrying = !piece.is_first;
    State carry = carrying ? p.totals[piece.slot - p.inner] : State{};
    Out *shared = &tile[wave_index() * WAVE * ITEMS + lane], *own = &tile[thread_index() * ITEMS];
    constexpr int APART = WAVE + WAVE / Tile<Pass>::LINE;
#pragma unroll 1
    for (i64 done = 0, turn = 0; done < piece.count; done += SIZE, turn ^= 1) {
        // What is past the end of the chunk affects only results that are not stored.
        const int left = int(smaller(SIZE, piece.count - done)) - moved;
        const bool busy = left + lane > 0;
        const i64 at = piece.at + (done + moved) * p.inner, step = WAVE * p.inner;
        State through{};
        if (busy) {
            typename Pass::In held[ITEMS];
            const auto* in = p.in + at;
#pragma unroll
            for (int k = 0; k < ITEMS; ++k, in += step) held[k] = load_if(k * WAVE < left, in);
#pragma unroll
            for (int k = 0; k < ITEMS; ++k) shared[k * APART] = Pass::element(held[k]);
            wave_barrier();
            through = cast<State>(own[0]);
#pragma unroll
            for (int k = 1; k < ITEMS; ++k) through = merge(through, cast<State>(own[k]));
            through = wave_scan(through, [](State a, State b) { return merge(a, b); });
        }
        State running = carry;
        if constexpr (TEAM == 1) {
            const State total = from_lane(through, WAVE - 1);
            carry = carrying ? merge(carry, total) : total;
        } else {
            if (lane == WAVE - 1) tile.sums[turn][wave] = through;
            block_barrier();
            if (!busy) return;
#pragma unroll
            for (int other = 0; other < TEAM; ++other) {
                if (other == wave) running = carry;
                carry = carrying || other > 0 ? merge(carry, tile.sums[turn][other]) : tile.sums[turn][0];
            }
        }
        const State below = from_lane(through, lane - 1);
        if (lane > 0) running = carrying || wave > 0 ? merge(running, below) : below;
#pragma unroll
        for (int k = 0; k < ITEMS; ++k) {
            const State next = cast<State>(own[k]);
            running = k > 0 || carrying || moved > 0 ? merge(running, next) : next;
            own[k] = cast<Out>(running);
        }
        wave_barrier();
        Out* out = p.out + at;
#pragma unroll
        for (int k = 0; k < ITEMS; ++k, out += step)
            if (k * WAVE < left) *out = shared[k * APART];
        carrying = true;
    }
}

RA_RESIDENT_KERNEL(THREADS, 4) scan_elements(Blocks<OfElements> grid) {
    RA_SHARED Tile<OfElements> tile;
    scan_by_teams<WAVES>(grid, tile);
}

RA_RESIDENT_KERNEL(THREADS, 4) scan_by_waves(Blocks<OfElements> grid) {
    RA_SHARED Tile<OfElements> tile;
    scan_by_teams<1>(grid, tile);
}

RA_KERNEL(THREADS) scan_totals(Blocks<OfTotals> grid) {
    RA_SHARED Tile<OfTotals> tile;
    scan_by_teams<WAVES>(grid, tile);
}

RA_KERNEL(THREADS) total_chunks(Blocks<OfElements> grid) {
    constexpr int BATCH = Tile<OfElements>::ITEMS;
    RA_SHARED State sums[THREADS];
    const Lines<OfElements>& p = grid.lines;
    const int thread = thread_index();
    // The first chunks come last, so that they are still in the cache when the scan begins.
    const Piece piece = find_piece(p, u32(grid.pieces - 1 - grid.first_block) - block_index(), 1);
    const Stored* in = p.in + piece.at;
    const int busy = int(smaller(THREADS, piece.count));
    if (thread < busy) {
        State sum = lift(in[thread * p.inner]);
#pragma unroll 1
        for (i64 i = thread + THREADS; i < piece.count; i += BATCH * THREADS) {
            const int left = int(smaller(BATCH * THREADS, piece.count - i));
            Stored held[BATCH];
            const Stored* next = in + i * p.inner;
#pragma unroll
            for (int k = 0; k < BATCH; ++k, next += THREADS * p.inner) held[k] = load_if(k * THREADS < left, next);
#pragma unroll
            for (int k = 0; k < BATCH; ++k)
                if (k * THREADS < left) sum = merge(sum, lift(held[k]));
        }
        sums[thread] = sum;
    }
    block_barrier();
#pragma unroll 1
    for (int reach = THREADS / 2; reach > 0; reach /= 2) {
        if (thread < reach && thread + reach < busy) sums[thread] = merge(sums[thread], sums[thread + reach]);
        block_barrier();
    }
    if (thread == 0) p.totals[piece.slot] = sums[0];
}
