"""Matrices with a structure, built from their parts."""

import numpy
from numpy.typing import ArrayLike

import rocarray as xp
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import operands
from rocarray._routines.manipulation.strides import sliding_window_view


def block_diag(*arrs: ArrayLike) -> ndarray:
    """Return the matrix that has these along its diagonal, and zeros elsewhere. A vector counts as a row."""
    blocks = [xp.atleast_2d(block) for block in operands(*arrs or [[]])]
    stack = numpy.broadcast_shapes(*(block.shape[:-2] for block in blocks))
    shape = [sum(block.shape[axis] for block in blocks) for axis in (-2, -1)]
    dtype = numpy.result_type(*(block.dtype for block in blocks))
    result, row, column = xp.zeros((*stack, *shape), dtype, device=blocks[0].device), 0, 0
    for block in blocks:
        m, n = block.shape[-2:]
        result[..., row : row + m, column : column + n] = block
        row, column = row + m, column + n
    return result


def toeplitz(c: ArrayLike, r: ArrayLike | None = None) -> ndarray:
    """Return the matrix with constant diagonals whose first column is `c`, and whose first row is `r` from `r[1]` on.

    By default `r` is the conjugate of `c`. Further axes, before the last, make a stack.
    """
    column, row = map(xp.atleast_1d, operands(c, c if r is None else r))
    stack, m, n = numpy.broadcast_shapes(column.shape[:-1], row.shape[:-1]), column.shape[-1], row.shape[-1]
    dtype = numpy.result_type(column.dtype, row.dtype)
    if m == 0 or n == 0:
        return xp.empty((*stack, m, n), dtype, device=column.device)
    diagonals = xp.empty((*stack, m + n - 1), dtype, device=column.device)
    diagonals[..., :m] = column[..., ::-1]
    diagonals[..., m:] = row[..., 1:].conj() if r is None else row[..., 1:]
    return sliding_window_view(diagonals, n, axis=-1)[..., ::-1, :].copy()
