"""The derivatives of views, copies and joins: the steps from which the routines that rearrange arrays are built."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from rocarray._core import joining, views
from rocarray._core.axes import along, inverse_order
from rocarray._core.construction import blank
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.layout import normalize_axes, normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device
from rocarray._core.storage import announce_pieces
from rocarray.nn._autograd.tracking import track, unchanged, values
from rocarray.nn._autograd.writing import store

_UNCHANGED = (unchanged,)


def _letter(array: ndarray, order: str | None) -> str:
    letter = (order or "C").upper()
    return letter if letter != "A" else "F" if array.flags.fnc else "C"


def copy(tensor: Any, dtype: Any, order: Any) -> Any:
    return track(values(tensor).astype(dtype, order), "copy", (tensor,), _UNCHANGED)


def move(tensor: Any, device: Device, non_blocking: bool) -> Any:
    return track(values(tensor).to(device, non_blocking), "to", (tensor,), (ndarray.to,), (tensor.device,))


def broadcast_to(tensor: Any, shape: Any) -> Any:
    return track(views.broadcast_to(values(tensor), shape), "broadcast_to", (tensor,), _UNCHANGED)


def transpose(tensor: Any, axes: Any) -> Any:
    result = views.transpose(values(tensor), axes)
    back = None if axes is None else inverse_order(normalize_axes(axes, tensor.ndim))
    return track(result, "transpose", (tensor,), (views.transpose,), (back,))


def swap_axes(tensor: Any, first: Any, second: Any) -> Any:
    result = views.swap_axes(values(tensor), first, second)
    return track(result, "swapaxes", (tensor,), (views.swap_axes,), (first, second))


def squeeze(tensor: Any, axis: Any) -> Any:
    return track(views.squeeze(values(tensor), axis), "squeeze", (tensor,), (views.reshape,), (tensor.shape,))


def expand_dims(tensor: Any, axis: Any) -> Any:
    return track(views.expand_dims(values(tensor), axis), "expand_dims", (tensor,), (views.reshape,), (tensor.shape,))


def reshape(tensor: Any, shape: Any, order: Any, copy: bool | None) -> Any:
    array = values(tensor)
    result = views.reshape(array, shape, order, copy)
    return track(result, "reshape", (tensor,), (views.reshape,), (array.shape, _letter(array, order)))


def ravel(tensor: Any, order: Any, copy: bool) -> Any:
    array = values(tensor)
    result, letter = views.ravel(array, order, copy), _letter(array, order)
    if letter != "K":
        return track(result, "ravel", (tensor,), (views.reshape,), (array.shape, letter))
    return track(result, "ravel", (tensor,), (_unravel_by_steps,), (array.shape, array.strides))


def _unravel_by_steps(g: Any, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
    if any(extent > 1 and not step for extent, step in zip(shape, strides, strict=True)):
        raise RuntimeError("ravel has no derivative for a broadcast array in order 'K': use order 'C'")
    axes = sorted(range(len(shape)), key=lambda axis: -abs(strides[axis]))
    return g.reshape([shape[axis] for axis in axes]).transpose(inverse_order(axes))


def rotate(tensor: Any, shifts: list[int]) -> Any:
    back = [-shift % max(extent, 1) for shift, extent in zip(shifts, tensor.shape, strict=True)]
    return track(joining.rotate(values(tensor), shifts), "roll", (tensor,), (joining.rotate,), (back,))


def _part(key: tuple[Any, ...], g: Any) -> Any:
    return g[key]


def concatenate(arrays: Sequence[Any], axis: Any, out: Any, dtype: Any, casting: str) -> Any:
    device = find_device(arrays)
    operands = tuple(as_operand(array, device) for array in arrays)
    if axis is None:
        operands, axis = tuple(views.ravel(operand) for operand in operands), 0
    result = joining.concatenate([values(operand) for operand in operands], axis, dtype=dtype, casting=casting)
    axis = normalize_axis(axis, result.ndim)
    edges = itertools.accumulate((operand.shape[axis] for operand in operands), initial=0)
    pullbacks = tuple(functools.partial(_part, along(axis, slice(*ends))) for ends in itertools.pairwise(edges))
    return store("concatenate", track(result, "concatenate", operands, pullbacks), out, casting)


def assemble(pieces: list[tuple[tuple[int, ...], Any]], shape: tuple[int, ...], dtype: Any, device: Device) -> Any:
    """Make an array from nested sequences: each piece comes with its index in the whole."""
    result = blank(shape, dtype, None, device)
    announce_pieces(result, len(pieces))
    for index, piece in pieces:
        result[(*index, ...)] = values(piece)
    pullbacks = tuple(functools.partial(_part, (*index, ...)) for index, _ in pieces)
    return track(result, "array", tuple(piece for _, piece in pieces), pullbacks)


RULES = (
    assemble, broadcast_to, concatenate, copy, expand_dims, move, ravel, reshape, rotate, squeeze, swap_axes, transpose
)  # fmt: skip
