"""New arrays: empty, constant, or with the elements of something else."""

from rocarray._core.runtime.device cimport Device
from rocarray._core.strided cimport Strided


cdef Strided allocate(object shape, object dtype, object order, object device)  # `empty`
cdef int share(Strided array, Strided model) except -1  # give `array` the memory and the layout of `model`
cdef Strided retype(Strided array, object dtype, type array_type)  # `ndarray.view`
# These two keep a scalar a scalar. With `casting` None, any cast is allowed.
cdef Strided cast(Strided array, int code, char order, object casting, bint copy)
cdef Strided on_device(Strided array, Device device, bint non_blocking)
