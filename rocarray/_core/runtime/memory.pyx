"""What happens when a pool's cache cannot serve a request, and the user's view of a pool."""

from rocarray._core.runtime.deferred cimport flush_all
from rocarray._core.runtime.device cimport as_device_or_index
from rocarray._core.runtime.pool cimport BlockCache
from rocarray._core.runtime.queue cimport Queue, collect
from rocarray._core.runtime.stream cimport refuse_capture

import gc
import time

from rocarray._core import preferences
from rocarray._core.runtime.deferred import flush_for_memory
from rocarray._core.runtime.stream import synchronize


cdef extern from "rocarray/_core/runtime/last_resort.h" namespace "rocarray":
    Block* take_from_large(BlockCache& cache, Arena* arena, size_t nbytes) except +

cdef double COLLECTION_SHARE = 0.05  # of the time, at most, goes to collecting garbage before memory has run out
cdef double next_collection = 0


cpdef str describe_size(object nbytes):
    for power, unit in ((60, "EiB"), (50, "PiB"), (40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")):
        if nbytes >> power:
            return f"{nbytes / (1 << power):.2f} {unit}"
    return f"{nbytes} bytes"


cdef Block* spare_segment(Pool pool, Queue queue, size_t nbytes) noexcept:
    """An unused segment in another stream's cache that is not much too large for the request."""
    if queue.arena == NULL or queue.arena.reserved_for_graph:
        return NULL
    cdef Block* block = pool.blocks.best_fit(queue.arena, nbytes)
    if block != NULL and block.whole() and block.size <= 2 * pool.blocks.segment_size(nbytes):
        return block
    return NULL


cdef Block* reuse(Device device, Pool pool, Arena* arena, size_t nbytes) except? NULL:
    """Serve a request from the arena, or move to it a segment that no stream is using."""
    cdef Queue queue
    cdef size_t frees
    cdef Block* block = pool.blocks.take(arena, nbytes)
    if block != NULL or pool.pinned or (device.is_host and arena == pool.shared):
        return block
    block = pool.blocks.best_fit(pool.shared if device.is_host else pool.orphans, nbytes)
    if block != NULL and arena.reserved_for_graph and block.segment.size > 2 * pool.blocks.segment_size(nbytes):
        block = NULL  # a graph would keep all of it
    if block == NULL and not device.is_host and not device.captures:
        for queue in list(device.queues):
            if queue.arena == arena or spare_segment(pool, queue, nbytes) == NULL:
                continue
            frees = queue.arena.frees
            # The query lets other threads run, and a block that they free meanwhile may still be in use.
            if device.driver.stream_done(device.index, queue.handle):
                if queue.arena != NULL and queue.arena.frees == frees:
                    block = spare_segment(pool, queue, nbytes)
                    if block != NULL:
                        break
    if block != NULL:
        pool.blocks.move(block.segment, arena)
    return pool.blocks.take(arena, nbytes)


cdef int trim(Device device, Pool pool, size_t idle_bytes) except -1:
    with pool.lock:
        if device.is_host or not device.captures:  # freeing waits for the whole device, which would end a capture
            pool.trim(idle_bytes)
    return 0


cdef bint collect_garbage_if_due() except -1:
    global next_collection
    cdef double start = time.monotonic()
    if start < next_collection or not gc.isenabled():
        return False
    gc.collect()
    next_collection = start + (time.monotonic() - start) / COLLECTION_SHARE
    return True


cdef Block* attempt(Device device, Pool pool, Arena* arena, size_t nbytes, bint wait, size_t idle_bytes) except? NULL:
    collect(device, wait)
    cdef Block* block = reuse(device, pool, arena, nbytes)
    if block != NULL:
        return block
    cdef size_t wanted = pool.blocks.segment_size(nbytes)
    if pool.blocks.reserved + wanted > pool.pressure:
        if collect_garbage_if_due():
            block = reuse(device, pool, arena, nbytes)
            if block != NULL:
                return block
        pool.blocks.merge_recent()
        needed = pool.blocks.reserved - pool.blocks.idle + wanted
        idle_bytes = min(idle_bytes, pool.pressure - min(needed, pool.pressure))
    with pool.lock:
        trim(device, pool, idle_bytes)
        if not pool.pinned and pool.blocks.reserved + wanted > device.capacity:
            return NULL
        return pool.grow(arena, nbytes)


cdef Block* obtain(Device device, Pool pool, Arena* arena, size_t nbytes) except NULL:
    # A host that runs far ahead of its uploads waits for them, where it would otherwise lock ever more pages.
    cdef bint wait = pool.pinned and pool.blocks.reserved + nbytes > pool.idle_limit
    cdef Block* block = attempt(device, pool, arena, nbytes, wait, pool.idle_limit)
    if block == NULL:
        block = attempt(device, pool, arena, nbytes, True, 0)
    if block == NULL:  # before the collector, which would otherwise run for every scalar from here on
        block = take_from_large(pool.blocks, arena, nbytes)
    if block == NULL:
        flush_for_memory()
        gc.collect()
        block = attempt(device, pool, arena, nbytes, True, 0)
    if block == NULL:
        block = take_from_large(pool.blocks, arena, nbytes)
    if block == NULL:
        raise MemoryError(out_of_memory(device, pool, nbytes))
    return block


cdef str out_of_memory(Device device, Pool pool, size_t nbytes):
    request = f"cannot allocate {describe_size(nbytes)} ({nbytes} bytes)"
    in_use = describe_size(pool.blocks.allocated)
    if pool.pinned:
        return f"out of pinned host memory for {device}: {request}; {in_use} is in use"
    free, total = device.driver.memory_info(device.index)
    message = (
        f"out of memory on {device}: {request}; arrays hold {in_use} of the {describe_size(pool.blocks.reserved)} "
        f"that rocarray has reserved, and the device has {describe_size(free)} free of {describe_size(total)}"
    )
    message += describe_limit(device)
    if device.captures:
        message += ". Cached memory cannot be released during a graph capture: call rocm.empty_cache() before it"
    elif pool.blocks.reserved - pool.blocks.allocated > pool.blocks.segment_size(nbytes):
        message += ". The rest lies in pieces between arrays, which set_allocator_settings(max_split_size_mb=) prevents"
    return message


cdef str describe_limit(Device device):
    if preferences.get("memory_limit") is None:
        return ""
    return f". The limit is {describe_size(device.capacity)} ({preferences.origin('memory_limit')})"


def with_room(Device device not None, action):
    """Return `action()`, for which the driver takes memory of its own. If it finds none, the cache makes way."""
    try:
        return action()
    except MemoryError:
        collect(device, True)
        trim(device, device.pool, 0)
    return action()


def memory_stats(device=None):
    """The memory of a device (by default the current one), in bytes, after launching all deferred work.

    - ``allocated_bytes``: held by arrays.
    - ``reserved_bytes``: taken from the device, which is the above and the cache.
    - ``peak_allocated_bytes``, ``peak_reserved_bytes``: their highest values since `reset_peak_memory_stats`.
    - ``free_bytes``, ``total_bytes``: of the whole device, as its driver reports them.
    - ``limit_bytes``: the most that rocarray will reserve.
    """
    cdef Device chosen = as_device_or_index(device)
    flush_all("memory statistics")
    free, total = chosen.driver.memory_info(chosen.index)
    return {
        "allocated_bytes": chosen.pool.blocks.allocated,
        "reserved_bytes": chosen.pool.blocks.reserved,
        "peak_allocated_bytes": chosen.pool.blocks.peak_allocated,
        "peak_reserved_bytes": chosen.pool.blocks.peak_reserved,
        "free_bytes": free,
        "total_bytes": total,
        "limit_bytes": chosen.capacity,
    }


def reset_peak_memory_stats(device=None):
    """Start the peaks in `memory_stats` again from the present values."""
    cdef Pool pool = as_device_or_index(device).pool
    flush_all("memory statistics")
    pool.blocks.peak_allocated = pool.blocks.allocated
    pool.blocks.peak_reserved = pool.blocks.reserved


def empty_cache(device=None):
    """Wait for a device (by default the current one), and give back the cached memory that no array or graph uses."""
    cdef Device chosen = as_device_or_index(device)
    refuse_capture(chosen, "emptying the cache")
    flush_all("empty_cache")
    if not chosen.is_host and chosen.pool.blocks.reserved > chosen.pool.blocks.allocated:
        synchronize(chosen)  # freeing would wait too, and Ctrl-C could not end that
    collect(chosen, True)
    trim(chosen, chosen.pool, 0)
    trim(chosen, chosen.pinned_pool, 0)
