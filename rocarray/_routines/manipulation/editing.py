"""Copies of an array with slices removed or added."""

import operator
from typing import Any, SupportsIndex

from rocarray._core.axes import along
from rocarray._core.construction import blank, ones
from rocarray._core.conversion import as_operand
from rocarray._core.layout import normalize_axes
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array
from rocarray._core.primitives.places import as_int64
from rocarray._core.primitives.sort import sorting_indices
from rocarray._core.ufuncs.ufunc import where
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import with_axis
from rocarray._routines.creation.ranges import arange
from rocarray._routines.indexing.advanced import as_values, index_array
from rocarray._routines.indexing.masks import flatnonzero
from rocarray._routines.manipulation.shape import moveaxis

__all__ = ["delete", "insert", "trim_zeros"]


def _resized(array: ndarray, axis: int, change: int) -> ndarray:
    """A new array whose axis is longer by `change`."""
    shape = [extent + change * (number == axis) for number, extent in enumerate(array.shape)]
    return blank(shape, array.dtype, "F" if array.flags.fnc else "C", array.device)


def _spliced(array: ndarray, axis: int, start: int, removed: int, added: int) -> ndarray:
    """A copy in which `removed` slices from `start` on give way to `added` that are not yet set."""
    result = _resized(array, axis, added - removed)
    result[along(axis, slice(start))] = array[along(axis, slice(start))]
    result[along(axis, slice(start + added, None))] = array[along(axis, slice(start + removed, None))]
    return result


def _position(index: Any, axis: int, extent: int, most: int) -> int:
    position = operator.index(index.item())
    if not -extent <= position <= most:
        raise IndexError(f"index {position} is out of bounds for axis {axis} with size {extent}")
    return position + extent if position < 0 else position


@keeps_type("arr")
def delete(arr: Any, obj: Any, axis: SupportsIndex | None = None) -> ndarray:
    """Return a copy without the slices along an axis that `obj` picks: an integer, a slice, indices or a mask."""
    arr, axis = with_axis(as_array(arr, obj), axis)
    extent = arr.shape[axis]
    keep = ones(extent, bool, device=arr.device)
    if isinstance(obj, slice):
        gone = range(extent)[obj]
        if len(gone) < 2 or abs(gone.step) == 1:
            return _spliced(arr, axis, min(gone[0], gone[-1]) if gone else 0, len(gone), 0)
        keep[obj] = False
        result = _resized(arr, axis, -len(gone))
        result[...] = arr[along(axis, keep)]
        return result
    index = index_array(obj, arr.device)
    if index.size == 1 and index.dtype.kind in "iu":
        return _spliced(arr, axis, _position(index, axis, extent, extent - 1), 1, 0)
    if index.dtype == bool and index.shape != (extent,):
        raise ValueError(f"delete: a mask must be one dimensional and match the axis length of {extent}")
    keep[index] = False
    return arr[along(axis, keep)]


@keeps_type("arr")
def insert(arr: Any, obj: Any, values: Any, axis: SupportsIndex | None = None) -> ndarray:
    """Return a copy with `values` put in along an axis, before the slices that `obj` picks."""
    arr, axis = with_axis(as_array(arr, obj, values), axis)
    extent, device, values = arr.shape[axis], arr.device, as_values(values, arr)
    index = arange(*obj.indices(extent), device=device) if isinstance(obj, slice) else index_array(obj, device)
    if index.ndim > 1 or (index.dtype == bool and index.ndim != 1):
        raise ValueError("insert: `obj` must be an integer, a slice, or indices or a mask of one dimension")
    if index.dtype == bool:
        index = flatnonzero(as_operand(index, device))
    if index.size == 1:
        start = _position(index, axis, extent, extent)
        values = values.reshape((1,) * (arr.ndim - values.ndim) + values.shape)
        values = moveaxis(values, 0, axis) if index.ndim == 0 else values
        result = _spliced(arr, axis, start, 0, values.shape[axis])
        result[along(axis, slice(start, start + values.shape[axis]))] = values
        return result
    if index.dtype.kind not in "iu":
        raise TypeError(f"insert: indices must be integers, not {index.dtype}")
    index = as_int64(as_operand(index, device))
    outside = (index < -extent) | (index > extent)
    if outside.any():
        _position(index[outside.argmax()], axis, extent, extent)
    index = where(index < 0, index + extent, index)
    index[sorting_indices(index, 0)] += arange(index.size, device=device)  # each moves those after it up by one
    result = _resized(arr, axis, index.size)
    is_old = ones(result.shape[axis], bool, device=device)
    is_old[index] = False
    result[along(axis, index)] = values
    result[along(axis, is_old)] = arr
    return result


@keeps_type("filt")
def trim_zeros(filt: Any, trim: str = "fb", axis: Any = None) -> Any:
    """Return a view without the slices of zeros at the front ("f") and back ("b") of the given axes, or of all."""
    array, trim = as_operand(filt), trim.lower()
    if trim not in ("fb", "bf", "f", "b"):
        raise ValueError(f"unexpected character(s) in `trim`: {trim!r}")
    axes = range(array.ndim) if axis is None else normalize_axes(axis, array.ndim)
    if not axes:
        return filt
    key = [slice(None)] * array.ndim
    for number in axes:
        used = array.any(tuple(other for other in range(array.ndim) if other != number))
        if not used.any():
            key[number] = slice(0)
            continue
        start = int(used.argmax()) if "f" in trim else 0
        key[number] = slice(start, used.size - int(used[::-1].argmax()) if "b" in trim else None)
    return filt[key[0]] if array.ndim == 1 and isinstance(filt, list | tuple) else array[tuple(key)]
