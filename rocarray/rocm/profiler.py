"""Where the time goes: kernels and what was fused into them, transfers, compiles and flushes."""

import contextlib
import operator
import os
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy

from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime import trace
from rocarray._core.runtime.deferred import flush_all
from rocarray._core.runtime.device import current_device
from rocarray._core.runtime.stream import synchronize
from rocarray._core.vendor import roctx
from rocarray.rocm import _profile
from rocarray.rocm._profile import Profile, format_seconds

__all__ = ["Timing", "benchmark", "export_chrome_trace", "named_range", "profile"]

_latest: Profile | None = None


@contextlib.contextmanager
def profile() -> Iterator[Profile]:
    """Record what all threads do on all devices during a `with` block. Print the result for a table.

    Work deferred from before the block is left out, and work still deferred at its end is included.
    """
    global _latest
    result = Profile()
    flush_all("profile")
    trace.start()
    try:
        yield result
    finally:
        try:
            flush_all("end of profile")
        finally:
            result._finish(trace.stop())
            _latest = result


def export_chrome_trace(path: str | os.PathLike[str]) -> None:
    """Write the latest profile in the Chrome trace format, which Perfetto and chrome://tracing show."""
    if _latest is None:
        raise RuntimeError("export_chrome_trace: there is no finished profile; call it after `with profile():`")
    _latest.export_chrome_trace(path)


@contextlib.contextmanager
def named_range(name: str) -> Iterator[None]:
    """Name a stretch of the program, in profiles and for rocprof. Use it in a `with` statement or as a decorator.

    Under either profiler its ends flush deferred work, so that its kernels are launched inside it.
    """
    if not isinstance(name, str):
        raise TypeError(f"named_range: the name must be a string, not {type(name).__name__}")
    markers = roctx.markers() if current_device().kind == "rocm" else None
    watched = trace.is_tracing() or (markers is not None and roctx.profiler_attached())
    if watched:
        flush_all("named range")
    start = time.perf_counter()
    if markers is not None:
        markers.push(name)
    try:
        yield
        if watched:
            flush_all("named range")
    finally:
        if markers is not None:
            markers.pop()
        trace.note_range(name, start)


class Timing(NamedTuple):
    """The times of a function's calls, in seconds."""

    median: float
    best: float
    times: tuple[float, ...]

    def __str__(self) -> str:
        return f"median {format_seconds(self.median)}, best {format_seconds(self.best)}, of {len(self.times)} calls"


def benchmark(function: Callable[..., object], /, *args: object, repeat: int = 20, warmup: int = 3) -> Timing:
    """Time `function(*args)` on the current device, from the call until what it returns is in memory.

    Return the arrays that matter: work whose result nothing keeps is never done. The `warmup` calls, which
    compile kernels and fill the memory pool, are not counted.
    """
    if operator.index(repeat) < 1 or operator.index(warmup) < 0:
        raise ValueError(f"benchmark: repeat must be at least 1 and warmup at least 0, not {repeat} and {warmup}")
    times = []
    synchronize()
    for _ in range(warmup + repeat):
        start = time.perf_counter()
        result = function(*args)
        synchronize()
        times.append(time.perf_counter() - start)
        del result
    counted = tuple(times[warmup:])
    return Timing(float(numpy.median(counted)), min(counted), counted)


_publish(globals(), _profile.Row)
