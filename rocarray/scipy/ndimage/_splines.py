"""Turns samples into the coefficients of the B-spline that passes through them, and evaluates it at other points."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from rocarray._core.construction import blank
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.blocks import constants, parts_of
from rocarray._core.primitives.kernel import Written, kernel
from rocarray.scipy.ndimage._arguments import Edge, Output, arithmetic_type, dense, type_name
from rocarray.scipy.ndimage._lines import WEIGHTED, Pass, filter_lines
from rocarray.scipy.ndimage._windows import with_margins

_MARGIN = 12  # SciPy continues an image this far for the edges that its prefilter has no formula for
_PREFILTER_EDGES = {Edge.NEAREST: Edge.REFLECT, Edge.REFLECT: Edge.REFLECT, Edge.PERIODIC: Edge.PERIODIC}
# The B-spline of each order at the integers, in proportion.
_SAMPLED = {2: (1, 6, 1), 3: (1, 4, 1), 4: (1, 76, 230, 76, 1), 5: (1, 26, 66, 26, 1)}
_REACH = 128  # beyond it, the prefilters' responses are far below the precision of float64
_SHARED = 8  # places that one call serves with the same taps
_GPU_LANES = 32  # neighbouring elements that are worth a thread each, for the sake of whole memory transactions
_HOST_RUN = 1024
_MOST_NARROW = 1 << 27  # elements with offsets of 32 bits, which leaves room for the taps beyond an axis


class Listed(NamedTuple):
    """Points whose coordinates are an array's first axis."""

    coordinates: ndarray


class Affine(NamedTuple):
    """The points `matrix @ (*index, 1)`."""

    matrix: numpy.ndarray


class Scaled(NamedTuple):
    """The points `(index + before) * factor + after`, with these three floats given for each axis."""

    scales: Sequence[tuple[float, float, float]]


Points = Listed | Affine | Scaled


class Spline(NamedTuple):
    """How to interpolate."""

    order: int
    edge: Edge
    prefilter: bool


class _Beyond(NamedTuple):
    cval: float
    margin: float  # that the coefficients have around the image


@functools.cache
def _response(order: int, dtype: numpy.dtype) -> numpy.ndarray:
    """The inverse of the sampled B-spline, as far as it matters in this type.

    It is usually applied as a recursion along each line. But it decays geometrically, so it is also a short filter,
    in which every result is independent of the others.
    """
    distances, response = abs(numpy.arange(-_REACH, _REACH + 1)), numpy.ones(1)
    for pole in numpy.roots(_SAMPLED[order]).real:
        if abs(pole) < 1:
            response = numpy.convolve(response, (1 - pole) / (1 + pole) * pole**distances)
    half = response[len(response) // 2 :]
    half = half[abs(half) > numpy.finfo(dtype).eps / 8]
    return numpy.concatenate([half[:0:-1], half])


def coefficients(array: ndarray, axes: Sequence[int], order: int, edge: Edge, output: Output) -> ndarray:
    """Return the coefficients along these axes of a real array, for an order above 1."""
    taps, edge = _response(order, arithmetic_type(array.dtype, output.dtype)), _PREFILTER_EDGES.get(edge, Edge.MIRROR)
    passes = [Pass(WEIGHTED, axis, len(taps), len(taps) // 2, edge, taps) for axis in axes if array.shape[axis] > 1]
    return filter_lines(passes, array, output, 0.0)


class Variant(NamedTuple):
    """What image_splines.h is compiled for."""

    source: str
    real: str
    result: str
    index_type: str
    order: int
    axes: int
    fills: bool

    def text(self) -> str:
        """The definitions in C++."""
        types = "".join(f"using {name} = {self[at]};\n" for at, name in enumerate(("In", "Real", "Out", "Index")))
        return types + constants(ORDER=self.order, AXES=self.axes, FILLS=self.fills)


@functools.cache
def resample_source(variant: Variant, mapping: str, coordinate: str, grid: int, shared: bool) -> str:
    """The kernel `resample`."""
    settings = f"using Coordinate = {coordinate};\n{constants(GRID=grid, SHARED=shared)}#define MAPPING {mapping}\n"
    return f'{variant.text()}{settings}#include "image_resample.h"\n'


@functools.cache
def rescale_source(variant: Variant, run: int) -> str:
    """The kernels `tabulate` and `rescale`."""
    return f'{variant.text()}{constants(RUN=run)}#include "image_rescale.h"\n'


def _variant(array: ndarray, axes: int, spline: Spline, out: ndarray) -> Variant:
    types = array.dtype, arithmetic_type(array.dtype, out.dtype), out.dtype
    source, real, result = map(type_name, types)
    index = "i32" if max(array.size, out.size) <= _MOST_NARROW else "i64"
    return Variant(source, real, result, index, spline.order, axes, spline.edge == Edge.FILLED)


def _sharing(on_cpu: bool, outer: int, inner: int) -> tuple[int, int, int]:
    """The `rows`, `lanes` and `run` of image_resample.h."""
    if on_cpu:
        return min(outer, parts_of(4 * _SHARED, inner)), parts_of(inner, _HOST_RUN), _HOST_RUN
    lanes = 1 if inner <= 4 else max(parts_of(inner, _SHARED), min(inner, _GPU_LANES))
    run = parts_of(inner, lanes)
    return min(outer, _SHARED) if run == 1 else 1, lanes, run


def _resample(array: ndarray, axes: range, points: Points, spline: Spline, beyond: _Beyond, out: ndarray) -> ndarray:
    """Fill `out`, whose axes are the array's with the points' in place of `axes`. Scaled points have one axis."""
    shape, grid = array.shape, out.shape[axes.start : out.ndim - array.ndim + axes.stop]
    outer, inner = math.prod(shape[: axes.start]), math.prod(shape[axes.stop :])
    coordinate, rank = "f64", 1
    mapping: Sequence[Any]
    if isinstance(points, Listed):
        coordinate, mapping = type_name(points.coordinates.dtype), points
    elif isinstance(points, Affine):
        rank, mapping = len(grid), (*grid, *points.matrix.ravel().tolist())
    else:
        [mapping] = points.scales
    shared = isinstance(points, Scaled) or outer * inner > 1
    text = resample_source(_variant(array, len(axes), spline, out), type(points).__name__, coordinate, rank, shared)
    rows, lanes, run = _sharing(array.device.kind == "cpu", outer, inner)
    sizes = outer, math.prod(grid), inner, array.size // outer, rows, lanes, run
    lengths = [value for axis in axes for value in (shape[axis], math.prod(shape[axis + 1 :]))]
    calls, cost = parts_of(outer, rows) * math.prod(grid) * lanes, rows * min(run, inner) * _cost(spline, len(axes))
    entry = kernel(array.device, text, "resample")
    entry.for_each(calls, array, Written(out), *sizes, spline.edge, *beyond, *lengths, *mapping, cost=cost)
    return out


def _rescale(array: ndarray, points: Scaled, spline: Spline, beyond: _Beyond, out: ndarray) -> ndarray:
    """Fill `out` in one pass over all axes, of which there are at least two."""
    device, places = array.device, sum(out.shape)
    run, swept = (_HOST_RUN, out.shape[-1]) if device.kind == "cpu" else (_SHARED, out.shape[-2])
    text = rescale_source(_variant(array, array.ndim, spline, out), run)
    table = blank((places, spline.order + 1, 2), numpy.int64, None, device)  # room for the widest offsets and weights
    arguments: list[Any] = [array, Written(out), Written(table), spline.edge, *beyond]
    for axis, scale in enumerate(points.scales):
        arguments += array.shape[axis], math.prod(array.shape[axis + 1 :]), out.shape[axis], *scale
    kernel(device, text, "tabulate").for_each(places, *arguments)
    calls, cost = out.size // swept * parts_of(swept, run), min(run, swept) * _cost(spline, array.ndim)
    kernel(device, text, "rescale").for_each(calls, *arguments, cost=cost)
    return out


def _cost(spline: Spline, axes: int) -> int:
    return min(2 * (spline.order + 1) ** axes, 1 << 20)


def _scaled(array: ndarray, points: Scaled, spline: Spline, beyond: _Beyond, out: ndarray) -> ndarray:
    # A pass for each axis has far fewer taps in all, unless the order is low. But a later pass would interpolate the
    # constant where an earlier one has stored it.
    if array.ndim > 1 and (spline.order < 2 or (spline.edge == Edge.CUT_OFF and beyond.cval != 0)):
        return _rescale(array, points, spline, beyond, out)
    real = arithmetic_type(array.dtype, out.dtype)
    axes = sorted(range(array.ndim), key=lambda axis: (out.shape[axis] / array.shape[axis], -axis))  # shrinking first
    for axis in axes:
        shape = [*array.shape[:axis], out.shape[axis], *array.shape[axis + 1 :]]
        partial = out if axis == axes[-1] else blank(shape, real, "C", array.device)
        array = _resample(array, range(axis, axis + 1), Scaled([points.scales[axis]]), spline, beyond, partial)
    return out


def interpolate(
    points: Points, axes: range, spline: Spline, array: ndarray, output: Output, cval: float
) -> ndarray:
    """Return the values at some points of the spline through neighbouring axes of a real array."""
    type_name(array.dtype), type_name(output.dtype)
    if not math.prod(output.shape):
        return output.new()
    if not array.size:  # every point is outside, and gets what one that is not a number gets in any image
        array, nowhere = blank(1, array.dtype, None, array.device), Scaled([(math.nan, 1.0, 0.0)])
        out = output.new()
        _scaled(dense(array), nowhere, Spline(0, Edge.CUT_OFF, False), _Beyond(float(cval), 0.0), out.reshape(-1))
        return out
    real, margin = arithmetic_type(array.dtype, output.dtype), 0
    if spline.prefilter and spline.order > 1:
        if spline.edge in (Edge.NEAREST, Edge.FILLED):
            margin = _MARGIN
            before = [margin * (axis in axes) for axis in range(array.ndim)]
            shape = [length + 2 * added for length, added in zip(array.shape, before, strict=True)]
            array = with_margins(array, shape, before, spline.edge, cval, array.dtype)
        array = coefficients(array, axes, spline.order, spline.edge, Output(real, array))
    array, beyond = dense(array), _Beyond(float(cval), float(margin))
    if isinstance(points, Scaled):
        return _scaled(array, points, spline, beyond, output.room(array))
    read = [array, *points] if isinstance(points, Listed) else [array]
    return _resample(array, axes, points, spline, beyond, output.room(*read))
