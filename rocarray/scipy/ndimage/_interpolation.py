"""Geometric transformations, by splines of the orders 0 to 5."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.caller import warn
from rocarray._core.construction import asarray
from rocarray._core.conversion import as_operand
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import integer_tuple, on_host
from rocarray.scipy.ndimage._arguments import Floats, Output, edge_of, image, is_array, linear_output, per_axis
from rocarray.scipy.ndimage._splines import Affine, Listed, Scaled, Spline, coefficients, interpolate

_MOST_ORDER = 5


def _order(order: int, least: int = 0) -> int:
    if not least <= order <= _MOST_ORDER:
        raise RuntimeError(f"the spline's order must be from {least} to {_MOST_ORDER}, not {order}")
    return operator.index(order)


def _spline(order: int, mode: str, prefilter: bool) -> Spline:
    return Spline(_order(order), edge_of(mode, interpolating=True), bool(prefilter))


def _require_axes(*shapes: Sequence[int]) -> None:
    if not all(map(len, shapes)):
        raise RuntimeError("the image and the result each need at least one axis")


def _prefiltered(array: ndarray, axes: Sequence[int], order: int, output: Any, mode: str) -> ndarray:
    edge = edge_of(mode, interpolating=True)
    result = linear_output(output, array)
    return result.by_parts(array, 0, lambda part, to, _: coefficients(part, axes, order, edge, to))


def spline_filter1d(
    input: ArrayLike, order: int = 3, axis: int = -1, output: Any = numpy.float64, mode: str = "mirror"
) -> ndarray:
    """Return the coefficients of the B-spline that passes through the elements along an axis."""
    array = image(input)
    if _order(order) < 2:
        return linear_output(output, array).copy_of(array)
    return _prefiltered(array, [normalize_axis(axis, array.ndim)], order, output, mode)


def spline_filter(input: ArrayLike, order: int = 3, output: Any = numpy.float64, mode: str = "mirror") -> ndarray:
    """Return the coefficients of the B-spline that passes through the elements, for use with `prefilter=False`."""
    array = image(input)
    return _prefiltered(array, range(array.ndim), _order(order, 2), output, mode)


def _transformed(array: ndarray, points: Any, spline: Spline, result: Output, cval: complex) -> ndarray:
    return result.by_parts(array, cval, functools.partial(interpolate, points, range(array.ndim), spline))


def map_coordinates(
    input: ArrayLike,
    coordinates: ArrayLike,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """Return the image's values at any points. The first axis of `coordinates` has an entry for each of the image's."""
    spline, array = _spline(order, mode, prefilter), image(input, coordinates)
    points = as_operand(coordinates, array.device)
    if points.dtype.kind == "c":
        raise TypeError(f"the coordinates must be real, not {points.dtype}")
    _require_axes(array.shape, points.shape[1:])
    if len(points) != array.ndim:
        raise RuntimeError(f"the coordinates' shape, {points.shape}, does not start with the image's {array.ndim} axes")
    points = asarray(points, "f" if points.dtype == numpy.float32 else "d", "C")
    return _transformed(array, Listed(points), spline, linear_output(output, array, points.shape[1:]), cval)


def _affine_points(matrix: Any, offset: Any, rank: int, result_rank: int) -> Affine | Scaled:
    matrix = numpy.asarray(on_host(matrix), numpy.float64)
    if matrix.ndim not in (1, 2) or not len(matrix):
        raise RuntimeError(f"matrix takes a matrix or its diagonal, not the shape {matrix.shape}")
    if matrix.shape in ((rank, rank + 1), (rank + 1, rank + 1)):
        if len(matrix) > rank and matrix[rank].tolist() != (bottom := [0] * rank + [1]):
            raise ValueError(f"a matrix of the shape {matrix.shape} is homogeneous, so its last row must be {bottom}")
        matrix, offset = matrix[:rank, :rank], matrix[:rank, rank]
    if len(matrix) != rank:
        raise RuntimeError(f"the matrix has {len(matrix)} rows, but the image has {rank} axes")
    if (columns := matrix.shape[-1]) != result_rank:
        raise RuntimeError(f"the matrix has {columns} columns, but the result has {result_rank} axes")
    offset = numpy.asarray(per_axis(offset, rank), numpy.float64)
    if offset.ndim != 1:
        raise RuntimeError(f"offset takes a number for each axis, not the shape {offset.shape}")
    if matrix.ndim == 2:
        return Affine(numpy.column_stack([matrix, offset]))
    pairs = zip(matrix.tolist(), offset.tolist(), strict=True)
    return Scaled([(start / factor, factor, 0.0) if factor else (0.0, 0.0, start) for factor, start in pairs])


def affine_transform(
    input: ArrayLike,
    matrix: ArrayLike,
    offset: Floats = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """Return the array that has at each index the image's value at `matrix @ index + offset`.

    The matrix may also be a diagonal, or have the offset as its last column and perhaps a homogeneous last row.
    """
    spline, array = _spline(order, mode, prefilter), image(input)
    shape = (output if is_array(output) else array).shape if output_shape is None else integer_tuple(output_shape)
    _require_axes(array.shape, shape)
    result = linear_output(output, array, shape)
    return _transformed(array, _affine_points(matrix, offset, array.ndim, len(shape)), spline, result, cval)


def shift(
    input: ArrayLike,
    shift: Floats,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """Return the image moved toward higher indices, by any fraction of an element."""
    spline, array = _spline(order, mode, prefilter), image(input)
    _require_axes(array.shape)
    points = Scaled([(-float(distance), 1.0, 0.0) for distance in per_axis(shift, array.ndim)])
    return _transformed(array, points, spline, linear_output(output, array), cval)


def zoom(
    input: ArrayLike,
    zoom: Floats,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> ndarray:
    """Return the image at another size. The outermost centres stay in place, or with `grid_mode` the outer edges."""
    spline, array = _spline(order, mode, prefilter), image(input)
    _require_axes(array.shape)
    factors = per_axis(zoom, array.ndim)
    shape = [round(float(length * factor)) for length, factor in zip(array.shape, factors, strict=True)]
    result = linear_output(output, array, shape)
    if prefilter and all(factor == 1 for factor in factors):
        return result.copy_of(array)
    if grid_mode and mode in ("constant", "wrap"):
        warn(f"'{mode}' ends the image at its outermost centres: grid_mode goes with 'grid-{mode}'", UserWarning)
    half, less = (0.5, 0) if grid_mode else (0.0, 1)
    steps = [(old - less) / (new - less) if new != less else 1.0 for old, new in zip(array.shape, shape, strict=True)]
    return _transformed(array, Scaled([(half, step, -half) for step in steps]), spline, result, cval)


def _rotation(degrees: float) -> numpy.ndarray:
    """The matrix, which is exact for whole quarter turns."""
    if not math.isfinite(degrees):
        raise ValueError(f"the angle must be finite, not {degrees}")
    rest = math.remainder(degrees, 90)
    cosine, sine = math.cos(math.radians(rest)), math.sin(math.radians(rest))
    for _ in range(round((degrees - rest) / 90) % 4):
        cosine, sine = -sine, cosine
    return numpy.array([[cosine, sine], [-sine, cosine]])


def _plane(axes: Sequence[int], ndim: int) -> list[int]:
    if ndim < 2:
        raise ValueError(f"a rotation needs two axes, but the image has {ndim}")
    axes = list(axes)
    if len(axes) != 2 or not all(float(axis).is_integer() for axis in axes):
        raise ValueError(f"axes takes a pair of integers, not {axes}")
    if not all(-ndim <= axis < ndim for axis in axes) or axes[0] % ndim == axes[1] % ndim:
        raise ValueError(f"the axes {axes} span no plane in {ndim} dimensions")
    return sorted(int(axis) % ndim for axis in axes)


def rotate(
    input: ArrayLike,
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> ndarray:
    """Return the image turned by so many degrees in the plane of two axes. With `reshape` it grows to hold it all."""
    array = image(input)
    first, second = _plane(axes, array.ndim)
    spline, matrix = _spline(order, mode, prefilter), _rotation(float(angle))
    old = numpy.array([array.shape[first], array.shape[second]])
    new = (abs(matrix) @ old + 0.5).astype(int) if reshape else old
    points = Affine(numpy.column_stack([matrix, (old - 1) / 2 - matrix @ ((new - 1) / 2)]))
    shape = list(array.shape)
    shape[first], shape[second] = new.tolist()

    def turn(part: ndarray, result: Output, fill: float) -> ndarray:
        plane = range(first, first + 2)
        if second in plane:
            return interpolate(points, plane, spline, part, result, fill)
        swapped = Output(result.dtype, part, result.new().swapaxes(first + 1, second).shape)
        turned = interpolate(points, plane, spline, part.swapaxes(first + 1, second), swapped, fill)
        return turned.swapaxes(first + 1, second).copy()

    return linear_output(output, array, shape).by_parts(array, cval, turn)
