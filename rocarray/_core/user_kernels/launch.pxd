"""The launch of a kernel whose arguments the caller has packed."""

from libc.stdint cimport int64_t

from rocarray._core.runtime.stream cimport Stream
from rocarray._core.user_kernels.arguments cimport Arguments


cdef int launch_packed(object function, int64_t blocks, int64_t threads, Arguments arguments, Stream stream) except -1
