// When the pool cannot grow, a small request may take a corner of a large segment, which it otherwise never does.
#pragma once

#include "blocks.h"

namespace rocarray {

// Null if the request is not small, or if no large block is free.
inline Block* take_from_large(BlockCache& cache, Arena* arena, size_t nbytes) {
    const size_t size = cache.round_up(nbytes);
    Block* block = size <= SMALL_REQUEST && !cache.exact ? cache.take(arena, SMALL_REQUEST + 1) : nullptr;
    if (!block) return nullptr;
    auto* rest = new Block{block->pointer + size, block->size - size, block->segment, block, block->after};
    if (block->after) block->after->before = rest;
    block->after = rest;
    block->size = size;
    cache.uncount(rest);
    cache.recycle(rest);
    return block;
}

}  // namespace rocarray
