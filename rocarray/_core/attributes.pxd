"""The objects behind `ndarray.flags` and `ndarray.data`."""

from rocarray._core.strided cimport Strided


cdef class Flags:
    cdef Strided array


cdef class DataPointer:
    cdef Strided array
