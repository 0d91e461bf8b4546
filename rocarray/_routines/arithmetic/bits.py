"""Bits packed into bytes, and the order of an element's bytes."""

import operator
from typing import Any, SupportsIndex

from numpy.typing import ArrayLike

from rocarray._core import upcalls
from rocarray._core.construction import blank, is_scalar, to_scalar
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import with_axis
from rocarray._routines.manipulation.shape import moveaxis

__all__ = ["packbits", "unpackbits"]

# Eight flags are the bytes of one little-endian word, and a product moves all their bits at once.
_EACH_BYTE = 0x0101010101010101
_DIAGONAL = 0x8040201008040201  # bit k of byte k
_GATHER_LITTLE = 0x0102040810204080  # bit 7 - k of byte k


def _is_little(bitorder: str) -> bool:
    if not isinstance(bitorder, str):
        raise TypeError(f"bitorder must be a str, not {type(bitorder).__name__}")
    if not bitorder.startswith(("l", "b")):
        raise ValueError(f"bitorder must be either 'little' or 'big', not {bitorder!r}")
    return bitorder[0] == "l"


def _bytes_like(array: ndarray, axis: int, length: int) -> ndarray:
    shape = (*array.shape[:axis], length, *array.shape[axis + 1 :])
    return blank(shape, "uint8", "F" if array.flags.fnc else "C", array.device)


def packbits(a: ArrayLike, /, axis: SupportsIndex | None = None, bitorder: str = "big") -> ndarray:
    """Pack whether each element is nonzero into bytes, eight along an axis to each. The last is filled with zeros."""
    array, place = with_axis(as_operand(a), axis, scalar_is_vector=True)
    if array.dtype.kind not in "biu":
        raise TypeError(f"packbits: expected an array of integers or booleans, not of {array.dtype}")
    gather = _GATHER_LITTLE if _is_little(bitorder) else _DIAGONAL
    bits = moveaxis(array, place, -1)
    length = bits.shape[-1]
    result = _bytes_like(array, place, -(-length // 8))
    if result.size:
        flags = blank((*bits.shape[:-1], length + -length % 8), bool, None, array.device)
        flags[..., :length] = bits != 0
        flags[..., length:] = False
        moveaxis(result, place, -1)[...] = flags.view("uint64") * gather >> 56
    return result


def unpackbits(
    a: ArrayLike, /, axis: SupportsIndex | None = None, count: SupportsIndex | None = None, bitorder: str = "big"
) -> ndarray:
    """Return each byte as eight zeros and ones along an axis.

    `count` is how many to keep, with zeros past the last byte, or if it is negative how many to leave off.
    """
    array, place = with_axis(as_operand(a), axis, scalar_is_vector=True)
    if array.dtype != "uint8":
        raise TypeError(f"unpackbits: expected an array of uint8, not of {array.dtype}")
    little, present = _is_little(bitorder), 8 * array.shape[place]
    length = present if count is None else operator.index(count)
    if length < -present:
        raise ValueError(f"unpackbits: count={length} leaves off more than the {present} bits that there are")
    length += present * (length < 0)
    result = _bytes_like(array, place, length)
    packed, target = moveaxis(array, place, -1).astype("uint64", "C"), moveaxis(result, place, -1)
    # The wanted bit reaches the top of each byte: by a carry, or by shifts of nine places.
    tops = (packed * _EACH_BYTE & _DIAGONAL) + 0x7F * _EACH_BYTE if little else packed * _DIAGONAL
    if packed.size:
        target[..., :present] = (tops >> 7 & _EACH_BYTE).view("uint8")[..., :length]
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
