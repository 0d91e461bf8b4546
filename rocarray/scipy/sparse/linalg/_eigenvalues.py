"""A few eigenvalues of a Hermitian operator, by the thick-restart Lanczos method of Wu and Simon.

The basis stays on the device. The host sees only the projected matrix, of `ncv` rows, once in each cycle.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy

from rocarray import asarray, ndarray, rocm, sqrt, zeros
from rocarray._core.caller import warn
from rocarray.linalg import cholesky, eigh, inv
from rocarray.random import Generator
from rocarray.scipy.sparse._arguments import on_device
from rocarray.scipy.sparse._sampling import generator
from rocarray.scipy.sparse.linalg._iteration import coefficients, home, inner, norm, working_type
from rocarray.scipy.sparse.linalg._operators import Functions, LinearOperator, aslinearoperator
from rocarray.scipy.sparse.linalg._systems import cg

_Product = Callable[[ndarray], ndarray]
_ENDS = ("LM", "SM", "LA", "SA", "BE")


class ArpackError(RuntimeError):
    """The eigenvalue iteration has failed. It has SciPy's name, though ARPACK is not used."""


class ArpackNoConvergence(ArpackError):
    """`maxiter` cycles were not enough. `eigenvalues` and `eigenvectors` are those that have converged."""

    def __init__(self, msg: str, eigenvalues: ndarray, eigenvectors: ndarray) -> None:
        super().__init__(msg)
        self.eigenvalues, self.eigenvectors = eigenvalues, eigenvectors

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (*self.args, self.eigenvalues, self.eigenvectors)


class _Lanczos:
    """A basis that is orthonormal in the inner product of `weigh`, and an operator's real projection onto it."""

    def __init__(self, apply: _Product, weigh: _Product | None, basis: ndarray, rng: Generator) -> None:
        self.apply, self.weigh, self.basis, self.rng = apply, weigh, basis, rng
        self.size = len(basis) - 1
        self.projected = numpy.zeros((self.size + 1, self.size + 1))  # the lower triangle

    def _norm(self, x: ndarray) -> ndarray:
        return norm(x) if self.weigh is None else sqrt(abs(inner(x, self.weigh(x))))

    def _orthogonalize(self, x: ndarray, count: int) -> tuple[ndarray, ndarray]:
        """Remove the parts along the first rows. Also return that along the last of them."""
        parts = coefficients(self.basis[:count], x if self.weigh is None else self.weigh(x))
        return x - parts @ self.basis[:count], parts[-1].real

    def begin(self, row: int, x: ndarray | None = None) -> None:
        """Go on from this row in a new direction, by default a random one."""
        if x is None:
            x = self.rng.uniform(-1, 1, self.basis.shape[1]).astype(self.basis.dtype)
        for _ in range(2 if row else 0):
            x, _ = self._orthogonalize(x, row)
        self.basis[row] = x / self._norm(x)

    def extend(self, start: int) -> None:
        """Fill the rows after `start`, which is coupled to all before it."""
        basis, eps = self.basis, numpy.finfo(self.basis.dtype).eps
        log = zeros((self.size, 2), basis.real.dtype, device=basis.device)
        while start < self.size:
            for j in range(start, self.size):
                x = self.apply(basis[j])
                if j == start:
                    x, alpha = self._orthogonalize(x, j + 1)
                else:  # the recurrence leaves only rounding errors along the other rows, so one pass removes those
                    alpha = inner(basis[j], x if self.weigh is None else self.weigh(x)).real
                    x = x - alpha * basis[j] - log[j - 1, 1] * basis[j - 1]
                x, correction = self._orthogonalize(x, j + 1)
                beta = self._norm(x)
                log[j, 0], log[j, 1] = alpha + correction, beta
                basis[j + 1] = x / beta
            for j, (diagonal, below) in enumerate(log[start:].tolist(), start):
                if not numpy.isfinite(diagonal + below):
                    raise ArpackError("eigsh: a product with the operator is not finite")
                self.projected[j, j], start = diagonal, j + 1
                is_closed = below <= 16 * eps * abs(self.projected[: j + 1]).max()
                self.projected[j + 1, j] = 0 if is_closed else below
                if is_closed:  # the later rows are made of rounding errors
                    if start < basis.shape[1]:
                        self.begin(start)
                    break

    def combine(self, weights: numpy.ndarray) -> ndarray:
        """The vectors, as rows, whose coordinates are these columns."""
        return asarray(weights.T, self.basis.dtype, device=self.basis.device) @ self.basis[:-1]

    def restart(self, values: numpy.ndarray, vectors: numpy.ndarray) -> None:
        """Keep these Ritz pairs, and the residual's direction."""
        count, coupling = len(values), self.projected[-1, -2] * vectors[-1]
        self.basis[:count] = self.combine(vectors)
        self.basis[count] = self.basis[-1]
        self.projected[:] = 0
        self.projected[range(count), range(count)], self.projected[count, :count] = values, coupling


def _ranking(values: numpy.ndarray, which: str) -> numpy.ndarray:
    """The places of ascending values, from the most wanted."""
    places = numpy.arange(len(values))
    both_ends = numpy.minimum(2 * places + 1, 2 * places[::-1])
    keys = {"LM": -abs(values), "SM": abs(values), "LA": -values, "SA": values, "BE": both_ends}
    return numpy.argsort(keys[which], kind="stable")


def _iterate(lanczos: _Lanczos, k: int, which: str, tol: float, cycles: int) -> tuple[numpy.ndarray, numpy.ndarray]:
    """The wanted Ritz values that have converged, and their vectors' coordinates."""
    eps, kept = float(numpy.finfo(lanczos.basis.dtype).eps), 0
    while True:
        lanczos.extend(kept)
        values, vectors = numpy.linalg.eigh(lanczos.projected[:-1, :-1])
        ranking, cycles = _ranking(values, which), cycles - 1
        residuals = abs(lanczos.projected[-1, -2] * vectors[-1])
        bounds = (tol if tol > 0 else eps) * numpy.maximum(abs(values), eps ** (2 / 3) * abs(values).max())
        converged = [place for place in ranking[:k] if residuals[place] <= bounds[place]]
        if len(converged) == k or cycles == 0:
            return values[converged], vectors[:, converged]
        kept = k + (lanczos.size - k) // 2  # the next few speed up those that are wanted
        lanczos.restart(values[ranking[:kept]], vectors[:, ranking[:kept]])


def _inverse(A: LinearOperator, dtype: numpy.dtype, argument: str) -> _Product:
    """There is no sparse factorization, so this solves by conjugate gradients and checks the answer."""
    eps = float(numpy.finfo(dtype).eps)

    def solve(b: ndarray) -> ndarray:
        x, _ = cg(A, b, rtol=eps)
        if not norm(A.matvec(x) - b) <= eps**0.5 * norm(b):
            raise ArpackError(
                f"eigsh: the inner solve did not converge. Give {argument}, or move sigma off the spectrum"
            )
        return x

    return solve


def _transformed(
    A: LinearOperator, M: LinearOperator | None, sigma: Any, Minv: Any, OPinv: Any, dtype: Any
) -> _Product:
    """The operator that is iterated on, which is Hermitian in the inner product of M."""
    if sigma is None and OPinv is not None:
        raise ValueError("eigsh: OPinv needs sigma")
    if Minv is not None and (M is None or sigma is not None):
        raise ValueError("eigsh: Minv needs M, and cannot be given with sigma")
    if sigma is None:
        if M is None:
            return A.matvec
        divide = _inverse(M, dtype, "Minv") if Minv is None else aslinearoperator(Minv).matvec
        return lambda x: divide(A.matvec(x))
    weigh = (lambda x: x) if M is None else M.matvec
    shifted = Functions(A.shape, lambda x: A.matvec(x) - sigma * weigh(x), dtype=dtype)
    solve = _inverse(shifted, dtype, "OPinv") if OPinv is None else aslinearoperator(OPinv).matvec
    return lambda x: solve(weigh(x))


def _all_of_them(A: Any, M: Any, with_vectors: bool) -> Any:
    warn("eigsh: k is at least the order of the matrix, so all its eigenvalues are computed densely", RuntimeWarning)
    if not all(isinstance(matrix, ndarray | numpy.ndarray | None) for matrix in (A, M)):
        raise TypeError("eigsh: k must be less than the order of a sparse matrix or an operator. Use linalg.eigh")
    if M is None:
        values, vectors = eigh(A)
    else:
        whitening = inv(cholesky(M))
        values, vectors = eigh(whitening @ A @ whitening.conj().T)
        vectors = whitening.conj().T @ vectors
    return (values, vectors) if with_vectors else values


def eigsh(
    A: Any,
    k: int = 6,
    M: Any = None,
    sigma: float | None = None,
    which: str = "LM",
    v0: Any = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
    Minv: Any = None,
    OPinv: Any = None,
    mode: str = "normal",
    rng: Any = None,
) -> Any:
    """Return `k` eigenvalues of `A @ x = w * M @ x`, ascending, and their vectors as columns.

    `which` chooses the largest or smallest in magnitude ("LM", "SM") or in value ("LA", "SA"), or both ends ("BE").
    With `sigma` it applies to `1 / (w - sigma)`. Without `v0` or `rng`, every call starts from the same vector.
    """
    matrix, k = aslinearoperator(A), operator.index(k)
    order, device = matrix.shape[0], home(matrix, v0)
    with rocm.device(device):
        mass = None if M is None else aslinearoperator(M)
        if matrix.shape != (order, order) or (mass is not None and mass.shape != matrix.shape):
            raise ValueError(f"eigsh: expected square matrices of one shape, but got {matrix} and M={mass}")
        if k <= 0:
            raise ValueError(f"eigsh: k must be greater than 0, not {k}")
        if k >= order:
            return _all_of_them(A, M, return_eigenvectors)
        if sigma is not None and mode != "normal":
            error = NotImplementedError if mode in ("buckling", "cayley") else ValueError
            raise error(f"eigsh: the only mode is 'normal', not {mode!r}")
        size = min(max(2 * k + 1, 20) if ncv is None else operator.index(ncv), order)
        cycles = 10 * order if maxiter is None else int(maxiter)
        if which not in _ENDS or size <= k or cycles <= 0:
            raise ValueError(
                f"eigsh: needs `which` among {_ENDS}, ncv > k and maxiter > 0, but got {which!r}, {ncv} and {maxiter}"
            )
        dtype = working_type(matrix, *([] if mass is None else [mass]))
        start = None if v0 is None else on_device(v0, device).astype(dtype).reshape(-1)
        if start is not None and start.size != order:
            raise ValueError(f"eigsh: v0 has {start.size} elements, but the matrix has order {order}")
        if start is not None and not start.any():
            raise ArpackError("eigsh: the starting vector is zero")
        apply = _transformed(matrix, mass, sigma, Minv, OPinv, dtype)
        basis = zeros((size + 1, order), dtype)
        lanczos = _Lanczos(apply, None if mass is None else mass.matvec, basis, generator(0 if rng is None else rng))
        lanczos.begin(0, start)
        ritz, weights = _iterate(lanczos, k, which, tol, cycles)
        found = ritz if sigma is None else sigma + 1 / ritz
        places = numpy.argsort(found, kind="stable")
        if not return_eigenvectors and sigma is None and which != "BE":
            places = numpy.arange(len(ritz))[::-1]  # as in SciPy, the most wanted comes last
        values = asarray(found[places], basis.real.dtype)
        if len(values) < k:
            message = f"eigsh: {len(values)} of {k} eigenvalues have converged in {cycles} cycles"
            raise ArpackNoConvergence(message, values, lanczos.combine(weights[:, places]).T)
        return (values, lanczos.combine(weights[:, places]).T) if return_eigenvectors else values
