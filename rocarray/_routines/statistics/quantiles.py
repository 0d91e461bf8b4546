"""Medians, quantiles and percentiles, with and without NaN. `overwrite_input` has no effect."""

import math
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import dtype_kind
from rocarray._core.hints import AxisLike
from rocarray._core.layout import normalize_axes
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array
from rocarray._core.primitives.select import can_select, select
from rocarray._core.primitives.sort import pick, search, sorted_copy, sorting_indices
from rocarray._core.ufuncs.ufunc import UFUNCS, where
from rocarray._core.views import broadcast_to
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import aligned_weights, delivered, where_it_is
from rocarray._routines.manipulation.joining import concatenate, stack
from rocarray._routines.statistics.quantile_methods import METHODS, locate

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]

_FEW_QUANTILES = 4  # for so few, selecting or partitioning is less work than sorting


class _Samples:
    """An array as a matrix with a row for each result, and the way back to the result's shape."""

    def __init__(self, array: ndarray, axis: AxisLike | None, keepdims: bool) -> None:
        self.axes = tuple(range(array.ndim)) if axis is None else normalize_axes(axis, array.ndim)
        self.kept = [each for each in range(array.ndim) if each not in self.axes]
        self.length = math.prod(array.shape[each] for each in self.axes)
        extents = (1 if each in self.axes else extent for each, extent in enumerate(array.shape))
        self.shape = tuple(extents) if keepdims else tuple(array.shape[each] for each in self.kept)
        self.rows = self.as_rows(array)

    def as_rows(self, array: ndarray) -> ndarray:
        """Arrange another array of the same shape in the same way."""
        return array.transpose([*self.kept, *sorted(self.axes)]).reshape(math.prod(self.shape), self.length)

    def finish(self, result: ndarray, out: Any, leading: tuple[int, ...] = ()) -> Any:
        """What the caller gets from a matrix that has a column for each quantile, of which the shape is `leading`."""
        result = result.T.reshape(leading + self.shape)
        return delivered(result.copy() if out is None else result, out)


def _count_numbers(rows: ndarray) -> ndarray:
    return (rows == rows).sum(axis=1, keepdims=True)


def _spread_nan(ordered: ndarray, result: ndarray) -> ndarray:
    """NaN for each row that has one."""
    last = ordered[:, -1:]
    return where(last != last, last, result) if dtype_kind(ordered.dtype) in "fc" else result


def _at_places(rows: ndarray, places: list[Any]) -> tuple[list[ndarray], ndarray]:
    """What the sorted rows hold at one or two matrices of places, and a matrix with their last column.

    The matrices have one row, or one for each. A place in the second is the same as in the first, or the next.
    """
    first = places[0]
    few, on_host = first.shape[1] <= _FEW_QUANTILES, isinstance(first, numpy.ndarray)
    if not (few and first.size and can_select(rows, not on_host)):
        ordered = sorted_copy(rows, 1, kth=(*numpy.ravel(places).tolist(), -1) if few and on_host else None)
        return [pick(ordered, as_operand(place, rows.device), 1) for place in places], ordered
    rows = rows.astype(rows.dtype, "C", copy=False)
    found = [select(rows, rank.item() if on_host else broadcast_to(rank, (len(rows),))) for rank in first.T]
    low, following = (concatenate([each[:, column : column + 1] for each in found], axis=1) for column in (0, 1))
    return [low, *(where(as_operand(place > first, rows.device), following, low) for place in places[1:])], found[0]


@keeps_type("a", scalars=True)
def median(
    a: ArrayLike, axis: AxisLike | None = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False
) -> ndarray:
    """Return the middle value along the given axes, or the mean of the middle two. It is NaN if any value is."""
    samples = _Samples(as_array(a, out), axis, keepdims)
    if samples.length == 0:
        return samples.finish(samples.rows.mean(axis=1, keepdims=True), out)
    low, high = (samples.length - 1) // 2, samples.length // 2
    if can_select(samples.rows):
        ordered = select(samples.rows, low)
        middle = ordered[:, : high - low + 1]
    else:
        ordered = sorted_copy(samples.rows, 1, kth=(low, high, -1))
        middle = ordered[:, low : high + 1]
    return samples.finish(_spread_nan(ordered, middle.mean(axis=1, keepdims=True)), out)


@keeps_type("a", scalars=True)
def nanmedian(
    a: ArrayLike, axis: AxisLike | None = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False
) -> ndarray:
    """Return the median of the values that are not NaN, or NaN if there are none."""
    array = as_array(a, out)
    if dtype_kind(array.dtype) not in "fc" or array.size == 0:
        return median(array, axis, out, overwrite_input, keepdims)
    samples = _Samples(array, axis, keepdims)
    count = _count_numbers(samples.rows)
    (low, high), _ = _at_places(samples.rows, [UFUNCS["maximum"](count - 1, 0) // 2, count // 2])
    return samples.finish(where(count % 2 == 1, low, stack([low, high]).mean(axis=0)), out)


def _interpolate(low: ndarray, high: ndarray, fraction: Any, dtype: numpy.dtype) -> ndarray:
    """Measured from the nearer end, so that both ends are exact and the result never falls as the fraction rises."""
    if low.dtype.kind == "i":  # the gap can be too large for the signed type
        gap = (high - low).astype(f"u{low.itemsize}").astype(dtype)
    else:
        gap = (high - low).astype(dtype, copy=False)
    upper, ahead, behind = (
        as_operand(each, low.device) for each in (fraction >= 0.5, fraction.astype(dtype), (1 - fraction).astype(dtype))
    )
    return where(upper, high - gap * behind, low + gap * ahead)


def _unweighted(samples: _Samples, q: Any, weak: bool, method: str, skip_nan: bool) -> ndarray:
    count: Any = samples.length
    last = count - 1
    if skip_nan:
        count = _count_numbers(samples.rows)
        last = UFUNCS["maximum"](count - 1, 0)
        count = count.astype(q.dtype if q.dtype.kind == "f" else "l")
    below, fraction = locate(method, count, q)
    steps = (0,) if fraction is None else (0, 1)
    places = [numpy.minimum(numpy.maximum(below.astype("l") + step, 0), last) for step in steps]
    (result, *above), ordered = _at_places(samples.rows, places)
    if above:
        dtype = numpy.result_type(ordered.dtype, 0.5 if weak else fraction.dtype)
        result = _interpolate(result, above[0], fraction, dtype)
    return result if skip_nan else _spread_nan(ordered, result)


def _weighted(samples: _Samples, q: Any, weights: ndarray, skip_nan: bool) -> ndarray:
    """The first value at which the share of the weight reaches `q`, among those that have any weight."""
    if (weights < 0).any():
        raise ValueError("Weights must be non-negative.")
    order = sorting_indices(samples.rows, 1, stable=False)
    ordered, weights = pick(samples.rows, order, 1), pick(weights, order, 1)
    if skip_nan:
        weights = where(ordered == ordered, weights, 0)
    # A parallel sum can be a last place off, up or down, where a weight of zero should leave it as it was.
    running = UFUNCS["maximum"].accumulate(where(weights != 0, weights.cumsum(1, "d"), 0), 1)
    share = running / running[:, -1:]
    unusable = share[:, -1:] != 1
    if skip_nan:
        unusable &= ordered[:, :1] == ordered[:, :1]
    if unusable.any():
        raise ValueError("Weights included NaN, inf or were all zero.")
    share = share.astype(q.dtype if q.dtype.kind == "f" else "d", copy=False)
    wanted = broadcast_to(as_operand(q, share.device).astype(share.dtype), (len(share), q.size))
    result = pick(ordered, search(where(share == 0, -1, share), wanted, False), 1)
    return result if skip_nan else _spread_nan(ordered, result)


def _probabilities(q: ArrayLike, whole: int) -> Any:
    """`q` as checked fractions of one, left on the host or the device where it was given."""
    given = where_it_is(q)
    if dtype_kind(given.dtype) not in "biuf":
        raise TypeError(f"q must be real numbers, not {given.dtype}")
    if given.ndim > 2:
        raise ValueError(f"q must be a scalar or have one or two dimensions, not {given.ndim}")
    if not ((given >= 0) & (given <= whole)).all():
        raise ValueError(f"{'Quantiles' if whole == 1 else 'Percentiles'} must be in the range [0, {whole}]")
    if whole != 1:
        return given / whole
    return given if given.dtype.kind == "f" else given.astype("l" if given.dtype.kind in "biu" else "f")


def _quantile(
    a: ArrayLike, q: ArrayLike, whole: int, skip_nan: bool, axis: Any, out: Any, method: str, keep: bool, weights: Any
) -> ndarray:
    array = as_array(a, q, out, weights)
    if array.dtype.kind == "c":
        raise TypeError("a must be an array of real numbers")
    fractions = _probabilities(q, whole)
    if method not in METHODS:
        raise ValueError(f"{method!r} is not a valid method. Use one of: {', '.join(METHODS)}")
    if weights is not None and method != "inverted_cdf":
        raise ValueError(f"only the method 'inverted_cdf' supports weights, not {method!r}")
    samples = _Samples(array, axis, keep)
    if skip_nan and array.size == 0:
        return median(array, axis, out, keepdims=keep)
    if samples.length == 0:
        raise IndexError("there is no quantile of zero values")
    checks_out = weights is None and not skip_nan  # NumPy's other forms cast to `out` as an assignment does
    skip_nan &= dtype_kind(array.dtype) == "f"
    row = fractions.reshape(1, fractions.size)
    if weights is None:
        result = _unweighted(samples, row, type(q) in (int, float), method, skip_nan)
    else:
        weights = as_operand(weights, array.device)
        weights = aligned_weights(weights, array.shape, None if axis is None else samples.axes)
        result = _weighted(samples, row, samples.as_rows(broadcast_to(weights, array.shape)), skip_nan)
    if checks_out and hasattr(out, "dtype") and not numpy.can_cast(result.dtype, out.dtype, "same_kind"):
        raise TypeError(f"quantiles of type {result.dtype} cannot be stored in out= of type {out.dtype}")
    return samples.finish(result, out, fractions.shape)


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxisLike | None = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return the values below which the fractions `q` of the data lie along some axes. The axes of `q` come first.

    `method` is any of NumPy's thirteen, and only "inverted_cdf" takes `weights`. Data with a NaN gives NaN.
    """
    return _quantile(a, q, 1, False, axis, out, method, keepdims, weights)


def percentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxisLike | None = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return what `quantile` does, with `q` from 0 to 100."""
    return _quantile(a, q, 100, False, axis, out, method, keepdims, weights)


def nanquantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxisLike | None = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return the quantiles of the values that are not NaN, or NaN if there are none."""
    return _quantile(a, q, 1, True, axis, out, method, keepdims, weights)


def nanpercentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxisLike | None = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return what `nanquantile` does, with `q` from 0 to 100."""
    return _quantile(a, q, 100, True, axis, out, method, keepdims, weights)
