"""Products of matrices and vectors."""

import math
from typing import Any

import numpy

from rocarray._core import foreign, ufunc_calls, views
from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import type_code
from rocarray._core.layout import normalize_axes
from rocarray._core.matmul import multiply
from rocarray._core.ndarray import ndarray
from rocarray._core.strided import Strided

__all__ = ["dot", "matmul"]


def matmul(x1: Any, x2: Any, /, out: Any = None, **keywords: Any) -> ndarray:
    """Return the matrix product `x1 @ x2`.

    The last two axes hold the matrices, and the others are broadcast. A 1-d operand is a vector. Integer and boolean
    products are exact, and float16 is accumulated in float32. The keywords are NumPy's: `dtype`, `signature`,
    `casting`, `order`, `subok` and `axes`.
    """
    if out is None and not keywords and type(x1) is type(x2) is ndarray:
        return multiply(x1, x2)
    if isinstance(out, tuple):
        if len(out) != 1:
            raise ValueError("matmul: the 'out' tuple must have exactly one entry")
        (out,) = out
    if owners := foreign.claimants((x1, x2, out)):
        return foreign.delegate(
            owners, numpy.matmul, "__call__", (x1, x2), keywords if out is None else {**keywords, "out": (out,)}
        )
    if out is Ellipsis:
        result = matmul(x1, x2, **keywords)
        return result if result.ndim else ufunc_calls.apply("positive", result, out=...)
    for keyword in keywords.keys() - {"dtype", "signature", "casting", "order", "subok", "axes"}:
        raise TypeError(f"matmul() got an unexpected keyword argument {keyword!r}")
    device = ufunc_calls.device_for(x1, x2, out)
    target = None if out is None else ufunc_calls.as_target(out, device)
    result = _matmul(as_operand(x1, device), as_operand(x2, device), target, **keywords)
    return result if target is None else ufunc_calls.deliver(target, out)


def _matmul(
    a: Any,
    b: Any,
    out: Any,
    *,
    dtype: Any = None,
    signature: Any = None,
    casting: Any = "same_kind",
    order: str | None = None,
    subok: bool = True,
    axes: Any = None,
) -> Any:
    if dtype is not None and signature is not None:
        raise TypeError("matmul: cannot specify both 'signature' and 'dtype'")
    dtypes = (a.dtype, b.dtype, None if out is None else out.dtype)
    loop = numpy.matmul.resolve_dtypes(dtypes, signature=signature or (None, None, dtype), casting=casting)
    code = type_code(loop[2])
    ufunc_calls.warn_of_lost_imaginary_part(
        (type_code(a.dtype), type_code(b.dtype), code), (code, code, None if out is None else type_code(out.dtype))
    )
    order = _result_order(order, a, b)
    if axes is None:
        return multiply(a, b, code, out, order)

    if not isinstance(axes, list):
        raise TypeError("matmul: axes should be a list")
    core_ranks = (min(a.ndim, 2), min(b.ndim, 2), (a.ndim > 1) + (b.ndim > 1))
    if len(axes) != 3:
        raise ValueError("matmul: axes should be a list with an entry for each of the two inputs and the output")
    a, b = (views.transpose(x, _core_last(x.ndim, axes[i], core_ranks[i])) for i, x in enumerate((a, b)))
    if out is not None:
        return multiply(a, b, code, views.transpose(out, _core_last(out.ndim, axes[2], core_ranks[2])))
    result = multiply(a, b, code, None, order)
    permutation = _core_last(result.ndim, axes[2], core_ranks[2])
    return views.transpose(result, [permutation.index(axis) for axis in range(result.ndim)])


def _result_order(order: Any, a: Any, b: Any) -> str:
    if not isinstance(order, str | None):
        raise TypeError(f"matmul: order must be str, not {type(order).__name__}")
    letter = "K" if order is None else order.upper()
    if letter not in ("C", "F", "A", "K"):
        raise ValueError(f"matmul: order must be one of 'C', 'F', 'A', or 'K' (got {order!r})")
    if letter == "A":
        return "F" if a.flags.f_contiguous and b.flags.f_contiguous else "C"
    return letter


def _core_last(rank: int, entry: Any, core_rank: int) -> list[int]:
    """The order of axes that puts those in one entry of `axes=` last."""
    core = normalize_axes(entry, rank)
    if len(core) != core_rank:
        raise numpy.exceptions.AxisError(f"matmul: an operand has {core_rank} core dimensions, but axes gives {entry}")
    return [*(axis for axis in range(rank) if axis not in core), *core]


def dot(a: Any, b: Any, out: Any = None) -> ndarray:
    """Return the sum of products over the last axis of `a` and the second-to-last (or only) axis of `b`.

    With a scalar it is an ordinary product. `out` must be C-contiguous, with the result's own shape and dtype.
    """
    if not (type(a) is type(b) is ndarray):
        device = ufunc_calls.device_for(a, b, out)
        a, b = as_operand(a, device), as_operand(b, device)
    if a.ndim == 0 or b.ndim == 0:
        shape = a.shape + b.shape
    else:
        summed = max(b.ndim - 2, 0)
        if a.shape[-1] != b.shape[summed]:
            raise ValueError(
                f"dot: shapes {a.shape} and {b.shape} not aligned: "
                f"{a.shape[-1]} (dim {a.ndim - 1}) != {b.shape[summed]} (dim {summed})"
            )
        if out is None and b.ndim <= 2:
            return multiply(a, b, -1, None, "C")
        shape = a.shape[:-1] + b.shape[:summed] + b.shape[summed + 1 :]
    if out is None:
        return _dot(a, b, shape, None)

    target = ufunc_calls.as_target(out, a.device)
    dtype = numpy.promote_types(a.dtype, b.dtype)
    if out.shape != shape or out.dtype != dtype or not out.flags.c_contiguous:
        raise ValueError(f"dot: output array is not acceptable: it must be C-contiguous {dtype}, of shape {shape}")
    _dot(a, b, shape, target)
    return ufunc_calls.deliver(target, out)


def _dot(a: Strided, b: Strided, shape: tuple[int, ...], out: Strided | None) -> Any:
    if a.ndim == 0 or b.ndim == 0:
        numpy_uses_blas = len(shape) <= 2 and numpy.promote_types(a.dtype, b.dtype).char in "fdFD"
        return ufunc_calls.apply("multiply", a, b, out=out, order="C" if numpy_uses_blas else "K")
    if b.ndim <= 2:
        return multiply(a, b, -1, out, "C")
    # Every row of `a` meets every column of `b`, so it is one product of two matrices.
    *stack, inner, last = b.shape
    rows, columns = math.prod(a.shape[:-1]), math.prod(stack) * last
    summed_first = views.transpose(b, (b.ndim - 2, *range(len(stack)), b.ndim - 1))
    flat_out = None if out is None else views.reshape(out, (rows, columns))
    flat = multiply(views.reshape(a, (rows, inner)), views.reshape(summed_first, (inner, columns)), -1, flat_out)
    return views.reshape(flat, shape)
