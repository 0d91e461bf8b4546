"""How the functions on series read their arguments."""

import operator
from typing import Any

from rocarray._core.construction import zeros
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import device_for


def natural(value: Any, name: str, least: int = 0) -> int:
    """Return a count or a degree as Python's integer."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if number < least:
        raise ValueError(f"{name} must be at least {least}, but is {number}")
    return number


def whole(value: Any, name: str, least: int) -> int:
    """Like `natural`, for an argument that may also be a float with a whole value."""
    if int(value) != value:
        raise ValueError(f"{name} must be a whole number, but is {value}")
    return natural(int(value), name, least)


def inexact(value: Any, *others: Any) -> ndarray:
    """Return an array of floats or complex numbers, with at least one axis, on the device of the other arguments."""
    array = as_operand(value, device_for(value, *others))
    array = array if array.ndim else array[None]
    return array.astype(float) if array.dtype.kind in "biu" else array


def padded(c: ndarray, length: int) -> ndarray:
    """Return a copy of a vector of coefficients, with zeros after them up to `length`."""
    result = zeros(length, c.dtype, device=c.device)
    result[: len(c)] = c
    return result
