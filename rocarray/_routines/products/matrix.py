"""Products of matrices and vectors."""

import math
from typing import Any

import numpy

from rocarray._core import foreign, views
from rocarray._core.construction import to_scalar
from rocarray._core.conversion import as_operand
from rocarray._core.matmul import multiply
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import ABSENT, as_target, deliver, device_for
from rocarray._core.strided import Strided
from rocarray._core.ufuncs import ufunc_calls
from rocarray._core.wrapping import keeps_type
from rocarray._routines.products.core_axes import Generalized

__all__ = ["dot", "matmul", "matvec", "vecdot", "vecmat"]


def matmul(x1: Any, x2: Any, /, out: Any = None, **keywords: Any) -> ndarray:
    """Return the matrix product `x1 @ x2`.

    The last two axes hold the matrices, and the others are broadcast. A 1-d operand is a vector. Integer and boolean
    products are exact, and float16 is accumulated in float32. The keywords are NumPy's: `dtype`, `signature`,
    `casting`, `order`, `subok` and `axes`.
    """
    if out is None and not keywords and type(x1) is type(x2) is ndarray:
        return multiply(x1, x2)
    return _MATMUL(x1, x2, out, keywords)


def matvec(x1: Any, x2: Any, /, out: Any = None, **keywords: Any) -> ndarray:
    """Return the products of a stack of matrices with a stack of vectors. The keywords are those of `matmul`."""
    return _MATVEC(x1, x2, out, keywords)


def vecmat(x1: Any, x2: Any, /, out: Any = None, **keywords: Any) -> ndarray:
    """Return the products of a stack of vectors, conjugated, with a stack of matrices. The keywords are `matmul`'s."""
    return _VECMAT(x1, x2, out, keywords)


def vecdot(x1: Any, x2: Any, /, out: Any = None, *, axis: Any = ABSENT, **keywords: Any) -> ndarray:
    """Return the sums of `conj(x1) * x2` along the last axis. The keywords are `matmul`'s, `axis` and `keepdims`."""
    return _VECDOT(x1, x2, out, keywords if axis is ABSENT else {**keywords, "axis": axis})


def conjugated(array: Any) -> Any:
    """Return the complex conjugate, or the array itself if it is real."""
    return ufunc_calls.apply("conjugate", array) if array.dtype.kind == "c" else array


def _matvec(a: Strided, x: Strided, code: int, out: Strided | None, order: str) -> Any:
    if x.ndim == 1:
        return multiply(a, x, code, out, order)
    column = None if out is None else views.expand_dims(out, -1)
    return views.squeeze(multiply(a, views.expand_dims(x, -1), code, column, order), -1)


def _vecmat(x: Strided, a: Strided, code: int, out: Strided | None, order: str) -> Any:
    return _matvec(views.swap_axes(a, -1, -2), conjugated(x), code, out, order)


def _vecdot(x: Strided, y: Strided, code: int, out: Strided | None, order: str) -> Any:
    single = None if out is None else views.expand_dims(out, -1)
    return to_scalar(views.squeeze(_matvec(views.expand_dims(conjugated(x), -2), y, code, single, order), -1))


_MATMUL = Generalized("matmul", None, multiply)
_MATVEC = Generalized("matvec", (2, 1, 1), _matvec)
_VECMAT = Generalized("vecmat", (1, 2, 1), _vecmat)
_VECDOT = Generalized("vecdot", (1, 1, 0), _vecdot)
GENERALIZED = {product.name: product for product in (_MATMUL, _MATVEC, _VECMAT, _VECDOT)}

for _function, _product in ((vecdot, _VECDOT), (vecmat, _VECMAT), (matvec, _MATVEC), (matmul, _MATMUL)):
    vars(_function).update(nin=2, nout=1, nargs=3)  # a subclass's `__array_ufunc__` is handed these as ufuncs
    foreign.OUR_UFUNCS[_product.model] = _function


@keeps_type("a", "b")
def dot(a: Any, b: Any, out: Any = None) -> ndarray:
    """Return the sum of products over the last axis of `a` and the second-to-last (or only) axis of `b`.

    With a scalar it is an ordinary product. `out` must be C-contiguous, with the result's own shape and dtype.
    """
    if not (type(a) is type(b) is ndarray):
        device = device_for(a, b, out)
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

    target = as_target(out, a.device)
    dtype = numpy.promote_types(a.dtype, b.dtype)
    if out.shape != shape or out.dtype != dtype or not out.flags.c_contiguous:
        raise ValueError(f"dot: output array is not acceptable: it must be C-contiguous {dtype}, of shape {shape}")
    _dot(a, b, shape, target)
    return deliver(target, out)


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
