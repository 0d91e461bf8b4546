"""Derivatives, integrals and differences of sampled values, and the cross product."""

import math
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.axes import along
from rocarray._core.caller import warn
from rocarray._core.construction import blank, blank_like
from rocarray._core.conversion import as_operand
from rocarray._core.hints import AxisLike
from rocarray._core.joining import concatenate
from rocarray._core.layout import normalize_axes, normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array, as_input
from rocarray._core.subclassing import as_type_of, has_gradient
from rocarray._core.ufuncs.ufunc import where
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import operands
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.arithmetic.elementwise import diff
from rocarray._routines.manipulation.shape import moveaxis, ndim
from rocarray._routines.statistics.scans import cumsum

__all__ = ["cross", "ediff1d", "gradient", "trapezoid", "unwrap"]


def _spacing(given: Any, values: ndarray, axis: int) -> Any:
    """The distance between neighbours: one number, or an array that broadcasts along the axis."""
    if ndim(given) == 0:
        return given
    coordinates = as_operand(given, values.device)
    if coordinates.shape != (values.shape[axis],):
        raise ValueError(
            f"gradient: distances must be a scalar or {values.shape[axis]} coordinates for axis {axis}, "
            f"but have the shape {coordinates.shape}"
        )
    steps = diff(coordinates.astype(float) if coordinates.dtype.kind in "iu" else coordinates)
    # The formula for even steps leaves the middle point out, so that a NaN there does not spread to its own slope.
    return steps[0] if (steps == steps[0]).all() else steps.reshape(-1, *[1] * (values.ndim - 1))


def _end_slope(near: ndarray, step: Any, next_step: Any, order: int) -> Any:
    """The slope at `near[0]`, in the direction of `near[1]`."""
    if order == 1:
        return (near[1] - near[0]) / step
    if next_step is None:
        return -1.5 / step * near[0] + 2.0 / step * near[1] - 0.5 / step * near[2]
    span = step + next_step
    return (
        -(step + span) / (step * span) * near[0]
        + span / (step * next_step) * near[1]
        - step / (next_step * span) * near[2]
    )


def _slopes(values: ndarray, axis: int, spacing: Any, order: int) -> ndarray:
    f = moveaxis(values, axis, 0)
    if recorded := has_gradient(values):  # a tensor cannot be filled through a view
        result = target = as_type_of(blank_like(f, None, "K", None, None), f)
    else:
        result = blank_like(values, None, "K", None, None)
        target = moveaxis(result, axis, 0)
    if ndim(spacing) == 0:
        target[1:-1] = (f[2:] - f[:-2]) / (2.0 * spacing)
        first = last = (spacing, None)
    else:
        back, on = spacing[:-1], spacing[1:]
        span = back + on
        target[1:-1] = -on / (back * span) * f[:-2] + (on - back) / (back * on) * f[1:-1] + back / (on * span) * f[2:]
        first, last = (spacing[0], spacing[1]), (spacing[-1], spacing[-2])
    target[0] = _end_slope(f, *first, order)
    target[-1] = (f[-1] - f[-2]) / last[0] if order == 1 else 0 - _end_slope(f[::-1], *last, order)
    return moveaxis(result, 0, axis) if recorded else result


@keeps_type("f")
def gradient(f: ArrayLike, *varargs: Any, axis: AxisLike | None = None, edge_order: int = 1) -> Any:
    """Return the slope along each axis, by central differences, and at the ends by one-sided ones of `edge_order`.

    `varargs` is one distance for all the axes, or for each a distance or the coordinates. The result is a tuple
    unless there is one axis.
    """
    values = as_array(f, *varargs)
    axes = range(values.ndim) if axis is None else normalize_axes(axis, values.ndim)
    if len(varargs) == 0 or (len(varargs) == 1 and ndim(varargs[0]) == 0):
        varargs = (varargs or (1.0,)) * len(axes)
    if len(varargs) != len(axes):
        raise TypeError(f"gradient: there are {len(varargs)} spacings for {len(axes)} axes")
    if edge_order not in (1, 2):
        raise ValueError(f"gradient: edge_order must be 1 or 2, not {edge_order}")
    if any(values.shape[place] <= edge_order for place in axes):
        raise ValueError(f"gradient: the shape {values.shape} is too small: an axis needs {edge_order + 1} elements")
    if values.dtype.kind in "iu":
        values = values.astype(float)
    spacings = [_spacing(given, values, place) for given, place in zip(varargs, axes, strict=True)]
    slopes = tuple(_slopes(values, place, spacing, edge_order) for place, spacing in zip(axes, spacings, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


@keeps_type("ary")
def ediff1d(ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None) -> ndarray:
    """Return the differences of consecutive elements in C order, between the values `to_begin` and `to_end`."""
    flat = as_array(ary, to_end, to_begin).reshape(-1)
    steps = flat[1:] - flat[:-1]
    if to_begin is None and to_end is None:
        return steps
    pieces = [as_operand(piece, flat.device).reshape(-1) for piece in (to_begin, steps, to_end) if piece is not None]
    return concatenate(pieces, dtype=flat.dtype)


@keeps_type("y", scalars=True)
def trapezoid(y: ArrayLike, x: ArrayLike | None = None, dx: Any = 1.0, axis: int = -1) -> ndarray:
    """Integrate along an axis by the trapezoidal rule, over the coordinates `x` or else steps of `dx`."""
    values = as_array(y, x, dx)
    place = normalize_axis(axis, values.ndim)
    if x is None:
        widths = as_input(dx, values.device)
    elif (coordinates := as_operand(x, values.device)).ndim == 1:
        widths = diff(coordinates)[(..., *[None] * (values.ndim - 1 - place))]
    else:
        widths = diff(coordinates, axis=axis)
    return (widths * (values[along(place, slice(1, None))] + values[along(place, slice(-1))]) / 2.0).sum(axis)


def unwrap(p: ArrayLike, discont: Any = None, axis: int = -1, *, period: Any = 2 * math.pi) -> ndarray:
    """Add whole periods to the elements along an axis, to undo each jump beyond `discont` and half a period."""
    phases = as_array(p, discont, period)
    jumps = diff(phases, axis=axis)
    dtype = numpy.result_type(jumps.dtype, getattr(period, "dtype", period))
    half = period // 2 if dtype.kind in "iu" else period / 2
    lowest = -half
    wrapped = ufuncs.remainder(jumps - lowest, period) + lowest
    # Half a period down and half a period up are the same: keep the direction of the jump.
    wrapped = where((wrapped == lowest) & (jumps > 0) & (dtype.kind not in "iu" or period % 2 == 0), half, wrapped)
    corrections = where(abs(jumps) < (period / 2 if discont is None else discont), 0, wrapped - jumps)
    result, later = phases.astype(dtype), along(normalize_axis(axis, phases.ndim), slice(1, None))
    result[later] = phases[later] + cumsum(corrections, axis)
    return result


def cross(
    a: ArrayLike, b: ArrayLike, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> ndarray:
    """Return the cross products of the vectors along `axisa` and `axisb`, along `axisc`. `axis` sets all three."""
    if axis is not None:
        axisa = axisb = axisc = axis
    left, right = operands(a, b)
    if left.ndim == 0 or right.ndim == 0:
        raise ValueError("cross: at least one array has zero dimension")
    dtype = numpy.promote_types(left.dtype, right.dtype)
    left, right = moveaxis(left, axisa, -1), moveaxis(right, axisb, -1)
    lengths = {left.shape[-1], right.shape[-1]}
    if not lengths <= {2, 3}:
        raise ValueError(f"cross: vectors must have 2 or 3 elements, not {left.shape[-1]} and {right.shape[-1]}")
    if 2 in lengths:
        warn("cross: arrays of 2-dimensional vectors are deprecated. Use 3-dimensional ones.", DeprecationWarning)

    def term(i: int, j: int) -> Any:
        present = i < left.shape[-1] and j < right.shape[-1]
        return ufuncs.multiply(left[..., i], right[..., j], out=...) if present else None

    def component(i: int, j: int) -> ndarray:
        plus, minus = term(i, j), term(j, i)
        return plus if minus is None else -minus if plus is None else ufuncs.subtract(plus, minus, out=plus)

    if lengths == {2}:
        return component(0, 1)
    result = blank((*numpy.broadcast_shapes(left.shape[:-1], right.shape[:-1]), 3), dtype, None, left.device)
    result = as_type_of(result, left if has_gradient(left) else right)
    place = normalize_axis(axisc, result.ndim)
    for index in range(3):
        result[..., index] = component((index + 1) % 3, (index + 2) % 3)
    return moveaxis(result, -1, place)
