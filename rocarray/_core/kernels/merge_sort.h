// A stable merge sort of the rows of a dense matrix, on a GPU.
//
// The source defines the types `Key` and `Index`, and INDEXED: whether each key's place in its row travels with it.
// `sort_tiles` sorts runs of up to TILE keys in shared memory. Each pass of `split_merges` and `merge_tiles` then
// doubles the runs' length, with one block for each tile of the output.

#include "basic_math.h"
#include "for_each.h"
#include "order.h"

constexpr int THREADS = 256, ITEMS = 8, TILE = THREADS * ITEMS;

template <class T> RA_INLINE T smaller(T a, T b) { return a < b ? a : b; }

// An array in shared memory, with gaps that spread the threads' runs of ITEMS over the banks.
template <class T, int COUNT> struct Padded {
    static constexpr int LINE = 128 / (sizeof(T) < 4 ? 4 : sizeof(T));
    T cells[COUNT + COUNT / LINE];
    RA_INLINE T& operator[](int i) { return cells[i + u32(i) / LINE]; }
};

struct Tile {
    Padded<Key, TILE> keys;
    Padded<u16, INDEXED ? TILE : 1> origins;  // where in the tile each key was loaded
};

// A thread's keys, in registers.
struct Items {
    Key keys[ITEMS];
    int origins[ITEMS];
};

// How many of the first `taken` keys of a merge come from its left run, [first, middle). The right is [middle, last).
template <class Keys, class Int> RA_INLINE Int taken_from_left(Keys& keys, Int first, Int middle, Int last, Int taken) {
    Int low = taken > last - middle ? taken - (last - middle) : 0, high = smaller(taken, middle - first);
#pragma unroll 1
    while (low < high) {
        const Int guess = (low + high) / 2;
        if (precedes(keys[middle + taken - 1 - guess], keys[first + guess])) high = guess;
        else low = guess + 1;
    }
    return low;
}

// The ITEMS keys that follow the first `taken` of a merge, and where they are now. Any past its end are meaningless.
RA_INLINE void merge_items(Tile& tile, int first, int middle, int last, int taken, Items& items) {
    int left = first + taken_from_left(tile.keys, first, middle, last, taken), right = middle + taken - (left - first);
    Key a = tile.keys[smaller(left, last - 1)], b = tile.keys[smaller(right, last - 1)];
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) {
        const bool from_right = (left >= middle) | ((right < last) & precedes(b, a));
        const int place = from_right ? right++ : left++;
        items.keys[k] = math::select(from_right, b, a);
        items.origins[k] = place;
        const Key next = tile.keys[smaller(place + 1, last - 1)];
        a = math::select(from_right, a, next);
        b = math::select(from_right, next, b);
    }
}

// Waits until the block has read the tile, and returns when all of it has been replaced.
RA_INLINE void store_items(Tile& tile, const Items& items) {
    block_barrier();
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) {
        tile.keys[thread_index() * ITEMS + k] = items.keys[k];
        if constexpr (INDEXED) tile.origins[thread_index() * ITEMS + k] = u16(items.origins[k]);
    }
    block_barrier();
}

// Exchanges only neighbours, which keeps equal keys in order.
RA_INLINE void sort_items(Items& items) {
#pragma unroll
    for (int round = 0; round < ITEMS; ++round) {
        if constexpr (sizeof(Key) >= 4) settle(items.keys);  // or AMD's compiler takes long trying to vectorize this
#pragma unroll
        for (int k = 0; k + 1 < ITEMS; ++k) {
            if (k % 2 != round % 2) continue;
            const Key a = items.keys[k], b = items.keys[k + 1];
            const int a_origin = items.origins[k], b_origin = items.origins[k + 1];
            const bool exchange = precedes(b, a);
            items.keys[k] = math::select(exchange, b, a);
            items.keys[k + 1] = math::select(exchange, a, b);
            items.origins[k] = exchange ? b_origin : a_origin;
            items.origins[k + 1] = exchange ? a_origin : b_origin;
        }
    }
}

struct TileSort {
    i64 first_block;
    const Key* in;
    Key* out;
    Index* indices;
    i64 rows, length;
    i64 run_bits;  // A run has 2^run_bits slots, from ITEMS to TILE. A tile holds several short rows, padded to that.
};

// There are fewer than 2^32 tiles.
RA_INLINE u32 tiles_in(i64 length) { return u32(u64(length + TILE - 1) / TILE); }

RA_KERNEL(THREADS) sort_tiles(TileSort p) {
    RA_SHARED Tile tile;
    const int thread = thread_index(), own = thread * ITEMS, bits = int(p.run_bits), run = 1 << bits;
    const u32 index = u32(p.first_block) + block_index();
    const i64 first_row = i64(index / tiles_in(p.length)) * (TILE >> bits);
    const i64 first_column = i64(index % tiles_in(p.length)) * TILE, start = first_row * p.length + first_column;
    const int rows = int(smaller<i64>(TILE >> bits, p.rows - first_row));
    const int columns = int(smaller<i64>(TILE, p.length - first_column));
    const auto is_filled = [=](int slot) { return (slot >> bits < rows) & ((slot & (run - 1)) < columns); };
    const auto offset = [=](int slot) { return u32((slot >> bits) * columns + (slot & (run - 1))); };

    Items items;
#pragma unroll
    for (int k = 0; k < ITEMS; ++k)
        items.keys[k] = load_if(is_filled(k * THREADS + thread), p.in + start + offset(k * THREADS + thread));
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) {  // the sort is stable, so the padding stays behind its equals
        const int slot = k * THREADS + thread;
        tile.keys[slot] = math::select(is_filled(slot), items.keys[k], last_in_order<Key>());
    }
    block_barrier();

#pragma unroll
    for (int k = 0; k < ITEMS; ++k) {
        items.keys[k] = tile.keys[own + k];
        items.origins[k] = own + k;
    }
    sort_items(items);
#pragma unroll 1
    for (int width = ITEMS;; width *= 2) {
        store_items(tile, items);
        if (width >= run) break;
        const int first = own & ~(2 * width - 1);
        merge_items(tile, first, first + width, first + 2 * width, own - first, items);
        if constexpr (INDEXED) {
#pragma unroll
            for (int k = 0; k < ITEMS; ++k) items.origins[k] = tile.origins[items.origins[k]];
        }
    }

#pragma unroll 2
    for (int slot = thread; slot < TILE; slot += THREADS) {
        if (!is_filled(slot)) continue;
        p.out[start + offset(slot)] = tile.keys[slot];
        if constexpr (INDEXED) p.indices[start + offset(slot)] = Index(first_column + (tile.origins[slot] & (run - 1)));
    }
}

struct Pass {
    const Key* in;
    const Index* in_indices;
    Key* out;
    Index* out_indices;
    i64* splits;  // for each tile of the output, how many keys the earlier tiles of its merge take from the left run
    i64 length;
    i64 width;  // of the sorted runs: TILE times a power of two
};

// The two runs from which a tile of the output comes, and where that starts, as offsets in the matrix.
struct Merge {
    i64 first, middle, last, start;
};

RA_INLINE Merge find_merge(const Pass& p, u32 index) {
    const i64 row = index / tiles_in(p.length) * p.length;
    const i64 start = i64(index % tiles_in(p.length)) * TILE, first = start & ~(2 * p.width - 1);
    return {row + first, row + smaller(first + p.width, p.length), row + smaller(first + 2 * p.width, p.length),
            row + start};
}

RA_INLINE void split_merge(const Pass& p, i64 index) {
    const Merge m = find_merge(p, u32(index));
    p.splits[index] = taken_from_left(p.in, m.first, m.middle, m.last, m.start - m.first);
}

RA_FOR_EACH(split_merges, Pass, split_merge)

struct TileMerge {
    i64 first_block;
    Pass pass;
};

RA_KERNEL(THREADS) merge_tiles(TileMerge arguments) {
    RA_SHARED Tile tile;
    const Pass& p = arguments.pass;
    const int thread = thread_index();
    const u32 index = u32(arguments.first_block) + block_index();
    const Merge m = find_merge(p, index);
    const int count = int(smaller<i64>(TILE, m.last - m.start));
    const i64 left = m.first + p.splits[index], right = m.middle + (m.start - left);
    const int from_left = int((m.start + TILE < m.last ? m.first + p.splits[index + 1] : m.middle) - left);
    const auto origin = [=](int slot) { return (slot < from_left ? left : right - from_left) + slot; };

    Items items;  // slots past the end repeat the last key
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) items.keys[k] = p.in[origin(smaller(k * THREADS + thread, count - 1))];
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) tile.keys[k * THREADS + thread] = items.keys[k];
    block_barrier();
    merge_items(tile, 0, from_left, count, smaller(thread * ITEMS, count), items);
    store_items(tile, items);

    Index indices[ITEMS];
    if constexpr (INDEXED) {
#pragma unroll
        for (int k = 0; k < ITEMS; ++k)
            indices[k] = p.in_indices[origin(tile.origins[smaller(k * THREADS + thread, count - 1)])];
        settle(indices);
    }
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) {
        const int slot = k * THREADS + thread;
        if (slot >= count) continue;
        (p.out + m.start)[slot] = tile.keys[slot];
        if constexpr (INDEXED) (p.out_indices + m.start)[slot] = indices[k];
    }
}
