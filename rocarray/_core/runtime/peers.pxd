"""Copies of bytes between two GPUs of one kind."""

from rocarray._core.runtime.stream cimport Stream


# The copy follows the work on both streams, later work on both follows it, and the host waits for nothing.
cdef int copy_across(Stream receiver, char* to, Stream sender, const char* source, size_t nbytes) except -1
