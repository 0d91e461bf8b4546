// A stable radix sort of long rows on a GPU, from the lowest digit up. The source is as for radix.h. It also defines
// INDEXED, whether the result is indices, and `Index`, the type that they have between passes.
//
// A row is cut into shares, and those into tiles. Each pass has three launches, so that no block waits for another:
// `count_digits` has a block for each share, `sum_shares` accumulates their counts, and `move_keys` has a block for
// each tile. The first count also finds which digits matter. The other passes then do nothing, and the host need not
// know: the kernels work out which buffers to use, so that the last pass that runs writes the result.
//
// If the source's PIVOTS is not 0, one pass partitions instead. Its digit is a key's place among that many of its row.

#include "radix.h"

using Cell = traits::Choice<INDEXED && (sizeof(Index) > sizeof(Raw)), Index, Raw>::Type;

struct Pass {
    i64 first_block, digit;
    const Raw* in;
    const Raw* pivots;  // (rows, PIVOTS)
    Raw *keys, *spare_keys;
    i64* indices;  // until the last pass, its memory holds Index
    Index* spare_indices;
    u32* varying;       // at first 0; then a bit for each digit that matters
    u32* tile_counts;   // (rows, tiles, RADIX): the keys in the earlier tiles of the same share
    u64* share_counts;  // (rows, shares, RADIX): the keys in a share, and then those in it and the earlier ones
    i64 length, tiles, shares, tiles_in_share;
};

struct Role {
    bool runs, is_first, is_last, from_spare;

    RA_INLINE explicit Role(const Pass& p) {
        const u32 digits = greater(*p.varying, 1u), remaining = digits >> p.digit;
        runs = remaining & 1;
        is_first = remaining << p.digit == digits;
        is_last = remaining == 1;
        from_spare = count_ones(remaining) & 1;
    }

    RA_INLINE const Raw* source(const Pass& p) const { return is_first ? p.in : from_spare ? p.spare_keys : p.keys; }
};

struct Digit {
    u32 number;
    Word pivots[PIVOTS ? PIVOTS : 1];

    RA_INLINE Digit(const Pass& p, i64 row, u32 number) : number(number) {
#pragma unroll
        for (int k = 0; k < PIVOTS; ++k) pivots[k] = ordinal(p.pivots[row * PIVOTS + k]);
    }

    RA_INLINE u32 operator()(Word key) const {
        if constexpr (PIVOTS == 0) return digit_of(key, number);
        u32 value = 0;
#pragma unroll
        for (int k = 0; k < PIVOTS; ++k) value += (ordinal(key) >= pivots[k]) + (ordinal(key) > pivots[k]);
        return value;
    }
};

template <bool SURVEY> RA_INLINE void count_share(const Pass& p, const Raw* source, u32* counts) {
    const u32 thread = thread_index(), block = u32(p.first_block) + block_index(), row = block / u32(p.shares);
    const i64 first = block % u32(p.shares) * p.tiles_in_share, end = lesser(first + p.tiles_in_share, p.tiles);
    const Raw* keys = source + row * p.length;
    const Digit digit(p, row, SURVEY ? 0 : u32(p.digit));
    const Word model = SURVEY ? telling_bits(keys[0]) : 0;
    Word differences = 0;
    u32 so_far = 0;
    if (thread < RADIX) counts[thread] = 0;
#pragma unroll 1
    for (i64 tile = first; tile < end; ++tile) {
        if (thread < RADIX) p.tile_counts[(row * p.tiles + tile) * RADIX + thread] = so_far;
        block_barrier();
        visit_items<THREADS, ITEMS>(keys + tile * TILE, lesser<i64>(TILE, p.length - tile * TILE), [&](Word key) {
            atomic_add(counts + digit(key), 1u);
            if constexpr (SURVEY) differences |= telling_bits(key) ^ model;
        });
        block_barrier();
        if (thread < RADIX) so_far = counts[thread];
    }
    if (thread < RADIX) p.share_counts[i64(block) * RADIX + thread] = so_far;
    if constexpr (SURVEY) {
        const u32 digits = wave_or(digits_in(differences));
        if (lane_index() == 0) atomic_or(p.varying, digits);
    }
}

RA_RESIDENT_KERNEL(THREADS, RESIDENT) count_digits(Pass p) {
    RA_SHARED u32 counts[RADIX];
    if (PIVOTS == 0 && p.digit == 0) return count_share<true>(p, p.in, counts);
    const Role role(p);
    if (role.runs) count_share<false>(p, role.source(p), counts);
}

// A row has RADIX / 4 blocks. Each takes four values of the digit, whose counts are neighbours in memory.
RA_KERNEL(256) sum_shares(Pass p) {
    constexpr int VALUES = 4, PARTS = 256 / VALUES;
    RA_SHARED u64 totals[PARTS][VALUES];
    if (!Role(p).runs) return;
    const i64 block = p.first_block + block_index();
    const int value = thread_index() % VALUES, part = thread_index() / VALUES, shares = int(p.shares);
    const int each = (shares + PARTS - 1) / PARTS, first = part * each, end = lesser(first + each, shares);
    u64* counts = p.share_counts + block * VALUES / RADIX * shares * RADIX + block * VALUES % RADIX + value;
    u64 sum = 0;
#pragma unroll 8
    for (int share = first; share < end; ++share) sum += counts[share * RADIX];
    totals[part][value] = sum;
    block_barrier();
    if (first >= end) return;
    sum = 0;
    for (int earlier = 0; earlier < part; ++earlier) sum += totals[earlier][value];
#pragma unroll 8
    for (int share = first; share < end; ++share) counts[share * RADIX] = sum += counts[share * RADIX];
}

RA_RESIDENT_KERNEL(THREADS, RESIDENT) move_keys(Pass p) {
    RA_SHARED Ranking ranking;
    RA_SHARED Cell cells[TILE];  // the tile in its new order, so that neighbouring threads write neighbouring keys
    RA_SHARED i64 shifts[RADIX];  // for each digit, from a place in the tile to one in the matrix
    const Role role(p);
    if (!role.runs) return;
    const u32 thread = thread_index(), block = u32(p.first_block) + block_index();
    const u32 row = block / u32(p.tiles), tile = block % u32(p.tiles), share = tile / u32(p.tiles_in_share);
    const i64 column = i64(tile) * TILE, start = row * p.length + column;
    const int count = int(lesser<i64>(TILE, p.length - column));
    const Digit digit(p, row, u32(p.digit));
    Word keys[ITEMS];
    load_keys(role.source(p) + start, count, keys);
    u64 in_row = 0;
    if (thread < RADIX) {
        const u64* counts = p.share_counts + row * p.shares * RADIX + thread;
        in_row = counts[(p.shares - 1) * RADIX];
        const u64 in_earlier_shares = share ? counts[(share - 1) * RADIX] : 0;
        shifts[thread] = row * p.length + in_earlier_shares + p.tile_counts[i64(block) * RADIX + thread];
    }

    u32 places[ITEMS];
    const i64 shift = ranking.find_places(keys, digit, places, in_row);
    if (thread < RADIX) shifts[thread] += shift;
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) cells[places[k]] = Cell(keys[k]);

    const bool full = count == TILE;
    Index origins[ITEMS];
    Index* narrow = reinterpret_cast<Index*>(p.indices);
    if constexpr (INDEXED) {
#pragma unroll
        for (int k = 0; k < ITEMS; ++k) origins[k] = Index(column + first_held() + k * WAVE);
        if (!role.is_first) {
            const Index* own = (role.from_spare ? p.spare_indices : narrow) + start + first_held();
            for_items<ITEMS, WAVE>(full, count - first_held(), [&](int k) { origins[k] = own[k * WAVE]; });
        }
    }
    block_barrier();

    const int left = count - int(thread);
    const bool keys_needed = !(INDEXED && role.is_last);
    Raw* out = (role.from_spare ? p.keys : p.spare_keys) + thread;
    u32 values[(ITEMS + 3) / 4] = {};  // of the digit, four to a register
    for_items<ITEMS, THREADS>(full, left, [&](int k) {
        const Raw key = Raw(cells[k * THREADS + thread]);
        const u32 value = digit(key);
        Raw* place = out + shifts[value] + k * THREADS;
        if (keys_needed) *place = key;
        if constexpr (INDEXED) values[k / 4] = opaque(values[k / 4] | value << k % 4 * 8);
    });
    if constexpr (INDEXED) {
        block_barrier();
#pragma unroll
        for (int k = 0; k < ITEMS; ++k) cells[places[k]] = origins[k];
        block_barrier();
        const auto write = [&](auto* indices) {
            for_items<ITEMS, THREADS>(full, left, [&](int k) {
                (indices + shifts[u8(values[k / 4] >> k % 4 * 8)])[k * THREADS] = Index(cells[k * THREADS + thread]);
            });
        };
        if (role.is_last) write(p.indices + thread);
        else write((role.from_spare ? narrow : p.spare_indices) + thread);
    }
}
