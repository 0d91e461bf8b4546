"""Integers from a range, for every integer dtype and bool."""

import math
from typing import Any

import numpy
from numpy.typing import DTypeLike

from rocarray._core.construction import asarray
from rocarray._core.conversion import find_device
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device
from rocarray.random._draws import Size, Source, as_shape, device_of_draw, draw, sampler
from rocarray.random._parameters import refuse


def between(source: Source, low: Any, last: Any, size: Size, device: Device, dtype: DTypeLike = numpy.int64) -> ndarray:
    """Draw from `low` to `last` inclusive. They fit the dtype, and a negative number is given modulo 2**64."""
    return draw(source, sampler("integers", "LL", "L"), (low, last), size, dtype=dtype, device=device)


def _bound(value: Any, name: str) -> Any:
    """A Python integer, or an array of whole numbers. Fractions are dropped."""
    if type(value) is int:
        return value
    array: Any = numpy.asarray(value) if find_device(value) is None else asarray(value)
    if dtype_kind(array.dtype) not in "biufO":
        raise TypeError(f"{name} must be an integer or an array of integers, not of dtype {array.dtype}")
    if isinstance(array, numpy.ndarray):
        if array.ndim == 0:
            return int(array.item())
        if dtype_kind(array.dtype) in "fO":  # a list with integers beyond int64 must not be rounded
            return numpy.frompyfunc(int, 1, 1)(numpy.asarray(value, object))
    elif dtype_kind(array.dtype) == "f":
        refuse([(~numpy.isfinite(array), f"{name} must be finite", ValueError)])
        return numpy.trunc(array.astype(numpy.float64))
    return array.astype(numpy.uint64 if array.dtype.kind == "u" else numpy.int64, copy=False)


def _within(bound: Any, least: int, most: int) -> Any:
    if isinstance(bound, int):
        return numpy.bool_(least <= bound <= most)
    if dtype_kind(bound.dtype) == "f":  # the limits, rounded inward
        lower, upper = float(least), float(most)
        least = lower if lower >= least else math.nextafter(lower, math.inf)  # type: ignore[assignment]
        most = upper if upper <= most else math.nextafter(upper, -math.inf)  # type: ignore[assignment]
    return (bound >= least) & (bound <= most)


def _as_word(bound: Any, less: int, word: type[numpy.integer]) -> Any:
    """`bound - less`, which is known to fit in `word`."""
    if isinstance(bound, int):
        return word(bound - less)
    if bound.dtype.kind == "O":
        return (bound - less).astype(word)
    if dtype_kind(bound.dtype) == "f":  # the bound itself may be one too large, so it is converted in halves
        half = numpy.trunc(bound / 2)
        return half.astype(word) + (bound - half).astype(word) - less
    return bound.astype(word, copy=False) - less if less else bound.astype(word, copy=False)


def integers(source: Source, low: Any, high: Any, size: Size, dtype: DTypeLike, endpoint: bool) -> ndarray:
    """Check the bounds as NumPy does, and draw."""
    chosen = numpy.dtype(dtype)
    if chosen.kind not in "biu":
        raise TypeError(f"Unsupported dtype {chosen!r} for integers")
    if not chosen.isnative:
        raise ValueError(f"dtype must have the native byte order, and {chosen!r} does not")
    empty = ("low > high" if endpoint else "low >= high") if high is not None else f"high {'<' if endpoint else '<='} 0"
    if high is None:
        low, high = 0, low
    device = device_of_draw(low, high)
    if 0 in as_shape(size):
        return between(source, 0, 0, size, device, chosen)

    low, high, less = _bound(low, "low"), _bound(high, "high"), int(not endpoint)
    bits = 1 if chosen.kind == "b" else 8 * chosen.itemsize
    least, most = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if chosen.kind == "i" else (0, 2**bits - 1)
    if type(low) is int and type(high) is int and least <= low <= high - less <= most:
        return between(source, low % 2**64, (high - less) % 2**64, size, device, chosen)

    refuse(
        [
            (~_within(low, least, 2**65), f"low is out of bounds for {chosen}", ValueError),
            (~_within(high, -(2**65), most + less), f"high is out of bounds for {chosen}", ValueError),
            (~_within(low, least, most), empty, ValueError),
            (~_within(high, least + less, most + less), empty, ValueError),
        ]
    )
    word = numpy.int64 if chosen.kind == "i" else numpy.uint64
    first, last = _as_word(low, 0, word), _as_word(high, less, word)
    refuse([(first > last, empty, ValueError)])
    return between(source, first.astype(numpy.uint64), last.astype(numpy.uint64), size, device, chosen)
