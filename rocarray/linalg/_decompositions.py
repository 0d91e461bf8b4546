"""Decompositions of matrices, and determinants."""

import math
from typing import Any, NamedTuple

from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from rocarray._core.caller import warn
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._core.subclassing import has_gradient
from rocarray._core.ufuncs.ufunc import where
from rocarray._core.upcalls import ROUTINES
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.creation.matrices import tril
from rocarray._routines.indexing.taking import take_along_axis
from rocarray._routines.sorting import argsort, sort
from rocarray.linalg import _factors, _spectra
from rocarray.linalg._checks import common_type, is_finite, matrices, square_matrices

__all__ = ["cholesky", "det", "eig", "eigh", "eigvals", "eigvalsh", "qr", "slogdet", "svd", "svdvals"]

_OLD_MODES = {"f": "reduced", "full": "reduced", "e": "economic", "economic": "economic"}


class EigResult(NamedTuple):
    eigenvalues: ndarray
    eigenvectors: ndarray


class EighResult(NamedTuple):
    eigenvalues: ndarray
    eigenvectors: ndarray


class QRResult(NamedTuple):
    Q: ndarray
    R: ndarray


class SlogdetResult(NamedTuple):
    sign: ndarray
    logabsdet: ndarray


class SVDResult(NamedTuple):
    U: ndarray
    S: ndarray
    Vh: ndarray


RESULTS = (EigResult, EighResult, QRResult, SlogdetResult, SVDResult)


def det(a: ArrayLike) -> ndarray:
    """Return the determinant of each matrix."""
    array = square_matrices("det", a)
    return (ROUTINES["tensor.det"] if has_gradient(array) else _factors.det)(array)


def slogdet(a: ArrayLike) -> SlogdetResult:
    """Return the sign of each matrix's determinant and the logarithm of its size: 0 and -inf if it is singular."""
    array = square_matrices("slogdet", a)
    return SlogdetResult(*(ROUTINES["tensor.slogdet"] if has_gradient(array) else _factors.slogdet)(array))


@keeps_type("a")
def cholesky(a: ArrayLike, /, *, upper: bool = False) -> ndarray:
    """Return the triangular L for which `a` is L Lᴴ, or with `upper` its conjugate transpose.

    Only that triangle of `a` is read. A matrix that is not positive definite raises LinAlgError.
    """
    array = square_matrices("cholesky", a)
    return (ROUTINES["tensor.cholesky"] if has_gradient(array) else _factors.cholesky)(array, upper=bool(upper))


def qr(a: ArrayLike, mode: str = "reduced") -> Any:
    """Factor each matrix as Q R, where Q has orthonormal columns and R is upper triangular.

    `mode` is "reduced", "complete" for a square Q, "r" for R alone, or "raw" for LAPACK's reflectors and their scales.
    """
    if mode not in ("reduced", "complete", "r", "raw", *_OLD_MODES):
        raise ValueError(f"linalg.qr: the mode must be 'reduced', 'complete', 'r' or 'raw', not {mode!r}")
    if mode in _OLD_MODES:
        warn(f"linalg.qr: the mode {mode!r} is deprecated", DeprecationWarning)
        mode = _OLD_MODES[mode]
    if mode == "economic":
        return _factors.qr(matrices("qr", a), "raw")[0].mT
    result = _factors.qr(matrices("qr", a), mode)
    return result if mode in ("r", "raw") else QRResult(*result)


def _finite_square(name: str, a: ArrayLike) -> ndarray:
    array = square_matrices(name, a)
    if not is_finite(array):
        raise LinAlgError(f"linalg.{name}: the array must not contain infs or NaNs")
    return array


def eigvals(a: ArrayLike) -> ndarray:
    """Return the eigenvalues of each matrix, in no particular order. See `eig`."""
    return _spectra.eigvals(_finite_square("eigvals", a))


def eig(a: ArrayLike) -> EigResult:
    """Return the eigenvalues of each matrix, and its right eigenvectors as columns of length 1.

    Where the GPU's library has no routine for it, as on AMD, the matrices are copied to the host and back.
    """
    return EigResult(*_spectra.eig(_finite_square("eig", a)))


def _lower_triangles(name: str, a: ArrayLike, triangle: str) -> ndarray:
    """Return the part of Hermitian matrices that is to be read, as lower triangles with zeros above them."""
    if triangle.upper() not in ("L", "U"):
        raise ValueError(f"linalg.{name}: UPLO must be 'L' or 'U', not {triangle!r}")
    array = square_matrices(name, a)
    common_type(array)
    lower = tril(array if triangle.upper() == "L" else array.mT.conj())
    if not is_finite(lower):
        raise LinAlgError("Eigenvalues did not converge: the matrix has an element that is not finite")
    return lower


def eigvalsh(a: ArrayLike, UPLO: str = "L") -> ndarray:
    """Return the ascending eigenvalues of each Hermitian matrix, read from its lower ("L") or upper ("U") triangle."""
    return _spectra.eigvalsh(_lower_triangles("eigvalsh", a, UPLO))


def eigh(a: ArrayLike, UPLO: str = "L") -> EighResult:
    """Return what `eigvalsh` does, and the orthonormal eigenvectors as columns."""
    return EighResult(*_spectra.eigh(_lower_triangles("eigh", a, UPLO)))


def _hermitian_svd(a: ArrayLike, compute_uv: bool) -> Any:
    if not compute_uv:
        return sort(abs(eigvalsh(a)))[..., ::-1]
    values, vectors = eigh(a)
    order = argsort(abs(values))[..., ::-1]
    values, u = take_along_axis(values, order, -1), take_along_axis(vectors, order[..., None, :], -1)
    return SVDResult(u, abs(values), where(ufuncs.signbit(values)[..., None, :], -u, u).mT.conj())


def svd(a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    """Factor each matrix as U diag(S) Vh, with S descending, or without `compute_uv` return S alone.

    U and Vh are square if `full_matrices` is true. `hermitian` takes the faster way through `eigh`. A NaN raises
    LinAlgError, and a matrix with an infinity gets NaNs.
    """
    if hermitian:
        return _hermitian_svd(a, compute_uv)
    array = matrices("svd", a)
    common_type(array)
    finite = None
    if not is_finite(array):
        if ufuncs.isnan(array).any():
            raise LinAlgError("SVD did not converge: the matrix has a NaN")
        finite = ufuncs.isfinite(array).all(axis=(-2, -1), keepdims=True)
        array = where(finite, array, 0)
    result = _spectra.svd(array, bool(full_matrices), bool(compute_uv))
    parts = result if compute_uv else [result]
    if finite is not None:
        parts = [where(finite if part.ndim == array.ndim else finite[..., 0], part, math.nan) for part in parts]
    return SVDResult(*parts) if compute_uv else parts[0]


def svdvals(x: ArrayLike, /) -> ndarray:
    """Return the descending singular values of each matrix."""
    array = as_operand(x)
    return ROUTINES["tensor.svdvals"](array) if has_gradient(array) else svd(array, compute_uv=False)
