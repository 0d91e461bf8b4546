"""Turns the Python arguments of a raw launch into the values of the kernel's parameters."""

from libcpp.vector cimport vector

from rocarray._core.runtime.stream cimport Stream


cdef struct Slot:
    char kind  # of a signatures.Parameter
    size_t size, offset


cdef class Arguments:
    cdef void** addresses  # of each value; one allocation holds these and the values
    cdef size_t array_bytes  # for the profiler
    cdef list guarded  # None, or the position, first value and stand-in of each scalar that the kernel could write


cdef class Signature:
    cdef str name
    cdef vector[Slot] slots
    cdef size_t nbytes

    # Borrows the arrays for `stream`. The caller holds `values` until it has launched.
    cdef Arguments pack(self, tuple values, Stream stream)
    cdef int check_guarded(self, Arguments arguments) except -1  # after the launch, if `guarded` is not None
