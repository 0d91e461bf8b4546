"""What HIP and the CUDA driver API have in common, which is nearly everything."""

from rocarray._core.drivers.api cimport GpuApi
from rocarray._core.drivers.driver cimport Driver

ctypedef int (*HandleCall)(void* handle) noexcept nogil


cdef class GpuDriver(Driver):
    cdef GpuApi api
    cdef readonly object library
    cdef readonly str version
    cdef readonly str problem  # why there are no devices, if there are none
    cdef readonly bint asked_to_block  # by the vendor's variable
    cdef public bint launch_blocking  # every launch waits for its kernel
    cdef readonly bint forked  # this process is a child of the one that started the GPU
    cdef int count
    cdef size_t launch_end  # the marker that ends a launch's extra options
    cdef set capturing  # the streams under capture, which nothing may wait for
    cdef object gpu_compiler

    cdef int start(self, str name, str blocking_variable) except -1  # once `api` is bound
    cdef int check(self, int status, str action) except -1
    cdef int finished(self, int status, str action) except -1
    cdef int allocated(self, int status, str action) except -1
    cdef int release(self, int device, HandleCall call, void* handle, str action) except -1
    cdef int wait(self, int device, HandleCall query, HandleCall finish, void* handle, str action) except -1

    # What each vendor does in its own way.
    cdef int make_current(self, int device) except -1
    cdef str describe(self, int status)
    cdef void forget_error(self) noexcept
    cdef object new_compiler(self)
