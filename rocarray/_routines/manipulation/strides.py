"""Views with any strides: `lib.stride_tricks`, and the array constructor's `buffer`."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy

from rocarray._core import upcalls
from rocarray._core.construction import blank, empty
from rocarray._core.conversion import as_operand
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import as_device
from rocarray._core.storage import room_around
from rocarray._core.subclassing import has_gradient
from rocarray._core.views import restride
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import integer_tuple


@keeps_type("x")
def as_strided(
    x: Any,
    shape: Iterable[int] | None = None,
    strides: Iterable[int] | None = None,
    subok: bool = False,
    writeable: bool = True,
    *,
    check_bounds: bool | None = None,
) -> ndarray:
    """Return a view with any shape and strides, in bytes, that starts at the first element of `x`.

    It may reach any element of the array that `x` is a view of. One that would reach further is a ValueError, as are
    strides that would misalign an element. The check is made whatever `check_bounds` says.
    """
    array = as_operand(x)
    if array.ndim == 0:
        array = array[...]  # a scalar's views are copies of it alone
    extents = array.shape if shape is None else integer_tuple(shape)
    if strides is not None:
        steps = integer_tuple(strides)
    elif array.flags.c_contiguous:
        steps = tuple(array.itemsize * int(numpy.prod(extents[axis + 1 :], dtype=int)) for axis in range(len(extents)))
    else:
        steps = array.strides
    if len(steps) != len(extents):
        raise ValueError(f"as_strided: the shape {extents} and the strides {steps} differ in length")
    if any(extent < 0 for extent in extents):
        raise ValueError(f"as_strided: negative dimensions are not allowed, but the shape is {extents}")
    if 0 not in extents:
        _check_reach(array, extents, steps)
    view = restride(array, extents, steps)
    if not writeable:
        view.setflags(write=False)
    return view


def _check_reach(array: ndarray, extents: tuple[int, ...], steps: tuple[int, ...]) -> None:
    if any(step % array.dtype.alignment for extent, step in zip(extents, steps, strict=True) if extent > 1):
        raise ValueError(f"as_strided: the strides {steps} must be multiples of {array.dtype.alignment} bytes")
    spans = [(extent - 1) * step for extent, step in zip(extents, steps, strict=True)]
    lowest, end = sum(span for span in spans if span < 0), sum(span for span in spans if span > 0) + array.itemsize
    before, after = room_around(array)
    if lowest < -before or end > after:
        raise ValueError(
            f"as_strided: the view would span the bytes from {lowest} to {end}, counted from the first element, "
            f"but the array's memory spans only those from {-before} to {after}"
        )


@keeps_type("x")
def sliding_window_view(
    x: Any, window_shape: Any, axis: Any = None, *, subok: bool = False, writeable: bool = False
) -> ndarray:
    """Return a view of every window of the given shape. The axes within a window come last."""
    array, window = as_operand(x), integer_tuple(window_shape)
    axes = range(array.ndim) if axis is None else [normalize_axis(place, array.ndim) for place in integer_tuple(axis)]
    if any(length < 0 for length in window):
        raise ValueError(f"sliding_window_view: window_shape cannot contain negative values, but is {window}")
    if len(axes) != len(window):
        raise ValueError(f"sliding_window_view: window_shape has {len(window)} elements for {len(axes)} axes")
    starts = list(array.shape)
    for place, length in zip(axes, window, strict=True):
        if length > starts[place]:
            raise ValueError(f"sliding_window_view: the window {window} is larger than the array {array.shape}")
        starts[place] -= length - 1
    if has_gradient(array):
        return upcalls.ROUTINES["tensor.sliding_windows"](array, window, tuple(axes))
    strides = (*array.strides, *(array.strides[place] for place in axes))
    return as_strided(array, (*starts, *window), strides, writeable=writeable)


def _over_buffer(shape: Any, dtype: Any, buffer: Any, offset: Any, strides: Any, order: Any, device: Any) -> ndarray:
    """Do what `ndarray(...)` does with a buffer or strides."""
    if buffer is None:
        buffer, offset = empty(shape, dtype, order, device=device), 0
    if not isinstance(buffer, ndarray):
        raise TypeError(f"ndarray: buffer must be a rocarray array, not {type(buffer).__name__}: use frombuffer")
    memory = as_operand(buffer, None if device is None else as_device(device))
    if not memory.flags.forc:
        raise ValueError("ndarray: the buffer is not contiguous")
    model, start = blank(shape, dtype, order, memory.device), operator.index(offset)
    steps = model.strides if strides is None else integer_tuple(strides)
    if len(steps) != model.ndim:
        raise ValueError(f"ndarray: the shape {model.shape} and the strides {steps} differ in length")
    spans = [(extent - 1) * step for extent, step in zip(model.shape, steps, strict=True) if model.size]
    end = start + sum(span for span in spans if span > 0) + (model.itemsize if model.size else 0)
    if start + sum(span for span in spans if span < 0) < 0 or end > memory.nbytes:
        error = TypeError if strides is None and start >= 0 else ValueError  # as NumPy chooses
        raise error(f"ndarray: a buffer of {memory.nbytes} bytes is too small for this shape, offset and strides")
    first = memory.ravel("A").view("u1")[start : start + (model.itemsize if model.size else 0)].view(model.dtype)
    return as_strided(first, model.shape, steps)


upcalls.ROUTINES["ndarray.over_buffer"] = _over_buffer
upcalls.ROUTINES["lib.stride_tricks.sliding_window_view"] = sliding_window_view
