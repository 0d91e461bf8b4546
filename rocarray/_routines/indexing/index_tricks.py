"""Functions that make index arrays, or convert between their forms."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

import numpy
from numpy import ndindex

from rocarray._core.axes import shape_along
from rocarray._core.construction import ones, to_scalar, zeros
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.hints import DeviceLike, ShapeLike
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import deliver
from rocarray._core.primitives.places import as_int64
from rocarray._core.views import restride
from rocarray._routines.arguments import integer_tuple
from rocarray._routines.creation.matrices import tri
from rocarray._routines.creation.ranges import arange
from rocarray._routines.indexing.advanced import as_values, coordinates
from rocarray._routines.indexing.masks import flatnonzero, nonzero
from rocarray._routines.indexing.taking import confine, cycled, parse_mode, writeable

__all__ = [
    "diag_indices",
    "diag_indices_from",
    "fill_diagonal",
    "ix_",
    "mask_indices",
    "ndindex",
    "ravel_multi_index",
    "tril_indices",
    "tril_indices_from",
    "triu_indices",
    "triu_indices_from",
    "unravel_index",
]


def ix_(*args: Any) -> tuple[ndarray, ...]:
    """Return index arrays, each along an axis of its own, that pick every combination of the given vectors."""
    device, grids = find_device(args), []
    for axis, given in enumerate(args):
        vector = as_operand(given, device)
        if vector.ndim != 1:
            raise ValueError("Cross index must be 1 dimensional")
        if vector.size == 0 and not hasattr(given, "dtype"):
            vector = as_int64(vector)
        vector = flatnonzero(vector) if vector.dtype == bool else vector
        grids.append(vector.reshape(shape_along(axis, len(args), vector.size)))
    return tuple(grids)


def _extents(name: str, shape: Any, order: str | None) -> tuple[tuple[int, ...], int]:
    """The shape with its slowest axis first, and the step that reverses a sequence if that took a reversal."""
    if order not in ("C", "F", "c", "f", None):
        raise ValueError(f"{name}: only 'C' or 'F' order is permitted")
    extents = integer_tuple(shape)
    if min(extents, default=0) < 0 or math.prod(extents) >= 2**63:
        raise ValueError(f"{name}: no array can have the shape {extents}")
    direction = -1 if order in ("F", "f") else 1
    return extents[::direction], direction


def _integer_array(name: str, value: Any, like: Any) -> ndarray:
    array = as_operand(value, find_device(like))
    if array.dtype.kind not in "biu":
        raise TypeError(f"{name}: only int indices are permitted, not {array.dtype}")
    return as_int64(array)


def _finished(array: ndarray) -> ndarray:
    return to_scalar(array.copy()) if array.ndim == 0 else array.copy()


def ravel_multi_index(multi_index: Any, dims: ShapeLike, mode: Any = "raise", order: str = "C") -> ndarray:
    """Return the flat positions of the elements that have these indices, one array for each axis of `dims`."""
    extents, direction = _extents("ravel_multi_index", dims, order)
    modes = [parse_mode(one) for one in (mode if isinstance(mode, list | tuple) else [mode] * len(extents))]
    if not len(multi_index) == len(modes) == len(extents):
        raise ValueError(f"ravel_multi_index: the indices and the modes must be sequences of length {len(extents)}")
    arrays = [_integer_array("ravel_multi_index", index, multi_index) for index in multi_index]
    if 0 in extents and 0 not in numpy.broadcast_shapes(*(array.shape for array in arrays)):
        raise ValueError("ravel_multi_index: a shape with an extent of 0 has no elements")
    device = find_device(arrays)
    flat, outside = zeros((), numpy.int64, device=device), None
    for index, extent, treatment in zip(arrays[::direction], extents, modes[::direction], strict=True):
        if treatment == "raise":
            beyond = (index < 0) | (index >= extent)
            outside = beyond if outside is None else outside | beyond
        flat = flat * extent + (index if treatment == "raise" else confine(index, extent, treatment))
    if outside is not None and flat.size and outside.any():
        raise ValueError(f"ravel_multi_index: invalid entry in coordinates array for the shape {extents[::direction]}")
    return _finished(flat)


def unravel_index(indices: Any, shape: ShapeLike, order: str = "C") -> tuple[ndarray, ...]:
    """Return the indices, one array for each axis of `shape`, of the elements at these flat positions."""
    extents, direction = _extents("unravel_index", shape, order)
    flat, size = _integer_array("unravel_index", indices, indices), math.prod(extents)
    outside = (flat < 0) | (flat >= size)
    if outside.any():
        raise ValueError(f"index {flat.item(int(outside.argmax()))} is out of bounds for array with size {size}")
    if not extents and flat.ndim:
        raise ValueError("multiple indices are not supported for 0d arrays")
    return tuple(map(_finished, coordinates(flat, extents)[: len(extents)][::direction]))


def diag_indices(n: SupportsIndex, ndim: SupportsIndex = 2, *, device: DeviceLike = None) -> tuple[ndarray, ...]:
    """Return the indices of the main diagonal of an array with `ndim` axes of extent `n`."""
    return (arange(n, device=device),) * operator.index(ndim)


def _require_cube(array: Any) -> None:
    if array.ndim < 2:
        raise ValueError("input array must be at least 2-d")
    if len(set(array.shape)) > 1:
        raise ValueError("All dimensions of input must be of equal length")


def diag_indices_from(arr: Any) -> tuple[ndarray, ...]:
    """Return the indices of the main diagonal of `arr`."""
    _require_cube(arr)
    return diag_indices(len(arr), arr.ndim, device=find_device(arr))


def mask_indices(
    n: SupportsIndex, mask_func: Callable[..., Any], k: Any = 0, *, device: DeviceLike = None
) -> tuple[ndarray, ...]:
    """Return the indices at which `mask_func(m, k)` is not zero, for an `n` by `n` matrix of ones."""
    return nonzero(mask_func(ones((n, n), int, device=device), k))


def tril_indices(
    n: SupportsIndex, k: SupportsIndex = 0, m: SupportsIndex | None = None, *, device: DeviceLike = None
) -> tuple[ndarray, ...]:
    """Return the indices of the elements of an `n` by `m` matrix that are on or below its `k`-th diagonal."""
    return nonzero(tri(n, m, k, bool, device=device))


def triu_indices(
    n: SupportsIndex, k: SupportsIndex = 0, m: SupportsIndex | None = None, *, device: DeviceLike = None
) -> tuple[ndarray, ...]:
    """Return the indices of the elements of an `n` by `m` matrix that are on or above its `k`-th diagonal."""
    return nonzero(~tri(n, m, operator.index(k) - 1, bool, device=device))


def _matrix_shape(array: Any) -> Sequence[int]:
    if array.ndim != 2:
        raise ValueError("input array must be 2-d")
    return array.shape


def tril_indices_from(arr: Any, k: SupportsIndex = 0) -> tuple[ndarray, ...]:
    """Return the indices of the elements of `arr` that are on or below its `k`-th diagonal."""
    rows, columns = _matrix_shape(arr)
    return tril_indices(rows, k, columns, device=find_device(arr))


def triu_indices_from(arr: Any, k: SupportsIndex = 0) -> tuple[ndarray, ...]:
    """Return the indices of the elements of `arr` that are on or above its `k`-th diagonal."""
    rows, columns = _matrix_shape(arr)
    return triu_indices(rows, k, columns, device=find_device(arr))


def fill_diagonal(a: Any, val: Any, wrap: bool = False) -> None:
    """Set the main diagonal to `val`, whose elements repeat. With `wrap` it starts again in a tall matrix."""
    target = writeable("fill_diagonal", a, val)
    if target.ndim != 2:
        _require_cube(target)
    values = as_values(val, target)
    if wrap and target.ndim == 2 and target.shape[0] > target.shape[1]:
        target.flat[:: target.shape[1] + 1] = values
    elif values.size:
        diagonal = restride(target, (min(target.shape),), (sum(target.strides),))
        diagonal[...] = cycled(values, diagonal.shape)
    deliver(target, a)
