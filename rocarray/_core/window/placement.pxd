"""Gives a kernel's operands their memory, just before the launch."""

from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.runtime.stream cimport Stream
from rocarray._core.window.program cimport Program


# Sets every address in the program, and returns `scratch_bytes` of working memory, or None for none.
cdef Buffer place(Program program, Stream stream, size_t scratch_bytes)
cdef void unplace(Program program) noexcept  # the kernel was not launched: inputs get back the memory that they gave up
