"""The derivatives of the matrix product and of `einsum`, from which the other products are built."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

from rocarray._core import matmul as core
from rocarray._core.construction import zeros
from rocarray._core.dtypes import type_code
from rocarray._routines.products import contraction
from rocarray._routines.products import einsum as summation
from rocarray.nn._autograd.dispatch import autocast_narrow
from rocarray.nn._autograd.tracking import needs_grad, track, values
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


def _summed(arrays: Sequence[Any], inputs: Sequence[str], output: str, **keywords: Any) -> Any:
    """Call `einsum` with any characters as labels."""
    numbers = {label: number for number, label in enumerate(sorted(set("".join(inputs))))}
    pairs = [(array, [numbers[label] for label in labels]) for array, labels in zip(arrays, inputs, strict=True)]
    return summation.einsum(
        *(item for pair in pairs for item in pair), [numbers[label] for label in output], **keywords
    )


def _einsum(position: int, g: Any, inputs: Sequence[str], output: str, shapes: Sequence[Any], *arrays: Any) -> Any:
    own, shape = inputs[position], shapes[position]
    if any(0 in each for each in shapes):
        return zeros(shape, g.dtype, device=g.device)
    others = [place for place in range(len(inputs)) if place != position]
    labels = [output, *(inputs[place] for place in others)]
    extents = dict(zip(own, shape, strict=True))
    kept = "".join(label for label, extent in extents.items() if extent != 1 and label in "".join(labels))
    total = _summed([g, *(arrays[place] for place in others)], labels, kept)
    if total.size == math.prod(shape):
        return total.reshape(shape)
    result = zeros(shape, total.dtype, device=g.device)  # a repeated label is a diagonal, and a lone one a broadcast
    contraction.assign(contraction.Term(result, own), contraction.Term(total, kept))
    return result


def einsum(
    arrays: Sequence[Any],
    inputs: Sequence[str],
    output: str,
    dtype: Any = None,
    out: Any = None,
    optimize: Any = False,
    order: str = "C",
) -> Any:
    """Return the sum of products that has a string of labels for each array and for the result."""
    arrays = given = [apart_from(out, array) for array in arrays]
    if len(arrays) > 1:
        arrays = [autocast_narrow(array) for array in given]
        dtype = dtype if all(map(operator.is_, arrays, given)) else None
    plain = [values(array) for array in arrays]
    result = _summed(plain, inputs, output, dtype=dtype, optimize=optimize, order=order, casting="unsafe")
    wanted = [needs_grad(array) for array in arrays]
    kept = [array if sum(wanted) > own else None for array, own in zip(plain, wanted, strict=True)]
    pullbacks = tuple(functools.partial(_einsum, position) for position in range(len(arrays)))
    saved = inputs, output, [array.shape for array in plain], *kept
    return store("einsum", track(result, "einsum", tuple(arrays), pullbacks, saved), out, "unsafe")


RULES = (einsum, multiply)
