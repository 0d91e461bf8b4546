"""Correlation and convolution, and the Gaussian and uniform filters."""

import functools
import numbers
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import asarray
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray.scipy.ndimage._arguments import (
    Axes,
    Floats,
    Ints,
    Modes,
    Output,
    arithmetic_type,
    chosen_axes,
    edge_of,
    image,
    linear_output,
    mirrored_origins,
    per_axis,
    placed,
    reach_before,
    type_name,
)
from rocarray.scipy.ndimage._lines import MEAN, WEIGHTED, Pass, filter_lines
from rocarray.scipy.ndimage._windows import Window, weighted_sums

_LEAST_SIGMA = 1e-15


def _operands(input: ArrayLike, weights: ArrayLike) -> tuple[ndarray, Any]:
    """The image, and the weights, which stay on the host if they are there."""
    array = image(input, weights)
    return array, numpy.asarray(weights) if find_device(weights) is None else as_operand(weights, array.device)


def _conjugate(weights: Any) -> Any:
    return weights.conj() if weights.dtype.kind == "c" else weights


def _with_weights(array: ndarray, weights: Any, output: Any, cval: Any, compute: Callable[..., ndarray]) -> Any:
    """Return `compute(weights, array, output, cval)`, which takes only real numbers, for any."""
    if weights.dtype.kind != "c":
        return linear_output(output, array).by_parts(array, cval, functools.partial(compute, weights))
    whole = Output(output, array, is_complex=True)
    if array.dtype.kind != "c" and numpy.iscomplexobj(cval):
        raise ValueError(f"a real image cannot be continued by the complex cval {cval}")
    part, cval = whole.part(array), complex(cval)
    real, imaginary = (compute(taps, array.real, part, cval.real) for taps in (weights.real, weights.imag))
    if array.dtype.kind == "c":
        real -= compute(weights.imag, array.imag, part, cval.imag)
        imaginary += compute(weights.real, array.imag, part, cval.imag)
    return whole.from_parts(real, imaginary)


def separable(passes: Sequence[Pass], array: ndarray, output: Any, cval: Any) -> Any:
    """Return what a linear filter that is made of these passes returns."""
    return linear_output(output, array).by_parts(array, cval, functools.partial(filter_lines, passes))


def weighted_pass(weights: Any, axis: int, mode: str, origin: int = 0) -> Pass:
    """Return the pass that correlates with a real vector."""
    return Pass(WEIGHTED, axis, len(weights), reach_before(len(weights), origin), edge_of(mode), weights)


def _along_axis(array: ndarray, weights: Any, axis: int, output: Any, mode: str, cval: Any, origin: int) -> Any:
    def compute(taps: Any, part: ndarray, result: Output, fill: float) -> ndarray:
        if taps.ndim != 1 or not taps.size:
            raise RuntimeError(f"the weights must be a vector with elements, but have the shape {taps.shape}")
        return filter_lines([weighted_pass(taps, normalize_axis(axis, array.ndim), mode, origin)], part, result, fill)

    return _with_weights(array, weights, output, cval, compute)


def correlate1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> ndarray:
    """Return the sums of each element's neighbours along an axis, times the conjugates of the weights."""
    array, taps = _operands(input, weights)
    return _along_axis(array, _conjugate(taps), axis, output, mode, cval, origin)


def convolve1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> ndarray:
    """Return the convolution with a vector along an axis."""
    array, taps = _operands(input, weights)
    return _along_axis(array, taps[::-1], axis, output, mode, cval, *mirrored_origins([origin], [len(taps)]))


def _over_axes(
    array: ndarray, weights: Any, output: Any, mode: str, cval: Any, origin: Ints, axes: Axes, mirrored: bool
) -> Any:
    shape, origins = placed("weights", weights.shape, origin, chosen_axes(axes, array.ndim), array.ndim)
    before = list(map(reach_before, shape, mirrored_origins(origins, shape) if mirrored else origins))
    edge = edge_of(mode)

    def compute(taps: Any, part: ndarray, result: Output, fill: float) -> ndarray:
        type_name(part.dtype), type_name(result.dtype)
        taps = asarray(taps, arithmetic_type(part.dtype, result.dtype), device=part.device)
        return weighted_sums(part, Window(shape, before, edge, float(fill)), taps, result.room(taps), sparse=True)

    return _with_weights(array, weights.reshape(-1)[::-1] if mirrored else weights, output, cval, compute)


def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the sums of each element's neighbours times the conjugates of the weights."""
    array, taps = _operands(input, weights)
    return _over_axes(array, _conjugate(taps), output, mode, cval, origin, axes, mirrored=False)


def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the convolution with an array of weights."""
    return _over_axes(*_operands(input, weights), output, mode, cval, origin, axes, mirrored=True)


@functools.lru_cache(maxsize=64)
def _gaussian(sigma: float, order: int, radius: int) -> numpy.ndarray:
    """The weights to correlate with for a derivative of a Gaussian: the bell times a polynomial."""
    x = numpy.arange(-radius, radius + 1)
    bell = numpy.exp(-0.5 / (sigma * sigma) * x**2)
    factor = numpy.eye(1, order + 1)[0]  # its coefficients. (q * bell)' is (q' - q * x / sigma**2) * bell.
    for _ in range(order):
        derivative = numpy.append(factor[1:] * numpy.arange(1, order + 1), 0)
        factor = derivative + numpy.append(0, factor[:-1]) * (-1 / (sigma * sigma))
    return ((x[:, None] ** numpy.arange(order + 1.0)).dot(factor) * (bell / bell.sum()))[::-1].copy()


def _gaussian_pass(truncate: float, axis: int, sigma: float, order: int, mode: str, radius: int | None) -> Pass:
    radius = int(truncate * float(sigma) + 0.5) if radius is None else radius
    if not isinstance(radius, numbers.Integral) or radius < 0:
        raise ValueError(f"radius takes an integer from 0 up, not {radius!r}")
    if order < 0:
        raise ValueError(f"there is no derivative of the order {order}")
    return weighted_pass(_gaussian(float(sigma), operator.index(order), int(radius)), axis, mode)


def gaussian_filter1d(
    input: ArrayLike,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> ndarray:
    """Return the convolution along an axis with a Gaussian, or with its derivative of this order."""
    array = image(input)
    step = _gaussian_pass(truncate, normalize_axis(axis, array.ndim), sigma, order, mode, radius)
    return separable([step], array, output, cval)


def gaussian_filter(
    input: ArrayLike,
    sigma: Floats,
    order: Ints = 0,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: Ints | None = None,
    axes: Axes = None,
) -> ndarray:
    """Return the convolution with a Gaussian or its derivatives, cut off at `truncate` sigmas or at `radius`."""
    array = image(input)
    axes = chosen_axes(axes, array.ndim)
    settings = zip(axes, *(per_axis(value, len(axes)) for value in (sigma, order, mode, radius)), strict=True)
    passes = [_gaussian_pass(truncate, *setting) for setting in settings if setting[1] > _LEAST_SIGMA]
    return separable(passes, array, output, cval)


def box_pass(filter: str, axis: int, size: int, mode: str, origin: int) -> Pass:
    """Return the pass of a filter that has no weights."""
    if size < 1:
        raise RuntimeError(f"a window needs at least one element, but size is {size}")
    return Pass(filter, axis, operator.index(size), reach_before(size, origin), edge_of(mode))


def box_passes(filter: str, axes: Sequence[int], size: Any, mode: Modes, origin: Ints) -> list[Pass]:
    """Return such a pass for each axis along which the box is longer than one element."""
    settings = zip(axes, *(per_axis(value, len(axes)) for value in (size, mode, origin)), strict=True)
    return [box_pass(filter, axis, int(length), *rest) for axis, length, *rest in settings if length > 1]


def uniform_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> ndarray:
    """Return the mean of the `size` elements around each one along an axis."""
    array = image(input)
    return separable([box_pass(MEAN, normalize_axis(axis, array.ndim), size, mode, origin)], array, output, cval)


def uniform_filter(
    input: ArrayLike,
    size: Ints = 3,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the mean of the box around each element."""
    array = image(input)
    return separable(box_passes(MEAN, chosen_axes(axes, array.ndim), size, mode, origin), array, output, cval)
