"""Products over chosen axes of two arrays."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import blank, to_scalar
from rocarray._core.layout import normalize_axes
from rocarray._core.matmul import multiply
from rocarray._core.ndarray import ndarray
from rocarray._core.subclassing import any_tensor
from rocarray._core.ufuncs import ufunc_calls
from rocarray._core.upcalls import ROUTINES
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import integer_tuple, operands
from rocarray._routines.products.contraction import Term, contract, without
from rocarray._routines.products.matrix import conjugated, dot

__all__ = ["inner", "kron", "tensordot", "vdot"]


def _over_axes(name: str, a: ndarray, b: ndarray, a_axes: Sequence[int], b_axes: Sequence[int]) -> ndarray:
    """Sum the products over pairs of axes, into a new array in C order."""
    if len(a_axes) == 1 and a.ndim == b.ndim == 2 and a.shape[a_axes[0]] == b.shape[b_axes[0]]:
        return multiply(a if a_axes[0] else a.T, b.T if b_axes[0] else b)
    a_labels, b_labels = [chr(axis) for axis in range(a.ndim)], [chr(a.ndim + axis) for axis in range(b.ndim)]
    for first, second in zip(a_axes, b_axes, strict=True):
        if a.shape[first] != b.shape[second]:
            raise ValueError(
                f"{name}: shape-mismatch for sum: axis {first} of {a.shape} and axis {second} of {b.shape} differ"
            )
        b_labels[second] = a_labels[first]
    kept = without(a_labels, b_labels) + without(b_labels, a_labels)
    if any_tensor((a, b)):
        return ROUTINES["tensor.einsum"]((a, b), ("".join(a_labels), "".join(b_labels)), kept)
    extents = dict(zip(a_labels + b_labels, a.shape + b.shape, strict=True))
    result = blank(tuple([extents[label] for label in kept]), numpy.promote_types(a.dtype, b.dtype), None, a.device)
    if a.size and b.size:
        contract(Term(a, "".join(a_labels)), Term(b, "".join(b_labels)), kept, result.dtype, Term(result, kept))
    else:
        result[...] = 0
    return result


def tensordot(a: ArrayLike, b: ArrayLike, axes: Any = 2) -> ndarray:
    """Return the sums of products over some axes: the last `axes` of `a` and the first of `b`, or a pair of lists.

    The result has the remaining axes of `a`, then those of `b`.
    """
    left, right = operands(a, b)
    if numpy.iterable(axes):
        a_axes, b_axes = map(integer_tuple, axes)
    else:
        count = operator.index(axes)
        a_axes, b_axes = tuple(range(-count, 0)), tuple(range(count))
    if len(a_axes) != len(b_axes):
        raise ValueError(f"tensordot: shape-mismatch for sum: the axes {a_axes} and {b_axes} differ in number")
    return _over_axes("tensordot", left, right, normalize_axes(a_axes, left.ndim), normalize_axes(b_axes, right.ndim))


@keeps_type("a", "b")
def inner(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """Return the sums of products over the last axes, without conjugation. With a scalar it is an ordinary product."""
    left, right = operands(a, b)
    if left.ndim == 0 or right.ndim == 0:
        return dot(left, right)
    if right.ndim <= 2 and left.shape[-1] == right.shape[-1]:
        return multiply(left, right.T, -1, None, "C")
    return _over_axes("inner", left, right, [left.ndim - 1], [right.ndim - 1])


def vdot(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """Return the sum of `conj(a) * b` over all elements, taken in C order. The arrays have the same size."""
    left, right = operands(a, b)
    if left.size != right.size:
        raise ValueError(f"vdot: the arrays have different sizes, {left.size} and {right.size}")
    if left.ndim > 1 and left.shape == right.shape:  # flattening could copy
        return to_scalar(_over_axes("vdot", conjugated(left), right, range(left.ndim), range(left.ndim)))
    return multiply(conjugated(left.reshape(-1)), right.reshape(-1))


@keeps_type("a", "b")
def kron(a: ArrayLike, b: ArrayLike) -> ndarray:
    """Return the Kronecker product: blocks of the shape of `b`, each multiplied by one element of `a`."""
    left, right = operands(a, b)
    if left.ndim == 0 or right.ndim == 0:
        return ufunc_calls.apply("multiply", left, right)
    rank = max(left.ndim, right.ndim)
    pairs = list(zip(*((1,) * (rank - x.ndim) + x.shape for x in (left, right)), strict=True))
    left = left.reshape([extent for blocks, _ in pairs for extent in (blocks, 1)])
    right = right.reshape([extent for _, within in pairs for extent in (1, within)])
    return ufunc_calls.apply("multiply", left, right, order="C").reshape([blocks * within for blocks, within in pairs])
