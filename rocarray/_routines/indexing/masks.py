"""Finding, taking and putting the elements at which a condition holds."""

from typing import Any, SupportsIndex

import numpy

from rocarray._core.construction import blank
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array, deliver
from rocarray._core.primitives.gather import compact
from rocarray._core.primitives.scatter import scatter
from rocarray._core.subclassing import has_gradient
from rocarray._core.ufuncs.ufunc import where
from rocarray._core.wrapping import also_a_method, keeps_type
from rocarray._routines.indexing.advanced import as_values, coordinates, flat_indices
from rocarray._routines.indexing.taking import cycled, take, writeable

__all__ = ["argwhere", "compress", "extract", "flatnonzero", "nonzero", "place", "putmask"]


def _truth(a: ndarray) -> ndarray:
    return a if a.dtype == bool else a != 0


def flatnonzero(a: Any) -> ndarray:
    """Return the positions in C order of the elements that are not zero. This waits for the device, to count them."""
    return compact(_truth(as_operand(a)))


def argwhere(a: Any) -> ndarray:
    """Return a row of indices for each element that is not zero."""
    a = as_operand(a)
    flat = flatnonzero(a)
    result = blank((flat.size, a.ndim), numpy.intp, "F", a.device)
    for axis, values in enumerate(coordinates(flat, a.shape)[: a.ndim]):
        result[:, axis] = values
    return result


@also_a_method
def nonzero(a: Any) -> tuple[ndarray, ...]:
    """Return the indices of the elements that are not zero, an array for each axis."""
    a = as_operand(a)
    if a.ndim == 0:
        raise ValueError("Calling nonzero on 0d arrays is not allowed. Use atleast_1d(scalar).nonzero() instead.")
    return tuple(coordinates(flatnonzero(a), a.shape))


@also_a_method
@keeps_type("a")
def compress(condition: Any, a: Any, axis: SupportsIndex | None = None, out: Any = None) -> Any:
    """Return the slices along an axis, or the elements of the flattened array, for which `condition` is true."""
    a = as_array(a, condition, out)
    condition = as_operand(condition, a.device)
    if condition.ndim != 1:
        raise ValueError("compress: condition must be a 1-d array")
    if axis is None and out is None and condition.size == a.size and not has_gradient(a):
        return compact(_truth(condition), a)
    return take(a, flatnonzero(condition), axis, out)


@keeps_type("arr")
def extract(condition: Any, arr: Any) -> ndarray:
    """Return the elements of `arr` for which `condition` is true, both being flattened."""
    return compress(as_array(condition, arr).reshape(-1), arr)


def _mask_for(name: str, array: ndarray, mask: Any) -> ndarray:
    mask = as_operand(mask, array.device)
    if mask.size != array.size:
        raise ValueError(f"{name}: mask and data must be the same size, but have {mask.size} and {array.size} elements")
    return _truth(mask).reshape(array.shape)


def _safe_values(name: str, value: Any, target: ndarray) -> ndarray:
    is_array = isinstance(value, numpy.ndarray) or (isinstance(value, ndarray) and value.ndim > 0)
    if is_array and not numpy.can_cast(value.dtype, target.dtype):
        raise TypeError(f"{name}: cannot cast array data from {value.dtype} to {target.dtype} safely")
    return as_values(value, target)


def place(arr: Any, mask: Any, vals: Any) -> None:
    """Set the elements where `mask` is true to the first of `vals` in turn, which repeat if they are too few."""
    target = writeable("place", arr, mask, vals)
    mask, values = _mask_for("place", target, mask), _safe_values("place", vals, target)
    if values.size == 1:
        target[mask] = values.reshape(())
    elif (flat := compact(mask)).size:
        if values.size == 0:
            raise ValueError("place: cannot insert from an empty array")
        scatter(target, flat_indices(target, flat), cycled(values, flat.shape), distinct=True)
    deliver(target, arr)


def putmask(a: Any, /, mask: Any, values: Any) -> None:
    """Set each element where `mask` is true to the one at the same flat position in `values`, which repeat."""
    target = writeable("putmask", a, mask, values)
    mask, values = _mask_for("putmask", target, mask), _safe_values("putmask", values, target)
    if values.size:
        target[...] = where(mask, cycled(values, target.shape), target)
    deliver(target, a)
