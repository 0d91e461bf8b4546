"""LU and Cholesky factors, and solutions from triangles. The `overwrite` arguments change nothing."""

import math
from collections.abc import Callable
from typing import Any

import numpy
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

import rocarray as xp
from rocarray._core.caller import warn
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray._core.user_kernels.templates.kernels import ElementwiseKernel
from rocarray._core.vendor.solvers.interface import Form
from rocarray._routines.arguments import operands
from rocarray.linalg import _dispatch, _factors
from rocarray.linalg._checks import is_finite
from rocarray.linalg._storage import any_failed, for_each, in_columns, restacked, statuses
from rocarray.scipy.linalg._lapack import FORMS, run

# Where each row ends up. Following one row through all the swaps needs nothing of the others.
_follow_swaps = ElementwiseKernel(
    "raw int32 pivots, int64 rows, int64 count",
    "int32 place",
    """
    int row = i % rows;
    for (int step = 0; step < count; step++) {
        const int other = pivots[i / rows * count + step] - 1;
        row = row == step ? other : row == other ? step : row;
    }
    place = row;
    """,
    "follow_swaps",
)


class LinAlgWarning(RuntimeWarning):
    """A factorization has gone through, but its matrix is singular."""

    __module__ = "rocarray.scipy.linalg"


def _lapack_type(*arrays: ndarray) -> numpy.dtype:
    return numpy.result_type(*(numpy.promote_types(array.dtype, numpy.float32) for array in arrays))


def _require_finite(name: str, *arrays: ndarray) -> None:
    if not all(map(is_finite, arrays)):
        raise ValueError(f"{name}: an operand holds a NaN or an infinity")


def _require_square(name: str, a: ndarray) -> None:
    if a.ndim < 2 or a.shape[-2] != a.shape[-1]:
        raise ValueError(f"{name}: expected a square matrix, or a stack of them, but the shape is {a.shape}")


def _form(name: str, trans: int | str) -> Form:
    for form, spellings in zip(FORMS, ((0, "N"), (1, "T"), (2, "C")), strict=True):
        if trans in spellings:
            return form
    raise ValueError(f"{name}: trans must be 0, 1 or 2, or 'N', 'T' or 'C', not {trans!r}")


def _solve(
    name: str, a: ndarray, b: ndarray, substitute: Callable[[ndarray, ndarray, tuple[int, ...]], Any]
) -> ndarray:
    """`substitute` gets `a` and `b` in columns, and the shape of the stack that `a` was broadcast to."""
    _require_square(name, a)
    if b.ndim == 0 or b.shape[max(b.ndim - 2, 0)] != a.shape[-1]:
        raise ValueError(f"{name}: the shapes of the matrix, {a.shape}, and of b, {b.shape}, are incompatible")
    dtype, matrix = _lapack_type(a, b), b[:, None] if b.ndim == 1 else b
    stack = numpy.broadcast_shapes(a.shape[:-2], matrix.shape[:-2])
    sides = in_columns(matrix, dtype, stack)
    if math.prod(a.shape[:-2]) == 1 and sides.size <= _dispatch.MAX_ELEMENTS:  # one matrix, with many right-hand sides
        ready = a.ndim == 2 and a.dtype == dtype and a.flags.f_contiguous and a.flags.writeable
        columns = a.mT[None] if ready and a.size <= _dispatch.MAX_ELEMENTS else in_columns(a, dtype)
        substitute(columns, sides.reshape(1, len(sides) * sides.shape[1], sides.shape[2]), a.shape[:-2])
    else:
        substitute(in_columns(a, dtype, stack), sides, stack)
    solution = restacked(sides, stack).mT  # in columns, as SciPy leaves it
    return solution[..., 0] if b.ndim == 1 else solution


def _lu(name: str, a: ndarray, check_finite: bool) -> tuple[ndarray, ndarray, ndarray]:
    if a.ndim < 2:
        raise ValueError(f"{name}: the array must be at least two-dimensional, but has the shape {a.shape}")
    if check_finite:
        _require_finite(name, a)
    factors = in_columns(a, _lapack_type(a))
    pivots, info = for_each(factors, min(a.shape[-2:]), dtype="i4"), statuses(factors)
    run("getrf", factors, pivots, info)
    return factors, pivots, info


def lu_factor(a: ArrayLike, overwrite_a: bool = False, check_finite: bool = True) -> tuple[ndarray, ndarray]:
    """Return L and U in one matrix, without the ones on L's diagonal, and the row that each row was swapped with."""
    (array,) = operands(a)
    factors, pivots, info = _lu("lu_factor", array, check_finite)
    if any_failed(info):
        warn(f"lu_factor: the matrix is singular: pivot {int(info[info != 0][0]) - 1} is 0", LinAlgWarning)
    return restacked(factors, array.shape[:-2]).mT, restacked(pivots - 1, array.shape[:-2])


def lu_solve(
    lu_and_piv: tuple[ArrayLike, ArrayLike],
    b: ArrayLike,
    trans: int = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> ndarray:
    """Solve `a @ x = b`, given `lu_factor(a)`. With `trans` 1 or 2, `a` is transposed, or also conjugated."""
    factors, swaps, sides = operands(*lu_and_piv, b)
    form = _form("lu_solve", trans)
    _require_square("lu_solve", factors)
    n = factors.shape[-1]
    if swaps.shape[-1:] != (n,) or (swaps.size and dtype_kind(swaps.dtype) not in "iu"):
        raise ValueError(f"lu_solve: the pivots must be {n} integers, not {swaps.dtype} of shape {swaps.shape}")
    if ((swaps < 0) | (swaps >= n)).any():  # a solver would follow them out of the matrix
        raise ValueError(f"lu_solve: the pivots must be rows of the matrix, from 0 to {n - 1}")
    if check_finite:
        _require_finite("lu_solve", sides)

    def substitute(columns: ndarray, sides: ndarray, stack: tuple[int, ...]) -> None:
        pivots = for_each(columns, n, dtype="i4")
        restacked(pivots, stack)[...] = swaps.astype("i4") + 1
        run("getrs", columns, pivots, sides, form)

    return _solve("lu_solve", factors, sides, substitute)


def lu(
    a: ArrayLike, permute_l: bool = False, overwrite_a: bool = False, check_finite: bool = True, p_indices: bool = False
) -> tuple[ndarray, ...]:
    """Return P, L and U, whose product is `a`, or with `permute_l` the product P L, and U.

    With `p_indices`, P is given as the indices for which `L[P] @ U` is `a`.
    """
    (array,) = operands(a)
    factors, pivots, _ = _lu("lu", array, check_finite)
    stack, m, k, device = array.shape[:-2], array.shape[-2], pivots.shape[1], array.device
    rows = restacked(factors, stack).mT
    lower = (xp.tril(rows[..., :k], -1) + xp.eye(m, k, dtype=rows.dtype, device=device)).astype(rows.dtype, "C")
    upper = xp.triu(rows[..., :k, :]).astype(rows.dtype, "C", copy=False)
    places = xp.empty((*stack, m), "i4", device=device)
    _follow_swaps(pivots, m, k, places)
    if permute_l:
        return xp.take_along_axis(lower, places[..., None], -2), upper
    if p_indices:
        return places, lower, upper
    return (places[..., None] == xp.arange(m, device=device)).astype(rows.real.dtype), lower, upper


def _cholesky(name: str, a: ArrayLike, lower: bool, check_finite: bool) -> ndarray:
    array = xp.atleast_2d(*operands(a))
    _require_square(name, array)
    if check_finite:
        _require_finite(name, array)
    return _factors.cholesky(array.astype(_lapack_type(array), copy=False), upper=not lower)


def cholesky(a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> ndarray:
    """Return the upper triangular U for which `U.conj().T @ U` is `a`, or else the lower `U.conj().T`.

    Only that triangle of `a` counts. A matrix that is not positive definite raises LinAlgError.
    """
    return _cholesky("cholesky", a, lower, check_finite)


def cho_factor(
    a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[ndarray, bool]:
    """Return `cholesky(a, lower)` and `lower`, as `cho_solve` takes them."""
    return _cholesky("cho_factor", a, lower, check_finite), lower


def cho_solve(
    c_and_lower: tuple[ArrayLike, bool], b: ArrayLike, overwrite_b: bool = False, check_finite: bool = True
) -> ndarray:
    """Solve `a @ x = b`, given `cho_factor(a)`."""
    factor, sides = operands(c_and_lower[0], b)
    lower = bool(c_and_lower[1])
    if check_finite:
        _require_finite("cho_solve", factor, sides)

    def substitute(columns: ndarray, sides: ndarray, stack: tuple[int, ...]) -> None:
        for form in ("plain", "adjoint") if lower else ("adjoint", "plain"):
            run("trsm", columns, sides, form, lower, False)

    return _solve("cho_solve", factor, sides, substitute)


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> ndarray:
    """Solve `a @ x = b` with one triangle of `a`. With `trans` "T" or "C", that is transposed, or also conjugated.

    A zero on the diagonal raises LinAlgError.
    """
    triangle, sides = operands(a, b)
    form = _form("solve_triangular", trans)
    if check_finite:
        _require_finite("solve_triangular", triangle, sides)

    def substitute(columns: ndarray, sides: ndarray, stack: tuple[int, ...]) -> None:
        run("trsm", columns, sides, form, bool(lower), bool(unit_diagonal))
        if sides.size and not unit_diagonal and (zeros := columns.diagonal(0, 1, 2) == 0).any():
            raise LinAlgError(f"solve_triangular: singular matrix, with 0 at diagonal {int(zeros.nonzero()[1][0])}")

    return _solve("solve_triangular", triangle, sides, substitute)
