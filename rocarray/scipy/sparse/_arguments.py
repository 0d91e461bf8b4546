"""Reads what sparse routines are given: types, shapes, axes and operands."""

import operator
import sys
from collections.abc import Sequence
from numbers import Number
from typing import Any

import numpy

from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device
from rocarray._core.subclassing import plain

_VALUE_TYPES = "?bBhHiIlLqQfdFD"


class SparseWarning(Warning):
    """The base of the warnings about sparse matrices."""


class SparseEfficiencyWarning(SparseWarning):
    """An operation rebuilds a whole matrix, or makes a dense one."""


def value_type(dtype: Any) -> numpy.dtype:
    """The dtype, if SciPy's sparse matrices and the devices both have it."""
    dtype = numpy.dtype(dtype)
    if dtype.char not in _VALUE_TYPES:
        raise ValueError(
            f"sparse matrices do not support dtype {dtype}: they hold bool, integers, float32, float64, complex64 and "
            "complex128"
        )
    return dtype.newbyteorder("=")


def on_device(value: Any, device: Device) -> ndarray:
    """An operand as a plain array on this device. Host data is sent there."""
    if not isinstance(value, ndarray):
        value = as_operand(value, device)
    if value.device != device:
        raise ValueError(f"a sparse matrix on {device} cannot be used with an array on {value.device}")
    return plain(value)


def is_scalar(value: object) -> bool:
    return isinstance(value, Number | numpy.bool_) or (isinstance(value, ndarray | numpy.ndarray) and value.ndim == 0)


def is_integer(value: Any) -> bool:
    if isinstance(value, ndarray | numpy.ndarray):
        return value.ndim == 0 and value.dtype.kind in "iu"
    return hasattr(value, "__index__")


def is_scipys(value: object) -> bool:
    """Whether it is a sparse array or matrix of SciPy's, which is not imported for that."""
    module = sys.modules.get("scipy.sparse")
    return module is not None and module.issparse(value)


def read_shape(shape: Any, ranks: tuple[int, ...]) -> tuple[int, ...]:
    extents = (operator.index(shape),) if is_integer(shape) else tuple(map(operator.index, shape))
    if len(extents) not in ranks:
        raise ValueError(f"the shape must have {' or '.join(map(str, ranks))} dimensions, but is {extents}")
    if not all(0 <= extent < 2**63 for extent in extents):
        raise ValueError(f"the shape's elements cannot be negative or past int64, but are {extents}")
    return extents


def as_extents(shape: Sequence[int]) -> tuple[int, int]:
    """The rows and columns of a shape. A vector is one row."""
    return shape[0] if len(shape) == 2 else 1, shape[-1]


def read_axis(axis: Any, ndim: int) -> int | None:
    """The one axis of a matrix that is reduced, or None for all."""
    if axis is None:
        return None
    given = axis if isinstance(axis, tuple) else (axis,)
    if not all(map(is_integer, given)):
        raise TypeError(f"axis must be an integer or a tuple of integers, not {axis!r}")
    axes = {operator.index(each) % ndim for each in given if -ndim <= each < ndim}
    if not axes or len(axes) < len(given):
        raise ValueError(f"axis {axis!r} is empty, repeated or out of range for {ndim} dimensions")
    return None if len(axes) == ndim else axes.pop()
