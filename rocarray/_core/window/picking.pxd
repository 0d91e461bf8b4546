"""Reads an element from the array that it was picked from, without launching the recorded copy."""

from rocarray._core.runtime.pinned cimport PinnedMemory
from rocarray._core.runtime.stream cimport Stream
from rocarray._core.strided cimport Strided


cdef bint fetch_from_origin(Strided element, Stream stream, PinnedMemory staging) except -1  # whether it could
