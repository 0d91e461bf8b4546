"""Window functions, and the Bessel function that Kaiser's is made of."""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

from numpy.typing import ArrayLike

from rocarray._core.codegen.definitions import Loop
from rocarray._core.construction import ones
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray._core.ufuncs.ufunc import where
from rocarray._core.ufuncs.ufunc_calls import row
from rocarray._core.window.operation import Operation, operation
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.creation.ranges import arange

__all__ = ["bartlett", "blackman", "hamming", "hanning", "i0", "kaiser"]

# Up to here I0 is its power series, and beyond it the asymptotic one. With these numbers of terms, the first that is
# left out is below 1e-17 of the sum on either side.
_CROSSOVER, _POWER_TERMS, _ASYMPTOTIC_TERMS = 20, 36, 27


def _polynomial(variable: str, ratios: Iterable[float]) -> str:
    """C++ for Horner's rule, on the coefficients that start at 1 and change by these ratios."""
    *lower, highest = itertools.accumulate(ratios, operator.mul, initial=1.0)
    return "".join(f"({value!r} + {variable} * " for value in lower) + repr(highest) + ")" * len(lower)


@functools.cache
def _bessel_series() -> Operation:
    near = _polynomial("(a * a)", (1 / (2 * k) ** 2 for k in range(1, _POWER_TERMS)))
    far = _polynomial("(1 / a)", ((2 * k - 1) ** 2 / (8 * k) for k in range(1, _ASYMPTOTIC_TERMS)))
    return operation(Loop("i0_series", "d", "d", f"a <= {_CROSSOVER} ? {near} : {far}", 2 * _POWER_TERMS))


@keeps_type("x", scalars=True)
def i0(x: ArrayLike) -> ndarray:
    """Return the modified Bessel function of the first kind, of order 0."""
    array = as_operand(x)
    if array.dtype.kind == "c":
        raise TypeError("i0 is not supported for complex values")
    size = abs(array.astype(float, copy=False))
    series = row("positive").run(_bessel_series(), (size,))
    growth = ufuncs.exp(size) / (4 * ufuncs.sqrt(math.pi / 8 * size))  # 2 pi times the largest numbers would overflow
    result = where(size <= _CROSSOVER, series, series * growth)
    return result.astype(array.dtype, copy=False) if dtype_kind(array.dtype) == "f" else result


def _window(M: Any, shape: Callable[[ndarray], ndarray]) -> ndarray:
    """`shape` at `M` points from -1 to 1."""
    length, device = float(M), find_device(M)
    if length <= 1:
        return ones(int(length == 1), device=device)
    return shape(arange(1 - length, length, 2, device=device) / (length - 1))


def bartlett(M: Any) -> ndarray:
    """Return a triangular window of `M` points, with zeros at its ends."""
    return _window(M, lambda x: 1 - abs(x))


def hanning(M: Any) -> ndarray:
    """Return the Hann window of `M` points: a raised cosine with zeros at its ends."""
    return _window(M, lambda x: 0.5 + 0.5 * ufuncs.cos(math.pi * x))


def hamming(M: Any) -> ndarray:
    """Return the Hamming window of `M` points: a raised cosine with 0.08 at its ends."""
    return _window(M, lambda x: 0.54 + 0.46 * ufuncs.cos(math.pi * x))


def blackman(M: Any) -> ndarray:
    """Return the Blackman window of `M` points: a sum of two cosines."""
    return _window(M, lambda x: 0.42 + 0.5 * ufuncs.cos(math.pi * x) + 0.08 * ufuncs.cos(2 * math.pi * x))


def kaiser(M: Any, beta: Any) -> ndarray:
    """Return the Kaiser window of `M` points, which narrows as `beta` grows."""
    length, device = float(M), find_device((M, beta))
    if length == 1:
        return ones(1, device=device)
    middle = (length - 1) / 2
    x = (arange(0.0, length, device=device) - middle) / middle
    return i0(beta * ufuncs.sqrt(1 - x * x)) / i0(as_operand(beta, x.device, float))
