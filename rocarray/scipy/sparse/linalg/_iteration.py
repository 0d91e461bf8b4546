"""What the iterative solvers share. Above all, they test every iterate without waiting for the device at each.

A solver's recurrence is a generator of steps. Each step has a few numbers on the device, from which the host decides
whether to stop, and whatever the solver would need if it stopped there. `read_ahead` runs several steps, and fetches
their numbers together. The steps past the one at which the solver stops are dropped.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy

from rocarray import ndarray, sqrt
from rocarray._core.construction import blank
from rocarray._core.operands import device_for
from rocarray._core.runtime.device import Device
from rocarray.scipy.sparse.linalg._operators import LinearOperator

_Kept = TypeVar("_Kept")

_MOST_STEPS = 16
_MOST_BYTES = 2**28  # kept for steps that are not yet tested. Past that, a step takes far longer than a wait.
_WASTE = 4  # a run of steps is at most this many times shorter than all before it, which bounds the wasted work


def reach_for(device: Device, nbytes: int, watched: bool = False) -> int:
    """How many steps may run untested, if each keeps this much. One, if a callback watches or waiting costs nothing."""
    return 1 if watched or device.kind == "cpu" else max(1, min(_MOST_STEPS, _MOST_BYTES // max(nbytes, 1)))


def read_ahead(
    steps: Iterator[tuple[Sequence[ndarray], _Kept]], reach: int, done: int = 0
) -> Iterator[tuple[list[Any], _Kept]]:
    """Yield each step with its scalars, which are of one type, as Python numbers. `done` steps have gone before."""
    while True:
        length, kept, log = max(1, min(reach, done // _WASTE)), [], None
        for row, (scalars, payload) in enumerate(itertools.islice(steps, length)):
            if log is None:
                log = blank((length, len(scalars)), scalars[0].dtype, None, scalars[0].device)
            for column, scalar in enumerate(scalars):
                log[row, column] = scalar
            kept.append(payload)
        if log is None:
            return
        done += len(kept)
        for numbers in log[: len(kept)].tolist():
            yield numbers, kept.pop(0)


# These two are reductions and not BLAS calls, so that they share a kernel with the updates before them.


def inner(x: ndarray, y: ndarray) -> ndarray:
    return ((x.conj() if x.dtype.kind == "c" else x) * y).sum()


def squared_norm(x: ndarray) -> ndarray:
    return (x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x).sum()


def norm(x: ndarray) -> ndarray:
    return sqrt(squared_norm(x))


def working_type(*operands: Any) -> numpy.dtype:
    """The floating-point type for these operators and arrays. Any other counts as float64."""
    types = [each.dtype for each in operands if each.dtype is not None]
    return numpy.result_type(*(dtype if dtype.char in "fdFD" else "d" for dtype in types))


def home(A: LinearOperator, *arrays: object) -> Device:
    """Where a problem is solved."""
    return A._device or device_for(*arrays)


def coefficients(basis: ndarray, x: ndarray) -> ndarray:
    """The inner product of each row with `x`."""
    return (basis @ x.conj()).conj() if basis.dtype.kind == "c" else basis @ x
