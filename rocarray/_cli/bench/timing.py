"""Times the cases under one library, in a child process."""

import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy

from rocarray._cli import children
from rocarray._cli.bench.cases import CASES

ROUNDS, ROUND_SECONDS = 5, 0.03
WARM_SECONDS = 0.3  # rocarray fuses a sequence once it has seen it repeat
MOST_SECONDS = 1  # no more rounds are begun after this


def _open(library: str, device: str) -> tuple[Any, Callable[[], None]]:
    """The module, and the function that waits for its work."""
    xp = importlib.import_module(library)
    if library == "rocarray":
        xp.rocm.set_device(device)
        return xp, xp.rocm.synchronize
    if library == "cupy":
        xp.cuda.Device(int(device.partition(":")[2])).use()
        return xp, xp.cuda.runtime.deviceSynchronize
    return xp, lambda: None


def _round(work: Callable[[], Any], wait: Callable[[], None], least_seconds: float) -> tuple[float, Any]:
    """Each result is alive during its wait, so that no library can leave it uncomputed."""
    start, calls = time.perf_counter(), 0
    while True:
        result, calls = work(), calls + 1
        wait()
        if (elapsed := time.perf_counter() - start) >= least_seconds:
            return elapsed / calls, result


def _fingerprint(result: Any) -> list[float]:
    """Enough to tell a wrong result from a differently rounded one: its size, and the norms of eight stretches."""
    host = numpy.ravel(result.get() if hasattr(result, "get") else result)
    return [host.size, *(float(numpy.linalg.norm(abs(part).astype(float))) for part in numpy.array_split(host, 8))]


def time_cases(library: str, device: str, side: str, *names: str) -> None:
    """Report the median seconds of each case, or why it cannot run."""
    xp, wait = _open(library, device)
    a, b = map(xp.asarray, numpy.random.default_rng(0).random((2, int(side), int(side)), "float32"))
    for name in names:

        def work(name: str = name) -> Any:
            return CASES[name](xp, a, b)

        try:
            _, result = _round(work, wait, 0)
            if library != "numpy":
                _, result = _round(work, wait, WARM_SECONDS)
            times: list[float] = []
            while len(times) < ROUNDS and sum(times) < MOST_SECONDS:
                times.append(_round(work, wait, ROUND_SECONDS)[0])
            children.report(case=name, seconds=statistics.median(times), fingerprint=_fingerprint(result))
        except Exception as error:
            children.report(case=name, problem=f"{type(error).__name__}: {error}")
