"""Converts between NumPy's stacks of matrices and LAPACK's, which are stored column by column.

A stack "in columns" is a C-contiguous array of the transposes, with one axis for the stack.
"""

import math
from typing import Any

import numpy

from rocarray._core.construction import blank, zeros
from rocarray._core.ndarray import ndarray
from rocarray._routines.arithmetic import ufuncs
from rocarray.linalg._dispatch import require_countable


def in_columns(a: ndarray, dtype: numpy.dtype, stack: tuple[int, ...] | None = None) -> ndarray:
    """Return a copy in columns, broadcast to the shape `stack`, for a routine to overwrite."""
    rows, columns = a.shape[-2:]
    stack = a.shape[:-2] if stack is None else stack
    require_countable(rows, columns)
    copy = blank((*stack, columns, rows), dtype, "C", a.device)
    copy[...] = a.mT
    return copy.reshape(math.prod(stack), columns, rows)


def hermitian_in_columns(a: ndarray, dtype: numpy.dtype) -> ndarray:
    """Like `in_columns`, with a real diagonal. LAPACK ignores its imaginary parts, and the GPUs' libraries need not."""
    columns, n = in_columns(a, dtype), a.shape[-1]
    if dtype.kind == "c":
        columns.reshape(len(columns), n * n).imag[:, :: n + 1] = 0
    return columns


def restacked(array: ndarray, stack: tuple[int, ...]) -> ndarray:
    """Return a view with the shape `stack` in place of the first axis."""
    return array.reshape(stack + array.shape[1:])


def in_rows(columns: ndarray, stack: tuple[int, ...]) -> ndarray:
    """Return a stack in columns as a C-contiguous array of the matrices."""
    return restacked(columns, stack).mT.astype(columns.dtype, "C", copy=False)


def for_each(columns: ndarray, *shape: int, dtype: Any = None) -> ndarray:
    """Return room for a vector, or a matrix in columns, for each matrix of a stack."""
    return blank((len(columns), *shape), columns.dtype if dtype is None else dtype, "C", columns.device)


def statuses(columns: ndarray) -> ndarray:
    """Return room for a routine's verdict on each matrix. An empty matrix gets no call, and counts as a success."""
    return for_each(columns, dtype="i4") if columns.size else zeros(len(columns), "i4", device=columns.device)


def any_failed(info: ndarray) -> bool:
    """Wait for a routine's verdicts."""
    return bool(info if info.size == 1 else info.any())


def rescale(columns: ndarray, axis: int | tuple[int, int] = (1, 2)) -> ndarray:
    """Divide each matrix, or with `axis=2` each column, by a power of two, and return those.

    The largest element becomes at least 1, and its square stays in range. LAPACK scales within its routines, and
    rocSOLVER does not: its divide and conquer merges eigenvalues that are close compared with 1, whatever the norm.
    """
    sizes = ufuncs.maximum(abs(columns.real), abs(columns.imag)) if columns.dtype.kind == "c" else abs(columns)
    exponents = ufuncs.frexp(sizes.max(axis=axis, keepdims=True, initial=0))[1]
    del sizes  # so that it is never stored
    limits = numpy.finfo(columns.dtype)
    shifts = (exponents - exponents.clip(1, limits.maxexp // 4)).clip(limits.minexp, None)
    scales = ufuncs.ldexp(columns.real.dtype.type(1), shifts)
    columns *= 1 / scales
    return scales
