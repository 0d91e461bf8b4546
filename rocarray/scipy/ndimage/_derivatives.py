"""Edge detectors, Laplacians and the magnitudes of gradients."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._routines.arithmetic.ufuncs import sqrt
from rocarray.scipy.ndimage._arguments import Axes, Floats, Modes, Output, chosen_axes, image, per_axis
from rocarray.scipy.ndimage._linear import correlate1d, gaussian_filter, separable, weighted_pass

Derivative = Callable[..., Any]  # of (input, axis, output, mode, cval), and any further arguments


def _edges(input: ArrayLike, axis: int, output: Any, mode: Modes, cval: complex, middle: float) -> ndarray:
    array = image(input)
    axis, modes = normalize_axis(axis, array.ndim), per_axis(mode, array.ndim)
    difference, smoothing = numpy.array([-1.0, 0.0, 1.0]), numpy.array([1.0, middle, 1.0])
    across = [weighted_pass(smoothing, other, modes[other]) for other in range(array.ndim) if other != axis]
    return separable([weighted_pass(difference, axis, modes[axis]), *across], array, output, cval)


def sobel(
    input: ArrayLike, axis: int = -1, output: Any = None, mode: Modes = "reflect", cval: complex = 0.0
) -> ndarray:
    """Return the central difference along an axis, smoothed by (1, 2, 1) along the others."""
    return _edges(input, axis, output, mode, cval, 2.0)


def prewitt(
    input: ArrayLike, axis: int = -1, output: Any = None, mode: Modes = "reflect", cval: complex = 0.0
) -> ndarray:
    """Return the central difference along an axis, smoothed by (1, 1, 1) along the others."""
    return _edges(input, axis, output, mode, cval, 1.0)


def _sum_over_axes(
    input: ArrayLike, term: Callable[..., Any], output: Any, mode: Modes, axes: Axes, *, squares: bool
) -> ndarray:
    """The sum of what `term(array, axis, out, mode)` stores for each axis, or the root of the sum of its squares."""
    array = image(input)
    result, axes = Output(output, array), chosen_axes(axes, array.ndim)
    if not axes:
        return result.copy_of(array)
    total: Any = None
    for axis, axis_mode in zip(axes, per_axis(mode, len(axes)), strict=True):
        part = result.new()
        term(array, axis, part, axis_mode)
        part = part * part if squares else part
        total = part if total is None else total + part
    return result.deliver(sqrt(total).astype(result.dtype, copy=False) if squares else total)


def _bound(derivative: Derivative, cval: complex, arguments: Sequence[Any], keywords: Any) -> Callable[..., Any]:
    return lambda *leading: derivative(*leading, cval, *arguments, **(keywords or {}))


def generic_laplace(
    input: ArrayLike,
    derivative2: Derivative,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    extra_arguments: Sequence[Any] = (),
    extra_keywords: Mapping[str, Any] | None = None,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the sum over the axes of what `derivative2(input, axis, output, mode, cval)` stores in its output."""
    term = _bound(derivative2, cval, extra_arguments, extra_keywords)
    return _sum_over_axes(input, term, output, mode, axes, squares=False)


def generic_gradient_magnitude(
    input: ArrayLike,
    derivative: Derivative,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    extra_arguments: Sequence[Any] = (),
    extra_keywords: Mapping[str, Any] | None = None,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the length of the gradient, whose parts `derivative(input, axis, output, mode, cval)` stores."""
    term = _bound(derivative, cval, extra_arguments, extra_keywords)
    return _sum_over_axes(input, term, output, mode, axes, squares=True)


def laplace(
    input: ArrayLike, output: Any = None, mode: Modes = "reflect", cval: complex = 0.0, *, axes: Axes = None
) -> ndarray:
    """Return the sum of the second differences along the axes."""

    def second_difference(array: ndarray, *rest: Any) -> ndarray:
        return correlate1d(array, [1.0, -2.0, 1.0], *rest)

    return generic_laplace(input, second_difference, output, mode, cval, axes=axes)


def _gaussian_derivative(order: int, sigma: Floats, keywords: Mapping[str, Any]) -> Derivative:
    def derivative(array: ndarray, axis: int, *rest: Any) -> ndarray:
        orders = [order * (other == axis) for other in range(array.ndim)]
        return gaussian_filter(array, sigma, orders, *rest, **keywords)

    return derivative


def gaussian_laplace(
    input: ArrayLike,
    sigma: Floats,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> ndarray:
    """Return the Laplacian of the image smoothed by a Gaussian. Other keywords go to `gaussian_filter`."""
    array = image(input)
    axes = chosen_axes(axes, array.ndim)
    sigmas = per_axis(sigma, len(axes))
    if len(axes) < array.ndim:
        sigmas = [sigmas[axes.index(axis)] if axis in axes else 0 for axis in range(array.ndim)]
    return generic_laplace(array, _gaussian_derivative(2, sigmas, kwargs), output, mode, cval, axes=axes)


def gaussian_gradient_magnitude(
    input: ArrayLike,
    sigma: Floats,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> ndarray:
    """Return the length of the gradient of the image smoothed by a Gaussian. Other keywords go to `gaussian_filter`."""
    return generic_gradient_magnitude(input, _gaussian_derivative(1, sigma, kwargs), output, mode, cval, axes=axes)
