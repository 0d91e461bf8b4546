"""The derivatives of solutions, inverses, determinants and two factorizations."""

from typing import Any

from numpy.linalg import LinAlgError

from rocarray import linalg
from rocarray._routines.creation.matrices import eye, tril
from rocarray.nn._autograd.reductions import products_of_others
from rocarray.nn._autograd.tracking import track, values


def _solve_right(g: Any, a: Any, _: Any, is_vector: bool) -> Any:
    return linalg.solve(a.mT, g[..., None])[..., 0] if is_vector else linalg.solve(a.mT, g)


def _solve_left(g: Any, a: Any, x: Any, is_vector: bool) -> Any:
    right = _solve_right(g, a, x, is_vector)
    return -(right[..., None] * x[..., None, :] if is_vector else right @ x.mT)


def solve(a: Any, b: Any) -> Any:
    x = linalg.solve(values(a), values(b))
    return track(x, "linalg.solve", (a, b), (_solve_left, _solve_right), (values(a), x, b.ndim == 1))


def _inverse(g: Any, inverse: Any) -> Any:
    return -(inverse.mT @ g @ inverse.mT)


def inv(a: Any) -> Any:
    inverse = linalg.inv(values(a))
    return track(inverse, "linalg.inv", (a,), (_inverse,), (inverse,))


def _log_determinant(g: Any, a: Any) -> Any:
    return g[..., None, None] * linalg.inv(a).mT


def _determinant(g: Any, a: Any, determinant: Any) -> Any:
    try:
        return _log_determinant(g * determinant, a)
    except LinAlgError:  # a singular matrix has cofactors too
        left, sizes, right = linalg.svd(a)
        signed = g * linalg.det(left) * linalg.det(right)
        return (left * (signed[..., None] * products_of_others(sizes))[..., None, :]) @ right


def det(a: Any) -> Any:
    determinant = linalg.det(values(a))
    return track(determinant, "linalg.det", (a,), (_determinant,), (values(a), determinant))


def slogdet(a: Any) -> tuple[Any, Any]:
    sign, logarithm = linalg.slogdet(values(a))
    return sign, track(logarithm, "linalg.slogdet", (a,), (_log_determinant,), (values(a),))


def _cholesky(g: Any, lower: Any) -> Any:
    # Only the lower triangle was read, so each element below the diagonal stands for two.
    halved_diagonal = 1 - eye(lower.shape[-1], dtype=g.dtype, device=g.device) / 2
    middle = tril(lower.mT @ tril(g)) * halved_diagonal
    whole = linalg.solve(lower.mT, linalg.solve(lower.mT, middle).mT)
    return tril(whole + whole.mT) * halved_diagonal


def cholesky(a: Any, upper: bool) -> Any:
    if upper:
        return cholesky(a.mT, False).mT
    lower = linalg.cholesky(values(a))
    return track(lower, "linalg.cholesky", (a,), (_cholesky,), (lower,))


def _singular_values(g: Any, a: Any) -> Any:
    left, _, right = linalg.svd(a, full_matrices=False)
    return (left * g[..., None, :]) @ right


def svdvals(a: Any) -> Any:
    return track(linalg.svdvals(values(a)), "linalg.svdvals", (a,), (_singular_values,), (values(a),))


RULES = (cholesky, det, inv, slogdet, solve, svdvals)
