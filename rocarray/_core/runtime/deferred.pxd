"""Work that has been accepted and not yet launched, as the runtime sees it."""


cdef class Deferred:
    cdef object lock  # a fastrlock for the subclass to hold while it records or flushes; a fork waits for it
    cdef object __weakref__

    # `cause` is a few words for the profiler: "read", "synchronize", "export".
    cdef int flush(self, str cause) except -1
    cdef int set_waiting(self, bint waiting) except -1  # while it holds work, `flush_all` reaches it and keeps it alive


cpdef int flush_all(str cause) except -1
