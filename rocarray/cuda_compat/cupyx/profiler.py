"""Timing, and named ranges for profilers."""

import contextlib
import functools
import math
import operator
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy

from rocarray._core.publishing import Versioned
from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime.stream import Event, get_current_stream, synchronize
from rocarray.cuda_compat._names import missing_attributes
from rocarray.cuda_compat.cuda import nvtx
from rocarray.cuda_compat.cuda.device import numbered
from rocarray.rocm.profiler import named_range

__all__ = ["benchmark", "profile", "time_range"]


class Timings(Versioned):
    """The seconds of each call: `cpu_times` on the host, and `gpu_times` with a row for each device."""

    def __init__(self, name: str, times: numpy.ndarray, devices: Sequence[int]) -> None:
        self.name, self.cpu_times, self.gpu_times, self._devices = name, times[0], times[1:], devices

    def to_str(self, show_gpu: bool = False) -> str:
        """Return a line with the means, the deviations and the extremes."""
        rows = [("CPU", self.cpu_times)]
        if show_gpu:
            rows += [(f"GPU-{index}", times) for index, times in zip(self._devices, self.gpu_times, strict=True)]
        return f"{self.name:<20}:" + "".join(f"    {label}: {_summary(1e6 * times)}" for label, times in rows)

    def __repr__(self) -> str:
        return self.to_str(show_gpu=True)


def _summary(times: numpy.ndarray) -> str:
    spread = f" +/- {times.std():6.3f} (min: {times.min():9.3f} / max: {times.max():9.3f}) us"
    return f"{times.mean():9.3f} us{spread if times.size > 1 else ''}"


def benchmark(
    func: Callable[..., object],
    args: tuple = (),
    kwargs: Mapping[str, Any] | None = None,
    n_repeat: int = 10000,
    *,
    name: str | None = None,
    n_warmup: int = 10,
    max_duration: float = math.inf,
    devices: Sequence[int] | None = None,
) -> Timings:
    """Time `func(*args, **kwargs)`. It must return the arrays that matter: work that nothing keeps is never done."""
    if not callable(func) or not isinstance(args, tuple):
        raise ValueError("benchmark takes a function and a tuple of its arguments")
    if operator.index(n_repeat) < 1 or operator.index(n_warmup) < 0:
        raise ValueError(
            f"benchmark: n_repeat must be at least 1 and n_warmup at least 0, not {n_repeat} and {n_warmup}"
        )
    chosen = [numbered(device) for device in devices or [-1]]
    events = [(get_current_stream(device), Event(), Event()) for device in chosen]

    def measure() -> list[float]:
        for stream, start, _ in events:
            start.record(stream)
        began = time.perf_counter()
        result = func(*args, **(kwargs or {}))
        for stream, _, end in events:
            end.record(stream)  # which launches the deferred work
        on_host = time.perf_counter() - began
        del result
        return [on_host, *(start.elapsed_time(end) / 1000 for _, start, end in events)]

    for _ in range(n_warmup):
        measure()
    rows: list[list[float]] = []
    deadline = time.perf_counter() + max_duration
    while not rows or (len(rows) < n_repeat and time.perf_counter() < deadline):
        rows.append(measure())
    label = getattr(func, "__name__", repr(func)) if name is None else name
    return Timings(label, numpy.array(rows).T, [device.index for device in chosen])


class time_range(Versioned):
    """Name a `with` block, or as a decorator each call of a function. With `sync`, both ends wait for the device."""

    def __init__(
        self, message: str | None = None, color_id: int | None = None, argb_color: int | None = None, sync: bool = False
    ) -> None:
        if color_id is not None and argb_color is not None:
            raise ValueError("time_range takes color_id or argb_color, not both")
        self.message, self.sync = message, sync

    def __enter__(self) -> Self:
        if self.message is None:
            raise ValueError("time_range needs a message, unless it decorates a function")
        if self.sync:
            synchronize()
        nvtx.RangePush(self.message)
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            if self.sync:
                synchronize()
        finally:
            nvtx.RangePop()

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def named(*args: Any, **keywords: Any) -> Any:
            with time_range(self.message or function.__name__, sync=self.sync):
                return function(*args, **keywords)

        return named


@contextlib.contextmanager
def profile() -> Iterator[None]:
    """Mark a `with` block as the range named "profile". It does not start or stop an outside profiler."""
    with named_range("profile"):
        yield


__getattr__ = missing_attributes(__name__)


_publish(globals())
