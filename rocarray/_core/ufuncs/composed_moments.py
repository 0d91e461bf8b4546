"""The mean and variance as ufunc calls, each of which a subclass's `__array_ufunc__` then sees."""

from typing import Any

import numpy

from rocarray._core.foreign import OUR_UFUNCS
from rocarray._core.operands import as_mask
from rocarray._core.subclassing import plain
from rocarray._core.ufuncs import folding
from rocarray._core.views import broadcast_to


def _count(array: Any, axis: Any, keepdims: Any, where: Any) -> Any:
    """How many elements go into each result."""
    mask = as_mask(where, array.device)
    if mask is None:
        return folding.folded_count(plain(array), folding.folded_axes(array, axis, True))
    return broadcast_to(mask, array.shape).sum(axis, keepdims=keepdims)


def _quotient(total: Any, count: Any, out: Any) -> Any:
    if out is not None:
        return OUR_UFUNCS[numpy.divide](total, count, out=out, casting="unsafe")
    return OUR_UFUNCS[numpy.divide](total, count).astype(total.dtype, copy=False)


def average(array: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, where: Any) -> Any:
    """Do what `numpy.mean` does."""
    narrow = dtype is None and array.dtype.kind not in "biu" and array.itemsize == 2
    if dtype is None:
        dtype = "float64" if array.dtype.kind in "biu" else "float32" if narrow else None
    total = OUR_UFUNCS[numpy.add].reduce(array, axis, dtype, out, keepdims, where=where)
    result = _quotient(total, _count(array, axis, keepdims, where), out)
    return result.astype(array.dtype) if narrow and out is None else result


def variance(
    root: bool, array: Any, axis: Any, dtype: Any, out: Any, ddof: Any, keepdims: Any, where: Any, mean: Any
) -> Any:
    """Do what `numpy.var` does, or `numpy.std` if `root` is set."""
    if dtype is None and array.dtype.kind in "biu":
        dtype = "float64"
    deviation = array - (average(array, axis, dtype, None, True, where) if mean is None else mean)
    squares = (deviation * deviation.conj()).real
    total = OUR_UFUNCS[numpy.add].reduce(squares, axis, dtype, out, keepdims, where=where)
    freedom = _count(array, axis, keepdims, where) - ddof
    result = _quotient(total, freedom * (freedom > 0), out)
    return OUR_UFUNCS[numpy.sqrt](result, out=out) if root else result
