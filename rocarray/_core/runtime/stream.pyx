"""An ordered queue of work on one device, and the events that mark points in it."""

cimport cython
from fastrlock.rlock cimport create_fastrlock
from cpython.object cimport PyTypeObject

from rocarray._core.runtime.deferred cimport flush_all
from rocarray._core.runtime.device cimport as_device_or_index, current_device, thread_state
from rocarray._core.runtime.queue cimport collect, new_queue

cdef dict gates = {}  # by device


@cython.no_gc_clear
cdef class Stream:
    """Stream(device=None)

    A queue of work that runs in order, and may overlap with other streams' work.

    Inside ``with stream:`` the calling thread's operations on the stream's device go to it. Arrays may be used on
    any stream: each waits for the others where it has to.
    """

    def __cinit__(self, device=None):
        self.queue = device if isinstance(device, Queue) else open_queue(as_device_or_index(device), False)
        self.device = self.queue.device
        self.handle = self.queue.handle
        self.arena = self.queue.arena
        # Whoever sets HIP_LAUNCH_BLOCKING wants each fault reported by the call that caused it.
        self.external = getattr(self.device.driver, "asked_to_block", False)

    def __dealloc__(self):
        if self.queue is not None:
            self.queue.drop()

    def __repr__(self):
        which = "default" if self is self.device.default_stream else f"{<size_t><void*>self:#x}"
        return f"<Stream {which} on {self.device}>"

    def __enter__(self):
        if self.capture is None:
            refuse_capture(self.device, "changing the stream")
            if self.arena.reserved_for_graph:
                raise RuntimeError("this stream belongs to a graph whose capture has ended; make a new Stream")
        entered_streams(self.device).append(self)
        return self

    def __exit__(self, *exception):
        cdef list stack = entered_streams(self.device)
        for position in reversed(range(len(stack))):  # the last one, unless generators have interleaved
            if stack[position] is self:
                del stack[position]
                break
        self.flush("stream change")  # so that its work overlaps with what follows

    @property
    def ptr(self):
        """The ``hipStream_t`` or ``CUstream`` as an integer, for other libraries.

        They may put work on the stream at any time, so from now on operations on it are launched one by one,
        unfused. The default stream, whose handle is 0, is only flushed.
        """
        if self is not self.device.default_stream:
            self.external = True
        self.flush("export")
        return <size_t>self.handle

    def synchronize(self):
        """Wait until all work given to this stream is done."""
        refuse_capture(self.device, "synchronizing")
        self.flush("synchronize")
        self.wait("synchronizing")

    def query(self):
        """Whether all work given to this stream is done."""
        refuse_use(self, "querying a stream")
        self.flush("query")
        return <bint>self.device.driver.stream_done(self.device.index, self.handle)

    def wait_event(self, Event event not None):
        """Make later work on this stream wait for an event. One that was never recorded has no effect."""
        refuse_use(self, "waiting for an event")
        if event.device is None:
            return
        if event.device.driver is self.device.driver:
            self.flush("event")
            self.device.driver.wait_event(self.device.index, self.handle, event.handle)
        else:
            event.synchronize()

    def wait_stream(self, Stream stream not None):
        """Make later work on this stream wait for all work given to another so far."""
        event = Event(enable_timing=False)
        event.record(stream)
        self.wait_event(event)

    cdef int launch(
        self, void* function, const LaunchShape* shape, const void* arguments, size_t nbytes, object keep
    ) except -1:
        if self.capture is not None:
            if keep is not None:
                self.capture.kept.append(keep)
            if self.device.is_host:
                return self.capture.add_launch(self.device.driver, function, shape, arguments, nbytes)
        return self.device.driver.launch(self.device.index, function, shape, arguments, nbytes, self.handle)

    cdef int call(self, object work) except -1:
        if self.capture is None:
            work()
        else:
            self.capture.steps.append(work)
        return 0

    cdef int keep(self, object owner) except -1:
        if self.capture is None:
            return self.queue.keep(owner)
        self.capture.kept.append(owner)
        return 0

    cdef int flush(self, str cause) except -1:
        return 0 if self.window is None else self.window.flush(cause)

    cdef int wait(self, str action) except -1:
        refuse_use(self, action)
        if self.device.is_host:
            return 0
        passed, self.queue.unmarked = self.queue.unmarked, []  # these need no event
        try:
            self.device.driver.synchronize_stream(self.device.index, self.handle)
        except BaseException:
            self.queue.unmarked += passed
            raise
        return collect(self.device, False)


@cython.no_gc
cdef class Event:
    """Event(enable_timing=True)

    A point in a stream's work, to wait for or to measure time from. An event without timing is a little cheaper.
    """

    cdef Device device  # None until it is recorded
    cdef void* handle
    cdef bint timing

    def __init__(self, enable_timing=True):
        self.timing = enable_timing

    def __dealloc__(self):
        if self.handle != NULL:
            self.device.return_event(self.handle, self.timing)

    def record(self, Stream stream=None):
        """Place the event after all work given so far to a stream, by default the current one."""
        if stream is None:
            stream = current_stream(current_device())
        refuse_use(stream, "recording an event")
        stream.flush("event")
        cdef Device device = stream.device
        cdef void* handle
        if self.device is not device:
            handle = device.take_event(self.timing)
            if self.handle != NULL:
                self.device.return_event(self.handle, self.timing)
            self.device = device
            self.handle = handle
        device.driver.record_event(device.index, self.handle, stream.handle)

    def wait(self, Stream stream=None):
        """Make later work on a stream, by default the current one, wait for the event."""
        (current_stream(current_device()) if stream is None else stream).wait_event(self)

    def synchronize(self):
        """Wait until the device has reached the event."""
        if self.device is not None:
            refuse_capture(self.device, "synchronizing")
            self.device.driver.synchronize_event(self.device.index, self.handle)

    def query(self):
        """Whether the device has reached the event. True for one that was never recorded."""
        if self.device is None:
            return True
        refuse_capture(self.device, "querying an event")
        return <bint>self.device.driver.event_done(self.device.index, self.handle)

    def elapsed_time(self, Event end not None):
        """The milliseconds from this event to `end`. Waits until the device has reached both."""
        if not (self.timing and end.timing):
            raise RuntimeError("elapsed_time: both events must be made with enable_timing=True")
        if self.device is None or end.device is None:
            raise RuntimeError("elapsed_time: both events must be recorded first")
        if self.device is not end.device:
            raise ValueError(f"elapsed_time: the events are on different devices, {self.device} and {end.device}")
        self.synchronize()
        end.synchronize()
        return self.device.driver.elapsed_ms(self.device.index, self.handle, end.handle)


cdef Queue open_queue(Device device, bint for_graph):
    cdef void* handle
    collect(device, False)
    try:
        handle = device.driver.create_stream(device.index)
    except MemoryError:  # the pool's cache may be what fills the device
        with device.pool.lock:
            if not device.captures:
                device.pool.trim(0)
        handle = device.driver.create_stream(device.index)
    if device.is_host and not for_graph:
        return new_queue(device, handle, device.pool.shared)
    cdef Arena* arena = device.pool.blocks.new_arena()
    arena.reserved_for_graph = for_graph
    return new_queue(device, handle, arena)


cdef Stream capture_stream(Device device):
    cdef Queue queue = open_queue(device, True)
    queue.capturing = True  # from the start: a wait for it that began earlier would end the capture too
    return Stream(queue)


def capture_gate(Device device not None):
    """Return the lock that keeps a graph's capture from beginning during a wait for the whole device."""
    return gates.get(device) or gates.setdefault(device, create_fastrlock())


cdef list entered_streams(Device device):
    cdef list stacks = thread_state().streams
    while len(stacks) <= device.slot:
        stacks.append([])
    return stacks[device.slot]


@cython.boundscheck(False)
@cython.wraparound(False)
cdef Stream current_stream(Device device):
    cdef list stacks = thread_state().streams
    cdef list stack
    if device.slot < len(stacks):
        stack = <list>stacks[device.slot]
        if stack:
            return <Stream>stack[len(stack) - 1]
    if device.default_stream is None:
        device.driver.select(device.index)  # which a forked child cannot do with its parent's GPU
        device.default_stream = Stream(new_queue(device, NULL, device.pool.shared))
    return <Stream>device.default_stream


cdef int raise_capturing(str action) except -1:
    raise RuntimeError(
        f"{action} is not possible while a graph is being captured, because the captured work does not run until "
        "it is replayed; move it out of the `with graph.capture():` block"
    )


cdef int refuse_capture(Device device, str action) except -1:
    if device.captures and current_stream(device).capture is not None:
        raise_capturing(action)
    return 0


cdef int refuse_use(Stream stream, str action) except -1:
    if stream.capture is not None:
        raise_capturing(action)
    return refuse_capture(stream.device, action)


def get_current_stream(device=None):
    """The stream that takes the calling thread's operations on a device."""
    return current_stream(as_device_or_index(device))


def synchronize(device=None):
    """Launch all deferred work, and wait until a device (by default the current one) has finished."""
    cdef Device chosen = as_device_or_index(device)
    cdef Queue queue
    refuse_capture(chosen, "synchronizing")
    flush_all("synchronize")
    # Ctrl-C can end a wait for a stream, but not one for the whole device.
    for queue in list(chosen.queues):
        if not queue.capturing:
            chosen.driver.synchronize_stream(chosen.index, queue.handle)
    if not chosen.is_host:
        with capture_gate(chosen):
            if not chosen.captures:  # another thread's capture would not survive it
                chosen.driver.synchronize(chosen.index)
    collect(chosen, True)


(<PyTypeObject*>Stream).tp_name = b"rocarray.rocm.Stream"  # its public name, for messages
(<PyTypeObject*>Event).tp_name = b"rocarray.rocm.Event"
