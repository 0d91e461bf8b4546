"""A device, and the calling thread's current one."""

from libcpp.vector cimport vector

from rocarray._core.drivers.driver cimport Driver
from rocarray._core.runtime.pool cimport Pool


cdef class Device:
    # There is one object for each device, so `is` compares them.
    cdef readonly str kind
    cdef readonly int index
    cdef Driver driver
    cdef object target
    cdef bint is_host
    cdef int compute_units  # the thread pool's size on the host
    cdef size_t capacity  # the most that the pool may hold: the memory limit, if there is one
    cdef dict kernels  # the window's kernels, by description

    # The rest is the runtime's own.
    cdef str name
    cdef Py_ssize_t slot  # its place in ThreadState.streams
    cdef Pool pool
    cdef Pool pinned_pool
    cdef object default_stream
    cdef set queues  # of its streams, live or dropped
    cdef set keeping  # those of the queues that have something to collect
    cdef int captures  # how many graphs are being captured
    cdef vector[void*] spare_events[2]  # without and with timing

    cdef void* take_event(self, bint timing) except NULL
    cdef void return_event(self, void* event, bint timing) noexcept


cdef class ThreadState:
    cdef Device device  # None until the thread chooses one
    cdef list streams  # for each device's slot, the stack of streams that the thread has entered


cdef ThreadState thread_state()
cpdef Device current_device()
cpdef Device as_device(object name)  # None is the current device
cpdef Device as_device_or_index(object name)  # an integer counts among devices of the current kind
