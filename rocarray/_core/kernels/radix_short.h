// A stable radix sort of rows that fit in a GPU's shared memory, with a block for each.
// The source is as for radix.h, with keys of up to 32 bits, and defines INDEXED: whether the result is indices.

#include "radix.h"

struct ShortRows {
    i64 first_block;
    const Raw* in;
    traits::Choice<INDEXED, i64, Raw>::Type* out;
    i64 length;
};

// Where a wave has 64 lanes, two of the larger blocks fit in shared memory only if the ranking is kept in the tile.
constexpr bool OVERLAID = WAVE == 64 && THREADS > 256;

RA_INLINE void exchange(u32 (&values)[ITEMS], const u32 (&places)[ITEMS], u32* tile) {
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) tile[places[k]] = values[k];
    block_barrier();
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) values[k] = tile[first_held() + k * WAVE];
}

RA_RESIDENT_KERNEL(THREADS, RESIDENT) sort_short_rows(ShortRows p) {
    RA_SHARED u64 memory[(TILE * sizeof(u32) + (OVERLAID ? 0 : sizeof(Ranking))) / sizeof(u64)];
    u32 *tile = reinterpret_cast<u32*>(memory), *varying = tile + TILE - WAVES;
    Ranking& ranking = *reinterpret_cast<Ranking*>(OVERLAID ? tile : tile + TILE);
    const i64 start = (p.first_block + block_index()) * p.length;
    const int left = int(p.length) - first_held();
    u32 keys[ITEMS], origins[ITEMS], places[ITEMS];
    load_keys(p.in + start, int(p.length), keys);
    settle(keys);

    const u32 model = telling_bits(p.in[start]);
    u32 differences = 0;
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) {
        if (k * WAVE < left) differences |= telling_bits(keys[k]) ^ model;
        origins[k] = first_held() + k * WAVE;
    }
    differences = wave_or(differences);
    if (lane_index() == 0) varying[wave_index()] = differences;
    block_barrier();
    for (int wave = 0; wave < WAVES; ++wave) differences |= varying[wave];
    differences = shuffle(differences, 0);  // which shows the compiler that the lanes stay together

#pragma unroll 1
    for (u32 digit = 0; digit < DIGITS; ++digit) {
        if (u8(differences >> 8 * digit) == 0) continue;
        ranking.find_places(keys, [=](Word key) { return digit_of(key, digit); }, places);
        if constexpr (OVERLAID) block_barrier();
        exchange(keys, places, tile);
        if constexpr (INDEXED) {
            block_barrier();
            exchange(origins, places, tile);
        }
        if constexpr (OVERLAID) block_barrier();
    }
    auto* out = p.out + start + first_held();
#pragma unroll
    for (int k = 0; k < ITEMS; ++k)
        if (k * WAVE < left) out[k * WAVE] = INDEXED ? origins[k] : keys[k];
}
