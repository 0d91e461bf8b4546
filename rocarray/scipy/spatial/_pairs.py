"""Measures every pair of points from two sets, with the kernel of distances.h."""

import functools

import numpy

from rocarray._core.construction import asarray, blank, zeros
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.blocks import constants, parts_of
from rocarray._core.primitives.kernel import Written, kernel

_ROWS = 4
_GPU_RUN, _HOST_RUN = 4, 16


@functools.cache
def source(metric: str, weighted: bool, run: int) -> str:
    """The kernel `distances`, for one of its structs."""
    return f'{constants(ROWS=_ROWS, RUN=run, WEIGHTED=weighted)}#define METRIC {metric}\n#include "distances.h"\n'


def measure(metric: str, first: ndarray, second: ndarray, weights: ndarray | None, parameter: float = 0.0) -> ndarray:
    """Return the matrix of distances between the rows of two matrices. The weights are dense, in float64."""
    device, (count, dimensions), length = first.device, first.shape, len(second)
    out = blank((count, length), numpy.float64, "C", device)
    if out.size:
        run = _HOST_RUN if device.kind == "cpu" else _GPU_RUN
        lanes = parts_of(length, run)
        columns = zeros((dimensions, lanes * run), numpy.float64, device=device)
        columns[:, :length] = second.T
        arrays = asarray(first, numpy.float64, "C"), columns, weights, Written(out)
        entry = kernel(device, source(metric, weights is not None, run), "distances")
        calls, cost = parts_of(count, _ROWS) * lanes, _ROWS * run * (dimensions + 1)
        entry.for_each(calls, *arrays, count, dimensions, length, lanes, float(parameter), cost=cost)
    return out
