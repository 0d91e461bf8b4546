"""Chooses the bins of a histogram. Only summaries of the data, such as its range, reach the host."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy

from rocarray._core.caller import warn
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.tally import Bins, tally
from rocarray._routines.arguments import host_number
from rocarray._routines.creation.ranges import linspace
from rocarray._routines.statistics.quantiles import percentile


def _extremes(a: ndarray) -> tuple[Any, Any]:
    least, most = a.min(), a.max()
    return least.get()[()], most.get()[()]


def outer_edges(a: ndarray, limits: Any) -> tuple[Any, Any]:
    """The first and the last edge, as numbers: the given ones, or else those that just hold the data."""
    if limits is None:
        first, last = _extremes(a) if a.size else (0, 1)
    else:
        first, last = map(host_number, limits)
        if first > last:
            raise ValueError("max must be larger than min in range parameter.")
    if not (numpy.isfinite(first) and numpy.isfinite(last)):
        raise ValueError(f"{'autodetected' if limits is None else 'supplied'} range of [{first}, {last}] is not finite")
    return (first - 0.5, last + 0.5) if first == last else (first, last)


def _distance(first: Any, last: Any) -> Any:
    """`last - first`, which for integers does not overflow."""
    return int(last) - int(first) if numpy.result_type(first, last).kind in "iu" else last - first


def _span(a: ndarray) -> Any:
    return _distance(*_extremes(a))


def _scott(a: ndarray) -> Any:
    return (24 * math.sqrt(math.pi) / a.size) ** (1 / 3) * a.std().get()[()]


def _freedman_diaconis(a: ndarray) -> Any:
    upper, lower = percentile(a, [75, 25]).get()
    return 2 * (upper - lower) * a.size ** (-1 / 3)


def _doane(a: ndarray) -> Any:
    n = a.size
    if n <= 2 or not (deviation := a.std()) > 0:
        return 0
    skewness = float((((a - a.mean()) / deviation) ** 3).mean())
    error = math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    return _span(a) / (1 + numpy.log2(n) + numpy.log2(1 + abs(skewness) / error))


def _stone(a: ndarray, limits: tuple[Any, Any]) -> Any:
    """The width for which cross-validation estimates the least error."""
    n, span = a.size, _span(a)
    if n <= 1 or span == 0:
        return 0
    most = max(100, math.isqrt(n))
    squares = [((tally(a, choose_bins(a, count, limits)[1]) / n) ** 2).sum() for count in range(1, most + 1)]
    best = 1 + int(((2 - (n + 1) * as_operand(squares)) / (span / linspace(1, most, most, device=a.device))).argmin())
    if best == most:
        warn("The number of bins estimated may be suboptimal.", RuntimeWarning)
    return span / best


# The width of a bin, by each rule that needs only the data.
_WIDTHS: dict[str, Callable[[ndarray], Any]] = {
    "auto": lambda a: min(max(_freedman_diaconis(a), _WIDTHS["sqrt"](a) / 2), _WIDTHS["sturges"](a)),
    "doane": _doane,
    "fd": _freedman_diaconis,
    "rice": lambda a: _span(a) / (2 * a.size ** (1 / 3)),
    "scott": _scott,
    "sqrt": lambda a: _span(a) / numpy.sqrt(a.size),
    "sturges": lambda a: _span(a) / (numpy.log2(a.size) + 1),
}


def _estimated_count(a: ndarray, rule: str, first: Any, last: Any) -> int:
    if a.size == 0:
        return 1
    width = _stone(a, (first, last)) if rule == "stone" else _WIDTHS[rule](a)
    if not width:
        return 1
    return math.ceil(_distance(first, last) / (max(width, 1) if a.dtype.kind in "iu" else width))


def between(edges: ndarray, dtype: numpy.dtype, scale: float = 0.0) -> Bins:
    """The bins between the edges, for items of the given type."""
    common = numpy.result_type(edges.dtype, dtype)
    if common.kind == "c":
        raise TypeError("a histogram takes real numbers: complex ones have no intervals")
    common = numpy.dtype(numpy.float32) if common.char in "eE" else common
    return Bins(max(edges.size - 1, 0), edges.astype(common, "C", copy=False), scale)


def given_edges(bins: Any, like: ndarray) -> ndarray:
    """The argument `bins` as a vector of edges, which must not fall."""
    edges = as_operand(bins, like.device)
    if edges.ndim != 1:
        raise ValueError("`bins` must be 1d, when an array")
    if (edges[:-1] > edges[1:]).any():
        raise ValueError("`bins` must increase monotonically, when an array")
    return edges


def is_count(bins: Any) -> bool:
    """Whether the argument `bins` is one number."""
    return bins.ndim == 0 if hasattr(bins, "ndim") else not hasattr(bins, "__len__")


def given_count(bins: Any) -> int:
    """The argument `bins` as a number of bins."""
    try:
        count = operator.index(bins)
    except TypeError:
        raise TypeError(f"`bins` must be an integer, a string, or an array, not {bins!r}") from None
    if count < 1:
        raise ValueError("`bins` must be positive, when an integer")
    return count


def _may_coincide(first: float, last: float, count: int, dtype: numpy.dtype) -> bool:
    """Whether rounding could make two evenly spaced edges equal. Where it cannot, nothing has to wait for a check."""
    if dtype.char not in "fd":
        return True
    limits, size = numpy.finfo(dtype), max(abs(first), abs(last))
    error = float(limits.eps) * size + float(limits.tiny)
    return not (size < float(limits.max) / 4 and (last - first) / count > 16 * error)


def choose_bins(a: ndarray, bins: Any, limits: Any, weighted: bool = False) -> tuple[ndarray, Bins]:
    """The edges for the arguments `bins` and `range` of a histogram of the vector `a`, and the Bins between them."""
    if isinstance(bins, str):
        if bins != "stone" and bins not in _WIDTHS:
            raise ValueError(f"{bins!r} is not a valid estimator for `bins`: choose from {[*_WIDTHS, 'stone']}")
        if weighted:
            raise TypeError("Automated estimation of the number of bins is not supported for weighted data")
        first, last = outer_edges(a, limits)
        count = _estimated_count(a if limits is None else a[(a >= first) & (a <= last)], bins, first, last)
    elif is_count(bins):
        count, (first, last) = given_count(bins), outer_edges(a, limits)
    else:
        edges = given_edges(bins, a)
        return edges, between(edges, a.dtype)
    dtype = numpy.result_type(first, last, a.dtype)
    edges = linspace(first, last, count + 1, dtype=float if dtype.kind in "iu" else dtype, device=a.device)
    if _may_coincide(float(first), float(last), count, edges.dtype) and (edges[:-1] >= edges[1:]).any():
        raise ValueError(f"Too many bins for data range. Cannot create {count} finite-sized bins.")
    return edges, between(edges, a.dtype, count / (float(last) - float(first)))
