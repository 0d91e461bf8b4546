"""Reductions that leave out NaNs."""

import functools
import math
from typing import Any

import numpy
from numpy.typing import ArrayLike, DTypeLike

from rocarray._core.codegen import folds
from rocarray._core.construction import to_scalar
from rocarray._core.dtypes import dtype_kind, type_code
from rocarray._core.hints import ReducedAxes
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import ABSENT, as_array
from rocarray._core.subclassing import has_gradient, without_gradient
from rocarray._core.ufuncs import folding
from rocarray._core.ufuncs.ufunc import where as choose
from rocarray._core.window.operation import Operation, operation
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import delivered
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.statistics.reductions import lost_freedom

__all__ = ["nanargmax", "nanargmin", "nanmax", "nanmean", "nanmin", "nanprod", "nanstd", "nansum", "nanvar"]


@functools.cache
def _skipping(name: str, char: str) -> Operation:
    """The fold "add", "multiply", "count" or "deviation", in which an element that is NaN has no effect."""
    if name == "count":
        return operation(folds.reduction("add", "l")._replace(name="nancount", inputs=char, lift="!math::is_nan(a)"))
    plain = folds.squared_deviation(char) if name == "deviation" else folds.reduction(name, char)
    lift = f"math::is_nan(a) ? start() : cast<State>({plain.lift})"
    return operation(plain._replace(name=f"nan{plain.name}", lift=lift, cost=plain.cost + 2))


def _fold(name: str, array: ndarray, axis: Any, keepdims: bool, centre: ndarray | None = None) -> ndarray:
    fold, axes = _skipping(name, array.dtype.char), folding.folded_axes(array, axis, False)
    result = folding.new_result(array, axes, bool(keepdims), type_code(fold.definition.outputs))
    return folding.fold(fold, array, centre, axes, 1, result)


def _has_nans(array: ndarray) -> bool:
    return dtype_kind(array.dtype) in "fc"


def without_nan(array: ndarray, value: float) -> ndarray:
    """The array with `value` in place of each NaN."""
    return choose(ufuncs.isnan(array), value, array) if _has_nans(array) else array


def _total(name: str, a: Any, axis: Any, dtype: Any, out: Any, keepdims: bool, initial: Any, where: Any) -> ndarray:
    array = as_array(a, out, where)
    is_usual = dtype is None and out is None and initial is None and where is True
    if is_usual and _has_nans(array) and not has_gradient(array):
        return to_scalar(_fold(name, array, axis, keepdims))
    if name == "add":
        return without_nan(array, 0).sum(axis, dtype, out, keepdims, initial, where)
    return without_nan(array, 1).prod(axis, dtype, out, keepdims, initial, where)


@keeps_type("a", scalars=True)
def nansum(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """Add up the elements along the given axes, taking NaN for zero."""
    return _total("add", a, axis, dtype, out, keepdims, initial, where)


@keeps_type("a", scalars=True)
def nanprod(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """Multiply the elements along the given axes, taking NaN for one."""
    return _total("multiply", a, axis, dtype, out, keepdims, initial, where)


def nanmin(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """Return the smallest element along the given axes that is not NaN, or NaN if there is none."""
    return ufuncs.fmin.reduce(a, axis=axis, out=out, keepdims=keepdims, initial=initial, where=where)


def nanmax(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """Return the largest element along the given axes that is not NaN, or NaN if there is none."""
    return ufuncs.fmax.reduce(a, axis=axis, out=out, keepdims=keepdims, initial=initial, where=where)


def _candidates(name: str, array: ndarray, axis: Any, worst: float) -> ndarray:
    if _has_nans(array) and array.size and ufuncs.isnan(array).all(axis).any():
        raise ValueError(f"{name}: All-NaN slice encountered")
    return without_nan(array, worst)


@keeps_type("a")
def nanargmin(a: ArrayLike, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> ndarray:
    """Return where the smallest element that is not NaN is. This waits for the device, to refuse a slice of NaNs."""
    return _candidates("nanargmin", as_array(a, out), axis, math.inf).argmin(axis, out, keepdims=keepdims)


@keeps_type("a")
def nanargmax(a: ArrayLike, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> ndarray:
    """Return where the largest element that is not NaN is. This waits for the device, to refuse a slice of NaNs."""
    return _candidates("nanargmax", as_array(a, out), axis, -math.inf).argmax(axis, out, keepdims=keepdims)


def _require_inexact(name: str, dtype: Any, out: Any) -> None:
    for argument, given in (("dtype", dtype), ("out", getattr(out, "dtype", None))):
        if given is not None and dtype_kind(numpy.dtype(given)) not in "fc":
            raise TypeError(f"{name}: if a is inexact, then {argument} must be inexact, not {numpy.dtype(given)}")


def _count(array: ndarray, axis: Any, keepdims: bool, where: Any) -> ndarray:
    if where is True:
        return _fold("count", without_gradient(array), axis, keepdims)
    return (~ufuncs.isnan(array)).sum(axis, keepdims=keepdims, where=where)


def _divided(total: ndarray, count: ndarray) -> ndarray:
    """The quotient, in the type of `total`."""
    return (total / count).astype(total.dtype, copy=False)


def _summed_in(array: ndarray, dtype: Any, out: Any) -> Any:
    """The type of a sum that is to go into `out`, which may be wider than the array."""
    return numpy.promote_types(array.dtype, out.dtype) if dtype is None and hasattr(out, "dtype") else dtype


@keeps_type("a", scalars=True)
def nanmean(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Return the mean of the elements along the given axes that are not NaN, or NaN if there are none."""
    array = as_array(a, out, where)
    if not _has_nans(array):
        return array.mean(axis, dtype, out, keepdims, where=where)
    _require_inexact("nanmean", dtype, out)
    total = _total("add", array, axis, _summed_in(array, dtype, out), None, keepdims, None, where)
    return delivered(_divided(total, _count(array, axis, keepdims, where)), out)


def _variance(
    root: bool,
    a: Any,
    axis: Any,
    dtype: Any,
    out: Any,
    ddof: Any,
    keepdims: bool,
    where: Any,
    mean: Any,
    correction: Any,
) -> ndarray:
    ddof = lost_freedom(ddof, correction)
    array = as_array(a, out, where, mean)
    if not _has_nans(array):
        return (array.std if root else array.var)(axis, dtype, out, ddof, keepdims, where=where, mean=mean)
    _require_inexact("nanstd" if root else "nanvar", dtype, out)
    count = _count(array, axis, True, where)
    centre = _divided(_total("add", array, axis, dtype, None, True, None, where), count) if mean is None else mean
    if mean is None and dtype is None and out is None and where is True and not has_gradient(array):
        total = _fold("deviation", array, axis, keepdims, centre)
    else:
        deviation = choose(ufuncs.isnan(array), 0, (array - centre).astype(array.dtype, copy=False))
        if deviation.shape != array.shape:
            raise ValueError(f"mean= does not broadcast to the array's shape {array.shape}")
        squares = deviation.real**2 + deviation.imag**2 if array.dtype.kind == "c" else deviation**2
        total = squares.sum(axis, _summed_in(squares, dtype, out), keepdims=keepdims, where=where)
    freedom = count.reshape(total.shape) - ddof
    variance = choose(freedom > 0, _divided(total, freedom), math.nan)
    return delivered(ufuncs.sqrt(variance) if root else variance, out)


@keeps_type("a", scalars=True)
def nanvar(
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
    """Return the variance of the elements that are not NaN, or NaN if there are no more of them than `ddof`."""
    return _variance(False, a, axis, dtype, out, ddof, keepdims, where, mean, correction)


@keeps_type("a", scalars=True)
def nanstd(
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
    """Return the square root of `nanvar`."""
    return _variance(True, a, axis, dtype, out, ddof, keepdims, where, mean, correction)
