"""The functions of `emath`."""

from typing import Any

from numpy.typing import ArrayLike

from rocarray._core import upcalls
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import operands
from rocarray._routines.arithmetic import ufuncs

__all__ = ["arccos", "arcsin", "arctanh", "log", "log2", "log10", "logn", "power", "sqrt"]


def _widened(x: Any, *, bounded: bool = False) -> ndarray:
    """The array, as a complex one if it has a negative element, or if `bounded` one beyond -1 and 1."""
    array = as_operand(x)
    if array.dtype.kind == "c" or not (abs(array) > 1 if bounded else array < 0).any():
        return array
    return array.astype("complex64" if array.dtype.char in "bBhHEf" else "complex128")


def sqrt(x: ArrayLike) -> ndarray:
    """Return the square root, which is imaginary for a negative number."""
    return ufuncs.sqrt(_widened(x))


def log(x: ArrayLike) -> ndarray:
    """Return the natural logarithm, which is complex for a negative number."""
    return ufuncs.log(_widened(x))


def log2(x: ArrayLike) -> ndarray:
    """Return the logarithm to base 2, which is complex for a negative number."""
    return ufuncs.log2(_widened(x))


def log10(x: ArrayLike) -> ndarray:
    """Return the logarithm to base 10, which is complex for a negative number."""
    return ufuncs.log10(_widened(x))


def logn(n: ArrayLike, x: ArrayLike) -> ndarray:
    """Return the logarithm to base `n`, which is complex if either is negative."""
    base, array = operands(n, x)
    return log(array) / log(base)


def power(x: ArrayLike, p: ArrayLike) -> ndarray:
    """Return `x ** p`, which is complex if `x` is negative. Integers may have negative exponents."""
    base, exponent = operands(x, p)
    if exponent.dtype.kind == "i" and (exponent < 0).any():
        exponent = exponent.astype(float)
    return ufuncs.power(_widened(base), exponent)


def arccos(x: ArrayLike) -> ndarray:
    """Return the inverse cosine, which is complex beyond -1 and 1."""
    return ufuncs.arccos(_widened(x, bounded=True))


def arcsin(x: ArrayLike) -> ndarray:
    """Return the inverse sine, which is complex beyond -1 and 1."""
    return ufuncs.arcsin(_widened(x, bounded=True))


def arctanh(x: ArrayLike) -> ndarray:
    """Return the inverse hyperbolic tangent, which is complex beyond -1 and 1."""
    return ufuncs.arctanh(_widened(x, bounded=True))


upcalls.register({name: globals()[name] for name in __all__}, "lib.scimath.")
