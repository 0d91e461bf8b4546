"""Evenly spaced numbers. They are computed on the device, with NumPy's roundings, from each element's position."""

import math
import operator
from typing import Any, SupportsIndex

import numpy
from numpy.typing import DTypeLike

from rocarray._core.construction import asarray, blank, chosen_device
from rocarray._core.conversion import find_device
from rocarray._core.hints import DeviceLike
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device, as_device
from rocarray._core.strided import positions
from rocarray._core.subclassing import has_gradient
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.arguments import host_number
from rocarray._routines.manipulation.shape import moveaxis

__all__ = ["arange", "geomspace", "linspace", "logspace"]


def _steps_to_cover(quotient: float) -> int:
    if math.isnan(quotient):
        raise ValueError("arange: cannot compute length")
    if abs(quotient) >= 2**63:
        raise ValueError("Maximum allowed size exceeded")
    return max(math.ceil(quotient), 0)


def _length(start: Any, stop: Any, step: Any, dtype: numpy.dtype) -> int:
    distance = stop - start
    quotient = distance / step
    if dtype.kind == "c" and isinstance(quotient, complex):
        return min(_steps_to_cover(quotient.real), _steps_to_cover(quotient.imag))
    if quotient == 0 and distance != 0:  # an underflow, or an infinite step
        return int(math.copysign(1, quotient) > 0)
    return _steps_to_cover(float(quotient))


def _progression(head: Any, length: int, device: Device) -> ndarray:
    """Continue two real numbers as NumPy does: the first plus a multiple of their difference, in their own type."""
    if head.dtype.kind in "biu":
        first, second = head.astype(numpy.int64).tolist()
        step = (second - first + 2**63) % 2**64 - 2**63
        return positions(device, (length,), (step,), first).astype(head.dtype)
    start, following = wide = head.astype(numpy.promote_types(head.dtype, numpy.float32))
    with numpy.errstate(all="ignore"):
        delta = following - start
        computed = (numpy.arange(2, dtype=wide.dtype) * delta + start).astype(head.dtype)
    index = positions(device, (length,), (1,))
    result = (index.astype(wide.dtype) * delta + start).astype(head.dtype, copy=False)
    for place in range(2):  # the given numbers stand, even where the formula rounds differently
        if computed[place].tobytes() != head[place].tobytes():
            result = where(index == place, head[place], result)
    return result


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = None,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
    like: Any = None,
) -> ndarray:
    """Return the numbers from `start` (or 0) up to but not including `stop`, `step` (or 1) apart."""
    if stop is None:
        start, stop = None, start
    if stop is None:
        raise TypeError("arange() requires stop to be specified.")
    limits: tuple[Any, ...] = (0 if start is None else start, stop, 1 if step is None else step)
    place = as_device(chosen_device(device, like) or find_device(limits))
    start, stop, step = limits = tuple(map(host_number, limits))
    if dtype is None:
        dtype = numpy.result_type(numpy.intp, *(numpy.asarray(value).dtype for value in limits))
    dtype = blank(0, dtype, None, place).dtype  # refuses what a device cannot hold

    length = _length(start, stop, step, dtype)
    if dtype.kind == "b" and length > 2:
        raise TypeError("arange() is only supported for booleans when the result has at most length 2.")
    head = numpy.zeros(2, dtype)
    if length > 0:
        head[0] = head[1] = start
    if length > 1:
        head[1] = start + step
    if dtype.kind != "c":
        return _progression(head, length, place)
    result = blank(length, dtype, None, place)
    result.real, result.imag = _progression(head.real, length, place), _progression(head.imag, length, place)
    return result


def _endpoints(device: DeviceLike, *values: Any) -> tuple[Device, list[Any]]:
    """Put arrays on the device. Numbers stay as they are, to become kernel arguments.

    NumPy's functions serve for both: they hand ours back to us.
    """
    place = as_device(device or find_device(values))
    numbers = int | float | complex | numpy.generic
    return place, [value if isinstance(value, numbers) else asarray(value, device=place) for value in values]


def _inexact_type(*values: Any) -> numpy.dtype:
    return numpy.result_type(*(getattr(value, "dtype", value) for value in values), 0.0)


def _rank(*values: Any) -> int:
    return max(getattr(value, "ndim", 0) for value in values)


def linspace(
    start: Any,
    stop: Any,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
    *,
    device: DeviceLike = None,
) -> Any:
    """Return `num` evenly spaced numbers from `start` to `stop`, and with `retstep` their spacing too."""
    num = operator.index(num)
    if num < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    place, (start, stop) = _endpoints(device, start, stop)
    working = _inexact_type(start, stop)
    rank = _rank(start, stop)
    index = positions(place, (num,) + (1,) * rank, (1,) + (0,) * rank)
    counts = index.astype(working, "C")
    intervals = num - 1 if endpoint else num

    distance = numpy.subtract(stop, start, dtype=working)
    step = distance / intervals if intervals > 0 else math.nan
    if intervals <= 0:
        offsets = counts * distance
    elif isinstance(step, ndarray):
        offsets = where((step == 0).any(), counts / intervals * distance, counts * step)
    else:  # a step of zero may be an underflow
        offsets = counts / intervals * distance if step == 0 else counts * step
    result = offsets + start
    if endpoint and num > 1:
        result = where(index == num - 1, stop, result)
    if axis != 0:
        result = moveaxis(result, 0, axis)
    if dtype is not None:
        result = (numpy.floor(result) if numpy.issubdtype(dtype, numpy.integer) else result).astype(dtype, copy=False)
    return (result, step) if retstep else result


def logspace(
    start: Any,
    stop: Any,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """Return `base` to the power of each of `linspace(start, stop, num, endpoint)`."""
    place, (start, stop, base) = _endpoints(device, start, stop, base)
    if _rank(base):  # its axes line up with those of the endpoints, not with the new one
        rank = _rank(start, stop, base)
        start, stop, base = (asarray(value, device=place) for value in (start, stop, base))
        start, stop, base = (value[(None,) * (rank - value.ndim)] for value in (start, stop, base))
        base = moveaxis(base[None], 0, axis)
    result = base ** linspace(start, stop, num, endpoint, axis=axis, device=place)
    return result if dtype is None else result.astype(dtype, copy=False)


def geomspace(
    start: Any,
    stop: Any,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """Return `num` numbers from `start` to `stop`, each a constant multiple of the one before."""
    num = operator.index(num)
    place, ends = _endpoints(device, start, stop)
    ends = [end if isinstance(end, ndarray) else numpy.asarray(end)[()] for end in ends]
    if any(numpy.any(end == 0) for end in ends):
        raise ValueError("Geometric sequence cannot include zero")
    working = _inexact_type(*ends, numpy.zeros((), dtype))
    start, stop = (end.astype(working) for end in ends)
    # Turn the sequence so that it starts on the positive real axis, where logarithms are real, and then turn it back.
    direction = numpy.sign(start)
    start, stop = start / direction, stop / direction
    result = logspace(numpy.log10(start), numpy.log10(stop), num, endpoint, dtype=working, device=place)
    if has_gradient(result):  # the derivative of the power needs it unchanged
        result = result.copy()
    if num > 0:
        result[0] = start
    if num > 1 and endpoint:
        result[-1] = stop
    result *= direction
    if axis != 0:
        result = moveaxis(result, 0, axis)
    return result if dtype is None else result.astype(dtype, copy=False)
