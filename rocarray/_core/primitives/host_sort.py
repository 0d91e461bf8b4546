"""Sorting on the CPU: NumPy's algorithms on views of our memory, with the lines shared among threads."""

import threading
from collections.abc import Callable

import numpy

_ELEMENTS_PER_THREAD = 1 << 16  # with fewer, starting a thread costs more than it saves


def _in_parallel(work: Callable[..., None], arrays: tuple[numpy.ndarray, ...], axis: int, threads: int) -> None:
    """Call `work` on matching parts of the arrays, cut across `axis`. NumPy sorts without the interpreter's lock."""
    extents = [1 if each == axis else extent for each, extent in enumerate(arrays[0].shape)]
    count = min(threads, max(extents), arrays[0].size // _ELEMENTS_PER_THREAD)
    if count < 2:
        work(*arrays)
        return
    failures: list[Exception] = []

    def run(*parts: numpy.ndarray) -> None:
        try:
            work(*parts)
        except Exception as error:
            failures.append(error)

    own, *others = zip(*(numpy.array_split(array, count, extents.index(max(extents))) for array in arrays), strict=True)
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


def sort(array: numpy.ndarray, axis: int, stable: bool, kth: tuple[int, ...] | None, threads: int) -> None:
    """Sort in place, or partition at each of `kth`."""

    def work(part: numpy.ndarray) -> None:
        if kth:
            part.partition(kth, axis)
        else:
            part.sort(axis, "stable" if stable else None)

    _in_parallel(work, (array,), axis, threads)


def argsort(
    array: numpy.ndarray, out: numpy.ndarray, axis: int, stable: bool, kth: tuple[int, ...] | None, threads: int
) -> None:
    """Fill `out` with the indices that sort the array, or partition it at each of `kth`."""

    def work(part: numpy.ndarray, indices: numpy.ndarray) -> None:
        indices[...] = part.argpartition(kth, axis) if kth else part.argsort(axis, "stable" if stable else None)

    _in_parallel(work, (array, out), axis, threads)
