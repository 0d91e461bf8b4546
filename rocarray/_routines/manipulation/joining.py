"""Arrays put together from other arrays, or from the parts of one."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy
from numpy.typing import DTypeLike

from rocarray._core import views
from rocarray._core.axes import along
from rocarray._core.caller import warn
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.joining import concatenate, rotate
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.subclassing import any_tensor
from rocarray._core.wrapping import keeps_type
from rocarray._routines import arguments
from rocarray._routines.manipulation.shape import atleast_3d

__all__ = [
    "append",
    "column_stack",
    "concat",
    "concatenate",
    "dstack",
    "hstack",
    "roll",
    "row_stack",
    "stack",
    "vstack",
]

concat = concatenate


def _operands(arrays: Sequence[Any], out: Any = None) -> list[ndarray]:
    if not hasattr(arrays, "__getitem__"):
        raise TypeError(f"arrays to stack must come in a sequence such as a list, not a {type(arrays).__name__}")
    arrays = list(arrays)
    device = find_device((arrays, out))
    # A tensor stays one even when nothing is recorded, so that a network has the same types in evaluation.
    return [array if any_tensor([array]) else as_operand(array, device) for array in arrays]


def stack(
    arrays: Sequence[Any],
    axis: SupportsIndex = 0,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> ndarray:
    """Join arrays of one shape along a new axis."""
    operands = _operands(arrays, out)
    if not operands:
        raise ValueError("need at least one array to stack")
    if len(shapes := {operand.shape for operand in operands}) > 1:
        raise ValueError(f"all input arrays must have the same shape, but they have the shapes {sorted(shapes)}")
    place = normalize_axis(axis, operands[0].ndim + 1)
    index = along(place, None)
    return concatenate([operand[index] for operand in operands], place, out, dtype=dtype, casting=casting)


def hstack(tup: Sequence[Any], *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> ndarray:
    """Join arrays along their second axis, or vectors end to end."""
    operands = [operand if operand.ndim else operand[None] for operand in _operands(tup)]
    return concatenate(operands, 0 if operands and operands[0].ndim == 1 else 1, dtype=dtype, casting=casting)


def vstack(tup: Sequence[Any], *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> ndarray:
    """Join arrays along their first axis, taking vectors as rows."""
    operands = [operand if operand.ndim > 1 else operand.reshape(1, operand.size) for operand in _operands(tup)]
    return concatenate(operands, 0, dtype=dtype, casting=casting)


def column_stack(tup: Sequence[Any]) -> ndarray:
    """Join arrays along their second axis, taking vectors as columns."""
    operands = [operand if operand.ndim > 1 else operand.reshape(operand.size, 1) for operand in _operands(tup)]
    return concatenate(operands, 1)


def dstack(tup: Sequence[Any]) -> ndarray:
    """Join arrays along their third axis, after `atleast_3d`."""
    return concatenate([atleast_3d(array) for array in _operands(tup)], 2)


def row_stack(tup: Sequence[Any], *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> ndarray:
    """Do what `vstack` does. NumPy has deprecated this name."""
    warn("`row_stack` is a deprecated name: use `vstack`", DeprecationWarning)
    return vstack(tup, dtype=dtype, casting=casting)


def append(arr: Any, values: Any, axis: SupportsIndex | None = None) -> ndarray:
    """Return a copy with `values` joined to the end of an axis. Without one, both are flattened."""
    return concatenate(arguments.operands(arr, values), axis)


@keeps_type("a")
def roll(a: Any, shift: Any, axis: Any = None) -> ndarray:
    """Return a copy with the elements moved on by `shift` along `axis`; those that leave the end enter at the start."""
    a = as_operand(a)
    if axis is None:
        return views.reshape(roll(views.ravel(a), shift, 0), a.shape)
    pairs: Any = [(shift, axis)]
    if type(shift) is not int or type(axis) is not int:
        pairs = numpy.broadcast(arguments.on_host(shift), axis)
        if pairs.ndim > 1:
            raise ValueError("'shift' and 'axis' should be scalars or 1D sequences")
    shape, shifts = a.shape, [0] * a.ndim
    for amount, given in pairs:
        place = normalize_axis(given, len(shape))
        shifts[place] = (shifts[place] + int(amount)) % max(shape[place], 1)
    return rotate(a, shifts)
