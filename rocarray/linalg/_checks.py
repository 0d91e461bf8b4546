"""What the routines of linalg require of their operands, and the types that they compute in."""

import functools
from typing import Any

import numpy
from numpy.linalg import LinAlgError

from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._routines.arithmetic import ufuncs


def matrices(name: str, a: Any) -> ndarray:
    """Return an operand as a matrix or a stack of them."""
    array: ndarray = as_operand(a)
    if array.ndim < 2:
        raise LinAlgError(f"linalg.{name}: the array must be at least two-dimensional, but has the shape {array.shape}")
    return array


def square_matrices(name: str, a: Any) -> ndarray:
    """Return an operand as a square matrix or a stack of them."""
    array = matrices(name, a)
    if array.shape[-2] != array.shape[-1]:
        raise LinAlgError(f"linalg.{name}: the last 2 dimensions must be square, but the shape is {array.shape}")
    return array


def common_type(*arrays: ndarray) -> numpy.dtype:
    """Return the one of LAPACK's four types that holds the operands. Integers count as float64."""
    return _common_type(*[array.dtype for array in arrays])


@functools.cache
def _common_type(*dtypes: numpy.dtype) -> numpy.dtype:
    for dtype in dtypes:
        if dtype.kind not in "biu" and dtype.char not in "fdFD":
            raise TypeError(f"array type {dtype} is unsupported in linalg: convert it with astype('float32')")
    return numpy.result_type(*(numpy.float64 if dtype.kind in "biu" else dtype for dtype in dtypes))


def real_type(dtype: numpy.dtype) -> numpy.dtype:
    """Return the type of the parts of one of LAPACK's types."""
    return numpy.dtype(dtype.char.lower())


def double_type(dtype: numpy.dtype) -> numpy.dtype:
    """Return float64 or complex128, whichever is of the same kind."""
    return numpy.promote_types(dtype, numpy.float64)


def is_finite(array: ndarray) -> bool:
    """Wait to learn whether every element is finite. Iterative routines may never return from one that is not."""
    return array.dtype.kind in "biu" or bool(ufuncs.isfinite(array).all())
