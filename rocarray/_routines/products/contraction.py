"""Sums of products of two arrays with labelled axes: as a matrix product where it is one, or else as recorded work."""

import functools
import math
from collections.abc import Container, Iterable
from typing import Any

import numpy

from rocarray._core.codegen import folds
from rocarray._core.construction import blank
from rocarray._core.dtypes import type_char, type_code
from rocarray._core.matmul import multiply
from rocarray._core.ufuncs import folding, ufunc_calls
from rocarray._core.views import restride
from rocarray._core.window.operation import Operation, operation

_LEAST_STACKED_ROWS = 32  # a stack of thinner matrices is slower than a copy into one matrix
_LEAST_GEMV_ELEMENTS = 1024  # smaller matrices are better multiplied by vectors in a fused kernel


@functools.lru_cache(4096)
def _describe(
    labels: str, shape: tuple[int, ...], strides: tuple[int, ...]
) -> tuple[str, dict[str, int], dict[str, int], int]:
    """The labels from the slowest to the fastest, their extents and steps, and the number of elements."""
    extents: dict[str, int] = {}
    steps: dict[str, int] = {}
    for label, extent, step in zip(labels, shape, strides, strict=True):
        if extent != 1:
            extents[label] = extent
            steps[label] = steps.get(label, 0) + step
    return "".join(sorted(steps, key=lambda label: -abs(steps[label]))), extents, steps, math.prod(extents.values())


class Term:
    """An array with a character for each axis. Axes of one label are a diagonal, and those of extent 1 are ignored."""

    __slots__ = ("array", "extents", "labels", "size", "steps")

    def __init__(self, array: Any, labels: str) -> None:
        self.array = array
        self.labels, self.extents, self.steps, self.size = _describe(labels, array.shape, array.strides)

    def view(self, groups: Iterable[str], extents: dict[str, int]) -> Any:
        """The array with an axis for each run of labels, broadcast along those that only `extents` has."""
        shape, strides = [], []
        for group in groups:
            extent = 1
            for label in group:
                extent *= extents.get(label, 1)
            shape.append(extent)
            strides.append(self.steps.get(group[-1:], 0))
        return restride(self.array, tuple(shape), tuple(strides))

    def runs(self, labels: str) -> list[str]:
        """Cut the labels into the fewest runs that one step each can walk."""
        runs: list[str] = []
        for label in labels:
            if runs and self.steps[runs[-1][-1]] == self.steps[label] * self.extents[label]:
                runs[-1] += label
            else:
                runs.append(label)
        return runs

    def merges(self, *groups: str) -> bool:
        return not any([len(group) > 1 and len(self.runs(group)) > 1 for group in groups])


def among(labels: Iterable[str], others: Container[str]) -> str:
    return "".join([label for label in labels if label in others])


def without(labels: Iterable[str], others: Container[str]) -> str:
    return "".join([label for label in labels if label not in others])


def new_term(labels: str, extents: dict[str, int], dtype: numpy.dtype, model: Term) -> Term:
    """An unfilled term in C order, on the model's device."""
    return Term(blank(tuple([extents[label] for label in labels]), dtype, None, model.array.device), labels)


def assign(out: Term, source: Term) -> Term:
    out.view(out.labels, out.extents)[...] = source.view(out.labels, out.extents)
    return out


@functools.cache
def _fold(dtype: numpy.dtype, inputs: int) -> Operation:
    char = type_char(dtype)
    return operation(folds.reduction("add", char) if inputs == 1 else folds.sum_of_products(char))


def _folded(lead: Term, other: Term | None, kept: str, dtype: numpy.dtype, out: Term | None) -> Term:
    """Record the sum over the labels that are not kept. `lead` has all the labels."""
    axes = sum(1 << axis for axis, label in enumerate(lead.labels) if label not in kept)
    kept = among(lead.labels, kept)
    out = out or new_term(kept, lead.extents, dtype, lead)
    second = other.view(lead.labels, lead.extents) if other else None
    fold = _fold(dtype, 2 if other else 1)
    folding.fold(fold, lead.view(lead.labels, lead.extents), second, axes, 1, out.view(kept, lead.extents))
    return out


def summed(term: Term, kept: str, dtype: numpy.dtype, out: Term | None = None) -> Term:
    """Sum over the labels that are not kept. If there are none, and no `out`, the result is the term itself."""
    if without(term.labels, kept):
        return _folded(term, None, kept, dtype, out)
    return assign(out, term) if out else term


def contract(left: Term, right: Term, kept: str, dtype: numpy.dtype, out: Term | None = None) -> Term:
    """Sum `left * right`, in `dtype`, over the labels that are not kept. No extent is 0.

    `out` has just the kept labels of the two. Without it, the result's axes lie in the order of `kept` if that is free.
    """
    left, right = summed(left, kept + right.labels, dtype), summed(right, kept + left.labels, dtype)
    extents = left.extents | right.extents
    kept = out.labels if out else among(kept, extents)
    if left.size < right.size:
        left, right = right, left
    inner = without(left.labels, kept)
    rows, columns = without(left.labels, right.steps), without(right.labels, left.steps)
    if not inner:
        kept = kept if out or columns else left.labels  # the larger operand's order, in which it can fuse with both
        out = out or new_term(kept, extents, dtype, left)
        factors = left.view(kept, extents), right.view(kept, extents)
        ufunc_calls.apply("multiply", *factors, out=out.view(kept, extents), dtype=dtype, casting="unsafe")
        return out
    if columns or (rows and _suits_gemv(left, rows, inner)):
        return _matrix_product(left, right, kept, dtype, out)
    return _folded(left, right, kept, dtype, out)


def _suits_gemv(matrix: Term, rows: str, inner: str) -> bool:
    elements = math.prod([matrix.extents[label] for label in rows + inner])
    adjacent = matrix.array.itemsize in (matrix.steps[rows[-1]], matrix.steps[inner[-1]])
    return elements >= _LEAST_GEMV_ELEMENTS and adjacent and matrix.merges(rows, inner)


def _own_axes(term: Term, other: Term, kept: str, may_stack: bool) -> tuple[str, str]:
    """Divide the labels that only `term` has between the stack and one axis of its matrices."""
    own = without(term.labels, other.steps)
    runs = term.runs(own)
    if len(runs) < 2:
        return "", own
    if len(runs) == 2 and may_stack and math.prod([term.extents[label] for label in runs[1]]) >= _LEAST_STACKED_ROWS:
        return runs[0], runs[1]
    return "", among(kept, own)  # it will be copied, and may as well suit the result


def _as_matrices(term: Term, stack: str, rows: str, columns: str, dtype: numpy.dtype) -> Any:
    if not term.merges(rows, columns):
        matrix = rows + columns if term.labels[-1] in columns else columns + rows
        term = assign(new_term(among(stack, term.steps) + matrix, term.extents, dtype, term), term)
    return term.view([*stack, rows, columns], term.extents)


def _matrix_product(left: Term, right: Term, kept: str, dtype: numpy.dtype, out: Term | None) -> Term:
    """`left` is the larger operand, so it is the one that is spared a copy if only one can be."""
    inner = without(left.labels, kept)
    if not left.merges(inner):
        inner = among(right.labels, inner)
    stack = among(among(left.labels, right.steps), kept)
    more, rows = _own_axes(left, right, kept, not stack)
    stack += more
    more, columns = _own_axes(right, left, kept, not stack)
    stack += more
    if columns and without(kept, stack)[-1] in rows:
        left, right, rows, columns = right, left, columns, rows
    extents = left.extents | right.extents
    result = out if out and out.merges(rows, columns) else new_term(stack + rows + columns, extents, dtype, left)
    a, b = _as_matrices(left, stack, rows, inner, dtype), _as_matrices(right, stack, inner, columns, dtype)
    multiply(a, b, type_code(dtype), result.view([*stack, rows, columns], extents))
    return result if out is None or out is result else assign(out, result)
