"""Eigenvalues and singular values on a GPU, for every vendor's solver. Elsewhere NumPy's function takes the call.

The operands' shapes have been checked, and their elements are finite. Results have NumPy's shapes and types.
"""

from typing import Any

import numpy
from numpy.linalg import LinAlgError

from rocarray._core.construction import to_scalar, zeros
from rocarray._core.ndarray import ndarray
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.creation.matrices import eye
from rocarray.linalg._checks import common_type, double_type, real_type
from rocarray.linalg._dispatch import or_by_numpy, require_countable, run, solver_of
from rocarray.linalg._storage import (
    any_failed,
    for_each,
    hermitian_in_columns,
    in_columns,
    in_rows,
    rescale,
    restacked,
    statuses,
)

_REAL_IF_POSSIBLE = numpy.linalg.eigvals([[1.0]]).dtype.kind == "f"  # from NumPy 2.5 on, they are always complex


def _hermitian(a: ndarray, with_vectors: bool) -> tuple[ndarray, ndarray]:
    work = hermitian_in_columns(a, common_type(a))
    values, info, scales = for_each(work, a.shape[-1], dtype=real_type(work.dtype)), statuses(work), rescale(work)
    run("syevd", work, values, info, with_vectors)
    values *= scales[:, 0]
    if any_failed(info):
        raise LinAlgError("Eigenvalues did not converge")
    return restacked(values, a.shape[:-2]), work


@or_by_numpy
def eigvalsh(a: ndarray) -> ndarray:
    return _hermitian(a, False)[0]


@or_by_numpy
def eigh(a: ndarray) -> tuple[ndarray, ndarray]:
    values, vectors = _hermitian(a, True)
    return values, in_rows(vectors, a.shape[:-2])


def _unpair(packed: ndarray, values: ndarray) -> ndarray:
    """Return complex eigenvectors from LAPACK's real ones, in which a conjugate pair shares two columns."""
    turn = values.imag[..., None]
    vectors = packed.astype(values.dtype)
    vectors.imag[:, :-1] = where(turn[:, :-1] > 0, packed[:, 1:], 0)
    vectors[:, 1:] = where(turn[:, 1:] < 0, vectors[:, :-1].conj(), vectors[:, 1:])
    return vectors


def _general(a: ndarray, with_vectors: bool) -> tuple[ndarray, ndarray]:
    work, n = in_columns(a, common_type(a)), a.shape[-1]
    values, vectors = for_each(work, n, dtype=work.dtype.char.upper()), for_each(work, n, n)
    info, scales = statuses(work), rescale(work)
    run("geev", work, values, vectors, info, with_vectors)
    if any_failed(info):
        raise LinAlgError("Eigenvalues did not converge")
    if work.dtype.kind == "f" and _REAL_IF_POSSIBLE and not values.imag.any():
        values = values.real
    elif work.dtype.kind == "f" and with_vectors:
        vectors = _unpair(vectors, values)
    return restacked(values * scales[:, 0], a.shape[:-2]), vectors


@or_by_numpy
def eigvals(a: ndarray) -> ndarray:
    return _general(a, False)[0]


@or_by_numpy
def eig(a: ndarray) -> tuple[ndarray, ndarray]:
    values, vectors = _general(a, True)
    return values, in_rows(vectors, a.shape[:-2])


def _tall_svd(work: ndarray, values: ndarray, width: int | None) -> tuple[Any, Any]:
    """Fill in the singular values, and return `width` columns of U and all of Vh, in columns, unless it is None."""
    size, n, m = work.shape
    info = statuses(work)
    if solver_of(work.device).prefers_gesvdj(size, m) and n > 0:
        u, v = for_each(work, m, m), for_each(work, n, n)
        run("gesvdj", work.copy(), values, u, v, info, width is not None)
        if not any_failed(info):  # or else the QR algorithm gets its turn
            return (None, None) if width is None else (u[:, :width], v.mT.conj())
    left = right = None
    if width is not None:
        require_countable(m, width)
        left, right = for_each(work, width, m), for_each(work, n, n)
        if n == 0:
            left[...] = eye(width, m, dtype=work.dtype, device=work.device)
    run("gesvd", work, values, left, right, info)
    if any_failed(info):
        raise LinAlgError("SVD did not converge")
    return left, right


@or_by_numpy
def svd(a: ndarray, full_matrices: bool, compute_uv: bool) -> Any:
    stack, is_wide = a.shape[:-2], a.shape[-2] < a.shape[-1]
    work = in_columns(a.mT if is_wide else a, common_type(a))
    _, n, m = work.shape
    values, scales = for_each(work, n, dtype=real_type(work.dtype)), rescale(work)
    u, vh = _tall_svd(work, values, (m if full_matrices else n) if compute_uv else None)
    values = restacked(abs(values) * scales[:, 0], stack)  # a zero may come with a sign
    if not compute_uv:
        return values
    if is_wide:
        u, vh = vh.mT, u.mT
    return in_rows(u, stack), values, in_rows(vh, stack)


@or_by_numpy
def lstsq(a: ndarray, b: ndarray, rcond: float) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    dtype, (m, n) = common_type(a, b), a.shape
    real, double = real_type(dtype), double_type(dtype)  # the default cutoff is below float32's rounding errors
    a, sides = a.astype(double, copy=False), (b[:, None] if b.ndim == 1 else b).astype(double, copy=False)
    u, values, vh = svd(a, False, True)
    kept = values > values[:1] * (rcond if 0 < rcond < 1 else numpy.finfo(double).eps / 2)  # as LAPACK reads it
    x = vh.mT.conj() @ where(kept[:, None], u.mT.conj() @ sides / values[:, None], 0)
    rank = kept.sum(dtype="i4")
    if m > n and int(rank) == n:
        residuals = (abs(sides - a @ x) ** 2).sum(axis=0).astype(real)
    else:
        residuals = zeros(0, real, device=a.device)
    return (x[:, 0] if b.ndim == 1 else x).astype(dtype, "C"), residuals, to_scalar(rank), values.astype(real)
