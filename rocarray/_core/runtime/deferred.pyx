"""Work that has been accepted and not yet launched, as the runtime sees it."""

from fastrlock.rlock cimport create_fastrlock

import os
import weakref
from contextlib import suppress

cdef dict waiting_work = {}  # as an ordered set
cdef set instances = set()  # weak references
cdef list held_over_fork = []
cdef object fork_lock = create_fastrlock()


cdef class Deferred:
    def __cinit__(self):
        self.lock = create_fastrlock()
        instances.add(weakref.ref(self, instances.discard))

    cdef int flush(self, str cause) except -1:
        raise NotImplementedError

    cdef int set_waiting(self, bint waiting) except -1:
        if waiting:
            waiting_work[self] = None
        else:
            waiting_work.pop(self, None)
        return 0


cpdef int flush_all(str cause) except -1:
    """Launch all deferred work, on every device. One window's failure does not hold back the others."""
    cdef Deferred work
    if not waiting_work:
        return 0
    first_error = None
    for work in list(waiting_work):
        try:
            work.flush(cause)
        except Exception as error:
            if first_error is None:
                first_error = error
    if first_error is not None:
        raise first_error
    return 0


def flush_for_memory():
    """Launch deferred work, which may be all that keeps some buffers alive, unless the caller is part of a flush."""
    for work in list(waiting_work):
        if (<Deferred>work).lock._is_owned():
            return  # waiting for another window's lock while holding this one could deadlock
    with suppress(MemoryError):  # the arrays that it leaves unfilled raise when they are used
        flush_all("memory")


def _before_fork():
    # The locks stay held until the fork is over: otherwise another thread could be halfway through
    # a flush at that moment, and the child would inherit a lock that nobody releases.
    cdef Deferred work
    fork_lock.acquire()
    for reference in list(instances):
        work = reference()
        if work is not None:
            work.lock.acquire()
            held_over_fork.append(work.lock)
    flush_all("fork")


def _after_fork():
    while held_over_fork:
        held_over_fork.pop().release()
    fork_lock.release()


os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
