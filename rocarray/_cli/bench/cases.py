"""The work, written once for any NumPy-like module. Each case takes `(xp, a, b)`, two square float32 arrays."""

from collections.abc import Callable
from typing import Any


def _stencil(xp: Any, a: Any, b: Any) -> Any:
    u = a.copy()
    for _ in range(10):
        u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
    return u


def _softmax(xp: Any, a: Any, b: Any) -> Any:
    weights = xp.exp(a - a.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def _small_calls(xp: Any, a: Any, b: Any) -> Any:
    x, y = a[0, :16], b[0, :16]
    for _ in range(100):
        x = x * 0.5 + y
    return x


CASES: dict[str, Callable[[Any, Any, Any], Any]] = {
    "add": lambda xp, a, b: a + b,
    "expression": lambda xp, a, b: xp.sqrt(a * a + b * b) * xp.exp(-a) + xp.where(a > b, a, 0.5 * b),
    "stencil": _stencil,
    "softmax": _softmax,
    "small-calls": _small_calls,
    "sum": lambda xp, a, b: a.sum(),
    "variance": lambda xp, a, b: a.var(axis=0),
    "transpose": lambda xp, a, b: a.T.copy(),
    "cumsum": lambda xp, a, b: a.cumsum(axis=1),
    "mask": lambda xp, a, b: a[a > b],
    "sort": lambda xp, a, b: xp.sort(a, axis=None),
    "matmul": lambda xp, a, b: a @ b,
    "fft": lambda xp, a, b: xp.fft.rfft2(a - b),
}
