"""Polynomials as vectors of coefficients, the highest power first."""

import operator
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import blank, blank_like, zeros
from rocarray._core.conversion import Flattened, as_operand
from rocarray._core.joining import concatenate
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array
from rocarray._core.views import broadcast_to
from rocarray._routines.arguments import operands, where_it_is
from rocarray._routines.creation.ranges import arange
from rocarray._routines.manipulation.padding import pad
from rocarray._routines.products.convolution import convolve
from rocarray._routines.statistics.scans import cumprod

__all__ = ["polyadd", "polyder", "polydiv", "polyint", "polymul", "polysub", "polyval", "vander"]

_NEGLIGIBLE = 1e-8  # a leading coefficient of a remainder up to this size is dropped, as in NumPy


class Coefficients(Flattened):
    """The base of `poly1d`. The functions here return one of these when they are given one."""


def _like(result: ndarray, *given: Any) -> Any:
    return next((type(each)(result) for each in given if isinstance(each, Coefficients)), result)


def _coefficients(*polynomials: Any) -> list[ndarray]:
    return [array if array.ndim else array[None] for array in operands(*polynomials)]


def _vectors(name: str, *polynomials: Any) -> list[ndarray]:
    vectors = _coefficients(*polynomials)
    if any(vector.ndim > 1 for vector in vectors):
        raise ValueError(f"{name}: a polynomial must be 1-d, but the shapes are {[array.shape for array in vectors]}")
    return vectors


def _from_first(vector: ndarray, significant: ndarray) -> ndarray:
    """The coefficients from the first significant one on, or else the last alone."""
    return vector[int(significant.argmax()) if significant.any() else -1 :]


def without_leading_zeros(vector: ndarray) -> ndarray:
    """Return a view of the coefficients from the first that is not zero, or a single zero."""
    return _from_first(vector, vector != 0) if len(vector) else pad(vector, (0, 1))


def polyval(p: ArrayLike, x: Any) -> Any:
    """Return the polynomial's value at each element of `x`, by Horner's rule. A `poly1d` as `x` is substituted."""
    points: Any = x if isinstance(x, Coefficients) else as_array(x, p)
    if isinstance(x, Coefficients):
        value = _like(zeros(1, x.base.dtype, device=x.base.device), x)
    else:
        value = blank_like(points, None, "K", None, None)
        value.fill(0)
    # Coefficients that are on the host become arguments of the kernel.
    for coefficient in where_it_is(p):
        value = value * points + coefficient
    return value


def _of_one_length(name: str, a1: Any, a2: Any) -> list[ndarray]:
    arrays = _coefficients(a1, a2)
    length = max(map(len, arrays))
    if len(arrays[0]) == len(arrays[1]):
        return arrays
    return [pad(vector, (length - len(vector), 0)) for vector in _vectors(name, *arrays)]


def polyadd(a1: ArrayLike, a2: ArrayLike) -> Any:
    """Return the sum of two polynomials."""
    return _like(operator.add(*_of_one_length("polyadd", a1, a2)), a1, a2)


def polysub(a1: ArrayLike, a2: ArrayLike) -> Any:
    """Return the difference of two polynomials."""
    return _like(operator.sub(*_of_one_length("polysub", a1, a2)), a1, a2)


def polymul(a1: ArrayLike, a2: ArrayLike) -> Any:
    """Return the product of two polynomials. This waits for the device, to drop their leading zeros."""
    first, second = map(without_leading_zeros, _vectors("polymul", a1, a2))
    return _like(convolve(first, second), a1, a2)


def polydiv(u: ArrayLike, v: ArrayLike) -> tuple[Any, Any]:
    """Return the quotient and the remainder of two polynomials. This waits for the device, to trim the remainder."""
    dividend, divisor = (vector + 0.0 for vector in _vectors("polydiv", u, v))
    if not len(dividend) or not len(divisor):
        raise IndexError("polydiv: a polynomial needs at least one coefficient")
    dtype, steps = numpy.promote_types(dividend.dtype, divisor.dtype), len(dividend) - len(divisor) + 1
    quotient, rest = zeros(max(steps, 1), dtype, device=dividend.device), dividend.astype(dtype)
    scale = 1.0 / divisor[0]
    for step in range(steps):
        quotient[step] = factor = scale * rest[step]
        rest[step : step + len(divisor)] -= factor * divisor
    return _like(quotient, u, v), _like(_from_first(rest, ~(abs(rest) <= _NEGLIGIBLE)), u, v)


def _order(name: str, m: Any) -> int:
    if not 0 <= int(m) < 2**31:
        raise ValueError(f"{name}: the order must not be negative or past 2**31 - 1, but is {m}")
    return int(m)


def polyder(p: ArrayLike, m: int = 1) -> Any:
    """Return the `m`-th derivative of a polynomial."""
    result = as_operand(p)
    for _ in range(min(_order("polyder", m), len(result) + 1)):
        result = arange(len(result) - 1, 0, -1, device=result.device) * result[:-1]
    return _like(result, p)


def polyint(p: ArrayLike, m: int = 1, k: ArrayLike | None = None) -> Any:
    """Return the `m`-th antiderivative of a polynomial. `k` is the constant for each integration, or for all."""
    order, result = _order("polyint", m), as_array(p, k)
    constants = as_operand(0.0 if k is None else k, result.device).reshape(-1)
    if len(constants) != 1 and len(constants) < order:
        raise ValueError(f"polyint: k must be a scalar or have {order} elements, but has {len(constants)}")
    for step in range(order):
        constant = constants[step : step + 1] if len(constants) > 1 else constants
        result = concatenate([result / arange(len(result), 0, -1, device=result.device), constant])
    return _like(result, p)


def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> ndarray:
    """Return the matrix whose columns are the powers of a vector, from `N - 1` down to 0, or up if `increasing`."""
    vector = as_operand(x)
    if vector.ndim != 1:
        raise ValueError(f"vander: x must be one-dimensional, but has the shape {vector.shape}")
    dtype = numpy.promote_types(vector.dtype, int)
    result = blank((len(vector), len(vector) if N is None else N), dtype, None, vector.device)
    rising = result if increasing else result[:, ::-1]
    rising[:, :1] = 1
    rising[:, 1:] = cumprod(broadcast_to(vector[:, None], rising[:, 1:].shape), 1, dtype)
    return result
