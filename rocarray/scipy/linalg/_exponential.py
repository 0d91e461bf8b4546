"""The matrix exponential, by scaling and squaring with the Padé approximant of degree 13.

The number of squarings is chosen as by Al-Mohy and Higham, SIAM J. Matrix Anal. Appl. 31 (2009).
"""

import math

import numpy
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

import rocarray as xp
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import operands
from rocarray.linalg import solve

_DEGREE = 13
_PADE = [math.comb(_DEGREE, k) / math.perm(2 * _DEGREE, k) for k in range(_DEGREE + 1)]
_LEADING_ERROR = math.factorial(_DEGREE) ** 2 / (math.factorial(2 * _DEGREE) * math.factorial(2 * _DEGREE + 1))
_REACH = 4.25  # the norm up to which the approximant is exact to float64's rounding


def _norm(a: ndarray) -> ndarray:
    return abs(a).sum(-2, keepdims=True, dtype=float).max(-1, keepdims=True)


def _doubled(a: ndarray, times: ndarray) -> ndarray:
    return a * xp.ldexp(a.real.dtype.type(1), times.astype("i4"))


def _spare_halvings(a: ndarray, fourth: ndarray, sixth: ndarray, made: ndarray) -> ndarray:
    """Return how many of the halvings `made` can be undone: the norms of its powers may show `a` to be smaller.

    Each needless squaring would double the rounding errors.
    """
    limits = numpy.finfo(a.dtype)
    size = xp.maximum(_norm(fourth) ** (1 / 4), _norm(sixth) ** (1 / 6))
    most = xp.minimum(made, -limits.minexp // 6 - 4)  # beyond that, the sixth power has underflowed
    spare = xp.floor(xp.log2(_REACH / size)).clip(0, most)
    # The powers may be small only by cancellation, whose rounding errors show in the power of the magnitudes.
    sizes = abs(_doubled(a, spare))
    row = sizes.sum(-2, keepdims=True)
    for _ in range(2 * _DEGREE):
        row = row @ sizes
    error = _LEADING_ERROR * _norm(row) / _norm(sizes) / float(limits.eps / 2)
    return xp.fmax(spare - xp.ceil(xp.log2(error) / (2 * _DEGREE)).clip(0, None), 0)


def _approximant(powers: list[ndarray], identity: ndarray) -> ndarray:
    a, second, fourth, sixth = powers

    def every_other(c: list[float]) -> ndarray:
        high = sixth @ (c[6] * sixth + c[5] * fourth + c[4] * second)
        return high + c[3] * sixth + c[2] * fourth + c[1] * second + c[0] * identity

    even, odd = every_other(_PADE[::2]), a @ every_other(_PADE[1::2])
    return 2 * solve(even - odd, odd) + identity


def expm(A: ArrayLike) -> ndarray:
    """Return the exponential of each square matrix. One with an element that is not finite gives NaNs."""
    (given,) = operands(A)
    if given.ndim < 2 and given.size == 1:
        given = given.reshape(1, 1)
    if given.ndim < 2 or given.shape[-2] != given.shape[-1]:
        raise LinAlgError(f"expm: expected a square matrix, or a stack of them, but the shape is {given.shape}")
    given = given.astype(float if given.dtype.kind in "biu" else numpy.promote_types(given.dtype, "f"), "C")
    if given.size == 0 or given.shape[-1] == 1:
        return xp.exp(given)

    norm = _norm(given)
    finite = xp.isfinite(norm)
    halvings = xp.where(finite, xp.ceil(xp.log2(norm / _REACH)).clip(0, None), 0)
    a = _doubled(xp.where(finite, given, 0), -halvings)
    second = a @ a
    fourth = second @ second
    powers = [a, second, fourth, fourth @ second]
    if squarings := int(halvings.max()):
        spare = _spare_halvings(a, powers[2], powers[3], halvings)
        powers = [_doubled(power, degree * spare) for degree, power in zip((1, 2, 4, 6), powers, strict=True)]
        halvings = halvings - spare
        squarings = int(halvings.max())
    identity = xp.eye(a.shape[-1], dtype=bool, device=a.device)
    result = _approximant(powers, identity.astype(a.dtype))

    # A triangular matrix's diagonal is known at every stage, however its elements differ in size.
    above, below = (part.any((-2, -1), keepdims=True) for part in (xp.triu(given, 1), xp.tril(given, -1)))
    known = identity & ~(above & below)
    diagonal = given.diagonal(0, -2, -1)[..., None]
    for left in range(squarings, -1, -1):
        if left < squarings:
            result = xp.where(halvings > left, result @ result, result)
        result = xp.where(known, xp.exp(_doubled(diagonal, -xp.minimum(halvings, left))), result)
    return xp.where(finite, result, math.nan)
