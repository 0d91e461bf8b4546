"""One call's way from the user's arrays to a backend's steps and back."""

import contextlib
import datetime
import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import rocarray
from rocarray._core import lending
from rocarray._core.ndarray import ndarray
from rocarray._core.publishing import Transient
from rocarray._core.runtime.stream import Stream
from rocarray.distributed._group import Group, as_seconds, world
from rocarray.distributed._monitor import Call, Monitor, poll
from rocarray.distributed._transport import Progress, Step


class Work(Transient):
    """A call that was made with `async_op=True`, or a transfer from `isend` or `irecv`."""

    __module__ = "rocarray.distributed"

    def __init__(self, monitor: Monitor, call: Call, progress: Progress, holds_host: bool) -> None:
        self._monitor, self._call, self._progress, self._holds_host = monitor, call, progress, holds_host
        self._rest: list[Callable[[], object]] = []  # what is left to do once the steps have finished

    def is_completed(self) -> bool:
        """Return whether the call has finished. If so, its results are in their arrays."""
        done = self._monitor.is_finished(self._call)
        if not done:
            self._monitor.raise_failure()
        while done and self._rest:
            self._rest.pop(0)()
        return done

    def wait(self, timeout: datetime.timedelta | float | None = None) -> bool:
        """Make later work wait for the call. On a GPU the host waits too only if there is a `timeout`.

        When that passes, this raises TimeoutError and the call goes on. The group's own timeout holds in any case.
        """
        if timeout is not None or self._holds_host:
            self._block(math.inf if timeout is None else as_seconds("wait", timeout))
        elif self._monitor.failure is not None:
            self.is_completed()  # which raises, unless the call had finished before
        self._progress.hold_stream()
        return True

    def _block(self, seconds: float = math.inf) -> None:
        if not poll(self.is_completed, time.monotonic() + seconds):
            raise TimeoutError(f"wait: {self._call.description} has not finished after {seconds:g} s")


def describe(array: ndarray) -> str:
    return f"{array.dtype}{list(array.shape)}"


class Plan:
    """Collects the steps of a call. Ask for the arrays that it writes before those that it reads."""

    def __init__(self, name: str, group: Group, stream: Stream, is_async: bool) -> None:
        self.name, self.group, self.rank, self.size = name, group, group.rank, group.size
        self.steps: list[Step] = []
        self.afterwards: list[Callable[[], object]] = []
        self._finally: list[Callable[[], object]] = []
        self._stream, self._is_async = stream, is_async
        self._on_host = group.transport.side_stream is None
        self.holds_host = self._on_host  # whether waiting for the call makes the host wait
        self._copies = is_async and self._on_host  # no stream keeps the program off the memory meanwhile
        self._written: list[ndarray] = []

    def array(self, value: Any, argument: str, write: bool = False) -> ndarray:
        """Check an argument, and return it as a plain array."""
        if not isinstance(value, ndarray):
            raise TypeError(f"{self.name}: {argument} must be a rocarray array, not {type(value).__name__}")
        transport = self.group.transport
        if value.device is not transport.device:
            raise ValueError(
                f"{self.name}: {argument} is on {value.device}, and this rank's {transport.name} backend serves "
                f"{transport.device}: move it there with .to()"
            )
        if write and rocarray.isscalar(value) and not value.flags.writeable:  # only item assignment can change it
            twin = rocarray.array(value)
            try:
                value[...] = twin  # some scalars refuse it, which must show before anything is sent
            except TypeError as error:
                raise TypeError(f"{self.name}: {argument} cannot be written to: {error}") from None
            self._finally.append(lambda: value.__setitem__(..., twin))
            return twin
        if write and not value.flags.writeable:
            raise ValueError(f"{self.name}: {argument} is read-only")
        return rocarray.asarray(value.detach() if hasattr(value, "detach") else value)  # no gradient crosses ranks

    def arrays(self, values: Any, argument: str, like: ndarray | None = None, write: bool = False) -> list[ndarray]:
        """Check a list with an array for each rank, whose dtype is that of `like`."""
        if not isinstance(values, list | tuple):
            raise TypeError(f"{self.name}: {argument} must be a list of arrays, not {type(values).__name__}")
        if len(values) != self.size:
            raise ValueError(f"{self.name}: {argument} needs an array for each of {self.size} ranks, not {len(values)}")
        arrays = [self.array(value, f"{argument}[{rank}]", write) for rank, value in enumerate(values)]
        for array in arrays:
            self.match(arrays[0] if like is None else like, array, None)
        return arrays

    def match(self, part: ndarray, whole: ndarray, times: int | None = 1) -> None:
        """Check that two arrays have one dtype, and that the second has `times` as many elements."""
        if part.dtype != whole.dtype:
            raise TypeError(f"{self.name}: the arrays must have one dtype, not {part.dtype} and {whole.dtype}")
        if times is not None and whole.size != times * part.size:
            ratio = "as many elements as" if times == 1 else f"{times} times the elements of"
            raise ValueError(f"{self.name}: {describe(whole)} must have {ratio} {describe(part)}")

    def peer(self, value: Any, argument: str) -> int:
        if isinstance(value, bool) or not hasattr(value, "__index__"):
            raise TypeError(f"{self.name}: {argument} must be a rank, not {type(value).__name__}")
        if not 0 <= int(value) < self.size:
            raise ValueError(f"{self.name}: {argument} is {int(value)}, and the ranks are 0 to {self.size - 1}")
        return int(value)

    def writing(self, array: ndarray, reads: bool = False) -> ndarray:
        """Return flat memory whose final values go to `array`. With `reads`, it starts with that array's."""
        if array.flags.c_contiguous and not self._copies:
            self._written.append(array)
            return array.reshape(-1)
        flat = array.flatten() if reads else self.scratch(array.size, array)
        self.store(array, lambda: flat)
        return flat

    def reading(self, array: ndarray) -> ndarray:
        """Return flat memory with the values that `array` has now."""
        overlaps = any(rocarray.may_share_memory(array, written) for written in self._written)
        return array.reshape(-1) if array.flags.c_contiguous and not (self._copies or overlaps) else array.flatten()

    def scratch(self, size: int, like: ndarray) -> ndarray:
        return rocarray.empty(size, like.dtype, device=like.device)

    def store(self, array: ndarray, compute: Callable[[], ndarray]) -> None:
        """After the steps, fill an array with as many values, which are cast."""
        self.afterwards.append(lambda: rocarray.copyto(array, compute().reshape(array.shape), casting="unsafe"))

    def add(self, step: Step) -> None:
        if any(array is not None and array.size for array in (step.source, step.target)):
            self.steps.append(step)

    def launch(self, details: str, peers: Sequence[int] | None = None) -> Work:
        """Start the steps: a collective, or transfers with `peers`. The ranks of a collective agree on `details`."""
        group, description = self.group, f"{self.name}{details and ' '}{details}"
        with group.launching:
            call = group.monitor.begin(description, peers)
            try:
                progress = group.transport.launch(self.name, self.steps, self._stream)
            except BaseException as error:  # the other ranks are now out of step
                group.monitor.fail(f"{description} failed on rank {self.rank}: {str(error) or type(error).__name__}")
                if isinstance(error, Exception):
                    group.monitor.raise_failure()
                raise
            call.done = progress.done
        work = Work(group.monitor, call, progress, self.holds_host)
        if self._on_host:
            work._rest = self.afterwards + self._finally
        else:  # the stream orders the rest
            for step in self.afterwards + self._finally:
                step()
        if self.holds_host and not self._is_async:
            work._block()
        return work

    def finish(self, details: str) -> Work | None:
        """Launch a collective, and return what its caller does."""
        work = self.launch(details)
        return work if self._is_async else None


@contextlib.contextmanager
def planning(name: str, group: None, is_async: bool) -> Iterator[Plan]:
    """Give a call its plan. All the work of one with `async_op`, packing too, goes to the backend's own stream."""
    chosen = world(name, group)
    stream = lending.uncaptured_stream(chosen.transport.device, name)  # nothing would watch a replay for a failed rank
    side = chosen.transport.side_stream if is_async else None
    if side is not None:  # other libraries may have queued work on these arrays, of which their buffers know nothing
        side.wait_stream(stream)
    with side or contextlib.nullcontext():
        yield Plan(name, chosen, side or stream, bool(is_async))
