// The bookkeeping of a memory pool: best fit with split and merge, and free lists for each stream.
// It never calls a driver or Python, so the GIL is its lock and a destructor may use it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <list>
#include <set>

namespace rocarray {

// Small and large requests never share a segment, or one long-lived scalar could pin gigabytes.
constexpr size_t SMALL_REQUEST = size_t{1} << 20;
constexpr size_t SEGMENT_UNIT = size_t{2} << 20;
constexpr size_t SPARE_SHARE = 8;  // a block that may not be split wastes at most this part of a request

// Freed blocks of up to RECENT_SIZES granules wait unmerged in a list for each size, because a loop over small
// arrays asks for the same sizes again. They are merged when there are too many, and before the pool grows.
constexpr size_t RECENT_SIZES = 512;
constexpr size_t RECENT_LIMIT = 256;

struct Arena;
struct Block;

// One allocation from the driver.
struct Segment {
    char* pointer;
    size_t size;
    bool small;
    Arena* arena;
    Block* first;
    std::list<Segment*>::iterator idle_position;  // valid while the whole segment is one free block
};

struct Block {
    char* pointer;
    size_t size;
    Segment* segment;
    Block* before;  // its neighbours in the segment
    Block* after;
    Block* next_recent = nullptr;
    bool free = false;  // in its arena's tree

    bool whole() const { return !before && !after; }
};

struct BySizeThenAddress {
    using is_transparent = void;
    bool operator()(const Block* a, const Block* b) const {
        return a->size != b->size ? a->size < b->size : a->pointer < b->pointer;
    }
    bool operator()(const Block* a, size_t size) const { return a->size < size; }
};

// The segments of one stream. Its order makes a block safe to reuse there as soon as it is freed.
struct Arena {
    std::set<Segment*> segments;
    std::set<Block*, BySizeThenAddress> trees[2];  // large, small
    Block* recent[RECENT_SIZES + 1] = {};
    size_t recent_count = 0;
    size_t frees = 0;  // tells whether a block has come back since some moment
    bool reserved_for_graph = false;  // replays use its free blocks, so none may go back to the driver
};

class BlockCache {
public:
    size_t granule = 1;  // a power of two: the alignment of every block
    bool exact = false;  // never split, so that a memory checker sees where each block ends
    size_t split_limit = SIZE_MAX;  // a block of this size or more serves only a request of nearly its size
    size_t allocated = 0, reserved = 0, peak_allocated = 0, peak_reserved = 0;
    size_t idle = 0;  // the bytes that `pop_idle` could release

    Arena* new_arena() { return &arenas.emplace_back(); }

    // The caller knows that no work is left on `source`'s stream. Deletes `source`.
    void merge_arena(Arena* into, Arena* source) {
        merge_recent(source);
        while (!source->segments.empty()) move(*source->segments.begin(), into);
        arenas.remove_if([source](const Arena& arena) { return &arena == source; });
    }

    // The block that `take` would cut from, after which the arena has no unmerged blocks.
    Block* best_fit(Arena* arena, size_t nbytes) {
        merge_recent(arena);
        return search(arena, round_up(nbytes));
    }

    // Its arena must have no unmerged blocks, and no work left on the segment's free ones.
    void move(Segment* segment, Arena* into) {
        for (Block* block = segment->first; block; block = block->after) {
            if (block->free) unlist(block);
        }
        into->segments.insert(segment->arena->segments.extract(segment));
        segment->arena = into;
        for (Block* block = segment->first; block; block = block->after) {
            if (block->free) enlist(block);
        }
    }

    size_t round_up(size_t nbytes) const { return (std::max<size_t>(nbytes, 1) + granule - 1) & ~(granule - 1); }

    size_t segment_size(size_t nbytes) const {
        const size_t size = round_up(nbytes);
        return exact ? size : (size + SEGMENT_UNIT - 1) / SEGMENT_UNIT * SEGMENT_UNIT;
    }

    void add_segment(Arena* arena, char* pointer, size_t size, size_t request) {
        auto* segment = new Segment{pointer, size, request <= SMALL_REQUEST, arena, nullptr, {}};
        segment->first = new Block{pointer, size, segment, nullptr, nullptr};
        arena->segments.insert(segment);
        enlist(segment->first);
        reserved += size;
        peak_reserved = std::max(peak_reserved, reserved);
    }

    // Null if nothing in the arena fits.
    Block* take(Arena* arena, size_t nbytes) {
        const size_t size = round_up(nbytes), bin = granules(size);
        Block* block = bin <= RECENT_SIZES ? arena->recent[bin] : nullptr;
        if (block) {
            arena->recent[bin] = block->next_recent;
            --arena->recent_count;
        } else if (!(block = carve(arena, size))) {
            merge_recent(arena);
            if (!(block = carve(arena, size))) return nullptr;
        }
        allocated += block->size;
        peak_allocated = std::max(peak_allocated, allocated);
        return block;
    }

    // Freeing is these two steps. Between them the block belongs to no array, but another stream may still use it.
    void uncount(Block* block) { allocated -= block->size; }

    void recycle(Block* block) {
        Arena* arena = block->segment->arena;
        ++arena->frees;
        const size_t bin = granules(block->size);
        if (bin > RECENT_SIZES) return merge(block);
        if (arena->recent_count == RECENT_LIMIT) merge_recent(arena);
        block->next_recent = arena->recent[bin];
        arena->recent[bin] = block;
        ++arena->recent_count;
    }

    void merge_recent() {
        for (Arena& arena : arenas) merge_recent(&arena);
    }

    // Forget the segment that has been unused for longest, for the caller to free.
    bool pop_idle(char** pointer, size_t* size) {
        if (idle_segments.empty()) return false;
        Segment* segment = idle_segments.front();
        unlist(segment->first);
        segment->arena->segments.erase(segment);
        reserved -= segment->size;
        *pointer = segment->pointer;
        *size = segment->size;
        delete segment->first;
        delete segment;
        return true;
    }

private:
    std::list<Arena> arenas;
    std::list<Segment*> idle_segments;

    size_t granules(size_t size) const { return size >> __builtin_ctzl(granule); }

    static bool is_idle(const Block* block) { return block->whole() && !block->segment->arena->reserved_for_graph; }

    void enlist(Block* block) {
        Segment* segment = block->segment;
        block->free = true;
        segment->arena->trees[segment->small].insert(block);
        if (is_idle(block)) {
            segment->idle_position = idle_segments.insert(idle_segments.end(), segment);
            idle += segment->size;
        }
    }

    void unlist(Block* block) {
        Segment* segment = block->segment;
        segment->arena->trees[segment->small].erase(block);
        if (is_idle(block)) {
            idle_segments.erase(segment->idle_position);
            idle -= segment->size;
        }
    }

    Block* search(Arena* arena, size_t size) const {
        const auto& tree = arena->trees[size <= SMALL_REQUEST];
        const auto best = tree.lower_bound(size);
        if (best == tree.end()) return nullptr;
        const size_t spare = (*best)->size - size;
        if (exact) return spare ? nullptr : *best;
        return (*best)->size >= split_limit && spare > std::max(SEGMENT_UNIT, size / SPARE_SHARE) ? nullptr : *best;
    }

    Block* carve(Arena* arena, size_t size) {
        Block* block = search(arena, size);
        if (!block) return nullptr;
        unlist(block);
        block->free = false;
        if (block->size > size && block->size < split_limit) {
            auto* rest = new Block{block->pointer + size, block->size - size, block->segment, block, block->after};
            if (block->after) block->after->before = rest;
            block->after = rest;
            block->size = size;
            enlist(rest);
        }
        return block;
    }

    static void absorb_next(Block* block) {
        Block* next = block->after;
        block->size += next->size;
        block->after = next->after;
        if (block->after) block->after->before = block;
        delete next;
    }

    void merge(Block* block) {
        if (block->after && block->after->free) {
            unlist(block->after);
            absorb_next(block);
        }
        if (block->before && block->before->free) {
            block = block->before;
            unlist(block);
            absorb_next(block);
        }
        enlist(block);
    }

    void merge_recent(Arena* arena) {
        for (size_t bin = 1; arena->recent_count; ++bin) {
            while (Block* block = arena->recent[bin]) {
                arena->recent[bin] = block->next_recent;
                --arena->recent_count;
                merge(block);
            }
        }
    }
};

}  // namespace rocarray
