"""Sums of exponentials, shifted by their largest exponent so that they do not overflow."""

import math
from typing import Any

import numpy
from numpy.typing import ArrayLike

import rocarray as xp
from rocarray._core.dtypes import dtype_kind
from rocarray._core.hints import ReducedAxes
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array


def _inexact(x: ArrayLike) -> ndarray:
    """Integers take the type that `exp` would give them, but before a subtraction could wrap around."""
    array: Any = as_array(x)
    return array if dtype_kind(array.dtype) in "fc" else array.astype(numpy.promote_types(array.dtype, "e"))


def _if_finite(largest: ndarray) -> ndarray:
    return xp.where(xp.isfinite(largest), largest, 0)


def logsumexp(
    a: ArrayLike,
    axis: ReducedAxes = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
) -> Any:
    """Return `log(sum(b * exp(a), axis))`. A term whose weight in `b` is 0 counts as 0, whatever its exponent.

    With `return_sign`, return the logarithm of the sum's magnitude, and its sign. Otherwise a negative sum gives NaN.
    """
    given: list[Any] = [a] if b is None else [a, b]
    given = [each if type(each) in (int, float, complex) else as_array(each, a, b) for each in given]
    dtype = numpy.result_type(*(getattr(each, "dtype", each) for each in given))
    dtype = dtype if dtype_kind(dtype) in "fc" else numpy.dtype(float)
    arrays = (xp.atleast_1d(xp.asarray(as_array(each, *given)).astype(dtype, copy=False)) for each in given)
    exponents, *weights = xp.broadcast_arrays(*arrays)
    if weights:
        exponents = xp.where(weights[0] == 0, -math.inf, exponents)

    largest = exponents.real.max(axis, keepdims=True, initial=-math.inf)
    shift = _if_finite(largest)
    terms = weights[0] * xp.exp(exponents - shift) if weights else xp.exp(exponents - shift)
    # The largest terms are summed apart. Where they come to 1, log1p keeps what the others add, however little.
    leads = exponents.real == largest
    leading, rest = (xp.where(leads, *pair).sum(axis, keepdims=keepdims) for pair in ((terms, 0), (0, terms)))
    del terms, leads  # so that they are never stored
    total, near_one = leading + rest, (leading == 1) & (abs(rest) < 0.5)
    shift = shift.reshape(total.shape)
    if return_sign:
        return xp.where(near_one, xp.log1p(rest).real, xp.log(abs(total))) + shift, xp.sign(total)
    return xp.where(near_one, xp.log1p(rest), xp.log(total)) + shift


def softmax(x: ArrayLike, axis: ReducedAxes = None) -> ndarray:
    """Return `exp(x) / sum(exp(x), axis)`. By default the sum is over the whole array."""
    array = _inexact(x)
    terms = xp.exp(array - array.max(axis, keepdims=True))
    return terms / terms.sum(axis, keepdims=True)


def log_softmax(x: ArrayLike, axis: ReducedAxes = None) -> ndarray:
    """Return the logarithm of `softmax`, which stays accurate where that underflows."""
    array = _inexact(x)
    shifted = array - _if_finite(array.max(axis, keepdims=True))
    return shifted - xp.log(xp.exp(shifted).sum(axis, keepdims=True))
