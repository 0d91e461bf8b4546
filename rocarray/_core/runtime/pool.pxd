"""A cache of memory over a driver's allocator."""

from rocarray._core.drivers.driver cimport Driver


cdef extern from "rocarray/_core/runtime/blocks.h" namespace "rocarray" nogil:
    cdef cppclass Arena:
        bint reserved_for_graph

    cdef cppclass Segment:
        char* pointer
        size_t size
        Arena* arena

    cdef cppclass Block:
        char* pointer
        size_t size
        Segment* segment

    cdef cppclass BlockCache:
        size_t granule, allocated, reserved, peak_allocated, peak_reserved, idle

        Arena* new_arena() except +
        void merge_arena(Arena* into, Arena* source)
        size_t round_up(size_t nbytes)
        size_t segment_size(size_t nbytes)
        void add_segment(Arena* arena, char* pointer, size_t size, size_t request) except +
        Block* take(Arena* arena, size_t nbytes)
        void uncount(Block* block)
        void recycle(Block* block)
        void merge_recent()
        bint pop_idle(char** pointer, size_t* size)


cdef class Pool:
    cdef BlockCache blocks
    cdef Arena* shared  # the default stream's arena; on the host, and for pinned memory, every stream's
    cdef Driver driver
    cdef int index
    cdef bint pinned
    cdef size_t idle_limit  # how much wholly unused memory it may cache
    cdef object lock

    cdef Block* grow(self, Arena* arena, size_t nbytes) except? NULL  # NULL when the driver has no memory left
    cdef int trim(self, size_t idle_bytes) except -1


cdef Pool new_pool(Driver driver, int index, bint pinned, size_t granule, size_t idle_limit)
