"""The factorizations on a GPU, written once for every vendor's solver. Elsewhere NumPy's function takes the call.

The operands' shapes have been checked. Results have the shapes and types that NumPy gives.
"""

import math
from typing import Any

import numpy
from numpy.linalg import LinAlgError

from rocarray._core.construction import to_scalar, zeros
from rocarray._core.ndarray import ndarray
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.creation.matrices import eye, tri, tril, triu
from rocarray._routines.creation.ranges import arange
from rocarray._routines.manipulation.rearranging import diagonal
from rocarray.linalg import _dispatch
from rocarray.linalg._checks import common_type, double_type, real_type
from rocarray.linalg._dispatch import or_by_numpy, require_countable, run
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


def _lu(a: ndarray, dtype: numpy.dtype, stack: tuple[int, ...] | None = None) -> tuple[ndarray, ndarray, ndarray]:
    factors = in_columns(a, dtype, stack)
    pivots, info = for_each(factors, a.shape[-1], dtype="i4"), statuses(factors)
    run("getrf", factors, pivots, info)
    return factors, pivots, info


def _solve(a: ndarray, b: ndarray, dtype: numpy.dtype) -> tuple[ndarray, ndarray]:
    """Return the solutions, and a status for each matrix that was factored."""
    stack = numpy.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    sides = in_columns(b, dtype, stack)
    if math.prod(a.shape[:-2]) == 1 and math.prod(stack) > 0 and sides.size <= _dispatch.MAX_ELEMENTS:
        factors, pivots, info = _lu(a, dtype)  # once, and the whole stack is its right-hand sides
        run("getrs", factors, pivots, sides.reshape(1, len(sides) * b.shape[-1], b.shape[-2]))
    else:
        factors, pivots, info = _lu(a, dtype, stack)
        run("getrs", factors, pivots, sides)
    return in_rows(sides, stack), info


def _invert(a: ndarray) -> tuple[ndarray, ndarray]:
    dtype = common_type(a)
    require_countable(*a.shape[-2:])
    return _solve(a, eye(a.shape[-1], dtype=dtype, order="F", device=a.device), dtype)


def _unless_singular(result: ndarray, info: ndarray) -> ndarray:
    if any_failed(info):
        raise LinAlgError("Singular matrix")
    return result


@or_by_numpy
def solve(a: ndarray, b: ndarray) -> ndarray:
    if b.ndim == 1:
        return _unless_singular(*_solve(a, b[:, None], common_type(a, b)))[..., 0]
    return _unless_singular(*_solve(a, b, common_type(a, b)))


@or_by_numpy
def inv(a: ndarray) -> ndarray:
    return _unless_singular(*_invert(a))


def inverse_where_possible(a: ndarray) -> tuple[ndarray, ndarray]:
    """Return the inverses, with the identity for each singular matrix, and which those are."""
    singular = slogdet(a)[0] == 0
    return inv(where(singular[..., None, None], eye(a.shape[-1], dtype=a.dtype, device=a.device), a)), singular


def _sign_and_logarithm(a: ndarray) -> tuple[ndarray, ndarray]:
    """Return the parts of the determinants in double precision, in which the sum of logarithms loses little."""
    dtype = common_type(a)
    factors, pivots, info = _lu(a, dtype)
    entries = diagonal(factors, 0, 1, 2).astype(double_type(dtype))
    sizes = abs(entries)
    signs = entries / sizes if dtype.kind == "c" else where(entries < 0, -1.0, 1.0)
    swapped = pivots != arange(1, a.shape[-1] + 1, dtype="i4", device=a.device)
    sign = where(info > 0, 0, where(swapped, -signs, signs).prod(axis=1))
    logarithm = where(info > 0, -math.inf, ufuncs.log(sizes).sum(axis=1))
    return restacked(sign, a.shape[:-2]), restacked(logarithm, a.shape[:-2])


@or_by_numpy
def slogdet(a: ndarray) -> tuple[ndarray, ndarray]:
    dtype = common_type(a)
    sign, logarithm = _sign_and_logarithm(a)
    return to_scalar(sign.astype(dtype)), to_scalar(logarithm.astype(real_type(dtype)))


@or_by_numpy
def det(a: ndarray) -> ndarray:
    sign, logarithm = _sign_and_logarithm(a)
    return to_scalar((sign * ufuncs.exp(logarithm)).astype(common_type(a)))


@or_by_numpy
def cholesky(a: ndarray, *, upper: bool) -> ndarray:
    # The upper factor of a Hermitian matrix is the transpose of the lower factor of its transpose.
    factors = hermitian_in_columns(a.mT if upper else a, common_type(a))
    info = statuses(factors)
    run("potrf", factors, info)
    result = (triu(factors) if upper else tril(factors.mT)).astype(factors.dtype, "C", copy=False)
    if any_failed(info):
        raise LinAlgError("Matrix is not positive definite")
    return restacked(result, a.shape[:-2])


def _multiply_reflections(reflectors: ndarray, tau: ndarray, width: int) -> ndarray:
    """Return the first columns of Q, in columns, from what geqrf has left."""
    (size, steps), m = tau.shape, reflectors.shape[2]
    require_countable(m, width)
    q = zeros((size, width, m), tau.dtype, device=tau.device)
    if size <= steps > 0:
        q[:, :steps] = reflectors[:, :steps]
        run("orgqr", q, tau)
        return q
    # No vendor has orgqr for stacks, and one reflection of all the matrices at a time takes fewer launches.
    q[...] = eye(width, m, dtype=q.dtype, device=q.device)
    for step in reversed(range(steps)):
        vectors, block = reflectors[:, step, None, step:].copy(), q[:, step:, step:]
        vectors[..., 0] = 1
        block -= (block * vectors.conj()).sum(axis=2, keepdims=True) * tau[:, step, None, None] * vectors
    return q


def _rows_lost_to_nans(factors: ndarray, in_r: ndarray) -> ndarray:
    """Mark the rows of R from the first reflector with a NaN on. rocSOLVER skips that one, and leaves R finite."""
    _, n, m = factors.shape
    steps = where(ufuncs.isnan(factors) & ~in_r, arange(n, device=factors.device)[:, None], m)
    return arange(m, device=factors.device) >= steps.min(axis=(1, 2), keepdims=True, initial=m)


@or_by_numpy
def qr(a: ndarray, mode: str) -> Any:
    stack, (m, n) = a.shape[:-2], a.shape[-2:]
    factors = in_columns(a, common_type(a))
    tau, scales = for_each(factors, min(m, n)), rescale(factors, axis=2)
    run("geqrf", factors, tau)
    in_r = tri(n, m, dtype=bool, device=a.device)
    upper = where(_rows_lost_to_nans(factors, in_r), math.nan, factors * scales)
    if mode == "raw":
        return in_rows(where(in_r, upper, factors), stack).mT, restacked(tau, stack)
    width = m if mode == "complete" else min(m, n)
    r = where(in_r, upper, 0).mT[:, :width].astype(factors.dtype, "C")
    del upper  # so that it is never stored
    if mode == "r":
        return restacked(r, stack)
    return in_rows(_multiply_reflections(factors, tau, width), stack), restacked(r, stack)
