"""Piecewise linear interpolation."""

from typing import Any

import numpy

from rocarray._core.construction import blank, to_scalar
from rocarray._core.conversion import as_operand
from rocarray._core.joining import concatenate
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.gather import gather
from rocarray._core.primitives.places import Index
from rocarray._core.primitives.sort import search, sorting_indices
from rocarray._core.ufuncs.ufunc import CLIP, where
from rocarray._routines.arguments import operands

__all__ = ["interp"]


def _at(vector: ndarray, index: ndarray) -> ndarray:
    return gather(vector, [Index(index, vector.size, vector.strides[0], None)])


def _interpolate(x: ndarray, xp: ndarray, fp: ndarray, left: ndarray, right: ndarray) -> ndarray:
    """The result for real values."""
    if xp.size == 1:
        inside = fp[0]
    else:
        index = CLIP(search(xp, x, True) - 1, 0, xp.size - 2)
        x0, x1, y0, y1 = _at(xp, index), _at(xp[1:], index), _at(fp, index), _at(fp[1:], index)
        slope = (y1 - y0) / (x1 - x0)
        # An infinity makes the line from one end NaN. The other end, or a level stretch, may still have an answer.
        forward, backward = slope * (x - x0) + y0, slope * (x - x1) + y1
        inside = where(forward == forward, forward, where((backward != backward) & (y0 == y1), y0, backward))
        inside = where(x != x, x, where(x == x1, y1, where(x == x0, y0, inside)))
    return where(x > xp[-1], right, where(x < xp[0], left, inside))


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None) -> ndarray:
    """Return the values at `x` of the straight lines through the points (`xp`, `fp`), whose `xp` must rise.

    Beyond the points the result is `left` or `right`, by default the nearest value. With a `period`, they repeat.
    """
    x, xp, fp = operands(x, xp, fp)
    if "c" in (x.dtype.kind, xp.dtype.kind):
        raise TypeError("interp: the coordinates x and xp must be real")
    if xp.ndim != 1 or xp.shape != fp.shape:
        raise ValueError(f"interp: xp and fp must be vectors of one length, but have the shapes {xp.shape}, {fp.shape}")
    dtype = numpy.result_type(fp.dtype, numpy.float64)
    x, xp, fp = x.astype(float, "C", copy=False), xp.astype(float, copy=False), fp.astype(dtype, copy=False)
    if xp.size == 0:
        if x.size:
            raise ValueError("interp: the array of sample points is empty")
        return x.astype(dtype)
    if period is not None:
        if period == 0:
            raise ValueError("period must be a non-zero value")
        period, left, right = abs(period), None, None
        x, xp = x % period, xp % period
        order = sorting_indices(xp, 0)
        xp, fp = _at(xp, order), _at(fp, order)
        xp, fp = concatenate([xp[-1:] - period, xp, xp[:1] + period]), concatenate([fp[-1:], fp, fp[:1]])
    left, right = (
        fp[end] if given is None else as_operand(given, x.device, dtype).astype(dtype).reshape(())
        for given, end in ((left, 0), (right, -1))
    )
    if dtype.kind == "c":
        result = blank(x.shape, dtype, None, x.device)
        result.real = _interpolate(x, xp, fp.real, left.real, right.real)
        result.imag = _interpolate(x, xp, fp.imag, left.imag, right.imag)
    else:
        result = _interpolate(x, xp, fp, left, right)
    return to_scalar(result) if result.ndim == 0 else result
