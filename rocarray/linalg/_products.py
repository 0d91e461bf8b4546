"""Chains and powers of matrices, and the Array API's forms of products and diagonals."""

import operator
from collections.abc import Sequence
from typing import Any

from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike, DTypeLike

from rocarray._core.ndarray import ndarray
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import operands
from rocarray._routines.arithmetic import calculus, elementwise
from rocarray._routines.creation.basic import empty_like
from rocarray._routines.creation.matrices import eye
from rocarray._routines.manipulation import rearranging
from rocarray._routines.products import matrix as products
from rocarray._routines.products import tensor
from rocarray.linalg._checks import square_matrices
from rocarray.linalg._equations import inv

__all__ = [
    "cross",
    "diagonal",
    "matmul",
    "matrix_power",
    "matrix_transpose",
    "multi_dot",
    "outer",
    "tensordot",
    "trace",
    "vecdot",
]


@keeps_type("a")
def matrix_power(a: ArrayLike, n: int) -> ndarray:
    """Raise each matrix to an integer power, by repeated squaring. A negative power is one of the inverse."""
    base = square_matrices("matrix_power", a)
    try:
        n = operator.index(n)
    except TypeError:
        raise TypeError(f"linalg.matrix_power: the exponent must be an integer, not {type(n).__name__}") from None
    if n == 0:
        power = empty_like(base)
        power[...] = eye(base.shape[-1], dtype=base.dtype, device=base.device)
        return power
    power = base = inv(base) if n < 0 else base
    for digit in f"{abs(n):b}"[1:]:
        power = power @ power
        if digit == "1":
            power = power @ base
    return power


def _cheapest_cuts(sides: list[int]) -> dict[tuple[int, int], int]:
    """For each run of matrices, where matrix i is sides[i] by sides[i + 1], find where its last product cuts it."""
    count = len(sides) - 1
    costs = {(start, start + 1): 0 for start in range(count)}
    cuts = {}
    for length in range(2, count + 1):
        for start in range(count - length + 1):
            stop = start + length
            costs[start, stop], cuts[start, stop] = min(
                (costs[start, cut] + costs[cut, stop] + sides[start] * sides[cut] * sides[stop], cut)
                for cut in range(start + 1, stop)
            )
    return cuts


def multi_dot(arrays: Sequence[ArrayLike], *, out: Any = None) -> ndarray:
    """Return the product of two or more matrices, in the order that costs least. The first and last may be vectors."""
    if len(arrays) < 2:
        raise ValueError(f"linalg.multi_dot needs at least two arrays, not {len(arrays)}")
    if len(arrays) == 2:
        return products.dot(arrays[0], arrays[1], out)
    first, *middle, last = operands(*arrays)
    chain = [first[None] if first.ndim == 1 else first, *middle, last[:, None] if last.ndim == 1 else last]
    for matrix in chain:
        if matrix.ndim != 2:
            raise LinAlgError(f"linalg.multi_dot: an array must be two-dimensional, but has the shape {matrix.shape}")
    cuts = _cheapest_cuts([len(matrix) for matrix in chain] + [chain[-1].shape[1]])
    result = _chain_product(chain, cuts, 0, len(chain), out)
    if first.ndim == last.ndim == 1:
        return result[0, 0]
    return result.reshape(-1) if 1 in (first.ndim, last.ndim) else result


def _chain_product(chain: list[ndarray], cuts: dict[tuple[int, int], int], start: int, stop: int, out: Any) -> Any:
    if stop == start + 1:
        return chain[start]
    cut = cuts[start, stop]
    left, right = _chain_product(chain, cuts, start, cut, None), _chain_product(chain, cuts, cut, stop, None)
    return products.dot(left, right, out)


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """Return the matrix product `x1 @ x2`."""
    return products.matmul(x1, x2)


def tensordot(x1: ArrayLike, x2: ArrayLike, /, *, axes: Any = 2) -> ndarray:
    """Sum the products over the last `axes` axes of `x1` and the first of `x2`, or over two lists of axes."""
    return tensor.tensordot(x1, x2, axes)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    """Return the dot products of the vectors along an axis, with `x1` conjugated."""
    return products.vecdot(x1, x2, axis=axis)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """Return the outer product of two vectors."""
    left, right = operands(x1, x2)
    if left.ndim != 1 or right.ndim != 1:
        raise ValueError(f"linalg.outer: the arrays must be one-dimensional, not {left.shape} and {right.shape}")
    return elementwise.outer(left, right)


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    """Return the cross products of the vectors of three elements along an axis."""
    left, right = operands(x1, x2)
    if left.shape[axis] != 3 or right.shape[axis] != 3:
        raise ValueError(f"linalg.cross: axis {axis} must have 3 elements in both {left.shape} and {right.shape}")
    return calculus.cross(left, right, axis=axis)


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> ndarray:
    """Return a read-only view of a diagonal of each matrix in the last two axes."""
    return rearranging.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> ndarray:
    """Return the sum of a diagonal of each matrix in the last two axes."""
    return rearranging.trace(x, offset, -2, -1, dtype)


def matrix_transpose(x: ArrayLike, /) -> ndarray:
    """Return a view with the last two axes exchanged."""
    return rearranging.matrix_transpose(x)
