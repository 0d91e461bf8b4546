"""The work recorded on one stream, and its launching."""

from rocarray._core.runtime.deferred cimport Deferred
from rocarray._core.runtime.stream cimport Stream
from rocarray._core.window.grouping cimport Group
from rocarray._core.window.program cimport Program
from rocarray._core.window.tape cimport Node, Tape


cdef class Window(Deferred):
    cdef Stream stream  # None while the tape is empty, so that an idle stream can die
    cdef Tape tape
    cdef Group group
    cdef Program program
    cdef bint launching
    cdef object failure  # the first of the flush in progress

    # Launch the record, or with `partly` all but its end, which may yet fuse with what comes next.
    cdef int launch(self, str cause, bint partly) except -1
    cdef int refuse_reentry(self) except -1
    cdef int run_group(self) except -1
    cdef int run_alone(self, int group_end) except -1
    cdef bint run_to_save_memory(self, int group_end) except -1
    cdef int drop(self, Node* node, object failure) except -1
    cdef int load_ahead(self, int group_end) except -1
    cdef void lower(self) noexcept
    cdef bint run(self, bint insist) except -1
