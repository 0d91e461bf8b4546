"""Norms of sparse matrices, and of their rows and columns."""

import math
from typing import Any

from rocarray import ndarray, sqrt
from rocarray.scipy.sparse._arguments import is_integer, read_axis
from rocarray.scipy.sparse._base import issparse
from rocarray.scipy.sparse.linalg import _iteration
from rocarray.scipy.sparse.linalg._eigenvalues import eigsh
from rocarray.scipy.sparse.linalg._operators import aslinearoperator


def norm(x: Any, ord: Any = None, axis: Any = None) -> ndarray:
    """Return a norm of a sparse matrix, or those of its vectors along an axis, as `linalg.norm` defines them."""
    if not issparse(x):
        raise TypeError("sparse.linalg.norm: the input is not sparse. Use rocarray.linalg.norm")
    x = x.tocsr().astype(x.dtype if x.dtype.kind in "fc" else "d", copy=False)
    read_axis(axis, x.ndim)
    axes = tuple(range(x.ndim)) if axis is None else (axis,) if is_integer(axis) else axis
    if len(axes) == x.ndim and ord in (None, "f", "fro"):
        return _iteration.norm(x._rows().values)
    return _vector_norms(abs(x), ord, axes[0]) if len(axes) == 1 else _matrix_norm(x, ord, *axes)


def _vector_norms(sizes: Any, ord: Any, axis: int) -> ndarray:
    if isinstance(ord, str):
        raise ValueError(f"sparse.linalg.norm: {ord!r} is no order of a vector norm")
    if ord in (math.inf, -math.inf):
        extremes = sizes.max(axis) if ord > 0 else sizes.min(axis)
        return (extremes.toarray() if issparse(extremes) else extremes).ravel()
    if ord == 0:
        return sizes.count_nonzero(axis).ravel()
    power = 2 if ord is None else ord
    return (sizes.power(power).sum(axis) ** (1 / power)).ravel()


def _matrix_norm(x: Any, ord: Any, row_axis: int, column_axis: int) -> ndarray:
    if ord == 2:
        if min(x.shape) <= 1:
            return norm(x)
        A = aslinearoperator(x)
        return sqrt(abs(eigsh(A.H @ A, 1, return_eigenvectors=False)[0]))
    if ord not in (1, -1, math.inf, -math.inf):
        error = NotImplementedError if ord == -2 else ValueError
        raise error(f"sparse.linalg.norm: there is no matrix norm of order {ord!r}")
    sums = abs(x).sum(row_axis if abs(ord) == 1 else column_axis)
    return sums.max() if ord > 0 else sums.min()
