"""Names that NumPy 2 has dropped or moved, and CuPy keeps."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy

import rocarray

__all__ = [
    "NAN",
    "NINF",
    "NZERO",
    "PINF",
    "PZERO",
    "Inf",
    "Infinity",
    "NaN",
    "alltrue",
    "asfarray",
    "byte_bounds",
    "cfloat",
    "complex_",
    "cumproduct",
    "float_",
    "in1d",
    "infty",
    "issctype",
    "issubclass_",
    "issubsctype",
    "msort",
    "obj2sctype",
    "product",
    "round_",
    "sctype2char",
    "singlecomplex",
    "sometrue",
    "trapz",
    "typename",
    "who",
]

PINF = Inf = Infinity = infty = numpy.inf
NINF = -numpy.inf
NAN = NaN = numpy.nan
PZERO, NZERO = 0.0, -0.0
float_ = numpy.float64
singlecomplex = numpy.complex64
cfloat = complex_ = numpy.complex128
alltrue, sometrue = rocarray.all, rocarray.any
product, cumproduct = rocarray.prod, rocarray.cumprod
round_ = rocarray.round
trapz = rocarray.trapezoid
typename = numpy.typename


def asfarray(a: Any, dtype: Any = numpy.float64) -> rocarray.ndarray:
    """Return an array of a floating type: `dtype`, or float64 if that is none."""
    return rocarray.asarray(a, dtype if numpy.issubdtype(dtype, numpy.inexact) else numpy.float64)


def in1d(ar1: Any, ar2: Any, assume_unique: bool = False, invert: bool = False) -> rocarray.ndarray:
    """Return `isin` of the flattened `ar1`."""
    return rocarray.isin(rocarray.ravel(ar1), ar2, assume_unique=assume_unique, invert=invert)


def msort(a: Any) -> rocarray.ndarray:
    """Return a copy that is sorted along the first axis."""
    return rocarray.sort(a, axis=0)


def byte_bounds(a: rocarray.ndarray) -> tuple[int, int]:
    """Return the address of an array's lowest byte, and that just past its highest."""
    start = a.data.ptr
    if not a.size:
        return start, start
    reaches = [(extent - 1) * stride for extent, stride in zip(a.shape, a.strides, strict=True)]
    return start + sum(min(reach, 0) for reach in reaches), start + sum(max(reach, 0) for reach in reaches) + a.itemsize


def who(vardict: Mapping[str, Any] | None = None) -> None:
    """Print the arrays in a namespace, by default the caller's globals."""
    names = sys._getframe(1).f_globals if vardict is None else vardict
    arrays = {name: value for name, value in names.items() if isinstance(value, rocarray.ndarray)}
    rows = [(name, " x ".join(map(str, a.shape)), str(a.nbytes), a.dtype.name) for name, a in arrays.items()]
    if rows:
        rows.insert(0, ("Name", "Shape", "Bytes", "Type"))
        widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
        print("\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in rows))
    print(f"{sum(a.nbytes for a in {id(a): a for a in arrays.values()}.values())} bytes in all, counting views")


def obj2sctype(rep: Any, default: Any = None) -> Any:
    """Return the scalar type of an array, a dtype or a name of one, or else `default`."""
    if isinstance(rep, type) and issubclass(rep, numpy.generic):
        return rep
    try:
        return numpy.dtype(rep.dtype if isinstance(rep, numpy.ndarray | rocarray.ndarray) else rep).type
    except (TypeError, ValueError):
        return default


def issctype(rep: Any) -> bool:
    """Return whether a class or a dtype stands for one of NumPy's scalar types."""
    return isinstance(rep, type | numpy.dtype) and obj2sctype(rep) not in (None, numpy.object_)


def issubclass_(arg1: Any, arg2: Any) -> bool:
    """Like `issubclass`, but false for what is no class."""
    return isinstance(arg1, type) and isinstance(arg2, type | tuple) and issubclass(arg1, arg2)


def issubsctype(arg1: Any, arg2: Any) -> bool:
    """Return whether the first's scalar type derives from the second's."""
    return issubclass(obj2sctype(arg1), obj2sctype(arg2))


def sctype2char(sctype: Any) -> str:
    """Return the character that stands for a scalar type."""
    if (found := obj2sctype(sctype)) is None:
        raise ValueError(f"sctype2char: {sctype!r} is not a type")
    return numpy.dtype(found).char
