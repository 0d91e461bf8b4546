"""Shares calls of NumPy among threads, on the CPU."""

import threading
from collections.abc import Callable, Iterable

import numpy

ELEMENTS_PER_THREAD = 1 << 16  # with fewer, starting a thread costs more than it saves


def in_parallel(work: Callable[..., None], arrays: tuple[numpy.ndarray, ...], axis: int, threads: int) -> None:
    """Call `work` on matching parts of the arrays, cut across `axis`."""
    extents = [1 if each == axis else extent for each, extent in enumerate(arrays[0].shape)]
    count = min(threads, max(extents), arrays[0].size // ELEMENTS_PER_THREAD)
    if count < 2:
        work(*arrays)
        return
    cut = extents.index(max(extents))
    run_all(work, zip(*(numpy.array_split(array, count, cut) for array in arrays), strict=True))


def run_all(work: Callable[..., None], jobs: Iterable[tuple[object, ...]]) -> None:
    """Call `work` with each job's arguments, in a thread of its own."""
    failures: list[Exception] = []

    def run(*parts: object) -> None:
        try:
            work(*parts)
        except Exception as error:
            failures.append(error)

    own, *others = jobs
    started = []
    try:
        for parts in others:
            thread = threading.Thread(target=run, args=parts)
            try:
                thread.start()
                started.append(thread)
            except RuntimeError:  # the process may have no more threads
                run(*parts)
        run(*own)
    finally:
        _join(started)
    if failures:
        raise failures[0]


def _join(threads: list[threading.Thread]) -> None:
    """Wait even through Ctrl-C: the views do not keep their memory alive."""
    interruption = None
    for thread in threads:
        while thread.is_alive():
            try:
                thread.join()
            except KeyboardInterrupt as error:
                interruption = error
    if interruption is not None:
        raise interruption
