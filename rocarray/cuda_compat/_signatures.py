"""NumPy's functions whose parameters differ in CuPy."""

from collections.abc import Callable
from typing import Any

import numpy

import rocarray
from rocarray._core.runtime.device import current_device
from rocarray.cuda_compat._renaming import renamed

__all__ = [
    "argmax",
    "argmin",
    "array",
    "array_str",
    "asanyarray",
    "asarray",
    "asnumpy",
    "concatenate",
    "corrcoef",
    "cov",
    "delete",
    "ediff1d",
    "extract",
    "flip",
    "fliplr",
    "flipud",
    "histogram",
    "histogram2d",
    "histogramdd",
    "intersect1d",
    "nanargmax",
    "nanargmin",
    "percentile",
    "quantile",
    "reshape",
    "rot90",
    "stack",
    "take_along_axis",
    "union1d",
    "unravel_index",
]

array_str = renamed(rocarray.array_str, arr="a")
corrcoef = renamed(rocarray.corrcoef, a="x")
cov = renamed(rocarray.cov, a="m")
delete = renamed(rocarray.delete, indices="obj")
ediff1d = renamed(rocarray.ediff1d, arr="ary")
extract = renamed(rocarray.extract, a="arr")
flip = renamed(rocarray.flip, a="m")
fliplr = renamed(rocarray.fliplr, a="m")
flipud = renamed(rocarray.flipud, a="m")
histogram = renamed(rocarray.histogram, x="a")
intersect1d = renamed(rocarray.intersect1d, arr1="ar1", arr2="ar2")
percentile = renamed(rocarray.percentile, interpolation="method")
quantile = renamed(rocarray.quantile, interpolation="method")
reshape = renamed(rocarray.reshape, newshape="shape")
rot90 = renamed(rocarray.rot90, a="m")
stack = renamed(rocarray.stack, tup="arrays")
take_along_axis = renamed(rocarray.take_along_axis, a="arr")
union1d = renamed(rocarray.union1d, arr1="ar1", arr2="ar2")
unravel_index = renamed(rocarray.unravel_index, dims="shape")


def array(
    obj: Any,
    dtype: Any = None,
    copy: bool | None = True,
    order: Any = "K",
    subok: bool = False,
    ndmin: int = 0,
    *,
    blocking: bool = False,
    device: Any = None,
) -> rocarray.ndarray:
    """Return an array on the current device. Host data is read at the call, whatever `blocking` is."""
    place = current_device() if device is None else device
    return rocarray.array(obj, dtype, copy=copy, order=order, subok=subok, ndmin=ndmin, device=place)


def asarray(
    a: Any,
    dtype: Any = None,
    order: Any = None,
    *,
    copy: bool | None = None,
    blocking: bool = False,
    device: Any = None,
) -> rocarray.ndarray:
    """Like `array`, but return `a` itself if it is already such an array on the current device."""
    return rocarray.asarray(a, dtype, order, copy=copy, device=current_device() if device is None else device)


def asanyarray(
    a: Any,
    dtype: Any = None,
    order: Any = None,
    *,
    copy: bool | None = None,
    blocking: bool = False,
    device: Any = None,
) -> rocarray.ndarray:
    """Like `asarray`, but let subclasses of `ndarray` through."""
    return rocarray.asanyarray(a, dtype, order, copy=copy, device=current_device() if device is None else device)


def asnumpy(
    a: Any, stream: Any = None, order: Any = "C", out: numpy.ndarray | None = None, *, blocking: bool = True
) -> numpy.ndarray:
    """Return an array, or anything else that `numpy.asarray` takes, as a NumPy array: a new one, or `out`."""
    if not isinstance(a, rocarray.ndarray) and hasattr(a, "__cuda_array_interface__"):
        a = rocarray.asarray(a)
    if isinstance(a, rocarray.ndarray):
        return a.get(stream, order, out, blocking)
    return rocarray.asnumpy(a, order=order, out=out)


def concatenate(tup: Any, axis: Any = 0, out: Any = None, *, dtype: Any = None, casting: Any = "same_kind") -> Any:
    """Return arrays joined along an axis that they have."""
    return rocarray.concatenate(tup, axis, out, dtype=dtype, casting=casting)


def _with_dtype(search: Callable[..., Any]) -> Callable[..., rocarray.ndarray]:
    def call(a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False) -> rocarray.ndarray:
        if isinstance(dtype, rocarray.ndarray) and out is None:  # NumPy's third argument
            dtype, out = None, dtype
        found = search(a, axis, out, keepdims=keepdims)
        return found if dtype is None or out is not None else found.astype(dtype, copy=False)

    call.__name__ = call.__qualname__ = search.__name__
    call.__doc__ = search.__doc__
    return call


argmax = _with_dtype(rocarray.argmax)
argmin = _with_dtype(rocarray.argmin)
nanargmax = _with_dtype(rocarray.nanargmax)
nanargmin = _with_dtype(rocarray.nanargmin)


def histogram2d(x: Any, y: Any, bins: Any = 10, range: Any = None, weights: Any = None, density: Any = None) -> Any:
    """Return the histogram of points in a plane, and the edges along each axis."""
    return rocarray.histogram2d(x, y, bins, range, density=density, weights=weights)


def histogramdd(sample: Any, bins: Any = 10, range: Any = None, weights: Any = None, density: Any = False) -> Any:
    """Return the histogram of points in any number of dimensions, and the edges along each axis."""
    return rocarray.histogramdd(sample, bins, range, density=density, weights=weights)
