"""Polynomials from data or from roots, and their roots: what needs linear algebra. The highest power comes first."""

from typing import Any, NamedTuple

import numpy
from numpy.exceptions import RankWarning
from numpy.typing import ArrayLike

from rocarray._core.caller import warn
from rocarray._core.construction import array, to_scalar, zeros
from rocarray._core.conversion import as_operand
from rocarray._core.joining import concatenate
from rocarray._core.ndarray import ndarray
from rocarray._core.ufuncs.ufunc import where
from rocarray._core.upcalls import ROUTINES
from rocarray._routines.arguments import operands
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.creation.matrices import eye
from rocarray._routines.polynomials.coefficients import vander
from rocarray._routines.sorting import sort
from rocarray._routines.types import finfo

__all__ = ["poly", "polyfit", "roots"]


class Fit(NamedTuple):
    """What `lstsq` found, and the matrix that it was given."""

    solution: ndarray
    residuals: ndarray
    rank: Any
    singular_values: ndarray
    rcond: Any
    matrix: ndarray  # weighted, and with columns of unit length
    lengths: ndarray  # that they had before


def observations(x: ArrayLike, y: ArrayLike, w: ArrayLike | None) -> tuple[ndarray, ndarray, ndarray | None]:
    """Return the points, values and weights of a fit as inexact arrays, after checking their shapes."""
    points, values, *weights = (each + 0.0 for each in (operands(x, y) if w is None else operands(x, y, w)))
    if points.ndim != 1 or points.size == 0:
        raise TypeError(f"a fit needs x to be a vector that is not empty, but its shape is {points.shape}")
    if values.ndim not in (1, 2) or len(values) != len(points):
        raise TypeError(f"a fit to {len(points)} points needs as many values or rows in y, not {values.shape}")
    if weights and weights[0].shape != points.shape:
        raise TypeError(f"a fit to {len(points)} points needs as many weights in w, not {weights[0].shape}")
    return points, values, weights[0] if weights else None


def fit_columns(
    matrix: ndarray, values: ndarray, weights: ndarray | None, rcond: Any, quiet: bool, precision: Any = None
) -> Fit:
    """Find the combination of columns nearest to `values`. The default `rcond` is from the dtype `precision`."""
    if rcond is None:
        rcond = len(matrix) * finfo(matrix.dtype if precision is None else precision).eps
    if weights is not None:
        matrix, values = matrix * weights[:, None], (values.T * weights).T
    lengths = ufuncs.sqrt((abs(matrix) ** 2).sum(axis=0))
    lengths = where(lengths == 0, 1, lengths)
    matrix = matrix / lengths
    solution, residuals, rank, singular_values = ROUTINES["linalg.lstsq"](matrix, values, rcond)
    if not quiet and rank != matrix.shape[1]:
        warn(f"the fit may be poorly conditioned: its {matrix.shape[1]} terms have the rank {int(rank)}", RankWarning)
    return Fit((solution.T / lengths).T, residuals, rank, singular_values, rcond, matrix, lengths)


def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: ArrayLike | None = None,
    cov: bool | str = False,
) -> Any:
    """Return the polynomial of degree `deg` nearest to `y`, or to each of its columns, in the sense of least squares.

    `w` weights the residuals before they are squared. With `full`, the sums of squares, the rank, the singular values
    and their relative cutoff follow. Otherwise with `cov` the coefficients' covariance follows: scaled by the
    residuals, unless `cov` is "unscaled".
    """
    if deg < 0:
        raise ValueError(f"polyfit: deg must not be negative, but is {deg}")
    points, values, weights = observations(x, y, w)
    terms = int(deg) + 1
    found = fit_columns(vander(points, terms), values, weights, rcond, full, points.dtype)
    if full:
        return found[:5]
    if not cov:
        return found.solution
    spread = ROUTINES["linalg.inv"](found.matrix.T @ found.matrix) / (found.lengths[:, None] * found.lengths)
    spread = spread if values.ndim == 1 else spread[..., None]
    if cov == "unscaled":
        return found.solution, spread
    if len(points) <= terms:
        raise ValueError(f"polyfit: scaling the covariance needs more than {terms} points, but there are {len(points)}")
    return found.solution, spread * (found.residuals / (len(points) - terms))


def eigenvalues(matrix: ndarray) -> ndarray:
    """Return the eigenvalues, as real numbers if they and the matrix are real."""
    found = ROUTINES["linalg.eigvals"](matrix)
    return found if matrix.dtype.kind == "c" or found.imag.any() else found.real.copy()


def roots(p: ArrayLike) -> ndarray:
    """Return the roots of a polynomial: the eigenvalues of its companion matrix, then any that are exactly zero."""
    given = as_operand(p)
    if given.ndim > 1:
        raise ValueError(f"roots: a polynomial must be 1-d, but the shape is {given.shape}")
    given = given.reshape(-1)
    (places,) = given.nonzero()
    if len(places) == 0:
        return zeros(0, device=given.device)
    end = int(places[-1]) + 1
    kept = given[int(places[0]) : end] + 0.0
    found = zeros(0, device=given.device)
    if len(kept) > 1:
        companion = eye(len(kept) - 1, k=-1, dtype=kept.dtype, device=kept.device)
        companion[0] = -kept[1:] / kept[0]
        found = eigenvalues(companion)
    return concatenate([found, zeros(len(given) - end, found.dtype, device=given.device)])


def poly(seq_of_zeros: ArrayLike) -> ndarray:
    """Return the monic polynomial that has these roots, or the characteristic polynomial of a square matrix."""
    given = as_operand(seq_of_zeros)
    if given.ndim == 2 and given.shape[0] == given.shape[1] > 0:
        given = eigenvalues(given)
    elif given.ndim > 1:
        raise ValueError(f"poly needs a vector or a square matrix that is not empty, but the shape is {given.shape}")
    if given.size == 0:
        return to_scalar(array(1.0, device=given.device))
    given = given.reshape(-1).astype(numpy.mintypecode(given.dtype.char))
    result = zeros(len(given) + 1, given.dtype, device=given.device)
    result[0] = 1
    for count, root in enumerate(given, 1):
        result[1 : count + 1] -= root * result[:count]
    in_conjugate_pairs = given.dtype.kind == "c" and (sort(given) == sort(given.conj())).all()
    return result.real.copy() if in_conjugate_pairs else result
