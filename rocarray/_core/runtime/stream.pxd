"""An ordered queue of work on one device."""

from rocarray._core.drivers.driver cimport LaunchShape
from rocarray._core.runtime.deferred cimport Deferred
from rocarray._core.runtime.device cimport Device


cdef class Stream:
    cdef readonly Device device
    cdef void* handle
    cdef Deferred window  # None until something is recorded
    cdef bint external  # other code knows the handle, so nothing may be deferred

    # `arguments` holds all that the kernel needs, or points at host memory owned by `keep`, which a graph retains.
    cdef int launch(
        self, void* function, const LaunchShape* shape, const void* arguments, size_t nbytes, object keep
    ) except -1


cdef Stream current_stream(Device device)
