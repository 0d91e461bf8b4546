"""What a stream collects while a graph is being captured on it."""

cimport cython
from libc.string cimport memcpy

cdef size_t ARGUMENT_ALIGNMENT = 64


@cython.final
@cython.no_gc
cdef class HostLaunch:
    cdef Driver driver
    cdef void* function
    cdef LaunchShape shape
    cdef bytearray storage
    cdef char* arguments
    cdef size_t nbytes

    def __call__(self):
        self.driver.launch(0, self.function, &self.shape, self.arguments, self.nbytes, NULL)


@cython.no_gc
cdef class Capture:
    def __cinit__(self):
        self.steps = []
        self.kept = []
        self.buffers = {}
        self.born = set()

    cdef int add_launch(
        self, Driver driver, void* function, const LaunchShape* shape, const void* arguments, size_t nbytes
    ) except -1:
        cdef HostLaunch step = HostLaunch.__new__(HostLaunch)
        step.driver = driver
        step.function = function
        step.shape = shape[0]
        step.storage = bytearray(nbytes + ARGUMENT_ALIGNMENT)
        step.arguments = step.storage
        step.arguments += -(<size_t>step.arguments) % ARGUMENT_ALIGNMENT
        step.nbytes = nbytes
        memcpy(step.arguments, arguments, nbytes)
        self.steps.append(step)
        return 0
