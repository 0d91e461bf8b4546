"""The derivative of the matrix product, from which `dot`, `einsum`, `tensordot` and their relatives are built."""

import math
from typing import Any

from rocarray._core import matmul as core
from rocarray._core.dtypes import type_code
from rocarray.nn._autograd.tracking import autocast_narrow, needs_grad, track, values
from rocarray.nn._autograd.writing import apart_from, store


def _by_columns(matrix: Any) -> bool:
    return matrix.ndim > 1 and matrix.strides[-2] < matrix.strides[-1]


def _product(a: Any, b: Any, by_columns: bool) -> Any:
    """A gradient that is laid out as its weight is needs no copy when it arrives there."""
    return core.multiply(b.mT, a.mT).mT if by_columns else core.multiply(a, b)


def _left(g: Any, a: Any, b: Any, ranks: tuple[int, int], by_columns: tuple[bool, bool]) -> Any:
    if ranks[1] == 1:
        return g[..., None] * b
    if ranks[0] == 1:
        return core.multiply(b, g[..., None])[..., 0]
    return _product(g, b.mT, by_columns[0])


def _right(g: Any, a: Any, b: Any, ranks: tuple[int, int], by_columns: tuple[bool, bool]) -> Any:
    if ranks[0] == 1:
        return g * a if ranks[1] == 1 else a[:, None] * g[..., None, :]
    if ranks[1] <= 2 < ranks[0]:  # one product sums over the whole stack
        rows = math.prod(a.shape[:-1])
        a, g = a.reshape(rows, a.shape[-1]), g.reshape(rows, *g.shape[a.ndim - 1 :])
    return core.multiply(g, a) if ranks[1] == 1 else _product(a.mT, g, by_columns[1])


_PULLBACKS = (_left, _right)


def multiply(a: Any, b: Any, code: int = -1, out: Any = None, order: str = "K") -> Any:
    """Return `a @ b` for two arrays, under autocast in its type."""
    if out is not None:
        return store("matmul", multiply(apart_from(out, a), apart_from(out, b), code), out, "unsafe")
    if code < 0 or code == type_code(a.dtype) or code == type_code(b.dtype):
        narrow_a, narrow_b = autocast_narrow(a), autocast_narrow(b)
        if (narrow_a is not a or narrow_b is not b) and narrow_a.dtype == narrow_b.dtype:
            a, b, code = narrow_a, narrow_b, -1
    x, y = values(a), values(b)
    saved = (
        x if needs_grad(b) else None,
        y if needs_grad(a) else None,
        (x.ndim, y.ndim),
        (_by_columns(x), _by_columns(y)),
    )
    return track(core.multiply(x, y, code, None, order), "matmul", (a, b), _PULLBACKS, saved)


RULES = (multiply,)
