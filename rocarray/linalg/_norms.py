"""Norms, condition numbers and ranks."""

import math
from typing import Any

import numpy
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from rocarray._core.construction import to_scalar
from rocarray._core.conversion import as_operand
from rocarray._core.hints import AxisLike
from rocarray._core.layout import normalize_axes, normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.subclassing import has_gradient, without_gradient
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.arguments import inexact, widened
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.manipulation.shape import moveaxis
from rocarray.linalg._checks import matrices, square_matrices
from rocarray.linalg._decompositions import svd, svdvals
from rocarray.linalg._factors import inverse_where_possible

__all__ = ["cond", "matrix_norm", "matrix_rank", "norm", "vector_norm"]


def _squares(x: ndarray) -> ndarray:
    return x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x


def _root(total: ndarray, order: float = 2) -> ndarray:
    if has_gradient(total):  # the root's slope is infinite at zero, where a norm's gradient is taken to be zero
        is_zero = total == 0
        total = where(is_zero, 1, total)
        return where(is_zero, 0, ufuncs.sqrt(total) if order == 2 else total ** (1 / order))
    return ufuncs.sqrt(total) if order == 2 else total ** (1 / order)


def _vector_norm(x: ndarray, order: Any, axes: tuple[int, ...], keepdims: bool) -> ndarray:
    if isinstance(order, str):
        raise ValueError(f"linalg.norm: invalid norm order {order!r} for vectors")
    order = 2 if order is None else float(order)
    if order == 2:
        return _root(_squares(x).sum(axes, keepdims=keepdims))
    if order == math.inf:
        return abs(x).max(axes, keepdims=keepdims, initial=0)
    if order == -math.inf:
        return abs(x).min(axes, keepdims=keepdims)
    if order == 0:
        return (x != 0).sum(axes, x.real.dtype, keepdims=keepdims)
    if order == 1:
        return abs(x).sum(axes, keepdims=keepdims)
    return _root((abs(x) ** order).sum(axes, keepdims=keepdims), order)


def _matrix_norm(x: ndarray, order: Any, down: int, across: int) -> ndarray:
    if order in (None, "fro", "f"):
        return _vector_norm(x, 2, (down, across), False)
    x = moveaxis(x, (down, across), (-2, -1))
    if order == "nuc":
        return svdvals(x).sum(-1)
    if order in (2, -2):
        sizes = svdvals(x)
    elif order in (1, -1):
        sizes = abs(x).sum(-2)
    elif order in (math.inf, -math.inf):
        sizes = abs(x).sum(-1)
    else:
        raise ValueError(f"linalg.norm: invalid norm order {order!r} for matrices")
    return sizes.max(-1, initial=0) if order > 0 else sizes.min(-1)


def norm(x: ArrayLike, ord: Any = None, axis: AxisLike | None = None, keepdims: bool = False) -> ndarray:
    """Return the norm of vectors along one axis, or of matrices along two.

    `ord` is any number for vectors, and "fro", "nuc", ±1, ±2 or ±inf for matrices. With neither it nor `axis`, the
    result is the Euclidean norm of all the elements.
    """
    array = inexact(as_operand(x))
    axes: Any = tuple(range(array.ndim)) if axis is None else axis
    if axis is None and (ord is None or (ord, array.ndim) in (("fro", 2), ("f", 2), (2, 1))):
        squares = _squares(widened(array))  # as in a dot product
        return _root(squares.sum(keepdims=keepdims).astype(array.real.dtype, copy=False))
    if not isinstance(axes, tuple):
        try:
            axes = (int(axes),)
        except (TypeError, ValueError):
            raise TypeError(f"linalg.norm: axis must be None, an integer or a tuple of them, not {axis!r}") from None
    if len(axes) == 1:
        return _vector_norm(array, ord, axes, keepdims)
    if len(axes) != 2:
        raise ValueError(f"linalg.norm: a norm is taken along one axis or two, not {len(axes)}")
    down, across = (normalize_axis(each, array.ndim) for each in axes)
    if down == across:
        raise ValueError(f"linalg.norm: duplicate axes {axes}")
    result = _matrix_norm(array, ord, down, across)
    if keepdims:
        return result.reshape([1 if each in (down, across) else extent for each, extent in enumerate(array.shape)])
    return result


def vector_norm(x: ArrayLike, /, *, axis: AxisLike | None = None, keepdims: bool = False, ord: Any = 2) -> ndarray:
    """Return the norm of the vectors that lie along any number of axes, by default all."""
    array = inexact(as_operand(x))
    axes = tuple(range(array.ndim)) if axis is None else normalize_axes(axis, array.ndim)
    return _vector_norm(array, ord, axes, keepdims)


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: Any = "fro") -> ndarray:
    """Return the norm of each matrix in the last two axes."""
    return norm(x, ord, (-2, -1), keepdims)


def cond(x: ArrayLike, p: Any = None) -> ndarray:
    """Return the condition number of each matrix in the norm `p`, by default 2. A singular matrix's is inf."""
    array = matrices("cond", x)
    if 0 in array.shape[-2:]:
        raise LinAlgError("linalg.cond is not defined on empty arrays")
    has_nan = ufuncs.isnan(array).any(axis=(-2, -1))
    array = where(has_nan[..., None, None], array.dtype.type(0), array)
    if p in (None, 2, -2):
        values = svdvals(array)
        ratio = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
    else:
        inverse, singular = inverse_where_possible(square_matrices("cond", array))
        if p == "nuc":  # the SVD refuses NaNs, and gives one for an infinity
            inverse = where(ufuncs.isnan(inverse), math.inf, inverse)
        ratio = where(singular, math.inf, matrix_norm(array, ord=p) * matrix_norm(inverse, ord=p))
    return to_scalar(where(has_nan, math.nan, where(ufuncs.isnan(ratio), math.inf, ratio)))


def matrix_rank(
    A: ArrayLike, tol: ArrayLike | None = None, hermitian: bool = False, *, rtol: ArrayLike | None = None
) -> Any:
    """Count each matrix's singular values above `tol`, or above `rtol` times the largest.

    By default `rtol` is the type's epsilon times the longer side.
    """
    if tol is not None and rtol is not None:
        raise ValueError("linalg.matrix_rank: tol and rtol cannot both be given")
    array = without_gradient(as_operand(A))
    if array.ndim < 2:
        return int(array.any())
    values = svd(array, compute_uv=False, hermitian=hermitian)
    if tol is not None:
        cutoff = as_operand(tol, array.device)[..., None]
    elif rtol is not None:
        cutoff = values[..., :1] * as_operand(rtol, array.device)[..., None]
    else:
        cutoff = values[..., :1] * (max(array.shape[-2:]) * numpy.finfo(values.dtype).eps)
    return (values > cutoff).sum(axis=-1)
