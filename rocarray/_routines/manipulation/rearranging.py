"""Turned, mirrored and diagonal views."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

from numpy.exceptions import AxisError
from numpy.typing import DTypeLike

from rocarray._core.conversion import as_operand
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array
from rocarray._core.subclassing import has_gradient
from rocarray._core.upcalls import ROUTINES
from rocarray._core.views import restride
from rocarray._core.wrapping import also_a_method, keeps_type
from rocarray._routines.manipulation.shape import flip, moveaxis

__all__ = ["diagonal", "fliplr", "flipud", "matrix_transpose", "rollaxis", "rot90", "trace"]


def _mirror(name: str, m: Any, axis: int) -> ndarray:
    array = as_operand(m)
    if array.ndim <= axis:
        raise ValueError(f"{name}: the input must be at least {axis + 1}-d, but has the shape {array.shape}")
    return flip(array, axis)


@keeps_type("m")
def flipud(m: Any) -> ndarray:
    """Return a view with the first axis reversed."""
    return _mirror("flipud", m, 0)


@keeps_type("m")
def fliplr(m: Any) -> ndarray:
    """Return a view with the second axis reversed."""
    return _mirror("fliplr", m, 1)


@keeps_type("m")
def rot90(m: Any, k: int = 1, axes: Sequence[int] = (0, 1)) -> ndarray:
    """Return a view turned by `k` right angles, from the first of `axes` towards the second."""
    array, plane = as_operand(m), [operator.index(axis) for axis in axes]
    if len(plane) != 2 or not all(-array.ndim <= axis < array.ndim for axis in plane):
        raise ValueError(f"rot90: axes={axes} must be two axes of an array of shape {array.shape}")
    first, second = (axis % array.ndim for axis in plane)
    if first == second:
        raise ValueError(f"rot90: the axes must be different, but are {axes}")
    turns = int(k % 4)
    mirrored = flip(array, [(), (second,), (first, second), (first,)][turns])
    return mirrored.swapaxes(first, second) if turns % 2 else mirrored


@keeps_type("a")
def rollaxis(a: Any, axis: SupportsIndex, start: SupportsIndex = 0) -> ndarray:
    """Return a view with `axis` moved to just before the axis `start`. `moveaxis` is easier to use."""
    array, before = as_operand(a), operator.index(start)
    source = normalize_axis(axis, array.ndim)
    if not -array.ndim <= before <= array.ndim:
        raise AxisError(f"rollaxis: start must be from {-array.ndim} to {array.ndim}, not {before}")
    if before < 0:
        before += array.ndim
    return moveaxis(array, source, before - (source < before))


@keeps_type("x")
def matrix_transpose(x: Any, /) -> ndarray:
    """Return a view with the last two axes exchanged."""
    return as_operand(x).mT


@also_a_method
@keeps_type("a")
def diagonal(a: Any, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1) -> ndarray:
    """Return a read-only view of the elements whose index on `axis2` is `offset` more than on `axis1`.

    Those two axes are removed, and the diagonal becomes the last.
    """
    array, shift = as_operand(a), operator.index(offset)
    if array.ndim < 2:
        raise ValueError(f"a diagonal requires an array of at least two dimensions, not of shape {array.shape}")
    plane = normalize_axis(axis1, array.ndim), normalize_axis(axis2, array.ndim)
    if plane[0] == plane[1]:
        raise ValueError("axis1 and axis2 cannot be the same")
    if has_gradient(array):
        return ROUTINES["tensor.diagonal"](array, shift, *plane)
    corner = moveaxis(array, plane, (-2, -1))[..., max(-shift, 0) :, max(shift, 0) :]
    shape, strides = corner.shape, corner.strides
    view = restride(corner, (*shape[:-2], min(shape[-2:])), (*strides[:-2], sum(strides[-2:])))
    view.setflags(write=False)
    return view


@also_a_method
def trace(
    a: Any,
    offset: SupportsIndex = 0,
    axis1: SupportsIndex = 0,
    axis2: SupportsIndex = 1,
    dtype: DTypeLike | None = None,
    out: Any = None,
) -> ndarray:
    """Return the sum along a `diagonal`."""
    return diagonal(as_array(a, out), offset, axis1, axis2).sum(-1, dtype, out)
