"""LSQR, from Paige and Saunders, ACM Transactions on Mathematical Software 8 (1982), pages 43 to 71."""

import itertools
import math
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy

from rocarray import ndarray, where, zeros
from rocarray.scipy.sparse._arguments import on_device
from rocarray.scipy.sparse.linalg._iteration import home, norm, reach_for, read_ahead, squared_norm, working_type
from rocarray.scipy.sparse.linalg._operators import LinearOperator, aslinearoperator

_EPS = sys.float_info.epsilon
_REASONS = (  # by `istop`
    "the first guess is a solution",
    "the residual is within atol and btol",
    "the least-squares residual is within atol",
    "the condition number is past conlim",
    "the residual is as small as rounding allows",
    "the least-squares residual is as small as rounding allows",
    "the condition number is too large for this precision",
    "the iterations are used up",
)


class _Step(NamedTuple):
    """What one iteration adds to the solution, and the estimates that follow from the rotations alone."""

    direction: ndarray
    weight: float
    pivot: float
    matrix_norm: float
    residual: float  # with the damping term
    plain_residual: float
    normal_residual: float
    solution_norm: float


def _unit(vector: ndarray) -> tuple[ndarray, ndarray]:
    length = norm(vector)
    return length, vector * where(length > 0, 1 / length, 0)


def _bidiagonalize(A: LinearOperator, u: ndarray, v: ndarray, alpha: Any) -> Iterator[tuple[list[ndarray], ndarray]]:
    """The Golub-Kahan process: each pair of the bidiagonal matrix's elements, and the next right vector."""
    while True:
        beta, u = _unit(A.matvec(v) - alpha * u)
        alpha, v = _unit(A.rmatvec(u) - beta * v)
        yield [beta, alpha], v


def _rotate(
    elements: Iterator[tuple[list[float], ndarray]], direction: ndarray, alpha: float, beta: float, damp: float
) -> Iterator[tuple[list[ndarray], _Step]]:
    """The QR factorization of the bidiagonal matrix: each step, with the square of its direction's norm."""
    diagonal, remainder = alpha, beta
    matrix_square = damped_square = 0.0
    # A second set of rotations, from the right, gives the solution's norm without the solution.
    right_cos, right_sin, coordinate, settled_square = -1.0, 0.0, 0.0, 0.0
    for (beta, next_alpha), v in elements:
        if beta > 0:
            matrix_square += alpha**2 + beta**2 + damp**2
        alpha = next_alpha
        if damp > 0:
            length = math.hypot(diagonal, damp)
            damped_square += (damp / length * remainder) ** 2
            diagonal, remainder = length, diagonal / length * remainder
        pivot = math.hypot(diagonal, beta)
        if pivot == 0:  # only past an exact solution
            return
        cos, sin = diagonal / pivot, beta / pivot
        above, diagonal, part, remainder = sin * alpha, -cos * alpha, cos * remainder, sin * remainder

        lower, unsolved = -right_cos * pivot, part - right_sin * pivot * coordinate
        solution_norm = math.sqrt(settled_square + (unsolved / lower) ** 2) if lower else math.inf
        length = math.hypot(lower, above) or math.nan
        right_cos, right_sin, coordinate = lower / length, above / length, unsolved / length
        settled_square += coordinate**2

        square = remainder**2 + damped_square
        plain = square - damp**2 * settled_square if damp > 0 else square
        residuals = math.sqrt(square), math.copysign(math.sqrt(abs(plain)), plain), alpha * abs(sin * part)
        step = _Step(direction, part / pivot, pivot, math.sqrt(matrix_square), *residuals, solution_norm)
        yield [squared_norm(direction)], step
        direction = v - (above / pivot) * direction


def _reason(step: _Step, condition: float, b_norm: float, atol: float, btol: float, conlim: float) -> int:
    """Why to stop, as an index into _REASONS, or 0 to go on."""
    scale = step.matrix_norm * step.solution_norm
    compatible = step.residual / (b_norm + scale) if b_norm else math.inf
    normal, inverse = step.normal_residual / (step.matrix_norm * step.residual + _EPS), 1 / (condition + _EPS)
    tests = (
        step.residual <= btol * b_norm + atol * scale,
        normal <= atol,
        conlim > 0 and inverse <= 1 / conlim,
        *(1 + measure <= 1 for measure in (compatible, normal, inverse)),
    )
    return tests.index(True) + 1 if any(tests) else 0


def lsqr(
    A: Any,
    b: Any,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    iter_lim: int | None = None,
    show: bool = False,
    calc_var: bool = False,
    x0: Any = None,
) -> tuple[Any, ...]:
    """Minimize `norm(A @ x - b) ** 2 + damp ** 2 * norm(x - x0) ** 2`.

    Return `(x, istop, itn, r1norm, r2norm, anorm, acond, arnorm, xnorm, var)`. The first and last are on the device.
    """
    A = aslinearoperator(A)
    (height, width), device = A.shape, home(A, b, x0)
    b, guess = on_device(b, device), None if x0 is None else on_device(x0, device)
    if b.size != height or b.squeeze().ndim > 1 or (guess is not None and guess.shape != (width,)):
        shapes = f"A {A.shape}, b {b.shape}" + ("" if guess is None else f", x0 {guess.shape}")
        raise ValueError(f"lsqr: the shapes are incompatible: {shapes}")
    x, variance = zeros(width, device=device) if guess is None else guess.copy(), zeros(width, device=device)
    b = b.reshape(-1).astype(working_type(A, b), copy=False)
    b_norm, damp = float(norm(b)), float(damp)
    first_beta, u = _unit(b if guess is None else b - A.matvec(x))
    first_alpha, v = _unit(A.rmatvec(u))
    alpha, beta = float(first_alpha), float(first_beta)
    limit = max(2 * width if iter_lim is None else int(iter_lim), 0) if alpha * beta else 0

    reach = reach_for(device, 2 * v.nbytes, show)
    elements = read_ahead(itertools.islice(_bidiagonalize(A, u, v, alpha), limit), reach)
    step = _Step(v, 0.0, 0.0, 0.0, beta, beta, alpha * beta, 0.0)
    reason, count, condition, inverse_square = 0, 0, 0.0, 0.0
    for count, ([square], step) in enumerate(read_ahead(_rotate(elements, v, alpha, beta, damp), reach), 1):
        x = x + step.weight * step.direction
        if calc_var:
            variance = variance + (step.direction / step.pivot) ** 2
        inverse_square += square / step.pivot / step.pivot
        condition = step.matrix_norm * math.sqrt(inverse_square)
        if show:
            print(f"lsqr {count:6}: residual {step.plain_residual:10.3e}, condition {condition:8.1e}")
        if reason := _reason(step, condition, b_norm, atol, btol, conlim) or 7 * (count == limit):
            break
    if show:
        print(f"lsqr stopped after {count} iterations: {_REASONS[reason]}")
    norms = step.plain_residual, step.residual, step.matrix_norm, condition, step.normal_residual, step.solution_norm
    return x, reason, count, *map(numpy.float64, norms), variance
