"""Lets a stencil that updates its array in place run as one kernel."""

from rocarray._core.runtime.stream cimport Stream
from rocarray._core.window.tape cimport Tape

cdef enum:
    RENAMED_BYTES = 1 << 21  # in a smaller buffer, the launches that copy the border cost more than they save


cdef int rename_last_output(Tape tape, Stream stream) except -1  # if that pays; the caller holds the window's lock
