"""Reads the key of an indexing operation."""

import operator
from typing import Any, NamedTuple

import numpy

from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.creation.ranges import arange
from rocarray.scipy.sparse._arguments import is_integer, on_device
from rocarray.scipy.sparse._base import Stored
from rocarray.scipy.sparse._patterns import INT64

Choice = int | range | ndarray  # along one axis; in range, and not negative


class Key(NamedTuple):
    """What is chosen along the rows and the columns, and the shape that NumPy would give it."""

    rows: Choice
    columns: Choice
    shape: tuple[int, ...]


def read_key(key: Any, matrix: Stored) -> Key:
    items = [_read_item(item, matrix) for item in (key if isinstance(key, tuple) else (key,))]
    spare = matrix.ndim - sum(map(_axes_used, items))
    ellipses = [place for place, item in enumerate(items) if item is ...]
    if spare < 0:
        raise IndexError(f"too many indices for a sparse array of {matrix.ndim} dimensions")
    if len(ellipses) > 1:
        raise IndexError("this index has more than one ellipsis")
    place = ellipses[0] if ellipses else len(items)
    items[place : place + 1] = [slice(None)] * spare

    choices: list[Choice] = []
    shape: list[int] = []
    arrays_at = None
    for item in items:
        if item is None:
            shape.append(1)
            continue
        extents = matrix.shape[len(choices) :]
        if isinstance(item, slice):
            choices.append(chosen := range(extents[0])[item])
            shape.append(len(chosen))
            continue
        arrays_at = len(shape) if arrays_at is None else arrays_at
        if isinstance(item, ndarray) and item.dtype == bool:
            if item.shape != extents[: item.ndim]:
                raise IndexError(f"a boolean index has the shape {item.shape} instead of {extents[: item.ndim]}")
            choices += item.nonzero()
        else:
            choices += item.positions if isinstance(item, _Mask) else [_in_range(item, extents[0])]
    shapes = [choice.shape for choice in choices if isinstance(choice, ndarray)]
    try:
        shape[arrays_at or 0 : arrays_at or 0] = numpy.broadcast_shapes(*shapes)
    except ValueError:
        raise IndexError(f"indexing arrays of the shapes {shapes} cannot be broadcast together") from None
    if len(shape) > 2:
        raise IndexError(f"the result would have the shape {tuple(shape)}, and a sparse array has at most 2 dimensions")
    rows, columns = [0, *choices][-2:]
    return Key(rows, columns, tuple(shape))


class _Mask(NamedTuple):
    """Where a sparse boolean index is true."""

    positions: tuple[ndarray, ...]


def _axes_used(item: Any) -> int:
    if isinstance(item, _Mask):
        return len(item.positions)
    return item.ndim if isinstance(item, ndarray) and item.dtype == bool else int(item is not None and item is not ...)


def _read_item(item: Any, matrix: Stored) -> Any:
    if item is None or item is ... or isinstance(item, slice):
        return item
    if is_integer(item):
        return operator.index(item)
    if (mask := matrix._relative(item)) is not None:
        if mask.dtype != bool or mask.shape != matrix.shape:
            raise IndexError(f"a sparse index must be boolean and of the shape {matrix.shape}")
        return _Mask(tuple(indices.astype(INT64) for indices in mask.tocsr()._canonical().nonzero()))
    try:
        array = item if isinstance(item, ndarray) else numpy.asarray(item)
    except (TypeError, ValueError) as error:
        raise IndexError(f"invalid index: {error}") from None
    if array.ndim not in (1, 2) or (array.dtype.kind not in "biu" and array.size):
        raise IndexError(f"an index must be an integer, a slice, or a 1-D or 2-D array of integers or bool: {item!r}")
    return on_device(array if array.dtype.kind in "biu" else array.astype(INT64), matrix.device)


def _in_range(index: int | ndarray, extent: int) -> int | ndarray:
    if isinstance(index, int):
        extremes = [index]
    else:
        on_their_way = [index.min(), index.max()] if index.size else []
        extremes = [int(extreme) for extreme in on_their_way]
    for extreme in extremes:
        if not -extent <= extreme < extent:
            raise IndexError(f"index ({extreme}) out of range for an axis of size {extent}")
    if isinstance(index, int):
        return index % extent
    index = index.astype(INT64, copy=False)
    return where(index < 0, index + extent, index) if extremes and extremes[0] < 0 else index


def listed(choice: Choice, device: Device) -> ndarray:
    """A choice as a vector of positions."""
    if isinstance(choice, ndarray):
        return choice.reshape(-1)
    span = range(choice, choice + 1) if isinstance(choice, int) else choice
    return arange(span.start, span.stop, span.step, dtype=INT64, device=device)
