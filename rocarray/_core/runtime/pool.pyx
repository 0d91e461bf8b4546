"""A cache of memory over a driver's allocator. The bookkeeping is in blocks.h."""

cimport cython
from fastrlock.rlock cimport create_fastrlock
from libc.stdint cimport SIZE_MAX

from rocarray._core.runtime import settings

cdef size_t EXACT_IDLE_LIMIT = 64 << 20


@cython.no_gc
cdef class Pool:
    cdef Block* grow(self, Arena* arena, size_t nbytes) except? NULL:
        cdef size_t size = self.blocks.segment_size(nbytes)
        cdef void* pointer
        with self.lock:  # a thread that is emptying the cache finishes before we conclude that memory has run out
            if self.pinned:
                pointer = self.driver.allocate_pinned(self.index, size)
            elif self.managed:
                pointer = <void*><size_t>(<object>self.driver).allocate_managed(self.index, size)
            else:
                pointer = self.driver.allocate(self.index, size)
            if pointer == NULL:
                return NULL
            self.blocks.add_segment(arena, <char*>pointer, size, nbytes)
            return self.blocks.take(arena, nbytes)

    cdef int trim(self, size_t idle_bytes) except -1:
        cdef char* pointer = NULL
        cdef size_t size = 0
        cdef list segments = []
        self.blocks.merge_recent()
        while self.blocks.idle > idle_bytes and self.blocks.pop_idle(&pointer, &size):
            segments.append((<size_t>pointer, size))
        try:
            if segments and not self.pinned:
                self.driver.synchronize(self.index)  # a block is free as soon as its last kernel has been launched
        finally:
            free_segments(self, segments)
        return 0


cdef int free_segments(Pool pool, list segments) except -1:
    """The pool has forgotten them, so a failure with one must not keep the others from the driver."""
    cdef size_t address, size
    first_error = None
    for address, size in segments:
        try:
            if pool.pinned:
                pool.driver.free_pinned(pool.index, <void*>address, size)
            else:
                pool.driver.free(pool.index, <void*>address, size)
        except Exception as error:
            first_error = first_error or error
    if first_error is not None:
        raise first_error
    return 0


cdef Pool new_pool(Driver driver, int index, bint pinned, size_t granule, size_t idle_limit):
    cdef Pool pool = Pool.__new__(Pool)
    pool.driver = driver
    pool.index = index
    pool.pinned = pinned
    pool.pressure = SIZE_MAX
    pool.lock = create_fastrlock()
    pool.blocks.exact = settings.exact_allocations()
    pool.blocks.granule = 1 if pool.blocks.exact else granule
    pool.idle_limit = EXACT_IDLE_LIMIT if pool.blocks.exact else idle_limit
    pool.shared = pool.blocks.new_arena()
    pool.orphans = pool.blocks.new_arena()
    return pool
