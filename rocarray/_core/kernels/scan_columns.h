// The passes of scan.h for long lines that are neighbours in memory, on a GPU. A block works on each chunk of COLUMNS
// lines. It goes down them a tile at a time, with PARTS threads for each line.

#include "scan.h"

constexpr int COLUMNS = 32, PARTS = 16, THREADS = COLUMNS * PARTS;
constexpr int ITEMS = sizeof(Element) > 4 ? 64 / sizeof(Element) : 16;

using PartSums = State[2][PARTS][COLUMNS];  // successive tiles take turns, which saves a barrier

template <bool TOTAL, class Pass> RA_INLINE void scan_columns(const Blocks<Pass>& grid, PartSums& sums) {
    const Lines<Pass>& p = grid.lines;
    const int column = thread_index() % COLUMNS, part = thread_index() / COLUMNS;
    const Piece piece = find_piece(p, u32(grid.first_block) + block_index(), COLUMNS);
    const bool inside = column < piece.width;
    bool carrying = !TOTAL && !piece.is_first;
    State carry = carrying && inside ? p.totals[piece.slot - p.inner + column] : State{};
#pragma unroll 1
    for (i64 done = 0, turn = 0; done < piece.count; done += PARTS * ITEMS, turn ^= 1) {
        const int count = int(smaller(PARTS * ITEMS, piece.count - done)), left = inside ? count - part * ITEMS : 0;
        const i64 at = piece.at + (done + part * ITEMS) * p.inner + column;
        typename Pass::In held[ITEMS];
        const auto* in = p.in + at;
#pragma unroll
        for (int k = 0; k < ITEMS; ++k, in += p.inner) held[k] = load_if(k < left, in);
        State running = Pass::read(held[0]);
#pragma unroll
        for (int k = 1; k < ITEMS; ++k)
            if (!TOTAL || k < left) running = merge(running, Pass::read(held[k]));
        sums[turn][part][column] = running;
        block_barrier();

#pragma unroll 4
        for (int other = 0; other * ITEMS < count; ++other) {
            if (other == part) running = carry;
            carry = carrying || other > 0 ? merge(carry, sums[turn][other][column]) : sums[turn][0][column];
        }
        if constexpr (!TOTAL) {
            auto* out = p.out + at;
#pragma unroll
            for (int k = 0; k < ITEMS; ++k, out += p.inner) {
                const State next = Pass::read(held[k]);
                running = k > 0 || carrying || part > 0 ? merge(running, next) : next;
                if (k < left) *out = cast<typename Pass::Out>(running);
            }
        }
        carrying = true;
    }
    if (TOTAL && inside && part == 0) p.totals[piece.slot + column] = carry;
}

RA_RESIDENT_KERNEL(THREADS, 2) scan_elements(Blocks<OfElements> grid) {
    RA_SHARED PartSums sums;
    scan_columns<false>(grid, sums);
}

RA_KERNEL(THREADS) scan_totals(Blocks<OfTotals> grid) {
    RA_SHARED PartSums sums;
    scan_columns<false>(grid, sums);
}

RA_RESIDENT_KERNEL(THREADS, 2) total_chunks(Blocks<OfElements> grid) {
    RA_SHARED PartSums sums;
    scan_columns<true>(grid, sums);
}
