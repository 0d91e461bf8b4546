"""Conjugate gradients, BiCGSTAB and GMRES for square systems."""

import itertools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy

from rocarray import asarray, ndarray, rocm, zeros
from rocarray._core.caller import warn
from rocarray._core.construction import blank
from rocarray.scipy.sparse._arguments import on_device
from rocarray.scipy.sparse.linalg._iteration import (
    coefficients,
    home,
    inner,
    norm,
    reach_for,
    read_ahead,
    squared_norm,
    working_type,
)
from rocarray.scipy.sparse.linalg._operators import aslinearoperator

_Callback = Callable[[Any], object] | None
_RHO_BREAKDOWN, _OMEGA_BREAKDOWN = -10, -11  # SciPy's codes


class _System:
    """A solver's arguments, checked, with vectors of one type on one device."""

    def __init__(self, name: str, A: Any, b: Any, x0: Any, M: Any, rtol: float, atol: Any, maxiter: int | None) -> None:
        self.name, self.operator = name, aslinearoperator(A)
        shape, self.device = self.operator.shape, home(self.operator, b, x0)
        if shape[0] != shape[1]:
            raise ValueError(f"{name}: expected a square matrix, but got the shape {shape}")
        b = self._vector("b", b)
        self.dtype = working_type(self.operator, b)
        self.b = b.astype(self.dtype, copy=False)
        with rocm.device(self.device):
            self.preconditioner = None if M is None else aslinearoperator(M)
        if self.preconditioner is not None and self.preconditioner.shape != shape:
            raise ValueError(f"{name}: the matrix has the shape {shape}, and the preconditioner {M.shape}")
        if atol is None or isinstance(atol, str) or atol < 0:
            raise ValueError(f"{name}: atol must be a real number that is not negative, not {atol!r}")
        if isinstance(x0, str) and x0 != "Mb":
            raise ValueError(f"{name}: x0 must be a vector or 'Mb', not {x0!r}")
        if x0 is None:
            self.x, self.residual = zeros(shape[0], self.dtype, device=self.device), self.b
        else:
            self.x = (self.precondition(self.b) if isinstance(x0, str) else self._vector("x0", x0)).astype(self.dtype)
            self.residual = self.b - self.apply(self.x)
        self.b_norm = float(norm(self.b))
        self.tolerance = max(float(atol), float(rtol) * self.b_norm)
        self.limit = 10 * shape[0] if maxiter is None else operator.index(maxiter)

    def _vector(self, name: str, given: Any) -> ndarray:
        vector, shape = on_device(given, self.device), self.operator.shape
        if vector.shape not in ((shape[0],), (shape[0], 1)):
            raise ValueError(f"{self.name}: the shapes of A {shape} and {name} {vector.shape} are incompatible")
        return vector.reshape(-1)

    def _typed(self, vector: ndarray) -> ndarray:
        return vector if vector.dtype == self.dtype else vector.astype(self.dtype, casting="same_kind")

    def apply(self, x: ndarray) -> ndarray:
        return self._typed(self.operator.matvec(x))

    def precondition(self, x: ndarray) -> ndarray:
        return x if self.preconditioner is None else self._typed(self.preconditioner.matvec(x))

    def reach(self, vectors: int, callback: _Callback) -> int:
        return reach_for(self.device, vectors * self.b.nbytes, callback is not None)


def _cg_steps(system: _System) -> Iterator[tuple[list[ndarray], ndarray]]:
    """Each iterate, from the first guess on, with the square of its residual's norm."""
    x, r = system.x, system.residual.copy()
    square, rho, direction = squared_norm(r), None, r
    while True:
        yield [square], x
        z = system.precondition(r)
        previous, rho = rho, square if z is r else inner(r, z)
        direction = z.copy() if previous is None else z + (rho / previous) * direction
        image = system.apply(direction)
        alpha = rho / inner(direction, image)
        x = x + alpha * direction
        r -= alpha * image
        square = squared_norm(r)


def cg(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback = None,
) -> tuple[ndarray, int]:
    """Solve `A @ x = b` by conjugate gradients, for a Hermitian positive definite `A`.

    Return `x` and 0 once the residual's norm is below `max(rtol * norm(b), atol)`, or else `x` and `maxiter`.
    `M` approximates the inverse of `A`, and `callback` is given each iterate.
    """
    system = _System("cg", A, b, x0, M, rtol, atol, maxiter)
    if system.b_norm == 0:
        return system.b.copy(), 0
    x, steps = system.x, itertools.islice(_cg_steps(system), max(system.limit, 0) + 1)
    for done, ([square], x) in enumerate(read_ahead(steps, system.reach(1, callback))):
        if done and callback is not None:
            callback(x)
        if done < system.limit and math.sqrt(square) < system.tolerance:
            return x, 0
    return x, system.limit


def _bicgstab_steps(system: _System) -> Iterator[tuple[list[ndarray], tuple[ndarray, ndarray]]]:
    """For each iteration, the numbers that may end it, and the iterates at its middle and its end."""
    x, r, shadow = system.x, system.residual, system.residual
    direction, rho = r, inner(shadow, r)
    while True:
        search = system.precondition(direction)
        image = system.apply(search).copy()  # an operator may return one array each time
        projection = inner(shadow, image)
        alpha = rho / projection
        middle, s = x + alpha * search, r - alpha * image
        middle_square = squared_norm(s)
        search = system.precondition(s)
        t = system.apply(search)
        omega = inner(t, s) / squared_norm(t)
        x, r = middle + omega * search, s - omega * t
        square, next_rho = squared_norm(r), inner(shadow, r)
        yield [abs(rho), abs(projection), middle_square, abs(omega), square], (middle, x)
        direction = (direction - omega * image) * ((next_rho / rho) * (alpha / omega)) + r
        rho = next_rho


def bicgstab(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback = None,
) -> tuple[ndarray, int]:
    """Solve `A @ x = b` by stabilized biconjugate gradients. As for `cg`, with a negative status for a breakdown."""
    system = _System("bicgstab", A, b, x0, M, rtol, atol, maxiter)
    if system.b_norm == 0:
        return system.b.copy(), 0
    x, square, omega = system.x, float(squared_norm(system.residual)), 1.0
    tiny, limit = float(numpy.finfo(system.dtype).eps) ** 2, max(system.limit, 0)
    steps = read_ahead(itertools.islice(_bicgstab_steps(system), limit), system.reach(2, callback))
    for _ in range(limit):
        if math.sqrt(square) < system.tolerance:
            return x, 0
        (rho, projection, middle_square, next_omega, square), (middle, end) = next(steps)
        if rho < tiny:
            return x, _RHO_BREAKDOWN
        if omega < tiny or projection == 0:
            return x, _OMEGA_BREAKDOWN
        if math.sqrt(middle_square) < system.tolerance:
            return middle, 0
        x, omega = end, next_omega
        if callback is not None:
            callback(x)
    return x, system.limit


def _arnoldi(system: _System, basis: ndarray, reach: int, done: int) -> Iterator[tuple[numpy.ndarray, bool]]:
    """Extend a basis from its first row. Yield each column of the Hessenberg matrix, and whether the space is closed.

    Two passes of classical Gram-Schmidt are four matrix products, where the modified kind is two kernels for each row.
    """
    size, eps = len(basis) - 1, numpy.finfo(basis.dtype).eps
    columns = zeros((size, size + 1), basis.dtype, device=basis.device)

    def steps() -> Iterator[tuple[list[ndarray], int]]:
        for j in range(size):
            w, known = system.precondition(system.apply(basis[j])), basis[: j + 1]
            before = norm(w)
            for _ in range(2):
                parts = coefficients(known, w)
                w = w - parts @ known
                columns[j, : j + 1] += parts
            after = norm(w)
            basis[j + 1] = w / after
            columns[j, j + 1] = after
            yield [before, after], j

    host = numpy.zeros(columns.shape, columns.dtype)
    for (before, after), j in read_ahead(steps(), reach, done):
        if not host[j].any():  # this brings the columns of the whole run
            host = columns.get()
        is_closed = after <= eps * before
        yield numpy.append(host[j, : j + 1], 0 if is_closed else after), is_closed


class _Projection:
    """The small least-squares problem of one GMRES cycle, which rotations keep triangular."""

    def __init__(self, residual: float) -> None:
        self.rotations: list[tuple[Any, Any]] = []
        self.columns: list[list[Any]] = []
        self.target: list[Any] = [residual]

    def add(self, column: list[Any]) -> float:
        """Take another column, and return the norm of the residual."""
        for i, (cos, sin) in enumerate(self.rotations):
            upper, lower = column[i : i + 2]
            column[i : i + 2] = cos.conjugate() * upper + sin.conjugate() * lower, cos * lower - sin * upper
        length = math.hypot(abs(column[-2]), abs(column[-1]))
        cos, sin = (column[-2] / length, column[-1] / length) if length else (1.0, 0.0)
        self.rotations.append((cos, sin))
        self.columns.append([*column[:-2], length])
        self.target[-1:] = cos.conjugate() * self.target[-1], -sin * self.target[-1]
        return abs(self.target[-1])

    def solve(self) -> list[Any]:
        """The weights of the basis vectors. One with a zero pivot gets none."""
        weights = self.target[:-1]
        for j, column in reversed(list(enumerate(self.columns))):
            weights[j] = weights[j] / column[j] if column[j] else 0.0
            for i in range(j):
                weights[i] -= weights[j] * column[i]
        return weights


def gmres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback = None,
    callback_type: str | None = None,
) -> tuple[ndarray, int]:
    """Solve `A @ x = b` by GMRES, in at most `maxiter` cycles of `restart` steps. It is preconditioned on the left.

    With the `callback_type` "x" the callback is given each cycle's iterate, and with "pr_norm" each step's relative
    preconditioned residual. "legacy" is like that, but makes `maxiter` count steps.
    """
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(f"gmres: callback_type must be 'x', 'pr_norm' or 'legacy', not {callback_type!r}")
    if callback is not None and callback_type is None:
        warn("gmres: give a callback_type with a callback. The default, 'legacy', will change", DeprecationWarning)
    counts_steps = callback is not None and callback_type in (None, "legacy")
    per_cycle, per_step = (callback, None) if callback_type == "x" else (None, callback)
    system = _System("gmres", A, b, x0, M, rtol, atol, maxiter)
    if system.b_norm == 0:
        return system.b.copy(), 0
    if restart is not None and restart < 1:
        raise ValueError(f"gmres: restart must be at least 1, not {restart}")
    x, r, tolerance = system.x, system.residual, system.tolerance
    if (residual := float(norm(r))) < tolerance or residual == 0:
        return x, 0
    basis = blank((min(restart or 20, x.size) + 1, x.size), x.dtype, None, x.device)
    # A cycle sees only the preconditioned residual. Its aim for that adapts to how the true one has followed.
    aim = float(norm(system.precondition(system.b))) * min(1.0, tolerance / system.b_norm)
    caution, steps = 1.0, 0
    for _ in range(system.limit):
        start = system.precondition(r)
        basis[0] = start / (estimate := float(norm(start)))
        projection, is_closed = _Projection(estimate), False
        for column, is_closed in _arnoldi(system, basis, system.reach(0, per_step), steps):
            estimate, steps = projection.add(column.tolist()), steps + 1
            if per_step is not None:
                per_step(estimate / system.b_norm)
            if estimate <= aim or is_closed or (counts_steps and steps == system.limit):
                break
        weights = asarray(projection.solve(), x.dtype, device=x.device)
        x = x + weights @ basis[: weights.size]
        r = system.b - system.apply(x)
        residual = float(norm(r))
        if per_cycle is not None:
            per_cycle(x)
        if residual <= tolerance or is_closed or (counts_steps and steps == system.limit):
            break
        caution = max(float(numpy.finfo(x.dtype).eps), caution / 4) if estimate <= aim else min(1.0, 1.5 * caution)
        aim = estimate * min(caution, tolerance / residual)
    return x, 0 if residual <= tolerance else system.limit
