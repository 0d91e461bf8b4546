"""The array class, for the compiled class that extends it."""

cimport cython

from rocarray._core.strided cimport Strided


@cython.no_gc
cdef class ndarray(Strided):
    pass
