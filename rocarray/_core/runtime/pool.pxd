"""A cache of memory over a driver's allocator."""

from rocarray._core.drivers.driver cimport Driver


cdef extern from "rocarray/_core/runtime/blocks.h" namespace "rocarray" nogil:
    cdef cppclass Arena:
        size_t frees
        bint reserved_for_graph

    cdef cppclass Segment:
        char* pointer
        size_t size
        Arena* arena

    cdef cppclass Block:
        char* pointer
        size_t size
        Segment* segment
        bint whole()

    cdef cppclass BlockCache:
        size_t granule, split_limit, allocated, reserved, peak_allocated, peak_reserved, idle
        bint exact

        Arena* new_arena() except +
        void merge_arena(Arena* into, Arena* source)
        Block* best_fit(Arena* arena, size_t nbytes)
        void move(Segment* segment, Arena* into)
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
    cdef Arena* orphans  # what dropped streams have left, which any stream may adopt
    cdef Driver driver
    cdef int index
    cdef bint pinned
    cdef bint managed  # it takes memory that moves between the host and the device
    cdef size_t pressure  # past this many bytes, it frees what it can before it takes more
    cdef size_t idle_limit  # how much wholly unused memory it may cache
    cdef object lock  # for the driver calls, which release the GIL

    cdef Block* grow(self, Arena* arena, size_t nbytes) except? NULL  # NULL when the driver has no memory left
    cdef int trim(self, size_t idle_bytes) except -1  # free unused segments, oldest first, down to this much


cdef Pool new_pool(Driver driver, int index, bint pinned, size_t granule, size_t idle_limit)
