"""The hooks through which every layer reports to the profiler. Guard their arguments' cost with `tracing()`."""

from rocarray._core.drivers.driver cimport CopyKind
from rocarray._core.runtime.stream cimport Stream


cdef bint tracing() noexcept
cdef object source_line()  # (file, line) of the innermost frame outside rocarray, or None

# Bracket the launches, library calls or copies that make one row; compile before `begin_kernel`.
# The token is None when nothing is being traced, and the calls that end it accept that.
cdef object begin_kernel(Stream stream)
cdef int end_kernel(object token, str name, list operations, list source_lines, size_t nbytes) except -1
cdef int end_transfer(object token, CopyKind kind, size_t nbytes) except -1

cdef int note_flush(str cause, Py_ssize_t operations) except -1
