"""Bits packed into bytes, and the order of an element's bytes."""

import operator
from typing import Any, SupportsIndex

from numpy.typing import ArrayLike

from rocarray._core import upcalls
from rocarray._core.construction import blank, is_scalar, to_scalar
from rocarray._core.conversion import as_operand
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.strided import positions
from rocarray._routines import ufuncs
from rocarray._routines.shape import moveaxis

__all__ = ["packbits", "unpackbits"]


def _lines(array: ndarray, axis: SupportsIndex | None) -> tuple[ndarray, int]:
    """The array, flattened if there is no axis, and the axis along which the bits run."""
    if axis is None or array.ndim == 0:
        array = array.reshape(-1)
    return array, 0 if axis is None else normalize_axis(axis, array.ndim)


def _shifts(bitorder: str, beside: ndarray) -> ndarray:
    """The place in a byte of each of its eight bits."""
    if not isinstance(bitorder, str):
        raise TypeError(f"bitorder must be a str, not {type(bitorder).__name__}")
    if not bitorder.startswith(("l", "b")):
        raise ValueError(f"bitorder must be either 'little' or 'big', not {bitorder!r}")
    step, start = (1, 0) if bitorder[0] == "l" else (-1, 7)
    return positions(beside.device, (8,), (step,), start).astype("uint8")


def _bytes_like(array: ndarray, axis: int, length: int) -> ndarray:
    shape = (*array.shape[:axis], length, *array.shape[axis + 1 :])
    return blank(shape, "uint8", "F" if array.flags.fnc else "C", array.device)


def packbits(a: ArrayLike, /, axis: SupportsIndex | None = None, bitorder: str = "big") -> ndarray:
    """Pack whether each element is nonzero into bytes, eight along an axis to each. The last is filled with zeros."""
    array, place = _lines(as_operand(a), axis)
    if array.dtype.kind not in "biu":
        raise TypeError(f"packbits: expected an array of integers or booleans, not of {array.dtype}")
    shifts, (whole, rest) = _shifts(bitorder, array), divmod(array.shape[place], 8)
    result = _bytes_like(array, place, whole + (rest > 0))
    bits, target = moveaxis(array, place, -1), moveaxis(result, place, -1)
    groups = bits[..., : 8 * whole].reshape(*bits.shape[:-1], whole, 8)
    ufuncs.left_shift(groups != 0, shifts).sum(-1, "uint8", target[..., :whole])
    if rest:
        ufuncs.left_shift(bits[..., 8 * whole :] != 0, shifts[:rest]).sum(-1, "uint8", target[..., whole])
    return result


def unpackbits(
    a: ArrayLike, /, axis: SupportsIndex | None = None, count: SupportsIndex | None = None, bitorder: str = "big"
) -> ndarray:
    """Return each byte as eight zeros and ones along an axis.

    `count` is how many to keep, with zeros past the last byte, or if it is negative how many to leave off.
    """
    array, place = _lines(as_operand(a), axis)
    if array.dtype != "uint8":
        raise TypeError(f"unpackbits: expected an array of uint8, not of {array.dtype}")
    shifts, present = _shifts(bitorder, array), 8 * array.shape[place]
    length = present if count is None else operator.index(count)
    if length < -present:
        raise ValueError(f"unpackbits: count={length} leaves off more than the {present} bits that there are")
    length += present * (length < 0)
    result = _bytes_like(array, place, length)
    packed, target = moveaxis(array, place, -1), moveaxis(result, place, -1)
    whole, rest = divmod(min(length, present), 8)
    groups = target[..., : 8 * whole].reshape(*target.shape[:-1], whole, 8, copy=False)
    ufuncs.bitwise_and(packed[..., :whole, None] >> shifts, 1, out=groups)
    if rest:
        ufuncs.bitwise_and(packed[..., whole, None] >> shifts[:rest], 1, out=target[..., 8 * whole :])
    target[..., present:] = 0
    return result


def _byteswap(array: ndarray, inplace: bool = False) -> Any:
    """Do what `ndarray.byteswap` does. The parts of a complex number are swapped each by itself."""
    if inplace and not array.flags.writeable:
        raise ValueError("array to be byte-swapped is read-only")
    result = array if inplace else array[...].copy("A")
    for part in (result.real, result.imag) if array.dtype.kind == "c" else (result,):
        octets = part[..., None].view("uint8")
        octets[...] = octets[..., ::-1]
    return to_scalar(result) if is_scalar(array) else result


upcalls.ROUTINES["ndarray.byteswap"] = _byteswap
