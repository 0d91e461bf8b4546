"""Brackets for a call that may still be running, in a daemon thread, when the process ends."""

cdef extern from "rocarray/_core/drivers/long_calls.h" namespace "rocarray":
    void begin_long_call()  # before the GIL is released
    void end_long_call() nogil  # before it is taken again, which such a thread never returns from
