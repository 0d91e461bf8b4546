"""The frequencies of a transform's terms, and the shifts that put frequency 0 in the middle."""

import operator
from typing import Any

from numpy.typing import DTypeLike

from rocarray._core.conversion import as_operand, find_device
from rocarray._core.dtypes import device_dtype, dtype_kind
from rocarray._core.hints import AxisLike, DeviceLike
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import integer_tuple
from rocarray._routines.creation.ranges import arange
from rocarray._routines.manipulation.joining import roll


def _count(name: str, n: Any) -> int:
    try:
        return operator.index(n)
    except TypeError:
        raise ValueError(f"{name}: n must be an integer, not {n!r}") from None


def _typed(name: str, frequencies: ndarray, dtype: DTypeLike | None) -> ndarray:
    if dtype is None:
        return frequencies
    if dtype_kind(device_dtype(dtype)) != "f":
        raise TypeError(f"{name}: dtype must be a real floating-point type, not {device_dtype(dtype)}")
    return frequencies.astype(dtype, copy=False)


def fftfreq(n: int, d: Any = 1.0, device: DeviceLike = None, *, dtype: DTypeLike | None = None) -> ndarray:
    """Return the frequency of each term of `fft`, for `n` samples that are `d` apart."""
    count = _count("fftfreq", n)
    if count < 0:
        raise ValueError(f"fftfreq: n must not be negative, but is {count}")
    step = 1.0 / (n * d)
    terms = arange(count, device=find_device(d) if device is None else device)
    return _typed("fftfreq", (terms - count * (terms >= (count + 1) // 2)) * step, dtype)


def rfftfreq(n: int, d: Any = 1.0, device: DeviceLike = None, *, dtype: DTypeLike | None = None) -> ndarray:
    """Return the frequency of each term of `rfft`, for `n` samples that are `d` apart."""
    count = _count("rfftfreq", n)
    step = 1.0 / (n * d)
    terms = arange(count // 2 + 1, device=find_device(d) if device is None else device)
    return _typed("rfftfreq", terms * step, dtype)


def _shift(x: Any, axes: AxisLike | None, sign: int) -> ndarray:
    array = as_operand(x)
    chosen = range(array.ndim) if axes is None else [normalize_axis(axis, array.ndim) for axis in integer_tuple(axes)]
    if not chosen:
        return array.copy("K")
    return roll(array, [sign * (array.shape[axis] // 2) for axis in chosen], chosen)


def fftshift(x: Any, axes: AxisLike | None = None) -> ndarray:
    """Return a spectrum with its frequencies in rising order along these axes, by default all."""
    return _shift(x, axes, 1)


def ifftshift(x: Any, axes: AxisLike | None = None) -> ndarray:
    """Undo `fftshift`. The two differ for odd lengths."""
    return _shift(x, axes, -1)
