// Orders a tile of keys by one 8-bit digit, keeping equal digits in order: the step that the radix sorts share.
//
// The source defines what ordinal.h needs; THREADS, at least RADIX; ITEMS, the keys of each thread; and RESIDENT.
// Each wave has a run of the tile, which its lanes hold in turn.

#include "ordinal.h"
#include "teamwork.h"

constexpr int RADIX = 256, DIGITS = sizeof(Raw), WAVES = THREADS / WAVE, TILE = THREADS * ITEMS;

RA_INLINE u32 digit_of(Word key, u32 digit) { return u32(ordinal(key) >> 8 * digit) % RADIX; }

// A digit in which this is the same for all keys cannot affect their order. That includes one that repeats the sign.
RA_INLINE Word telling_bits(Word key) {
    if constexpr (INFINITE == 0 && SIGNED) return key & TOP_BIT ? key ^ (TOP_BIT - 1) : key;
    else return ordinal(key);
}

// A bit for each digit that is not zero.
RA_INLINE u32 digits_in(Word bits) {
    u32 digits = 0;
#pragma unroll
    for (int digit = 0; digit < DIGITS; ++digit) digits |= u32(u8(bits >> 8 * digit) != 0) << digit;
    return digits;
}

// Where a thread's first key is in the tile. Its others follow at steps of WAVE.
RA_INLINE int first_held() { return wave_index() * (WAVE * ITEMS) + lane_index(); }

// Pads a short tile with keys that stay at its end.
RA_INLINE void load_keys(const Raw* tile, int count, Word (&keys)[ITEMS]) {
    const Raw* own = tile + first_held();
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) keys[k] = LAST_KEY;
    for_items<ITEMS, WAVE>(count == TILE, count - first_held(), [&](int k) { keys[k] = own[k * WAVE]; });
}

// In shared memory. A barrier must separate one `find_places` from the next.
struct Ranking {
    u16 counts[WAVES][RADIX];
    u64 partial[RADIX / WAVE];

    // Finds where in the tile each key goes. Thread d may pass the number of keys with the digit d in the whole row. It
    // gets back the place in the row of the first of those, less the place in the tile of the tile's first.
    template <class Digit>
    RA_INLINE i64 find_places(const Word (&keys)[ITEMS], Digit digit, u32 (&places)[ITEMS], u64 in_row = 0) {
        const u32 thread = thread_index();
        u16* own = counts[wave_index()];
#pragma unroll
        for (int k = 0; k < RADIX / WAVE; ++k) own[k * WAVE + lane_index()] = 0;
        const Lanes higher = ~Lanes(1) << lane_index();
#pragma unroll
        for (int k = 0; k < ITEMS; ++k) {
            const u32 value = digit(keys[k]);
            const Lanes same = lanes_with_the_same_byte(value);
            wave_barrier();
            const u32 in_wave = own[value] + count_lower_lanes(same);
            wave_barrier();
            if (!(same & higher)) own[value] = u16(in_wave + 1);
            places[k] = opaque(value << 16 | in_wave);  // one register, not two
        }
        block_barrier();

        u32 in_tile = 0;
        if (thread < RADIX) {
#pragma unroll
            for (int wave = 0; wave < WAVES; ++wave) in_tile += counts[wave][thread];
        }
        const u64 before = block_sums<RADIX>(in_row << 16 | in_tile, partial).before;
        if (thread < RADIX) {
            u32 start = u16(before);
#pragma unroll
            for (int wave = 0; wave < WAVES; ++wave) {
                const u32 count = counts[wave][thread];
                counts[wave][thread] = u16(start);
                start += count;
            }
        }
        block_barrier();
#pragma unroll
        for (int k = 0; k < ITEMS; ++k) places[k] = own[places[k] >> 16] + u16(places[k]);
        return i64(before >> 16) - u16(before);
    }
};
