"""Hands each function of the C interface to the tests. It sees only the public declarations."""

from libc.stdint cimport int64_t

from rocarray.capi cimport RocarrayAPI, RocarrayDevice, RocarrayScope, rocarray_import

cdef const RocarrayAPI* ra = rocarray_import()


cdef RocarrayDevice* find(bytes name) except? NULL:
    return <RocarrayDevice*>NULL if name is None else ra.find_device(name)


def describe_device(bytes name):
    cdef RocarrayDevice* device = ra.find_device(NULL) if name is None else find(name)
    return ra.device_kind(device), ra.device_index(device)


def is_array(value):
    return ra.is_array(value)


def empty(shape, int dtype, bytes device=None):
    cdef int64_t extents[80]
    for axis, extent in enumerate(shape):
        extents[axis] = extent
    return ra.empty(len(shape), extents, dtype, find(device))


def as_contiguous(value, int dtype):
    return ra.as_contiguous(value, dtype)


def describe(array):
    cdef int64_t shape[4]
    cdef int64_t strides[4]
    ndim = ra.array_layout(array, 4, shape, strides)
    return {
        "ndim": ra.array_layout(array, 0, NULL, NULL),
        "shape": tuple([shape[axis] for axis in range(ndim)]),
        "strides": tuple([strides[axis] for axis in range(ndim)]),
        "size": ra.array_size(array),
        "dtype": ra.array_dtype(array),
        "index": ra.device_index(ra.array_device(array)),
    }


cdef class Scope:
    cdef RocarrayScope* scope

    def __init__(self, bytes device=None):
        self.scope = ra.begin(find(device))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        ra.end(self.scope)
        self.scope = NULL

    def borrow(self, array, int access):
        cdef void* data
        ra.borrow(self.scope, array, access, &data)
        return <size_t>data

    def scratch(self, size_t nbytes):
        cdef void* data
        ra.scratch(self.scope, nbytes, &data)
        return <size_t>data

    def stream(self):
        cdef void* handle
        ra.stream(self.scope, &handle)
        return <size_t>handle

    def copy(self, size_t to, size_t source, size_t nbytes, int direction):
        ra.copy(self.scope, <void*>to, <void*>source, nbytes, direction)

    def wait(self):
        ra.wait(self.scope)
