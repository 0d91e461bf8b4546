"""Copies of bytes, in stream order."""

from rocarray._core.drivers.driver cimport CopyKind
from rocarray._core.runtime.stream cimport Stream


# Use this in place of Driver.copy, on the CPU too: it reports to the profiler, and during a capture it records an
# upload (with the host's present values) or a copy on the device, and refuses a download. `keep` owns the host
# memory and is held until the stream has passed the copy; with None, the caller waits for the stream itself.
cdef int copy_bytes(Stream stream, void* to, const void* source, size_t nbytes, CopyKind kind, object keep) except -1
