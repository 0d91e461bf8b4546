"""The hooks through which every layer reports to the profiler."""

cimport cython

from rocarray._core.drivers.driver cimport DEVICE_TO_HOST, HOST_TO_DEVICE
from rocarray._core.runtime.device cimport Device

import contextlib
import os
import sys
import threading
from operator import attrgetter
from time import perf_counter

from rocarray._core.runtime.records import Record

cdef str PACKAGE_FOLDER = __file__.rsplit(os.sep, 3)[0] + os.sep
cdef object CONTEXTLIB_GLOBALS = vars(contextlib)
cdef Py_ssize_t UNREAD_SPANS = 1024  # each holds two of the driver's events


@cython.final
@cython.no_gc
cdef class Span:
    # Work on a stream, between two events whose times are read later so that the host need not wait.
    cdef Session session
    cdef Stream stream
    cdef Device device
    cdef void* first
    cdef void* last
    cdef double host_start
    cdef object record

    def __dealloc__(self):
        if self.first != NULL:
            self.device.return_event(self.first, True)
        if self.last != NULL:
            self.device.return_event(self.last, True)

    cdef int record_event(self, void** event) except -1:
        event[0] = self.device.take_event(True)
        return self.device.driver.record_event(self.device.index, event[0], self.stream.handle)


@cython.final
cdef class Session:
    cdef list records
    cdef list spans  # ended, and not yet read
    cdef dict origins  # for each GPU, a Span whose first event happened at its `host_start`
    cdef dict tracks  # names, by device and stream handle

    def __cinit__(self):
        self.records = []
        self.spans = []
        self.origins = {}
        self.tracks = {}

    cdef str track(self, Stream stream):
        if stream.device.is_host:
            return this_thread()
        if stream.handle == NULL:
            return f"{stream.device} default stream"
        key = (stream.device, <size_t>stream.handle)
        return self.tracks.setdefault(key, f"{stream.device} stream {len(self.tracks) + 1}")

    cdef int read_spans(self, bint wait) except -1:
        cdef Span span, origin
        cdef Device device
        spans, self.spans = self.spans, []
        for position, span in enumerate(spans):
            device = span.device
            if wait:
                device.driver.synchronize_event(device.index, span.last)
            elif not device.driver.event_done(device.index, span.last):
                self.spans += spans[position:]
                break
            origin = self.origins[device]
            self.records.append(span.record._replace(
                start=origin.host_start + device.driver.elapsed_ms(device.index, origin.first, span.first) / 1000,
                seconds=device.driver.elapsed_ms(device.index, span.first, span.last) / 1000,
            ))
        return 0


cdef Session session = None


cdef bint tracing() noexcept:
    return session is not None


def is_tracing():
    return session is not None


def start():
    """Begin to collect records, from all threads."""
    global session
    if session is not None:
        raise RuntimeError("profile: another profile is already running")
    session = Session()


def stop():
    """Wait for the traced work, and return its records in order of their start."""
    global session
    cdef Session ended = session
    session = None
    if ended is None:
        return []
    ended.read_spans(True)
    return sorted(ended.records, key=attrgetter("start"))


cdef str this_thread():
    return threading.current_thread().name


cdef bint is_internal(object frame) except -1:
    # contextlib stands between the user and our context managers.
    return frame.f_code.co_filename.startswith(PACKAGE_FOLDER) or frame.f_globals is CONTEXTLIB_GLOBALS


cdef object source_line():
    try:
        frame = sys._getframe()
    except ValueError:  # called from C alone
        return None
    while frame is not None and is_internal(frame):
        frame = frame.f_back
    return None if frame is None else (frame.f_code.co_filename, frame.f_lineno)


cdef tuple distinct(list lines):
    return tuple([line for line in dict.fromkeys(lines or ()) if line is not None])


cdef Span new_span(Stream stream):
    cdef Span span = Span.__new__(Span)
    span.stream = stream
    span.device = stream.device
    return span


cdef object begin_kernel(Stream stream):
    if session is None or stream.capture is not None:
        return None
    cdef Span origin
    cdef Device device = stream.device
    cdef Span span = new_span(stream)
    span.session = session
    if device.is_host:
        span.host_start = perf_counter()
        return span
    if device not in span.session.origins:
        origin = new_span(stream)
        origin.record_event(&origin.first)
        device.driver.synchronize_event(device.index, origin.first)
        origin.host_start = perf_counter()
        origin.stream = None
        span.session.origins.setdefault(device, origin)
    span.record_event(&span.first)
    return span


cdef int end_span(Span span, str kind, str name, list operations, list lines, size_t nbytes) except -1:
    cdef double seconds = 0
    cdef Session owner = span.session
    if span.device.is_host:
        seconds = perf_counter() - span.host_start
    else:
        span.record_event(&span.last)
    span.record = Record(
        kind, name, span.host_start, seconds, owner.track(span.stream), nbytes, tuple(operations or ()),
        distinct([source_line()] if lines is None else lines),
    )
    span.session = span.stream = None
    if span.device.is_host:
        owner.records.append(span.record)
    else:
        owner.spans.append(span)
        if len(owner.spans) % UNREAD_SPANS == 0 and not span.device.captures:
            owner.read_spans(False)
    return 0


cdef int end_kernel(object token, str name, list operations, list source_lines, size_t nbytes) except -1:
    return 0 if token is None else end_span(token, "kernel", name, operations, source_lines, nbytes)


cdef int end_transfer(object token, CopyKind kind, size_t nbytes) except -1:
    if token is None:
        return 0
    name = "host to device" if kind == HOST_TO_DEVICE else "device to host" if kind == DEVICE_TO_HOST else "on device"
    return end_span(token, "transfer", name, None, None, nbytes)


cdef int note(str kind, str name, double start, double seconds, Py_ssize_t flushed) except -1:
    cdef Session owner = session
    if owner is not None:
        lines = distinct([source_line()])
        owner.records.append(Record(kind, name, start, seconds, this_thread(), lines=lines, flushed=flushed))
    return 0


cdef int note_flush(str cause, Py_ssize_t operations) except -1:
    return 0 if session is None else note("flush", cause, perf_counter(), 0, operations)


def note_compile(str name, double start, double end):
    """Report a compilation. The times are from time.perf_counter."""
    note("compile", name, start, end - start, 0)


def note_range(str name, double start):
    """Report a named range that has just ended."""
    note("range", name, start, perf_counter() - start, 0)
