"""An ordered queue of work on one device."""

from rocarray._core.drivers.driver cimport LaunchShape
from rocarray._core.runtime.capture cimport Capture
from rocarray._core.runtime.deferred cimport Deferred
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.pool cimport Arena
from rocarray._core.runtime.queue cimport Queue


cdef class Stream:
    cdef readonly Device device
    cdef void* handle
    cdef Deferred window  # None until something is recorded
    cdef bint external  # other code knows the handle, so nothing may be deferred
    cdef Capture capture  # None unless its work is going into a graph
    cdef Queue queue
    cdef Arena* arena
    cdef object __weakref__

    # `arguments` holds all that the kernel needs, or points at host memory owned by `keep`, which a graph retains.
    cdef int launch(
        self, void* function, const LaunchShape* shape, const void* arguments, size_t nbytes, object keep
    ) except -1
    # Host streams only: call `work()` now, or at each replay of the graph being captured.
    cdef int call(self, object work) except -1
    # Hold a reference until the stream has passed the work launched so far, or for the life of the graph.
    cdef int keep(self, object owner) except -1
    cdef int flush(self, str cause) except -1
    # Block until launched work is done. Call it before the host reads an array, on the CPU too: it raises during
    # a capture. `action` names the caller in that error: "reading an array".
    cdef int wait(self, str action) except -1


cdef Stream current_stream(Device device)
cdef int refuse_capture(Device device, str action) except -1  # raises if this thread is capturing on the device
cdef Stream capture_stream(Device device)  # a new stream with memory of its own, even on the host
cdef list entered_streams(Device device)  # the calling thread's stack
