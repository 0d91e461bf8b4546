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


class Listed(NamedTuple):
    """Points whose coordinates are an array's first axis."""

    coordinates: ndarray


class Affine(NamedTuple):
    """The points `matrix @ (*index, 1)`."""

    matrix: numpy.ndarray


class Scaled(NamedTuple):
    """The points `(index + before) * factor + after`, with these three given for each axis."""

    scales: Sequence[tuple[float, float, float]]


Points = Listed | Affine | Scaled


class Spline(NamedTuple):
    """How to interpolate."""

    order: int
    edge: Edge
    prefilter: bool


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


@functools.cache
def source(types: tuple[str, str, str, str], mapping: str, order: int, axes: int, grid: int, fills: bool) -> str:
    """The kernel `resample`. The C++ types are In, Real, Out and Coordinate."""
    names = zip(("In", "Real", "Out", "Coordinate"), types, strict=True)
    aliases = "".join(f"using {name} = {chosen};\n" for name, chosen in names)
    sizes = constants(ORDER=order, AXES=axes, GRID=grid, FILLS=fills)
    return f'{aliases}{sizes}#define MAPPING {mapping}\n#include "image_resample.h"\n'


def _sharing(on_cpu: bool, outer: int, inner: int) -> tuple[int, int, int]:
    """The `rows`, `lanes` and `run` of image_resample.h."""
    if on_cpu:
        return min(outer, parts_of(4 * _SHARED, inner)), parts_of(inner, _HOST_RUN), _HOST_RUN
    lanes = 1 if inner <= 4 else max(parts_of(inner, _SHARED), min(inner, _GPU_LANES))
    run = parts_of(inner, lanes)
    return min(outer, _SHARED) if run == 1 else 1, lanes, run


def _evaluate(
    array: ndarray, axes: range, points: Points, spline: Spline, beyond: tuple[float, int], out: ndarray
) -> ndarray:
    """Fill `out`, whose axes are the array's with the points' in place of `axes`. `beyond` is cval and the margin."""
    array = dense(array)
    shape, after = array.shape, array.ndim - axes.stop
    grid = out.shape[axes.start : out.ndim - after]
    outer, inner = math.prod(shape[: axes.start]), math.prod(shape[axes.stop :])
    coordinate, rank = "f64", len(grid)
    mapping: tuple[Any, ...]
    if isinstance(points, Listed):
        coordinate, rank, mapping = type_name(points.coordinates.dtype), 1, (points.coordinates,)
    else:
        mapping = (*grid, *numpy.ravel(points[0]).astype(float).tolist())
    real = arithmetic_type(array.dtype, out.dtype)
    types = type_name(array.dtype), type_name(real), type_name(out.dtype), coordinate
    text = source(types, type(points).__name__, spline.order, len(axes), rank, spline.edge == Edge.FILLED)
    rows, lanes, run = _sharing(array.device.kind == "cpu", outer, inner)
    sizes = outer, math.prod(grid), inner, array.size // outer, rows, lanes, run
    lengths = [value for axis in axes for value in (shape[axis], math.prod(shape[axis + 1 :]))]
    arguments: tuple[Any, ...] = array, Written(out), *sizes, spline.edge, *map(float, beyond), *lengths, *mapping
    cost = rows * min(run, inner) * min((spline.order + 1) ** len(axes), 1 << 20) + 32
    calls = parts_of(outer, rows) * math.prod(grid) * lanes
    kernel(array.device, text, "resample").for_each(calls, *arguments, cost=cost)
    return out


def _by_axis(spline: Spline, array: ndarray, output: Output, cval: float) -> bool:
    """Whether to make a pass for each axis, which has fewer taps in all and finds them once for many lines."""
    if spline.order and spline.edge == Edge.CUT_OFF and cval != 0:
        return False  # a later pass would interpolate the constant
    if spline.order > 1:
        return True
    # A GPU gains nothing with so few taps, and integers show the order in which linear weights are applied.
    return array.device.kind == "cpu" and (spline.order == 0 or output.dtype.kind == "f")


def interpolate(
    points: Points, axes: range, spline: Spline, array: ndarray, output: Output, cval: float
) -> ndarray:
    """Return the values at some points of the spline through neighbouring axes of a real array."""
    type_name(array.dtype), type_name(output.dtype)
    if not math.prod(output.shape):
        return output.new()
    if not array.size:  # every point is outside
        array = blank([max(length, 1) for length in array.shape], array.dtype, "C", array.device)
        points, spline = _nowhere(points), Spline(0, Edge.CUT_OFF, False)
    real, margin = arithmetic_type(array.dtype, output.dtype), 0
    if spline.prefilter and spline.order > 1:
        if spline.edge in (Edge.NEAREST, Edge.FILLED):
            margin = _MARGIN
            before = [margin * (axis in axes) for axis in range(array.ndim)]
            shape = [length + 2 * added for length, added in zip(array.shape, before, strict=True)]
            array = with_margins(array, shape, before, spline.edge, cval, array.dtype)
        array = coefficients(array, axes, spline.order, spline.edge, Output(real, array))
    if isinstance(points, Scaled) and _by_axis(spline, array, output, cval):
        *early, last = sorted(axes, key=lambda axis: (output.shape[axis] / array.shape[axis], -axis))
        scales = {axis: Scaled([scale]) for axis, scale in zip(axes, points.scales, strict=True)}
        for axis in early:
            shape = [*array.shape[:axis], output.shape[axis], *array.shape[axis + 1 :]]
            partial = blank(shape, real, "C", array.device)
            array = _evaluate(array, range(axis, axis + 1), scales[axis], spline, (cval, margin), partial)
        points, axes = scales[last], range(last, last + 1)
    read = [array, *points] if isinstance(points, Listed) else [array]
    return _evaluate(array, axes, points, spline, (cval, margin), output.room(*read))


def _nowhere(points: Points) -> Points:
    """As many points, whose coordinates are NaN."""
    given: Any = points[0]
    return type(points)((given if isinstance(points, Listed) else numpy.asarray(given)) * math.nan)
