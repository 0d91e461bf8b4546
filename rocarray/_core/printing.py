"""Arrays as text, exactly as NumPy prints them. Of a large array, only the elements that are shown are fetched."""

import functools
from typing import Any

import numpy

from rocarray._core.strided import Strided
from rocarray._core.subclassing import any_derived
from rocarray._core.views import restride


def _corners(array: Strided) -> Any:
    """Return a small NumPy array whose summary has the elements of `array`'s, or None if that is printed in full."""
    options = numpy.get_printoptions()
    kept = options["edgeitems"] + 1  # at each end: one more than is shown, so that there is something to leave out
    if array.size <= options["threshold"] or all(length <= 2 * kept for length in array.shape):
        return None
    axes = []
    for length, stride in zip(array.shape, array.strides, strict=True):
        if length > 2 * kept:
            axes += [(2, (length - kept) * stride), (kept, stride)]
        elif length > 1:
            axes.append((length, stride))
    shape, strides = zip(*axes, strict=True)
    return restride(array, shape, strides).get(order="C").reshape([min(length, 2 * kept) for length in array.shape])


def array_str(array: Strided) -> str:
    """Return `str(array)`."""
    corners = _corners(array)
    return str(array.get()) if corners is None else numpy.array2string(corners, threshold=0)


@functools.cache
def _namesake(name: str) -> Any:
    return type(name, (numpy.ndarray,), {})


def array_repr(array: Strided) -> str:
    """Return `repr(array)`."""
    name, kind = "array", numpy.ndarray
    if any_derived([array]):
        name = type(array).__name__
        kind = _namesake(name)
    corners = None if numpy.get_printoptions().get("override_repr") else _corners(array)
    if corners is None:
        return repr(array.get().view(kind))
    text = f"{name}(" + numpy.array2string(corners, separator=", ", prefix=f"{name}(", suffix=")", threshold=0)
    # Which of the shape and the dtype follow the elements depends on NumPy's version and options, so ask it.
    zeros = numpy.broadcast_to(numpy.zeros((), array.dtype), array.shape)
    extras = repr(zeros).rpartition("]")[2].lstrip(", \n")
    if extras == ")":
        return text + extras
    fits = len(text.rpartition("\n")[2] + ", " + extras) <= numpy.get_printoptions()["linewidth"]
    return text + (", " if fits else ",\n" + " " * len(f"{name}(")) + extras


def array_format(array: Strided, specification: str) -> str:
    """Return `format(array, specification)`."""
    if array.ndim == 0:
        return format(array.get()[()], specification)
    if specification:
        raise TypeError(f"the format {specification!r} applies to a scalar, not to an array of shape {array.shape}")
    return array_str(array)
