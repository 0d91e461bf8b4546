"""A point in a stream's work."""

from rocarray._core.runtime.device cimport Device


cdef class Event:
    cdef Device device  # None until it is recorded
    cdef void* handle
    cdef bint timing
