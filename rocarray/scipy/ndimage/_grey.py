"""Morphology of grey images."""

from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.ndarray import ndarray
from rocarray.scipy.ndimage._arguments import (
    Axes,
    Ints,
    Modes,
    Output,
    chosen_axes,
    is_array,
    mirrored_origins,
    per_axis,
    real_image,
)
from rocarray.scipy.ndimage._order import Element, element_of, extreme_filter

_Step = Callable[[ndarray, Any], ndarray]


class _Morphology:
    """An image, and the arguments that the steps of one routine share."""

    def __init__(
        self, input: Any, size: Any, footprint: Any, structure: Any, mode: Modes, cval: float, origin: Ints, axes: Axes
    ) -> None:
        if size is None and footprint is None and structure is None:
            raise ValueError("there is no window: give a size, a footprint or a structure")
        self.image, self._element = real_image(input), element_of(size, footprint, structure)
        self._mode, self._cval, self._origin, self._axes = mode, cval, origin, chosen_axes(axes, self.image.ndim)

    def erode(self, array: ndarray, output: Any = None) -> ndarray:
        return extreme_filter(array, self._element, True, output, self._mode, self._cval, self._origin, self._axes)

    def dilate(self, array: ndarray, output: Any = None) -> ndarray:
        size, *arrays = self._element
        mirrored = Element(size, *(None if part is None else numpy.flip(part) for part in arrays))
        origins = mirrored_origins(per_axis(self._origin, len(self._axes)), per_axis(size, len(self._axes)))
        return extreme_filter(array, mirrored, False, output, self._mode, self._cval, origins, self._axes)

    def in_turn(self, first: _Step, second: _Step, output: Any) -> ndarray:
        """Apply both to the image. Between them SciPy keeps whole bytes of a bool image, which heights can show."""
        between = first(self.image, numpy.uint8 if self.image.dtype == bool else None)
        return second(between, self.image.dtype if output is None else output)


def _stored(result: Output, value: ndarray) -> ndarray:
    if not numpy.can_cast(value.dtype, result.dtype, "same_kind"):
        raise TypeError(f"the result has the type {value.dtype}, which an output of {result.dtype} cannot take")
    return result.deliver(value)


def _difference(first: ndarray, second: ndarray) -> ndarray:
    return first ^ second if first.dtype == second.dtype == bool else first - second


def grey_erosion(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the least of each window, after subtracting any `structure` from it."""
    steps = _Morphology(input, size, footprint, structure, mode, cval, origin, axes)
    return steps.erode(steps.image, output)


def grey_dilation(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the greatest of each mirrored window, after adding any `structure` to it."""
    steps = _Morphology(input, size, footprint, structure, mode, cval, origin, axes)
    return steps.dilate(steps.image, output)


def grey_opening(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the dilation of the erosion, which removes peaks that the window does not fit in."""
    steps = _Morphology(input, size, footprint, structure, mode, cval, origin, axes)
    return steps.in_turn(steps.erode, steps.dilate, output)


def grey_closing(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the erosion of the dilation, which fills pits that the window does not fit in."""
    steps = _Morphology(input, size, footprint, structure, mode, cval, origin, axes)
    return steps.in_turn(steps.dilate, steps.erode, output)


def morphological_gradient(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the dilation less the erosion."""
    steps = _Morphology(input, size, footprint, structure, mode, cval, origin, axes)
    result = Output(output if is_array(output) else None, steps.image)
    return _stored(result, steps.dilate(steps.image) - steps.erode(steps.image, result.dtype))


def morphological_laplace(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the dilation plus the erosion, less twice the image."""
    steps = _Morphology(input, size, footprint, structure, mode, cval, origin, axes)
    result = Output(output if is_array(output) else None, steps.image)
    total = steps.dilate(steps.image) + steps.erode(steps.image, result.dtype)
    return _stored(result, total - steps.image - steps.image)


def white_tophat(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the image less its opening: the peaks that are smaller than the window."""
    steps = _Morphology(input, size, footprint, structure, mode, cval, origin, axes)
    result = Output(output, steps.image)
    return _stored(result, _difference(steps.image, steps.in_turn(steps.erode, steps.dilate, result.dtype)))


def black_tophat(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the closing less the image: the pits that are smaller than the window."""
    steps = _Morphology(input, size, footprint, structure, mode, cval, origin, axes)
    result = Output(output, steps.image)
    return _stored(result, _difference(steps.in_turn(steps.dilate, steps.erode, result.dtype), steps.image))
