"""Linear equations, inverses and least squares."""

import math
import operator
from collections.abc import Sequence

import numpy
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from rocarray._core.construction import blank
from rocarray._core.conversion import as_operand
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import ABSENT
from rocarray._core.subclassing import any_tensor, has_gradient
from rocarray._core.ufuncs.ufunc import where
from rocarray._core.upcalls import ROUTINES
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import operands
from rocarray.linalg import _factors, _spectra
from rocarray.linalg._checks import common_type, double_type, is_finite, matrices, square_matrices
from rocarray.linalg._decompositions import svd

__all__ = ["inv", "lstsq", "pinv", "solve", "tensorinv", "tensorsolve"]


@keeps_type("b")
def solve(a: ArrayLike, b: ArrayLike) -> ndarray:
    """Return the x for which `a @ x` is `b`. A singular matrix raises LinAlgError.

    `b` is a vector only if it has one axis. Otherwise it is a stack of matrices, which is broadcast with `a`.
    """
    left, right = operands(a, b)
    square_matrices("solve", left)
    if right.ndim == 0 or right.shape[max(right.ndim - 2, 0)] != left.shape[-1]:
        raise ValueError(f"linalg.solve: mismatch between the shapes of a, {left.shape}, and of b, {right.shape}")
    return (ROUTINES["tensor.solve"] if any_tensor((left, right)) else _factors.solve)(left, right)


@keeps_type("a")
def inv(a: ArrayLike) -> ndarray:
    """Return the inverse of each matrix. A singular one raises LinAlgError."""
    array = square_matrices("inv", a)
    return (ROUTINES["tensor.inv"] if has_gradient(array) else _factors.inv)(array)


def tensorsolve(a: ArrayLike, b: ArrayLike, axes: Sequence[int] | None = None) -> ndarray:
    """Return the x for which `tensordot(a, x, x.ndim)` is `b`. The `axes` of `a` are first moved to its end."""
    left, right = operands(a, b)
    if axes is not None:
        last = [normalize_axis(axis, left.ndim) for axis in axes]
        left = left.transpose([axis for axis in range(left.ndim) if axis not in last] + last)
    shape = left.shape[right.ndim - left.ndim :]
    n = math.prod(shape)
    if left.size != n * n:
        raise LinAlgError(f"linalg.tensorsolve: the shape {left.shape} is not square when cut after {right.ndim} axes")
    return solve(left.reshape(n, n), right.reshape(-1)).reshape(shape)


def tensorinv(a: ArrayLike, ind: int = 2) -> ndarray:
    """Return the inverse of `a` under `tensordot(inverse, a, ind)`."""
    array = as_operand(a)
    if operator.index(ind) <= 0:
        raise ValueError(f"linalg.tensorinv: ind must be positive, not {ind}")
    first, last = array.shape[:ind], array.shape[ind:]
    return inv(array.reshape(math.prod(last), -1)).reshape(last + first)


def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """Return the shortest x that minimizes `|b - a @ x|`, the squared residuals, the rank and the singular values.

    Singular values up to `rcond` times the largest count as zero. The residuals are empty unless `a` is tall and has
    full rank.
    """
    left, right = operands(a, b)
    if left.ndim != 2 or right.ndim not in (1, 2) or len(left) != len(right):
        raise LinAlgError(
            f"linalg.lstsq: incompatible dimensions {left.shape} and {right.shape}: "
            "a must be two-dimensional, and b a vector or a matrix with as many rows"
        )
    common_type(left, right)
    if not is_finite(left):
        raise LinAlgError("SVD did not converge in Linear Least Squares: the matrix has an element that is not finite")
    return _spectra.lstsq(left, right, math.ulp(1) * max(left.shape) if rcond is None else float(rcond))


@keeps_type("a")
def pinv(
    a: ArrayLike, rcond: ArrayLike | None = None, hermitian: bool = False, *, rtol: ArrayLike | None = ABSENT
) -> ndarray:
    """Return the pseudo-inverse of each matrix.

    Singular values up to `rcond` (or `rtol`) times the largest count as zero. That is 1e-15 by default, and with
    `rtol=None` the type's epsilon times the longer side.
    """
    if rcond is not None and rtol is not ABSENT:
        raise ValueError("linalg.pinv: rcond and rtol cannot both be given")
    array = matrices("pinv", a)
    *stack, m, n = array.shape
    if m * n == 0:
        return blank((*stack, n, m), array.dtype, "C", array.device)
    dtype = common_type(array)
    if rcond is None:
        rcond = 1e-15 if rtol is ABSENT else max(m, n) * numpy.finfo(dtype).eps if rtol is None else rtol
    # The default cutoff is below float32's rounding errors.
    u, values, vh = svd(array.astype(double_type(dtype), copy=False), full_matrices=False, hermitian=hermitian)
    kept = values > as_operand(rcond, array.device)[..., None] * values[..., :1]
    weighted = where(kept, 1 / values, 0)[..., None] * u.mT.conj()
    return (vh.mT.conj() @ weighted).astype(dtype, copy=False)
