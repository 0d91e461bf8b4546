"""What a stream collects while a graph is being captured on it."""

from rocarray._core.drivers.driver cimport Driver, LaunchShape


cdef class Capture:
    cdef list steps  # on the host, the work itself: callables, in order
    cdef list kept  # the owners of host memory that the work reads
    cdef dict buffers  # for each buffer from before the capture that the work uses, whether it writes it
    cdef set born  # the addresses of the live buffers allocated during the capture; a reference would prevent reuse

    cdef int add_launch(
        self, Driver driver, void* function, const LaunchShape* shape, const void* arguments, size_t nbytes
    ) except -1
