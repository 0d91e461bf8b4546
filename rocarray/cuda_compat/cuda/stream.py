"""Streams and events. Arrays may be used on any stream, and each waits for the others where it has to."""

import contextlib
import operator
import threading
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self

from rocarray._core.caller import warn
from rocarray._core.publishing import Transient
from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime import graph as graphs
from rocarray._core.runtime import stream as runtime
from rocarray._core.runtime.device import Device, current_device
from rocarray.cuda_compat import _native
from rocarray.cuda_compat._names import Lacking, missing_attributes
from rocarray.cuda_compat.cuda.device import numbered
from rocarray.cuda_compat.cuda.graph import Graph

__all__ = ["Event", "ExternalStream", "Stream", "get_current_stream", "get_elapsed_time"]

_PER_THREAD = 2  # CUDA's handle for a thread's default stream. 0 and 1 are the device's.


class _Choices(threading.local):
    """The calling thread's streams, by device."""

    def __init__(self) -> None:
        self.current: dict[Device, tuple[Stream, runtime.Stream, contextlib.ExitStack]] = {}
        self.blocks: list[tuple[Device, Stream]] = []  # the `with` statements that it is in
        self.own: dict[Device, runtime.Stream] = {}  # for `Stream.ptds`


_choices = _Choices()


def _choose(device: Device, stream: "Stream | None") -> None:
    """Put a stream in the place of the thread's last choice. With None, what was current before any choice returns."""
    if previous := _choices.current.pop(device, None):
        previous[2].close()
    if stream is not None:
        with contextlib.ExitStack() as stack:
            entered = stack.enter_context(stream._as_current(device))
            _choices.current[device] = stream, entered, stack.pop_all()


class Event(Transient):
    """A point in a stream's work, to wait for or to measure time from."""

    ptr = Lacking()

    def __init__(self, block: bool = False, disable_timing: bool = False, interprocess: bool = False) -> None:
        if interprocess:
            raise ValueError("Event: events cannot be shared between processes; synchronize, then signal the other one")
        self._event = runtime.Event(enable_timing=not disable_timing)

    @property
    def done(self) -> bool:
        """Whether the device has reached the event."""
        return self._event.query()

    def record(self, stream: "Stream | None" = None) -> None:
        """Place the event after all work given so far to a stream, by default the current one."""
        (get_current_stream() if stream is None else stream).record(self)

    def synchronize(self) -> None:
        """Wait until the device has reached the event."""
        self._event.synchronize()


def get_elapsed_time(start_event: Event, end_event: Event) -> float:
    """Return the milliseconds between two events. Waits until the device has reached both."""
    return start_event._event.elapsed_time(end_event._event)


class Stream(Transient):
    """A queue of work on the current device: a new one, the default one (`null`), or the thread's own (`ptds`).

    `non_blocking` and `priority` change nothing: streams wait for each other only for the arrays that they share.
    """

    null: ClassVar["Stream"]
    ptds: ClassVar["Stream"]

    def __init__(
        self, null: bool = False, non_blocking: bool = False, ptds: bool = False, priority: int | None = None
    ) -> None:
        self.is_non_blocking, self.priority = bool(non_blocking), priority or 0
        self._per_thread = bool(ptds) and not null
        self._own = None if null or ptds else runtime.Stream()
        self._capture: tuple[Any, runtime.Stream] | None = None

    @classmethod
    def _of(cls, stream: runtime.Stream) -> Self:
        wrapper = cls(null=True)
        wrapper._own = stream
        return wrapper

    @staticmethod
    def from_external(obj: Any) -> "Stream":
        """Return a stream for another library's, which has `__cuda_stream__`. It keeps that one alive."""
        if not hasattr(obj, "__cuda_stream__"):
            raise TypeError(f"from_external: {type(obj).__name__} does not implement __cuda_stream__")
        answer = obj.__cuda_stream__()
        if not (isinstance(answer, tuple) and len(answer) == 2 and all(isinstance(part, int) for part in answer)):
            raise TypeError(
                f"__cuda_stream__ must return a 2-tuple of integers, a version and a handle, not {answer!r}"
            )
        if answer[0] != 0:
            raise TypeError(f"__cuda_stream__ has the unsupported version {answer[0]}: only 0 is known")
        return _Foreign(answer[1], -1, obj)

    def _key(self) -> object:
        return self._own or self._per_thread

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Stream) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return repr(self._own) if self._own else f"<Stream {'ptds' if self._per_thread else 'null'}>"

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.ptr

    def _device(self) -> Device:
        return current_device() if self._own is None else self._own.device

    @contextlib.contextmanager
    def _taking_work(self, device: Device | None = None) -> Iterator[runtime.Stream]:
        device = device or self._device()
        if self._capture is not None:
            yield self._capture[1]
        elif self._per_thread:
            yield _choices.own.get(device) or _choices.own.setdefault(device, runtime.Stream(device))
        else:
            yield self._own or _native.default_stream(device)

    @contextlib.contextmanager
    def _as_current(self, device: Device | None = None) -> Iterator[runtime.Stream]:
        with self._taking_work(device) as stream, stream:
            yield stream

    def use(self) -> Self:
        """Make this the calling thread's stream on the current device."""
        if self._device() is not current_device():
            raise RuntimeError(f"this stream belongs to {self._device()}, and the current device is {current_device()}")
        _choose(current_device(), self)
        return self

    def __enter__(self) -> Self:
        self.use()
        _choices.blocks.append((current_device(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        device, _ = _choices.blocks.pop()
        _choose(device, next((stream for place, stream in reversed(_choices.blocks) if place is device), None))

    @property
    def device_id(self) -> int:
        """The number of the stream's device, or -1 for one that every device has."""
        return -1 if self._own is None else self._own.device.index

    @property
    def ptr(self) -> int:
        """The handle, for other libraries. From now on, operations on a stream other than `null` are not fused."""
        with self._taking_work() as stream:
            return stream.ptr

    @property
    def done(self) -> bool:
        """Whether all work given to this stream is done."""
        with self._taking_work() as stream:
            return stream.query()

    def synchronize(self) -> None:
        """Wait until all work given to this stream is done. For `null`, that is the work of every stream."""
        if self == Stream.null:
            runtime.synchronize()
        else:
            with self._taking_work() as stream:
                stream.synchronize()

    def record(self, event: Event | None = None) -> Event:
        """Place an event, by default a new one, after the work given so far, and return it."""
        event = Event() if event is None else event
        with self._taking_work() as stream:
            event._event.record(stream)
        return event

    def wait_event(self, event: Event) -> None:
        """Make later work on this stream wait for an event."""
        with self._taking_work() as stream:
            stream.wait_event(event._event)

    def launch_host_func(self, callback: Callable[[Any], object], arg: Any) -> None:
        """Wait for the stream, and call `callback(arg)` in this thread."""
        self.synchronize()
        callback(arg)

    def add_callback(self, callback: Callable[["Stream", int, Any], object], arg: Any) -> None:
        """Wait for the stream, and call `callback(stream, 0, arg)` in this thread."""
        self.synchronize()
        callback(self, 0, arg)

    def is_capturing(self) -> bool:
        """Return whether work on this stream goes into a graph."""
        return self._capture is not None

    def begin_capture(self, mode: int | None = None) -> None:
        """Put the work given to this stream into a graph, in place of running it, until `end_capture`."""
        if self._own is None and not self._per_thread:
            raise RuntimeError("begin_capture: the default stream cannot be captured; make a Stream")
        if self._capture is not None:
            raise RuntimeError("begin_capture: this stream is being captured already")
        with self._set_aside():
            capturing = graphs.Graph().capture(self._device())
            graph = capturing.__enter__()
            stream = runtime.get_current_stream(self._device())
            stream.__exit__()  # it takes work only while this stream is current
            self._capture = (capturing, graph), stream

    def end_capture(self) -> Graph:
        """Return the work given since `begin_capture`."""
        if self._capture is None:
            raise RuntimeError("end_capture: this stream is not being captured")
        (capturing, graph), stream = self._capture
        with self._set_aside():
            self._capture = None
            stream.__enter__()
            capturing.__exit__(None, None, None)
        return Graph(graph)

    @contextlib.contextmanager
    def _set_aside(self) -> Iterator[None]:
        """Let what stands behind this stream change, even if it is current."""
        device = self._device()
        chosen = _choices.current.get(device, (None,))[0]
        _choose(device, None)
        try:
            yield
        finally:
            _choose(device, chosen)


class _Foreign(Stream):
    """Another library's stream. Its handle is used only during our calls and while it is current."""

    def __init__(self, ptr: int, device_id: int = -1, owner: object = None) -> None:
        super().__init__(null=True)
        if operator.index(ptr) < 0:
            raise ValueError(f"{ptr} is not the handle of a stream")
        self._handle, self._device_id, self._owner = operator.index(ptr), device_id, owner
        self._per_thread = ptr == _PER_THREAD
        if ptr > _PER_THREAD:
            self._own = runtime.Stream(numbered(device_id))

    def _key(self) -> object:
        return self._handle if self._own else self._per_thread

    def __repr__(self) -> str:
        return f"<ExternalStream {self._handle:#x}>"

    @property
    def device_id(self) -> int:
        """The number that it was made with."""
        return self._device_id

    @property
    def ptr(self) -> int:
        """The handle that it was made with."""
        return self._handle

    @contextlib.contextmanager
    def _taking_work(self, device: Device | None = None) -> Iterator[runtime.Stream]:
        if self._own is None or self._own.device.kind == "cpu" or self._capture is not None:
            with super()._taking_work(device) as stream:
                yield stream
            return
        borrowed = _native.borrow_stream(self._own, self._handle)
        try:
            yield borrowed
        finally:
            _native.return_stream(borrowed)


class ExternalStream(_Foreign):
    """The stream with this handle, which must stay valid while this object is in use."""

    def __init__(self, ptr: int, device_id: int = -1) -> None:
        warn("ExternalStream is deprecated: use Stream.from_external", DeprecationWarning)
        super().__init__(ptr, device_id)


Stream.null = Stream(null=True)
Stream.ptds = Stream(ptds=True)


def get_current_stream(device_id: int = -1) -> Stream:
    """Return the stream that takes the calling thread's operations on a device, by default the current one."""
    device = numbered(device_id)
    current, choice = runtime.get_current_stream(device), _choices.current.get(device)
    if choice is not None and choice[1] is current:
        return choice[0]
    return Stream.null if current is _native.default_stream(device) else Stream._of(current)


def with_handle(handle: int) -> Stream:
    """Return a stream for a handle, whoever made it."""
    return _Foreign(handle) if handle else Stream.null


def on_stream(stream: Stream | runtime.Stream | None) -> contextlib.AbstractContextManager[Any]:
    """Return a context in which a `stream=` argument is current."""
    if stream is None:
        return contextlib.nullcontext()
    if not isinstance(stream, Stream | runtime.Stream):
        raise TypeError(f"stream must be a Stream or None, not {type(stream).__name__}")
    return stream._as_current() if isinstance(stream, Stream) else stream


__getattr__ = missing_attributes(__name__)


_publish(globals())
