// What the kernels share that find keys by their rank in a row, without sorting it.

#include "ordinal.h"
#include "teamwork.h"

constexpr int THREADS = 256;

enum Result { AT_RANK, NEXT, LAST, RESULTS };  // the last key of a row is its own next

struct Selection {
    const Raw* in;
    Raw* out;  // (rows, RESULTS)
    i64 length;
    const i64* ranks;  // one for each row, or null
    i64 rank;          // for all rows, without those

    RA_INLINE i64 rank_in(i64 row) const { return ranks ? ranks[row] : rank; }
    RA_INLINE void put(i64 row, Result which, Word place) const { out[row * RESULTS + which] = key_of(place); }
};

template <class Count> struct Bin {
    Count number, before, count;
};

// In shared memory. A barrier must separate one `find` from the next.
template <class Count> struct Finder {
    Count partial[THREADS / WAVE];
    Bin<Count> found;

    // The bin of a histogram that holds the key of this rank. If there is none, `found` stays as it was.
    template <int BINS> RA_INLINE Bin<Count> find(const Count* bins, Count rank) {
        constexpr int EACH = BINS / THREADS;
        const u32 first = thread_index() * EACH;
        Count counts[EACH], sum = 0;
#pragma unroll
        for (int k = 0; k < EACH; ++k) sum += counts[k] = bins[first + k];
        Count before = block_sums<THREADS>(sum, partial).before;
#pragma unroll
        for (int k = 0; k < EACH; ++k) {
            if (rank - before < counts[k]) found = {first + k, before, counts[k]};
            before += counts[k];
        }
        block_barrier();
        return found;
    }
};
