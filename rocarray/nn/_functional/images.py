"""How convolution, pooling and batch normalization read their arguments."""

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

from rocarray._core.codegen.types import FLOATS
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.ndarray import ndarray

Sizes: TypeAlias = int | Sequence[int]


def per_axis(name: str, what: str, value: Any, rank: int, least: int) -> tuple[int, ...]:
    """Return an integer for each axis of an image, given one for all or one for each."""
    try:
        sizes = tuple(map(operator.index, value)) if isinstance(value, tuple | list) else (operator.index(value),)
    except TypeError:
        raise TypeError(f"{name}: {what} must be an integer or a tuple of integers, not {value!r}") from None
    if len(sizes) not in (1, rank):
        raise ValueError(f"{name}: {what} must have one value, or one for each of {rank} axes, not {value!r}")
    if min(sizes) < least:
        raise ValueError(f"{name}: {what} must be at least {least}, not {value!r}")
    if max(sizes) >= 2**48:
        raise ValueError(f"{name}: {what} is too large: {value!r}")
    return sizes * rank if len(sizes) == 1 else sizes


def on_one_device(name: str, required: tuple[str, ...] = ("input",), **operands: Any) -> list[Any]:
    """Return floating-point arrays and tensors as they are, and host data on their device. None stays None."""
    device = next((each.device for each in operands.values() if isinstance(each, ndarray)), None)
    arrays = []
    for what, operand in operands.items():
        if operand is None and what in required:
            raise TypeError(f"{name}: {what} must be an array, not None")
        if operand is not None:
            if not isinstance(operand, ndarray):
                operand = as_operand(operand, device or find_device(operand))
            device = device or operand.device
            if operand.device is not device:
                raise ValueError(f"{name}: {what} is on {operand.device}, but the input is on {device}: use .to()")
            if operand.dtype.char not in FLOATS:
                raise TypeError(f"{name}: {what} must have a floating-point type, not {operand.dtype}")
        arrays.append(operand)
    return arrays


def is_batched(name: str, input: Any, rank: int) -> bool:
    """Return whether the input has an axis for the batch before its channels."""
    if input.ndim not in (rank + 1, rank + 2):
        raise ValueError(
            f"{name}: the input must have {rank + 2} axes, or {rank + 1} without a batch, not the shape {input.shape}"
        )
    if 0 in input.shape[-rank:]:
        raise ValueError(f"{name}: an input of shape {input.shape} has empty images")
    return input.ndim == rank + 2


def lifted(array: Any, rank: int) -> Any:
    """Return a view of a plain array as a batch of images with at least two axes."""
    if array.ndim == rank + 1:
        array = array[None]
    return array[:, :, None] if rank == 1 else array


def lowered(array: Any, rank: int, batched: bool) -> Any:
    """Undo `lifted`."""
    if rank == 1:
        array = array[:, :, 0]
    return array if batched else array[0]
