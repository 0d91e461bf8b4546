// Gathers many single elements from a source far larger than a GPU's cache. Needs the types Index and Item: u32 or u64.
//
// Taken as they come, scattered indices would cost a line of memory each. Instead `group_indices` orders each tile of
// them by the region of the source that they fall in, `fetch_regions` replaces them with their elements one region
// after another, so that the cache holds it, and `restore_order` undoes the grouping. All three work in the result's
// memory. A tile whose indices are close together is gathered at once, and the later kernels pass over it.

#include "teamwork.h"

constexpr int THREADS = 512, ITEMS = 64 / sizeof(Item), TILE = THREADS * ITEMS, MOST_REGIONS = 256;

struct Regions {
    i64 first_block;
    const char* source;
    const Index* index;
    i64 count, extent, step;  // the extent is less than 2^32
    Item* out;
    u32* out_of_range;
    u16* places;  // for each index, its place in its grouped tile
    u16* ends;    // (regions, tiles): where each group ends, or zeros for a tile that is done
    i64 tiles, regions, region_bits;

    RA_INLINE Item at(u32 position) const { return *reinterpret_cast<const Item*>(source + position * step); }
};

RA_RESIDENT_KERNEL(THREADS, 2) group_indices(Regions p) {
    RA_SHARED u32 grouped[TILE];
    // These are done with before the tile is grouped. By sharing its memory, two blocks fit in 64 KiB.
    u32 *groups = grouped, *partial = groups + MOST_REGIONS, *near = partial + MOST_REGIONS / WAVE;
    const u32 thread = thread_index(), bits = u32(p.region_bits);
    const i64 tile = p.first_block + block_index(), first = tile * TILE + thread;
    const int left = int(lesser<i64>(TILE, p.count - first));
    const bool full = (tile + 1) * TILE <= p.count;
    Index given[ITEMS] = {};
    for_items<ITEMS, THREADS>(full, left, [&](int k) { given[k] = (p.index + first)[k * THREADS]; });
    u32 positions[ITEMS];
    bool all_inside = true;
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) {
        const u64 position = given[k] + (given[k] < 0 ? p.extent : 0);
        all_inside &= position < u64(p.extent);
        positions[k] = position < u64(p.extent) ? u32(position) : 0;
    }
    if (!all_inside) *p.out_of_range = 1;

    // Each thread's first index is the sample that shows whether most are near the one before.
    const u32 before = from_lane(positions[0], lane_index() - 1);
    const u32 distance = greater(before, positions[0]) - lesser(before, positions[0]);
    const u32 near_in_wave = wave_sums(u32(distance >> (bits - 2) == 0));
    if (lane_index() == WAVE - 1) near[wave_index()] = near_in_wave;
    if (thread < MOST_REGIONS) groups[thread] = 0;
    block_barrier();
    u32 near_in_tile = 0;
    for (int wave = 0; wave < THREADS / WAVE; ++wave) near_in_tile += near[wave];
    if (near_in_tile > THREADS / 2) {
        Item items[ITEMS];
#pragma unroll
        for (int k = 0; k < ITEMS; ++k) items[k] = p.at(positions[k]);
        for_items<ITEMS, THREADS>(full, left, [&](int k) { (p.out + first)[k * THREADS] = items[k]; });
        if (thread < p.regions) p.ends[thread * p.tiles + tile] = 0;
        return;
    }

    u32 places[ITEMS] = {};
    for_items<ITEMS, THREADS>(full, left, [&](int k) { places[k] = atomic_add(groups + (positions[k] >> bits), 1u); });
    block_barrier();
    const u32 size = thread < MOST_REGIONS ? groups[thread] : 0, start = block_sums<MOST_REGIONS>(size, partial).before;
    if (thread < p.regions) {
        groups[thread] = start;
        p.ends[thread * p.tiles + tile] = u16(start + size);
    }
    block_barrier();
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) places[k] += groups[positions[k] >> bits];
    block_barrier();
    for_items<ITEMS, THREADS>(full, left, [&](int k) {
        grouped[places[k]] = positions[k];
        (p.places + first)[k * THREADS] = u16(places[k]);
    });
    block_barrier();
    for_items<ITEMS, THREADS>(full, left, [&](int k) { (p.out + first)[k * THREADS] = grouped[k * THREADS + thread]; });
}

// A team of threads takes each group, and a block takes one region in several tiles.
RA_KERNEL(THREADS) fetch_regions(Regions p) {
    constexpr int TEAM = 16, BATCH = 8, TEAMS = THREADS / TEAM;
    const u32 block = u32(p.first_block) + block_index(), blocks_in_region = u32((p.tiles + TEAMS - 1) / TEAMS);
    const i64 region = block / blocks_in_region, tile = i64(block % blocks_in_region) * TEAMS + thread_index() / TEAM;
    if (tile >= p.tiles) return;
    const int start = region ? p.ends[(region - 1) * p.tiles + tile] : 0, end = p.ends[region * p.tiles + tile];
#pragma unroll 1
    for (int i = start + thread_index() % TEAM; i < end; i += TEAM * BATCH) {
        Item *cells = p.out + tile * TILE + i, held[BATCH] = {};
        for_items<BATCH, TEAM>(false, end - i, [&](int k) { held[k] = cells[k * TEAM]; });
        settle(held);
        for_items<BATCH, TEAM>(false, end - i, [&](int k) { held[k] = p.at(u32(held[k])); });
        settle(held);
        for_items<BATCH, TEAM>(false, end - i, [&](int k) { cells[k * TEAM] = held[k]; });
    }
}

RA_RESIDENT_KERNEL(THREADS, 2) restore_order(Regions p) {
    RA_SHARED Item grouped[TILE];
    const i64 tile = p.first_block + block_index(), first = tile * TILE + thread_index();
    if (p.ends[(p.regions - 1) * p.tiles + tile] == 0) return;
    const int left = int(lesser<i64>(TILE, p.count - first));
    const bool full = (tile + 1) * TILE <= p.count;
    Item items[ITEMS] = {};
    u32 places[ITEMS] = {};
    for_items<ITEMS, THREADS>(full, left, [&](int k) {
        items[k] = (p.out + first)[k * THREADS];
        places[k] = (p.places + first)[k * THREADS];
    });
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) grouped[k * THREADS + thread_index()] = items[k];
    block_barrier();
    for_items<ITEMS, THREADS>(full, left, [&](int k) { (p.out + first)[k * THREADS] = grouped[places[k]]; });
}
