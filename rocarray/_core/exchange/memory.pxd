"""Arrays on other libraries' memory, and the ordering of our streams with theirs."""

from rocarray._core.runtime.buffer cimport Buffer


cdef class ImportedBuffer(Buffer):
    cdef object owner  # keeps the memory alive
    cdef bint read_only
