"""What the functions share for reading their operands."""

from typing import Any

import numpy

from rocarray._core.construction import asarray, blank
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray.nn._autograd import changeable
from rocarray.random import get_bit_generator
from rocarray.random._draws import draw_floats


def operand(value: Any, like: ndarray | None = None) -> ndarray:
    """Return an array or tensor as it is, and copy host data to the device of `like`."""
    return value if isinstance(value, ndarray) else asarray(value, device=None if like is None else like.device)


def floats(name: str, value: Any, like: ndarray | None = None) -> ndarray:
    """Do what `operand` does, for what must be real floating-point numbers."""
    array = operand(value, like)
    if dtype_kind(array.dtype) != "f":
        raise TypeError(f"{name} takes floating-point numbers, not {array.dtype}: use .astype('float32')")
    return array


def to_change(value: Any) -> ndarray:
    """Return the operand of a function that was given `inplace=True`."""
    if not isinstance(value, ndarray):
        raise TypeError(f"inplace=True needs a rocarray array to change, not {type(value).__name__}")
    return changeable(value)


def indices_below(name: str, what: str, value: Any, count: int, like: ndarray, ignored: int | None = None) -> ndarray:
    """Return integers that are in `range(count)` or equal `ignored`. If they are on a device, this waits for it."""
    indices: Any = value if isinstance(value, ndarray) else numpy.asarray(value)
    if indices.dtype.kind not in "iu":
        raise TypeError(f"{name}: each {what} must be an integer, not {indices.dtype}")
    outside = (indices < 0) | (indices >= count)
    if ignored is not None:
        outside = outside & (indices != ignored)
    if outside.any():
        raise IndexError(f"{name}: the {what} {int(indices[outside][0])} is out of range, 0 to {count - 1}")
    return operand(indices, like)


def draw_like(sampler: str, like: ndarray) -> ndarray:
    """Draw from the shared stream, with the shape and device of `like`: float64 for float64, and otherwise float32."""
    if dtype_kind(like.dtype) != "f":
        raise TypeError(f"random values need a floating-point array, not one of {like.dtype}")
    out = blank(like.shape, numpy.float64 if like.itemsize == 8 else numpy.float32, "C", like.device)
    return draw_floats(get_bit_generator(), sampler, (), None, out.dtype, out)
