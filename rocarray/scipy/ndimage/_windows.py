"""Runs filters whose windows have any shape: gives the image margins, then launches a kernel of image_windows.h."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from rocarray._core.codegen.types import C_TYPES
from rocarray._core.construction import asarray, blank
from rocarray._core.dtypes import type_char
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.blocks import constants, launch_blocks, parts_of
from rocarray._core.primitives.kernel import Written, compute_units, kernel
from rocarray.scipy.ndimage._arguments import Edge, dense, type_name
from rocarray.scipy.ndimage._networks import network_source, wires_for

_LEAST_LEADING = 2  # so images of up to three axes share their kernels
_SLACK = 64  # no filter's run is longer
_HOST_PAD_RUN = 2048
_PLANS = 256
_NETWORK_THREADS = 256  # as in image_windows.h
_MOST_HOST_NETWORK = 256  # bytes of keys, beyond which a window along a row is better kept sorted


class Window(NamedTuple):
    """A window, and what lies beyond the image. The first result's window starts `before` the image's corner."""

    shape: tuple[int, ...]
    before: Sequence[int]
    edge: Edge
    cval: Any
    footprint: numpy.ndarray | None = None  # None is the whole box


def _name(dtype: numpy.dtype) -> str:
    return C_TYPES[type_char(dtype)]


def _run_length(array: ndarray, itemsize: int) -> int:
    if array.device.kind == "cpu":
        return 32 if itemsize >= 4 else 64
    return 8 if itemsize <= 4 else 4


def _row_axis(*differences: Sequence[int]) -> int:
    """The last axis on which any of these is not zero. It and those after it make a row."""
    return max((axis for axis, values in enumerate(zip(*differences, strict=True)) if any(values)), default=0)


def _leading(axes: Sequence[tuple[int, ...]], unit: tuple[int, ...]) -> tuple[int, list[int]]:
    """How many axes a kernel has before the rows, and their members as arguments."""
    axes = [*[unit] * (_LEAST_LEADING - len(axes)), *axes]
    return len(axes), [value for axis in axes for value in axis]


@functools.cache
def pad_source(source: str, value: str, keys: bool, leading: int, run: int) -> str:
    """The kernel `pad`, for these C++ types."""
    sizes = constants(KEYS=keys, LEADING=leading, RUN=run)
    return f'using In = {source};\nusing Value = {value};\n{sizes}#include "image_pad.h"\n'


@functools.cache
def window_source(header: str, filter: str, item: str, result: str, leading: int, run: int, extra: str = "") -> str:
    """The kernel `filter_windows`, for a filter in this header and these C++ types."""
    sizes = constants(LEADING=leading, RUN=run)
    return f'using Item = {item};\nusing Out = {result};\n{sizes}{extra}#include "{header}"\nRA_WINDOWS({filter})\n'


class _Plan(NamedTuple):
    """What a launch takes from the shapes alone."""

    leading: int
    calls: int
    row: int
    geometry: tuple[int, ...]  # from the member `rows` on


@functools.lru_cache(maxsize=_PLANS)
def _pad_plan(shape: tuple[int, ...], padded: tuple[int, ...], before: tuple[int, ...], run: int) -> _Plan:
    axis = _row_axis(before, [new - old for new, old in zip(padded, shape, strict=True)])
    axes, row = list(zip(shape, padded, before, strict=True)), math.prod(padded[axis:])
    (count, leading), lanes = _leading(axes[:axis], (1, 1, 0)), parts_of(row, run)
    return _Plan(count, math.prod(padded[:axis]) * lanes, row, (row, lanes, *leading, *axes[axis], row // padded[axis]))


@functools.lru_cache(maxsize=_PLANS)
def _window_plan(shape: tuple[int, ...], box: tuple[int, ...], run: int) -> tuple[_Plan, tuple[int, ...], list[int]]:
    """The plan for a result of this shape, and the shape and the strides of the image with its margins."""
    padded = tuple(length + size - 1 for length, size in zip(shape, box, strict=True))
    strides = [math.prod(padded[axis + 1 :]) for axis in range(len(shape))]
    axis = _row_axis([size - 1 for size in box])
    count, leading = _leading(list(zip(shape[:axis], strides, strict=False)), (1, 0))
    row = math.prod(shape[axis:])
    lanes = parts_of(row, run)
    return _Plan(count, math.prod(shape[:axis]) * lanes, row, (row, lanes, *leading)), padded, strides


def _words(value: Any, dtype: numpy.dtype) -> list[int]:
    """A number cast as C would, as two arguments of a kernel."""
    words = numpy.zeros(2, numpy.uint64)
    with numpy.errstate(all="ignore"):
        words.view(dtype)[0] = numpy.asarray(value).astype(dtype)
    return words.tolist()


def with_margins(
    array: ndarray,
    shape: Sequence[int],
    before: Sequence[int],
    edge: Edge,
    cval: Any,
    dtype: numpy.dtype,
    keys: bool = False,
) -> ndarray:
    """Return an array that is not empty, cast to `dtype` and continued to `shape`. With `keys` it holds their bits."""
    array, size, device = dense(array), math.prod(shape), array.device
    out = blank(size + _SLACK, dtype, None, device)
    run = _HOST_PAD_RUN if device.kind == "cpu" else _run_length(array, 1)
    plan = _pad_plan(array.shape, tuple(shape), tuple(before), run)
    fill = _words(cval, dtype) if edge == Edge.FILLED else (0, 0)
    entry = kernel(device, pad_source(_name(array.dtype), _name(dtype), keys, plan.leading, run), "pad")
    entry.for_each(plan.calls, array, Written(out), *plan.geometry, edge, *fill, cost=min(run, plan.row))
    return out[:size].reshape(shape)


def _offsets(window: Window, strides: Sequence[int]) -> numpy.ndarray:
    steps = (numpy.arange(0, size * stride, stride) for size, stride in zip(window.shape, strides, strict=True))
    offsets = functools.reduce(numpy.add.outer, steps).ravel()
    return offsets if window.footprint is None else offsets[window.footprint.ravel()]


class _Filter(NamedTuple):
    header: str
    function: str
    value: numpy.dtype  # of the image with its margins
    run: int
    weights: ndarray | None = None
    rank: int | None = None  # of the wanted element. With it, the image is held as keys.
    extra: str = ""
    is_network: bool = False


def _apply(filter: _Filter, array: ndarray, window: Window, out: ndarray) -> ndarray:
    if not out.size:
        return out
    if not array.ndim:
        _apply(filter, array[None], window._replace(shape=(1,), before=[0]), out[None])
        return out
    (plan, shape, strides), keys = _window_plan(out.shape, window.shape, filter.run), filter.rank is not None
    offsets = asarray(_offsets(window, strides), device=array.device)
    padded = with_margins(array, shape, window.before, window.edge, window.cval, filter.value, keys)
    types = f"u{8 * filter.value.itemsize}" if keys else _name(filter.value), _name(out.dtype)
    text = window_source(filter.header, filter.function, *types, plan.leading, filter.run, filter.extra)
    arguments = padded, Written(out), offsets, filter.weights, offsets.size, filter.rank, *plan.geometry
    entry = kernel(array.device, text, "filter_windows")
    if filter.is_network and array.device.kind != "cpu":
        launch_blocks(entry, parts_of(plan.calls, _NETWORK_THREADS), _NETWORK_THREADS, plan.calls, *arguments)
    else:
        entry.for_each(plan.calls, *arguments, cost=filter.run * offsets.size)
    return out


def _own_type(array: ndarray, out: ndarray) -> numpy.dtype:
    """The type in which to compare an image's elements, once both types are known to be supported."""
    type_name(array.dtype), type_name(out.dtype)
    return numpy.dtype(numpy.uint8) if array.dtype == bool else array.dtype


def weighted_sums(array: ndarray, window: Window, weights: ndarray, out: ndarray, *, sparse: bool) -> ndarray:
    """Fill `out` with sums of products in the type of the weights. If `sparse`, weights of zero are skipped."""
    run = _run_length(array, weights.itemsize)
    filter = _Filter("image_folds.h", f"weighted<{int(sparse)}>", weights.dtype, run, asarray(weights, None, "C"))
    return _apply(filter, array, window, out)


def extremes(array: ndarray, window: Window, least: bool, out: ndarray, heights: ndarray | None = None) -> ndarray:
    """Fill `out` with the least or greatest of each window, after adding any `heights`, one for each element of it."""
    value = _own_type(array, out)
    function = f"{'extreme' if heights is None else 'raised'}<{'Least' if least else 'Greatest'}>"
    run = _run_length(array, value.itemsize if heights is None else 8)
    return _apply(_Filter("image_folds.h", function, value, run, heights), array, window, out)


def _slide_ranks(array: ndarray, window: Window, value: numpy.dtype, rank: int, out: ndarray) -> ndarray:
    width, length = window.shape[-1], array.shape[-1]
    shape = (*array.shape[:-1], length + width - 1)
    padded = with_margins(array, shape, window.before, window.edge, window.cval, value, keys=True)
    share = max(parts_of(out.size, 4 * compute_units(array.device)), 4 * width)
    calls = parts_of(out.size, share)
    scratch = Written(blank(calls * width, value, None, array.device))
    text = f'using Value = {_name(value)};\nusing Out = {_name(out.dtype)};\n#include "image_ranks_host.h"\n'
    entry = kernel(array.device, text, "slide_ranks")
    entry.for_each(calls, padded, Written(out), scratch, width, rank, length, out.size, share, cost=64 * share)
    return out


def ranked(array: ndarray, window: Window, count: int, rank: int, out: ndarray) -> ndarray:
    """Fill `out` with the element of this rank among the `count` of each window."""
    value = _own_type(array, out)
    wires = wires_for(count, rank, value.itemsize)
    along_rows = array.device.kind == "cpu" and out.size and count == window.shape[-1] == math.prod(window.shape)
    if along_rows and (wires is None or wires * value.itemsize > _MOST_HOST_NETWORK):
        return _slide_ranks(array, window, value, rank, out)
    extra = f"using Value = {_name(value)};\n" + (network_source(wires) if wires else "")
    run = 64 // value.itemsize if array.device.kind == "cpu" else 1 if wires else 4
    return _apply(_Filter("image_ranks.h", "ranked", value, run, None, rank, extra, bool(wires)), array, window, out)
