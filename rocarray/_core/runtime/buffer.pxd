"""The memory behind an array and its views."""

from libc.stdint cimport int64_t

from rocarray._core.runtime.deferred cimport Deferred
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.pool cimport Block
from rocarray._core.runtime.stream cimport Stream


cdef struct Usage:
    # The window's notes on a buffer. They start as zeros.
    int uses  # by recorded operations
    int last_use  # the last operation that touches it, during a flush
    int64_t group  # `first_slot` belongs to the group with this stamp
    int first_slot
    bint needed


cdef class Buffer:
    cdef char* pointer  # NULL until it is allocated: a value that lives only inside a kernel never is
    cdef size_t nbytes
    cdef Device device
    cdef Py_ssize_t arrays  # how many live arrays view it
    cdef size_t writes  # how many operations have been given it to write: a value is unchanged while this is
    cdef bint escaped  # exported: other code may read or write it at any time
    cdef bint counts  # not memory: each element's value is its own offset
    cdef Deferred pending  # the window that holds work on it, or None
    cdef object failure  # the exception that dropped the work meant to fill it, or None
    cdef Stream stream  # where it was last written (or allocated); None before that
    cdef list readers  # the queues of the other streams that have read it since, or None
    cdef Usage usage
    cdef Block* block  # NULL unless the memory is the pool's
    cdef unsigned long borrower  # the one thread that has had its pointer; 0 for none, ANYONE once others may hold it

    cdef int allocate(self, Stream stream) except -1  # from the pool; nothing to do if it has memory
    # Take over the memory of a dead buffer of the same size, if `stream` alone uses it. Returns whether it did.
    cdef bint inherit(self, Buffer donor, Stream stream) noexcept
    # Hand the memory to a new buffer and become unallocated. Returns None if someone may still rely on the address.
    cdef Buffer detach(self)
    cdef int check(self) except -1  # raises if `failure` is set
    # Make `stream` wait for conflicting work launched on other streams. A caller may skip this
    # while `self.stream is stream and self.readers is None`.
    cdef int order(self, Stream stream, bint write) except -1
    # Flush, check, allocate and order. The pointer is good for work put on `stream` while the caller holds the buffer.
    cdef char* borrow(self, Stream stream, bint write, str cause) except? NULL
    cdef char* export(self) except? NULL  # a borrow for writing, on the current stream, that never ends


cdef Buffer new_buffer(Device device, size_t nbytes)  # unallocated; MemoryError if the device could never hold it
