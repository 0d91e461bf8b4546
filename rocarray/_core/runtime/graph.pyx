"""Work that is captured once and replayed with one call.

Capture happens on a stream of its own, since no driver can capture the default one. That stream's arena holds
everything allocated meanwhile, so temporaries share memory with each other and with nothing else.
"""

cimport cython
from cpython.object cimport PyTypeObject
from fastrlock.rlock cimport create_fastrlock

from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.runtime.capture cimport Capture
from rocarray._core.runtime.deferred cimport flush_all
from rocarray._core.runtime.device cimport Device, as_device_or_index
from rocarray._core.runtime.stream cimport Stream, capture_stream, current_stream, entered_streams, refuse_capture
from rocarray._core.runtime.trace cimport begin_kernel, end_kernel

from contextlib import contextmanager, suppress

from rocarray._core.runtime.stream import capture_gate


@cython.final
@cython.no_gc
cdef class Recording:
    # All that a replay needs. It outlives its Graph until the last replay has finished.
    cdef Device device
    cdef Stream origin  # the stream that was current when the capture began
    cdef Stream stream
    cdef Capture capture
    cdef void* executable  # NULL on the host

    def __cinit__(self, Device device not None):
        self.device = device
        self.capture = Capture()
        self.origin = current_stream(device)
        self.stream = capture_stream(device)

    def __dealloc__(self):
        if self.capture is not None:
            for buffer in self.capture.buffers:
                (<Buffer>buffer).arrays -= 1
        if self.executable != NULL:
            self.device.driver.destroy_graph(self.device.index, self.executable)

    cdef int begin(self) except -1:
        if self.device.is_host:
            self.device.captures += 1
        else:
            with capture_gate(self.device), self.device.pool.lock:  # not while another thread waits, or frees memory
                self.device.driver.begin_capture(self.device.index, self.stream.handle)
                self.device.captures += 1
        self.stream.capture = self.capture
        entered_streams(self.device).append(self.stream)
        return 0

    cdef int end(self, bint complete) except -1:
        try:
            try:
                self.stream.flush("graph capture")
            finally:
                if not self.device.is_host:
                    self.executable = self.device.driver.end_capture(self.device.index, self.stream.handle)
        except BaseException:
            complete = False
            raise
        finally:
            self.stream.window = None
            self.adopt_survivors(complete)
            self.stream.capture = None
            self.stream.queue.capturing = False
            self.device.captures -= 1
            entered_streams(self.device).remove(self.stream)
        return 0

    cdef int adopt_survivors(self, bint complete) except -1:
        """Hold the buffers that were allocated during the capture and are still alive: the graph's results."""
        cdef Buffer buffer
        while self.capture.born:
            buffer = <Buffer><void*><size_t>self.capture.born.pop()
            buffer.stream = self.origin
            buffer.arrays += 1
            self.capture.buffers[buffer] = True
            if not complete:
                buffer.failure = RuntimeError("this array has no values: it was made in a graph capture that failed")
        return 0

    cdef int launch(self, Stream stream) except -1:
        cdef Buffer buffer
        for buffer, write in self.capture.buffers.items():
            buffer.borrow(stream, write, "graph replay")
        token = begin_kernel(stream)
        if self.device.is_host:
            for step in self.capture.steps:
                step()
        else:
            self.device.driver.launch_graph(self.device.index, self.executable, stream.handle)
        return end_kernel(token, "graph replay", None, None, 0)


@cython.no_gc
cdef class Graph:
    """A sequence of operations that is captured once, and replayed without running its Python code again.

    ::

        graph = rocm.Graph()
        with graph.capture():
            x += dt * force(x)
        for _ in range(1000):
            graph.replay()

    Every replay reads and writes the memory of the same arrays, which the graph keeps alive.
    """

    cdef Recording recording  # None until a capture has succeeded
    cdef bint capturing
    cdef Stream last_stream  # of the latest replay
    cdef object lock
    cdef object __weakref__

    def __cinit__(self):
        self.lock = create_fastrlock()

    def __dealloc__(self):
        if self.last_stream is not None:
            self.last_stream.queue.keep(self.recording)

    @contextmanager
    def capture(self, device=None):
        """Capture the operations that the calling thread makes on a device, by default the current one.

        They do not run: arrays made inside the block get their values at the first replay. Reading an array,
        synchronizing, events and changing the stream raise RuntimeError. If the block raises, the graph stays empty.
        """
        cdef Device chosen = as_device_or_index(device)
        cdef Recording recording
        refuse_capture(chosen, "capturing another graph")
        if self.capturing or self.recording is not None:
            raise RuntimeError("capture: this graph has been captured already; make a new Graph")
        self.capturing = True
        try:
            flush_all("graph capture")
            recording = Recording(chosen)
            recording.begin()
            try:
                yield self
            except BaseException:
                with suppress(Exception):  # the block's own error is the cause of any other
                    recording.end(False)
                raise
            recording.end(True)
            self.recording = recording
        finally:
            self.capturing = False

    def replay(self):
        """Run the captured work on the current stream, after all earlier operations and before later ones."""
        if self.recording is None:
            raise RuntimeError("replay: this graph is empty; fill it in a `with graph.capture():` block first")
        cdef Stream stream = current_stream(self.recording.device)
        refuse_capture(stream.device, "replaying a graph")
        flush_all("graph replay")
        with self.lock:
            if self.last_stream is not None:  # replays share their temporaries
                stream.queue.follow(self.last_stream.queue)
            self.last_stream = stream
            self.recording.launch(stream)


def is_capturing(Device device not None):
    """Return whether this thread is capturing a graph on the device."""
    return bool(device.captures) and current_stream(device).capture is not None


(<PyTypeObject*>Graph).tp_name = b"rocarray.rocm.Graph"  # its public name, for messages
