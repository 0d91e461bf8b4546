"""Filters that choose an element of each window by its order: the least, the greatest, or that of any rank."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy
from numpy.typing import ArrayLike

from rocarray._core.caller import warn
from rocarray._core.construction import asarray
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import on_host
from rocarray.scipy.ndimage._arguments import (
    Axes,
    Ints,
    Modes,
    Output,
    chosen_axes,
    edge_of,
    per_axis,
    placed,
    reach_before,
    real_image,
)
from rocarray.scipy.ndimage._linear import box_pass, box_passes
from rocarray.scipy.ndimage._lines import GREATEST, LEAST, filter_lines
from rocarray.scipy.ndimage._windows import Window, extremes, ranked


class Element(NamedTuple):
    """A structuring element on the host: a box of some size, or else a footprint, perhaps with heights."""

    size: Any
    footprint: numpy.ndarray | None = None
    heights: numpy.ndarray | None = None


def element_of(size: Any, footprint: Any, structure: Any = None) -> Element:
    """Read the arguments that describe a window."""
    if size is not None and footprint is not None:
        warn("the footprint decides the window, so size has no effect", UserWarning)
    footprint = None if footprint is None else numpy.asarray(on_host(footprint), bool)
    if structure is not None:
        heights = numpy.asarray(on_host(structure), numpy.float64)
        footprint = numpy.ones(heights.shape, bool) if footprint is None else footprint
        if footprint.shape != heights.shape:
            raise RuntimeError(f"the structure has the shape {heights.shape}, and the footprint {footprint.shape}")
        return Element(heights.shape, footprint, heights)
    if footprint is not None:
        return Element(footprint.shape, footprint)
    if size is None:
        raise RuntimeError("there is no window: give a size or a footprint")
    return Element(size)


def _window(array: ndarray, footprint: numpy.ndarray, mode: Any, cval: float, origin: Ints, axes: Any) -> Window:
    shape, origins = placed("footprint", footprint.shape, origin, axes, array.ndim)
    return Window(shape, list(map(reach_before, shape, origins)), edge_of(mode), cval, footprint)


def extreme_filter(
    array: ndarray, element: Element, least: bool, output: Any, mode: Modes, cval: float, origin: Ints, axes: Axes
) -> Any:
    """Return the least of each window less the element's heights, or the greatest of it plus them."""
    result, axes = Output(output, array), chosen_axes(axes, array.ndim)
    size, footprint, heights = element
    if footprint is not None and not footprint.any():
        raise ValueError("the footprint has no true element, so its windows are empty")
    if footprint is None or (heights is None and footprint.all()):
        passes = box_passes(LEAST if least else GREATEST, axes, size, mode, origin)
        return result.deliver(filter_lines(passes, array, result, cval))
    window = _window(array, footprint, mode, cval, origin, axes)
    added = None if heights is None else asarray((-heights if least else heights)[footprint], device=array.device)
    return result.deliver(extremes(array, window, least, result.room(), added))


def minimum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> ndarray:
    """Return the least of the `size` elements around each one along an axis."""
    array = real_image(input)
    step, result = box_pass(LEAST, normalize_axis(axis, array.ndim), size, mode, origin), Output(output, array)
    return result.deliver(filter_lines([step], array, result, cval))


def maximum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> ndarray:
    """Return the greatest of the `size` elements around each one along an axis."""
    array = real_image(input)
    step, result = box_pass(GREATEST, normalize_axis(axis, array.ndim), size, mode, origin), Output(output, array)
    return result.deliver(filter_lines([step], array, result, cval))


def minimum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the least element of the box or the footprint around each one."""
    return extreme_filter(real_image(input), element_of(size, footprint), True, output, mode, cval, origin, axes)


def maximum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the greatest element of the box or the footprint around each one."""
    return extreme_filter(real_image(input), element_of(size, footprint), False, output, mode, cval, origin, axes)


def _rank_filter(
    input: ArrayLike,
    rank_among: Callable[[int], int],
    element: Element,
    output: Any,
    mode: Modes,
    cval: float,
    origin: Ints,
    axes: Axes,
) -> Any:
    array = real_image(input)
    axes = chosen_axes(axes, array.ndim)
    footprint = numpy.ones(per_axis(element.size, len(axes)), bool) if element.footprint is None else element.footprint
    shape, origins = placed("footprint", footprint.shape, origin, axes, array.ndim)
    count = int(numpy.count_nonzero(footprint))
    rank = rank_among(count)
    if not -count <= rank < count:
        raise RuntimeError(f"there is no rank {rank} among a window's {count} elements")
    rank %= count
    if rank in (0, count - 1):
        if not isinstance(mode, str):
            modes = dict(zip(axes, per_axis(mode, len(axes)), strict=True))
            mode = [modes.get(axis, "constant") for axis in range(array.ndim)]
        whole = Element(shape, footprint.reshape(shape))
        return extreme_filter(array, whole, rank == 0, output, mode, cval, origins, None)
    result, window = Output(output, array), _window(array, footprint, mode, cval, origin, axes)
    return result.deliver(ranked(array, window, count, rank, result.room()))


def rank_filter(
    input: ArrayLike,
    rank: int,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the element of this rank in the window around each one. A negative rank counts from the greatest."""
    rank = operator.index(rank)
    return _rank_filter(input, lambda count: rank, element_of(size, footprint), output, mode, cval, origin, axes)


def median_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the median of the window around each element: of an even number, the greater of the middle two."""
    return _rank_filter(input, lambda count: count // 2, element_of(size, footprint), output, mode, cval, origin, axes)


def percentile_filter(
    input: ArrayLike,
    percentile: float,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the element at this percentile of the window around each one. A negative one counts down from 100."""
    if not -100 <= percentile <= 100:
        raise RuntimeError(f"the percentile must be from -100 to 100, not {percentile}")
    upward = percentile + 100.0 if percentile < 0 else percentile

    def rank_among(count: int) -> int:
        return min(int(count * float(upward) / 100), count - 1)

    return _rank_filter(input, rank_among, element_of(size, footprint), output, mode, cval, origin, axes)
