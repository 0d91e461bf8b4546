"""A device, and the calling thread's current one."""

from rocarray._core.drivers.driver cimport Driver


cdef class Device:
    # There is one object for each device, so `is` compares them.
    cdef readonly str kind
    cdef readonly int index
    cdef Driver driver
    cdef object target
    cdef bint is_host
    cdef int compute_units  # the thread pool's size on the host
    cdef size_t capacity  # no larger allocation can succeed
    cdef dict kernels  # the window's kernels, by description


cpdef Device current_device()
cpdef Device as_device(object name)  # None is the current device
