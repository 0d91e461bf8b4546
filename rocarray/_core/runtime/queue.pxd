"""The driver's side of a stream, which outlives the Stream until the device has finished with it."""

from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.pool cimport Arena


cdef class Queue:
    cdef Device device
    cdef void* handle
    cdef Arena* arena
    cdef bint capturing
    cdef bint dropped  # its Stream is gone
    cdef list unmarked  # objects kept since the last mark
    cdef list marks  # oldest first

    cdef int keep(self, object owner) except -1
    cdef int release_passed(self, bint wait) except -1
    cdef int drop(self) except -1


cdef Queue new_queue(Device device, void* handle, Arena* arena)
# Release what the device's streams have passed, and hand the memory of dropped streams to `heir`.
cdef int collect(Device device, Arena* heir, bint wait) except -1
