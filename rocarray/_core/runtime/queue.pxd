"""The driver's side of a stream, which outlives the Stream until the device has finished with it."""

from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.pool cimport Arena


cdef class Queue:
    cdef Device device
    cdef void* handle
    cdef Arena* arena  # NULL once it has been dropped and has finished
    cdef bint capturing
    cdef bint dropped  # its Stream is gone
    cdef list unmarked  # objects kept since the last mark
    cdef list marks  # oldest first

    cdef int keep(self, object owner) except -1
    cdef int follow(self, Queue other) except -1
    cdef int release_passed(self, bint wait) except -1
    cdef int drop(self) except -1


cdef Queue new_queue(Device device, void* handle, Arena* arena)
# Release what the device's streams have passed, and the memory of dropped streams that have finished.
cdef int collect(Device device, bint wait) except -1
