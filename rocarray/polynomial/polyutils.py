"""Reading and trimming coefficients, and mapping one interval to another."""

from collections.abc import Iterable
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import array
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.ndarray import ndarray
from rocarray._core.publishing import publish as _publish
from rocarray._routines.arguments import on_host, operands
from rocarray._routines.creation.ranges import arange

__all__ = ["as_series", "format_float", "getdomain", "mapdomain", "mapparms", "trimcoef", "trimseq"]


def _extent(kept: ndarray) -> int:
    """One more than the position of the last true element, or 0 if there is none. This waits for the device."""
    return int((kept * arange(1, len(kept) + 1, device=kept.device)).max(initial=0))


def trimseq(seq: Any) -> Any:
    """Return a sequence without its trailing zeros, but with at least its first element."""
    if len(seq) < 2:
        return seq
    return seq[: max(_extent(as_operand(seq) != 0), 1)]


def as_series(alist: Iterable[ArrayLike], trim: bool = True) -> list[ndarray]:
    """Return each item as a new vector, all of one inexact type, and without trailing zeros if `trim` is set."""
    vectors = [each if each.ndim else each[None] for each in operands(*alist)]
    for vector in vectors:
        if vector.size == 0 or vector.ndim > 1:
            raise ValueError(f"coefficients must be 1-d and not empty, but have the shape {vector.shape}")
        if vector.dtype == bool:
            raise ValueError("coefficients must be numbers, not booleans")
    dtype = numpy.result_type(*(float if each.dtype.kind in "iu" else each.dtype for each in vectors))
    return [(trimseq(vector) if trim else vector).astype(dtype) for vector in vectors]


def trimcoef(c: ArrayLike, tol: float = 0) -> ndarray:
    """Return the coefficients without the trailing ones that are no larger than `tol`, or else a single zero."""
    if tol < 0:
        raise ValueError(f"tol must not be negative, but is {tol}")
    (series,) = as_series([c], trim=False)
    length = _extent(abs(series) > tol)
    return series[:length] if length else series[:1] * 0


def getdomain(x: ArrayLike) -> ndarray:
    """Return the ends of the smallest interval that holds `x`: for complex numbers, the corners of a rectangle."""
    (points,) = as_series([x], trim=False)
    if points.dtype.kind != "c":
        return array([points.min(), points.max()])
    corners = array([0j, 0j], device=points.device)
    corners.real, corners.imag = getdomain(points.real), getdomain(points.imag)
    return corners


def mapparms(old: Any, new: Any) -> tuple[Any, Any]:
    """Return the offset and the scale of the linear map that takes the interval `old` to `new`."""
    width = old[1] - old[0]
    return (old[1] * new[0] - old[0] * new[1]) / width, (new[1] - new[0]) / width


def mapdomain(x: Any, old: Any, new: Any) -> Any:
    """Return the images of `x` under the linear map that takes the interval `old` to `new`."""
    offset, scale = mapparms(old, new)
    if isinstance(x, list | tuple | numpy.ndarray):
        x = as_operand(x, find_device((x, offset)))
    return offset + scale * x


def format_float(x: Any, parens: bool = False) -> str:
    """Return a coefficient as text. With `parens`, a number that has an exponent is enclosed."""
    number = on_host(x)
    return numpy.polynomial.polyutils.format_float(number[()] if isinstance(x, ndarray) else number, parens)


_publish(globals())
