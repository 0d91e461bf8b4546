"""Reductions as functions. The work is done by the array's methods of the same names."""

from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from rocarray._core.hints import ReducedAxes
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import ABSENT, as_any_array
from rocarray._core.ufuncs.ufunc import UFUNCS

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "max",
    "mean",
    "min",
    "prod",
    "ptp",
    "std",
    "sum",
    "var",
]


def sum(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """Add up the elements along the given axes. Booleans and small integers are summed in 64 bits."""
    return as_any_array(a, out, where).sum(axis, dtype, out, keepdims=keepdims, initial=initial, where=where)


def prod(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """Multiply the elements along the given axes. Booleans and small integers are multiplied in 64 bits."""
    return as_any_array(a, out, where).prod(axis, dtype, out, keepdims=keepdims, initial=initial, where=where)


def min(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """Return the smallest element along the given axes, or NaN if there is one. `where` needs `initial`."""
    return as_any_array(a, out, where).min(axis, out, keepdims=keepdims, initial=initial, where=where)


def max(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """Return the largest element along the given axes, or NaN if there is one. `where` needs `initial`."""
    return as_any_array(a, out, where).max(axis, out, keepdims=keepdims, initial=initial, where=where)


amin = min
amax = max


def any(
    a: ArrayLike, axis: ReducedAxes = None, out: Any = None, keepdims: bool = False, *, where: ArrayLike = True
) -> ndarray:
    """Return whether some element along the given axes is not zero."""
    return as_any_array(a, out, where).any(axis, out=out, keepdims=keepdims, where=where)


def all(
    a: ArrayLike, axis: ReducedAxes = None, out: Any = None, keepdims: bool = False, *, where: ArrayLike = True
) -> ndarray:
    """Return whether no element along the given axes is zero."""
    return as_any_array(a, out, where).all(axis, out=out, keepdims=keepdims, where=where)


def argmin(a: ArrayLike, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> ndarray:
    """Return the position of the first NaN or else the first minimum, along an axis or in the flattened array."""
    return as_any_array(a, out).argmin(axis, out, keepdims=keepdims)


def argmax(a: ArrayLike, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> ndarray:
    """Return the position of the first NaN or else the first maximum, along an axis or in the flattened array."""
    return as_any_array(a, out).argmax(axis, out, keepdims=keepdims)


def mean(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Return the arithmetic mean along the given axes, in float64 for booleans and integers."""
    return as_any_array(a, out, where).mean(axis, dtype, out, keepdims=keepdims, where=where)


def lost_freedom(ddof: float, correction: float) -> float:
    """Return whichever of the two names for one argument was given."""
    if correction is ABSENT:
        return ddof
    if ddof != 0:
        raise ValueError("ddof and correction are two names for one argument: give only one")
    return correction


def var(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float = ABSENT,
) -> ndarray:
    """Return the sum of squared distances from the mean, divided by the number of elements less `ddof`.

    `mean`, if known, saves a pass; it has the shape that `keepdims=True` gives. `correction` is the same as `ddof`.
    """
    ddof = lost_freedom(ddof, correction)
    return as_any_array(a, out, where, mean).var(axis, dtype, out, ddof, keepdims=keepdims, where=where, mean=mean)


def std(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float = ABSENT,
) -> ndarray:
    """Return the standard deviation: the square root of what `var` gives for the same arguments."""
    ddof = lost_freedom(ddof, correction)
    return as_any_array(a, out, where, mean).std(axis, dtype, out, ddof, keepdims=keepdims, where=where, mean=mean)


def ptp(a: ArrayLike, axis: ReducedAxes = None, out: Any = None, keepdims: bool = False) -> ndarray:
    """Return the maximum less the minimum along the given axes, in the array's own type, where it may wrap."""
    array = as_any_array(a, out)
    lowest = array.min(axis, keepdims=keepdims)
    return UFUNCS["subtract"](array.max(axis, out, keepdims=keepdims), lowest, out=out)


def count_nonzero(a: ArrayLike, axis: ReducedAxes = None, *, keepdims: bool = False) -> ndarray:
    """Count the elements along the given axes that are not zero."""
    return as_any_array(a).astype(bool, subok=axis is not None or keepdims, copy=False).sum(axis, keepdims=keepdims)
