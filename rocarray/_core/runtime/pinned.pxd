"""Page-locked host memory, which a GPU copies to and from at full speed and without blocking the host."""

from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.pool cimport Block


cdef class PinnedMemory:
    # Writable bytes to Python, by the buffer protocol. The memory returns to the pool with the last reference,
    # so pass the object as `keep` to `copy_bytes`, or to `Stream.keep` after any other use on a stream.
    cdef char* pointer
    cdef size_t nbytes
    cdef Device device
    cdef Block* block


cpdef PinnedMemory allocate_pinned(Device device, size_t nbytes)
