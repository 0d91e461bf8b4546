"""What each kind of device does for users' kernels, beyond what `Driver` does for built-in ones."""

from rocarray._core.drivers.driver cimport Driver, LaunchShape


cdef class Functions:
    # One for each device. Modules and functions are the driver's handles, as integers.
    cdef Driver driver
    cdef int device
    cdef readonly size_t shared_limit  # for a block's static and dynamic shared memory together
    cdef readonly unsigned int deepest_block  # the largest third extent
    cdef readonly double most_threads  # in a whole launch

    # GPUs only. `parameters` holds each argument's address. With `together`, all blocks run at once or it fails.
    cdef int launch(
        self, void* function, const LaunchShape* shape, void** parameters, void* stream, bint together
    ) except -1
