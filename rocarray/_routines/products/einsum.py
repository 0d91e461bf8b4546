"""Einstein summation, as a sequence of contractions of two arrays."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy

from rocarray._core.codegen.types import HALVES
from rocarray._core.construction import blank, to_scalar
from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import device_dtype
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_target, deliver, device_for
from rocarray._core.subclassing import any_tensor
from rocarray._core.ufuncs import ufunc_calls
from rocarray._core.upcalls import ROUTINES
from rocarray._core.views import restride
from rocarray._routines.products.contraction import Term, among, contract, new_term, summed, without
from rocarray._routines.products.core_axes import result_order
from rocarray._routines.products.einsum_order import Step, memory_order, numpy_path, pair_steps
from rocarray._routines.products.einsum_subscripts import Equation, parse, split_arguments

__all__ = ["einsum", "einsum_path"]

# In elements. A larger intermediate is made in pieces, unless an operand or the result is as large.
_DEFAULT_LIMIT = 1 << 27
_LEAST_LIMIT = 1 << 16  # smaller pieces would save nothing worth their launches
_MOST_UNORDERED = 256  # operands, of which every pair is weighed


def einsum_path(*operands: Any, optimize: Any = "greedy", einsum_call: bool = False) -> tuple[list[Any], str]:
    """Return a contraction order that `einsum` takes as `optimize`, and a description of it. Only shapes are read."""
    if einsum_call:
        raise ValueError("einsum_path: einsum_call is private to NumPy's own einsum")
    subscripts, values = split_arguments(operands)
    shapes = [value.shape if isinstance(value, ndarray) else numpy.shape(value) for value in values]
    return numpy_path(subscripts, shapes, optimize)


def einsum(
    *operands: Any,
    out: Any = None,
    optimize: Any = False,
    dtype: Any = None,
    order: str | None = "K",
    casting: Any = None,
) -> ndarray:
    """Return the sums of products that the subscripts describe: `einsum("ij,jk->ik", a, b)` is `a @ b`.

    The sublist form is `einsum(a, [0, 1], b, [1, 2], [0, 2])`. Operands are always contracted in pairs, by BLAS where
    a pair is a matrix product. `optimize` chooses the order as in NumPy; without it, a greedy search does. `casting`
    is "safe" by default, and "same_kind" with `optimize`. One operand with nothing to sum gives a view.
    """
    subscripts, values = split_arguments(operands)
    device = device_for(*values, out)
    arrays = [as_operand(value, device) for value in values]
    equation, steps, limit = _plan(subscripts, tuple([array.shape for array in arrays]), _hashable(optimize))
    order = result_order("einsum", order, *arrays)
    target = None if out is None else _target(out, device, equation)
    dtype = _common_type(arrays, target, dtype, casting, optimize is not False)
    if any_tensor(values) or any_tensor(arrays):
        return ROUTINES["tensor.einsum"](arrays, equation.inputs, equation.output, dtype, out, optimize, order)
    terms = [Term(array, labels) for array, labels in zip(arrays, equation.inputs, strict=True)]
    if out is None and not steps and len(equation.output) == len(equation.extents):
        return terms[0].view(equation.output, equation.extents) if equation.output else to_scalar(arrays[0].copy())

    is_whole = _too_large(steps, equation.extents, limit) is None  # or a piece could overwrite an operand
    if target is not None and is_whole and target.dtype == dtype and target.shape == _shape(equation):
        result = target
    else:
        if order == "K":
            layout = memory_order(equation.output, tuple([tuple(term.steps.items()) for term in terms]))
        else:
            layout = equation.output[:: 1 if order == "C" else -1]
        result = blank(tuple([equation.extents[label] for label in layout]), dtype, None, device)
        if layout != equation.output:
            result = result.transpose([layout.index(label) for label in equation.output])
    if 0 in equation.extents.values():
        result[...] = 0
    elif dtype.char in HALVES and optimize is False and _has_intermediates(terms, equation):
        rounded = [Term(x.astype(dtype, copy=False), labels) for x, labels in zip(arrays, equation.inputs, strict=True)]
        wide = Term(blank(result.shape, numpy.float32, None, device), equation.output)
        _evaluate(rounded, steps, limit, wide)
        result[...] = wide.array
    else:
        _evaluate(terms, steps, limit, Term(result, equation.output))
    if target is None:
        return to_scalar(result)
    if result is not target:
        target[...] = result
    return deliver(target, out)


def _hashable(optimize: Any) -> Any:
    if isinstance(optimize, list | tuple):
        return tuple(map(_hashable, optimize))
    return optimize


def _shape(equation: Equation) -> tuple[int, ...]:
    return tuple([equation.extents[label] for label in equation.output])


@functools.lru_cache(1024, typed=True)
def _plan(subscripts: str, shapes: tuple[tuple[int, ...], ...], optimize: Any) -> tuple[Equation, list[Step], int]:
    """Return the equation, the steps, and how many elements an intermediate may have."""
    if optimize is False and len(shapes) > _MOST_UNORDERED:
        raise ValueError(f"einsum: {len(shapes)} operands are too many: past {_MOST_UNORDERED}, pass optimize")
    equation = parse(subscripts, shapes, optimize is not False)
    path = [range(len(shapes))] if optimize is False else numpy_path(subscripts, shapes, optimize)[0][1:]
    limit = max(_DEFAULT_LIMIT, *map(math.prod, (*shapes, _shape(equation))))
    if isinstance(optimize, tuple) and optimize[0] != "einsum_path":
        limit = max(int(optimize[1]), _LEAST_LIMIT)
    return equation, pair_steps(equation, shapes, path), limit


def _target(out: Any, device: Any, equation: Equation) -> Any:
    target, shape = as_target(out, device), _shape(equation)
    if target.ndim != len(shape) or any(own not in (1, given) for own, given in zip(shape, target.shape, strict=True)):
        raise ValueError(f"einsum: out= has the shape {target.shape}, but the result has the shape {shape}")
    if not target.flags.writeable:
        raise ValueError("einsum: the output array is read-only")
    return target


def _common_type(arrays: list[Any], out: Any, dtype: Any, casting: Any, optimized: bool) -> numpy.dtype:
    """The type to compute in. Unless it optimizes, NumPy adds to `out`, whose type therefore counts as an input's."""
    types = {array.dtype for array in arrays}
    if dtype is None and casting is None and out is None and len(types) == 1:
        return types.pop()
    if out is not None and not optimized:
        types.add(out.dtype)
    common = functools.reduce(numpy.promote_types, types) if dtype is None else device_dtype(dtype)
    casting = casting or ("same_kind" if optimized else "safe")
    for source, wanted in [*((own, common) for own in types), (common, common if out is None else out.dtype)]:
        if not numpy.can_cast(source, wanted, casting):
            raise TypeError(f"einsum: cannot cast from {source} to {wanted} according to the rule {casting!r}")
    return common


def _has_intermediates(terms: Sequence[Term], equation: Equation) -> bool:
    if len(terms) != 2:
        return len(terms) > 2
    return bool(without(terms[0].steps.keys() ^ terms[1].steps.keys(), equation.output))


def _too_large(steps: Sequence[Step], extents: dict[str, int], limit: int) -> str | None:
    """The longest label of an intermediate that is over the limit, if one is."""
    for step in steps[:-1]:
        labels = among(step.kept, extents)
        if math.prod([extents[label] for label in labels]) > limit:
            return max(labels, key=extents.__getitem__)
    return None


def _piece(term: Term, label: str, start: int, stop: int) -> Term:
    if label not in term.steps:
        return term
    shape = tuple([stop - start if own == label else term.extents[own] for own in term.labels])
    strides = tuple([term.steps[own] for own in term.labels])
    return Term(restride(term.array, shape, strides, start * term.steps[label]), term.labels)


def _evaluate(terms: list[Term], steps: Sequence[Step], limit: int, out: Term) -> None:
    """Fill `out`, computing in its type."""
    dtype = out.array.dtype
    if not steps:
        summed(terms[0], out.labels, dtype, out)
        return
    extents = {label: extent for term in terms for label, extent in term.extents.items()}
    if label := _too_large(steps, extents, limit):
        halves = (0, extents[label] // 2), (extents[label] // 2, extents[label])
        other = out if label in out.steps else new_term(out.labels, extents, dtype, out)
        for half, place in zip(halves, (out, other), strict=True):
            _evaluate([_piece(term, label, *half) for term in terms], steps, limit, _piece(place, label, *half))
        if other is not out:
            total = out.view(out.labels, extents)
            ufunc_calls.apply("add", total, other.view(out.labels, extents), out=total)
        return
    live = dict(enumerate(terms))
    for number, (first, second, kept) in enumerate(steps[:-1], len(terms)):
        left, right = live.pop(first), live.pop(second)
        # Laid out like a term that has all its labels, it can meet that one without a transposition.
        model = next((term.labels for term in live.values() if not without(kept, term.steps)), kept)
        live[number] = contract(left, right, among(model, kept), dtype)
    contract(live.pop(steps[-1].first), live.pop(steps[-1].second), out.labels, dtype, out)
