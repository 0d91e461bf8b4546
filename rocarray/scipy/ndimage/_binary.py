"""Morphology of binary images. `brute_force` chooses between SciPy's algorithms, and means nothing here."""

import itertools
import operator
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import asarray, blank, zeros
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.arguments import on_host
from rocarray.scipy.ndimage._arguments import (
    Axes,
    Edge,
    Ints,
    Output,
    chosen_axes,
    image,
    is_array,
    mirrored_origins,
    per_axis,
    placed,
    reach_before,
    real_image,
)
from rocarray.scipy.ndimage._components import components
from rocarray.scipy.ndimage._windows import Window, extremes

_STEPS_BETWEEN_CHECKS = 8  # a check for change waits for the device


def neighbourhood(rank: int, connectivity: int) -> numpy.ndarray:
    """Return `generate_binary_structure`'s result on the host."""
    return numpy.asarray((numpy.indices((3,) * max(rank, 0)) != 1).sum(axis=0) <= max(connectivity, 1))


def truth(array: ndarray) -> ndarray:
    """Return where an array is not zero."""
    return array if array.dtype == bool else asarray(array != 0)


def _structure(given: Any, rank: int) -> numpy.ndarray:
    return neighbourhood(rank, 1) if given is None else numpy.asarray(on_host(given), bool)


class _Step:
    """One erosion or dilation, which changes only the elements in `mask`."""

    def __init__(
        self, array: ndarray, erodes: bool, structure: Any, mask: Any, border_value: int, origin: Ints, axes: Axes
    ) -> None:
        axes = chosen_axes(axes, array.ndim)
        footprint = _structure(structure, len(axes))
        if not erodes:
            footprint, origin = numpy.flip(footprint), mirrored_origins(per_axis(origin, len(axes)), footprint.shape)
        shape, origins = placed("structure", footprint.shape, origin, axes, array.ndim)
        before = list(map(reach_before, shape, origins))
        self.erodes, self.footprint = erodes, numpy.reshape(footprint, shape)
        self.window = Window(shape, before, Edge.FILLED, bool(border_value), self.footprint)
        self.mask = None if mask is None else truth(as_operand(mask, array.device))
        if self.mask is not None and self.mask.shape != array.shape:
            raise RuntimeError(f"the mask has the shape {self.mask.shape}, and the image {array.shape}")

    def __call__(self, array: ndarray) -> ndarray:
        result = blank(array.shape, bool, "C", array.device)
        if self.footprint.any():
            extremes(array, self.window, self.erodes, result)
        else:
            result[...] = self.erodes
        return result if self.mask is None else where(self.mask, result, array)

    def connectivity(self) -> numpy.ndarray | None:
        """The structure with sides of 3, if steps with it spread through whole connected components."""
        footprint, (shape, before, *_) = self.footprint, self.window
        centred = bool(shape) and set(zip(shape, before, strict=True)) <= {(1, 0), (3, 1)}
        if not (centred and footprint[tuple(before)] and numpy.array_equal(footprint, numpy.flip(footprint))):
            return None
        return numpy.pad(footprint, [(1 - at, 1 - at) for at in before])


def _flooded(array: ndarray, step: _Step, connectivity: numpy.ndarray) -> ndarray:
    """Where endless steps lead: each component of the elements that can change does so wholly, or not at all."""
    free = array if step.erodes else ~array
    free = free if step.mask is None else free & step.mask
    labels, _ = components(free, connectivity)
    reached = zeros(array.size + 1, bool, device=array.device)
    reached[labels[step(array) != array]] = True
    return array ^ reached[labels]


def _repeated(array: ndarray, step: _Step, iterations: int) -> ndarray:
    """The result of so many steps, or if that is less than 1, of as many as change anything."""
    try:
        iterations = operator.index(iterations)
    except TypeError:
        raise TypeError(f"iterations takes an integer, not {iterations!r}") from None
    if iterations < 1 and array.size and (connectivity := step.connectivity()) is not None:
        return _flooded(array, step, connectivity)
    landmark = array
    for done in itertools.count(1):
        previous, array = array, step(array)
        if done == iterations:
            break
        if done % _STEPS_BETWEEN_CHECKS == 0:
            if not (array != previous).any():
                break
            # Brent's way to find a cycle, which a structure without its centre can get into.
            if iterations < 1 and not (array != landmark).any():
                raise RuntimeError("the image never stops changing under this structure: give a number of iterations")
            landmark = array if done.bit_count() == 1 else landmark
    return array


def _output(output: Any, array: ndarray) -> Output:
    if is_array(output) and output.dtype.kind == "c":
        raise TypeError(f"a binary image cannot go into an output of {output.dtype}")
    return Output(output if is_array(output) else bool, array)


def _morphed(input: ArrayLike, erosions: tuple[bool, ...], iterations: int, output: Any, *settings: Any) -> ndarray:
    """Erode or dilate for each of `erosions`. The settings are those of `_Step`."""
    array = truth(real_image(input))
    result = _output(output, array)
    for erodes in erosions:
        array = _repeated(array, _Step(array, erodes, *settings), iterations)
    return result.deliver(array)


def generate_binary_structure(rank: int, connectivity: int) -> ndarray:
    """Return the structure with sides of 3 whose elements are off its centre along at most `connectivity` axes."""
    return asarray(neighbourhood(rank, connectivity))


def iterate_structure(structure: ArrayLike, iterations: int, origin: Ints | None = None) -> Any:
    """Return the structure that does in one step what this one does in several, and with an origin, its origin too."""
    array = image(structure)
    if iterations < 2:
        return array.copy()
    grown = zeros([iterations * (size - 1) + 1 for size in array.shape], bool, device=array.device)
    starts = [(iterations - 1) * (size // 2) for size in array.shape]
    grown[tuple(slice(start, start + size) for start, size in zip(starts, array.shape, strict=True))] = array
    grown = binary_dilation(grown, array, iterations - 1)
    return grown if origin is None else (grown, [iterations * shift for shift in per_axis(origin, array.ndim)])


def binary_erosion(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Any = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return where the structure fits in the true elements. With `iterations` below 1, repeat until nothing changes."""
    return _morphed(input, (True,), iterations, output, structure, mask, border_value, origin, axes)


def binary_dilation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Any = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the union of the structure at each true element. With `iterations` below 1, repeat as long as it grows."""
    return _morphed(input, (False,), iterations, output, structure, mask, border_value, origin, axes)


def binary_opening(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Any = None,
    origin: Ints = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the dilation of the erosion, which removes objects that the structure does not fit in."""
    return _morphed(input, (True, False), iterations, output, structure, mask, border_value, origin, axes)


def binary_closing(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Any = None,
    origin: Ints = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the erosion of the dilation, which fills gaps that the structure does not fit in."""
    return _morphed(input, (False, True), iterations, output, structure, mask, border_value, origin, axes)


def binary_propagation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    output: Any = None,
    border_value: int = 0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray:
    """Return the true elements, and all of the mask that dilations of them reach."""
    return _morphed(input, (False,), 0, output, structure, mask, border_value, origin, axes)


def binary_fill_holes(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    output: Any = None,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> ndarray | None:
    """Return the image with all that its outside does not reach made true. Given an output array, return None."""
    array = truth(image(input))
    result, nothing = _output(output, array), zeros(array.shape, bool, device=array.device)
    filled = result.deliver(asarray(~binary_propagation(nothing, structure, ~array, None, 1, origin, axes=axes)))
    return None if is_array(output) else filled


def binary_hit_or_miss(
    input: ArrayLike,
    structure1: ArrayLike | None = None,
    structure2: ArrayLike | None = None,
    output: Any = None,
    origin1: Ints = 0,
    origin2: Ints | None = None,
    *,
    axes: Axes = None,
) -> ndarray | None:
    """Return where `structure1` lies on true elements and `structure2` on false. Given an output array, return None."""
    array = truth(real_image(input))
    result, hits = _output(output, array), _structure(structure1, len(chosen_axes(axes, array.ndim)))
    misses, origin2 = ~hits if structure2 is None else structure2, origin1 if origin2 is None else origin2
    found = _Step(array, True, hits, None, 0, origin1, axes)(array)
    found &= _Step(array, True, misses, None, 1, origin2, axes)(~array)
    found = result.deliver(found)
    return None if is_array(output) else found
