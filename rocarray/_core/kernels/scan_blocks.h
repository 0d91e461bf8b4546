// The passes of scan.h for long lines on a GPU: a whole block works on each chunk.

#include "scan.h"

constexpr int THREADS = 256, ITEMS = sizeof(State) > 8 ? 4 : 8, TILE = THREADS * ITEMS;

// Spreads the threads' runs of ITEMS over the banks of shared memory.
RA_INLINE int padded(int i) { return i + i / ITEMS; }

template <class Pass> struct Blocks {
    i64 pieces, blocks;
    Lines<Pass> lines;
};

template <class Pass> RA_INLINE void scan_by_blocks(const Blocks<Pass>& grid, State* tile, State* sums) {
    const Lines<Pass>& p = grid.lines;
    const int thread = thread_index(), own = thread * ITEMS;
    for (i64 index = block_index(); index < grid.pieces; index += grid.blocks) {
        const Piece piece = find_piece(p, index, 1);
        bool carrying = !piece.is_first;
        State carry = carrying ? p.totals[piece.slot - p.inner] : State{};
        for (i64 done = 0; done < piece.count; done += TILE) {
            const int count = int(smaller(TILE, piece.count - done)), busy = (count + ITEMS - 1) / ITEMS;
            const i64 at = piece.at + done * p.inner;
#pragma unroll
            for (int k = 0; k < ITEMS; ++k) {
                const int i = k * THREADS + thread;
                if (i < count) tile[padded(i)] = Pass::read(p.in[at + i * p.inner]);
            }
            block_barrier();

            State sum{};
            if (thread < busy) {
                sum = tile[padded(own)];
                if (thread == 0 && carrying) tile[0] = sum = merge(carry, sum);
                for (int i = own + 1; i < own + ITEMS && i < count; ++i)
                    tile[padded(i)] = sum = merge(sum, tile[padded(i)]);
            }
            // The threads' sums are scanned by doubling, to and fro between the two halves of `sums`.
            int half = 0;
            sums[thread] = sum;
            block_barrier();
            for (int reach = 1; reach < busy; reach *= 2) {
                if (thread >= reach && thread < busy) sum = merge(sums[half + thread - reach], sum);
                half = THREADS - half;
                sums[half + thread] = sum;
                block_barrier();
            }

#pragma unroll
            for (int k = 0; k < ITEMS; ++k) {
                const int i = k * THREADS + thread;
                if (i >= count) continue;
                State result = tile[padded(i)];
                if (i >= ITEMS) result = merge(sums[half + i / ITEMS - 1], result);
                p.out[at + i * p.inner] = cast<typename Pass::Out>(result);
            }
            carry = sums[half + busy - 1];
            carrying = true;
            block_barrier();
        }
    }
}

RA_INLINE void total_by_blocks(const Blocks<OfElements>& grid, State* sums) {
    const Lines<OfElements>& p = grid.lines;
    const int thread = thread_index();
    for (i64 index = block_index(); index < grid.pieces; index += grid.blocks) {
        const Piece piece = find_piece(p, index, 1);
        const Stored* in = p.in + piece.at;
        const int busy = int(smaller(THREADS, piece.count));
        if (thread < busy) {
            State sum = lift(in[thread * p.inner]);
#pragma unroll 4
            for (i64 i = thread + THREADS; i < piece.count; i += THREADS) sum = merge(sum, lift(in[i * p.inner]));
            sums[thread] = sum;
        }
        block_barrier();
        for (int reach = THREADS / 2; reach > 0; reach /= 2) {
            if (thread < reach && thread + reach < busy) sums[thread] = merge(sums[thread], sums[thread + reach]);
            block_barrier();
        }
        if (thread == 0) p.totals[piece.slot] = sums[0];
    }
}

RA_KERNEL(256) scan_elements(Blocks<OfElements> grid) {
    RA_SHARED State tile[TILE + THREADS];
    RA_SHARED State sums[2 * THREADS];
    scan_by_blocks(grid, tile, sums);
}

RA_KERNEL(256) scan_totals(Blocks<OfTotals> grid) {
    RA_SHARED State tile[TILE + THREADS];
    RA_SHARED State sums[2 * THREADS];
    scan_by_blocks(grid, tile, sums);
}

RA_KERNEL(256) total_chunks(Blocks<OfElements> grid) {
    RA_SHARED State sums[THREADS];
    total_by_blocks(grid, sums);
}
