"""What the benchmark scripts share: waiting for results, fresh processes, and naming the hardware."""

import os
import platform
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from types import ModuleType
from typing import TypeVar

import numpy as np
from workloads.common import Array, Result

T = TypeVar("T")
Finish = Callable[[Iterable[Result]], None]


def as_tuple(result: Result) -> tuple[Array, ...]:
    return result if isinstance(result, tuple) else (result,)


def finisher(xp: ModuleType, export: bool = True) -> Finish:
    """Return a function that waits until the given results exist in memory."""
    if xp is np:
        return lambda results: None
    wait = xp.cuda.Device().synchronize if xp.__name__ == "cupy" else xp.rocm.synchronize

    def finish(results: Iterable[Result]) -> None:
        for result in results if export else ():
            for array in as_tuple(result):
                if isinstance(array, xp.ndarray):
                    _ = array.data.ptr
        wait()

    return finish


def hardware(xp: ModuleType) -> str:
    """Name what a module computes on."""
    if xp.__name__ == "cupy":
        return xp.cuda.runtime.getDeviceProperties(xp.cuda.Device().id)["name"].decode()
    if xp is not np and (device := xp.empty(0).device).kind != "cpu":
        return xp.rocm.get_device_properties(device).name
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}"


@contextmanager
def empty_cache() -> Iterator[Path]:
    """Give the processes that are started meanwhile a kernel cache with nothing in it."""
    earlier = os.environ.copy()
    with tempfile.TemporaryDirectory(prefix="rocarray-cache-") as folder:
        os.environ.update(ROCARRAY_CACHE_DIR=folder, CUDA_CACHE_DISABLE="1", AMD_COMGR_CACHE="0")
        try:
            yield Path(folder)
        finally:
            os.environ.clear()
            os.environ.update(earlier)


def in_fresh_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def seconds_per_step(train: Callable[[int], float], steps: int) -> float:
    start = time.perf_counter()
    train(steps)
    return (time.perf_counter() - start) / steps
