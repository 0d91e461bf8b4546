"""The LAPACK library, in each type, on one matrix and on a stack."""

from collections.abc import Iterator
from typing import Any

import numpy

import rocarray
from rocarray._cli.selftest.comparing import INEXACT, agree, same, sample

SIDE = 12


def _matrices() -> Iterator[Any]:
    """Hermitian, positive definite and well conditioned."""
    for dtype in INEXACT:
        half = sample((3, SIDE, SIDE), dtype)
        stack = half + half.conj().mT + numpy.diag(numpy.arange(SIDE) + 2 * SIDE).astype(dtype)
        yield from (stack[0], stack)


def check_solve() -> None:
    for a in _matrices():
        shifted = numpy.roll(a, 1, axis=-2)  # so that every step exchanges rows
        agree(lambda xp, a: (xp.linalg.solve(a, a[..., ::-1]), xp.linalg.inv(a), xp.linalg.slogdet(a)[1]), shifted)


def check_cholesky() -> None:
    for a in _matrices():
        agree(lambda xp, a: xp.linalg.cholesky(a), a)


def check_triangular_solve() -> None:
    for a in _matrices():
        lower = rocarray.asarray(numpy.tril(a))
        same(rocarray.scipy.linalg.solve_triangular(lower, lower @ rocarray.asarray(a), lower=True), a)


def check_qr() -> None:
    for a in _matrices():
        agree(lambda xp, a: xp.matmul(*xp.linalg.qr(a)), a)


def check_eigenvalues() -> None:
    def rebuilt(xp: Any, a: Any) -> Any:
        values, vectors = xp.linalg.eigh(a)
        return values, vectors * values[..., None, :] @ vectors.conj().mT

    for a in _matrices():
        agree(rebuilt, a)


def check_singular_values() -> None:
    def rebuilt(xp: Any, a: Any) -> Any:
        left, values, right = xp.linalg.svd(a)
        return values, left * values[..., None, :] @ right

    for a in _matrices():
        agree(rebuilt, a)
