"""Counting by bin: bincount and the histograms."""

import builtins
import math
import operator
from typing import Any, SupportsIndex

import numpy

from rocarray._core.caller import warn
from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array
from rocarray._core.primitives.places import with_plain_bools
from rocarray._core.primitives.tally import Bins, find_bins, survey, tally, total_weights
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.creation.ranges import linspace
from rocarray._routines.indexing.taking import integers
from rocarray._routines.statistics.bin_edges import (
    between,
    choose_bins,
    given_count,
    given_edges,
    is_count,
    outer_edges,
)

__all__ = ["bincount", "histogram", "histogram2d", "histogram_bin_edges", "histogramdd"]


def _float_weights(name: str, weights: Any, like: ndarray, count: int) -> ndarray:
    weights = as_operand(weights, like.device)
    if weights.dtype.kind == "c":
        raise TypeError(f"{name}: cannot cast weights from {weights.dtype} to float64 safely")
    if weights.shape != (count,):
        raise ValueError(f"{name}: weights of shape {weights.shape} do not suit {count} values")
    return weights.astype(float, copy=False)


def bincount(x: Any, /, weights: Any = None, minlength: SupportsIndex = 0) -> ndarray:
    """Return how often each number from 0 up occurs in `x`, or the sum of the weights of its occurrences."""
    like = as_array(x, weights)
    x = like if like.dtype.kind in "biu" else as_operand(integers("bincount", x, like), like.device)
    if x.ndim != 1:
        raise ValueError(f"bincount takes an array of one dimension, not {x.ndim}")
    size = operator.index(minlength)
    if size < 0:
        raise ValueError("'minlength' must not be negative")
    if x.size == 0:
        return tally(x, Bins(size))
    unsigned = with_plain_bools(x).view(f"u{x.itemsize}")
    counts, largest = survey(unsigned)  # a negative number is now the largest
    if largest >> 63 or (x.dtype.kind == "i" and largest > numpy.iinfo(x.dtype).max):
        raise ValueError("bincount: the array must have no negative elements")
    size = max(size, largest + 1)
    if weights is None:
        return counts[:size].copy() if size <= counts.size else tally(unsigned, Bins(size))
    return total_weights(x, _float_weights("bincount", weights, x, x.size), size)


def _data(a: Any, bins: Any, weights: Any) -> tuple[ndarray, Any]:
    a = as_array(a, bins, weights)
    if a.dtype.kind == "c":
        raise TypeError("a histogram takes real numbers: complex ones have no intervals")
    if a.dtype == bool:
        warn("Converting input from bool to uint8 for compatibility.", RuntimeWarning)
        a = a.astype(numpy.uint8)
    if weights is None:
        return a.ravel(), None
    weights = as_operand(weights, a.device)
    if weights.shape != a.shape:
        raise ValueError(f"weights should have the same shape as a, {a.shape}, but have {weights.shape}")
    return a.ravel(), weights.ravel()


def histogram_bin_edges(a: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> ndarray:
    """Return the edges that `histogram` would use."""
    a, weights = _data(a, bins, weights)
    return choose_bins(a, bins, range, weights is not None)[0]


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[ndarray, ndarray]:
    """Return the count, total weight or density of the elements in each bin, and the bins' edges.

    `bins` is a number of equal bins over `range`, the name of a rule that chooses that number, or the edges.
    """
    a, weights = _data(a, bins, weights)
    edges, chosen = choose_bins(a, bins, range, weights is not None)
    if weights is None:
        counts = tally(a, chosen)
    else:
        wide = weights.astype({"f": float, "c": complex}.get(dtype_kind(weights.dtype), int), copy=False)
        counts = total_weights(find_bins(a, chosen), wide, chosen.size).astype(weights.dtype, copy=False)
    if density:
        counts = counts / (edges[1:] - edges[:-1]).astype(float) / counts.sum()
    return counts, edges


def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[ndarray, list[ndarray]]:
    """Return the histogram of points, given as the rows of an array or a sequence of coordinates, and its edges."""
    points = as_array(sample, bins, weights)
    if not (hasattr(sample, "shape") and points.ndim == 2):
        points = points.reshape(1, -1).T if points.ndim < 2 else points.T
    if points.ndim != 2:
        raise ValueError(f"histogramdd takes a sample of one or two dimensions, not {points.ndim}")
    count, rank = points.shape
    if rank == 0:
        raise ValueError("histogramdd: the sample's points have no coordinates")
    bins = [bins] * rank if is_count(bins) else bins
    if len(bins) != rank:
        raise ValueError("The dimension of bins must be equal to the dimension of the sample x.")
    if range is not None and len(range) != rank:
        raise ValueError("range argument must have one entry per dimension")

    all_edges, shape = [], []
    numbers = as_operand(0, points.device)
    inside = as_operand(True, points.device)
    for axis in builtins.range(rank):
        column = points[:, axis]
        if is_count(bins[axis]):
            size = given_count(bins[axis])
            edges = linspace(
                *outer_edges(column, None if range is None else range[axis]), size + 1, device=column.device
            )
        else:
            edges = given_edges(bins[axis], column)
        chosen = between(edges, column.dtype)
        shape.append(chosen.size)
        if math.prod(shape) >= 2**63:
            raise ValueError(f"histogramdd: {' by '.join(map(str, shape))} bins are more than an array can hold")
        found = find_bins(column, chosen)
        numbers, inside = numbers * chosen.size + found, inside & (found < chosen.size)
        all_edges.append(edges)
    size = math.prod(shape)
    numbers = where(inside, numbers, size)
    if weights is None:
        counts = tally(numbers, Bins(size)).astype(float).reshape(shape)
    else:
        counts = total_weights(numbers, _float_weights("histogramdd", weights, points, count), size).reshape(shape)
    if density:
        total = counts.sum()
        for axis, edges in enumerate(all_edges):
            counts = counts / (edges[1:] - edges[:-1])[(..., *(None,) * (rank - axis - 1))]
        counts /= total
    return counts, all_edges


def histogram2d(
    x: Any, y: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[ndarray, ndarray, ndarray]:
    """Return the histogram of the points with the coordinates `x` and `y`, and its edges along each."""
    if len(x) != len(y):
        raise ValueError("x and y must have the same length.")
    if not is_count(bins) and len(bins) not in (1, 2):
        bins = [bins, bins]
    counts, (x_edges, y_edges) = histogramdd([x, y], bins, range, density, weights)
    return counts, x_edges, y_edges
