"""Maximum and average pooling, and their gradients.

The arrays have been checked. They have a floating-point type, and two or three axes to an image.
"""

import functools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from rocarray._core.codegen.types import C_TYPES, computed
from rocarray._core.dnn import plans
from rocarray._core.dnn.layout import Array, dense, has_channels_last, new_images
from rocarray._core.primitives.kernel import Written, call_on_addresses, kernel
from rocarray._core.vendor.dnn.problems import Extents, Pooling, Steps

if TYPE_CHECKING:
    from rocarray._core.vendor.dnn.library import Library, Plan

SHORT_INDICES = 2**31  # below this, kernels count in 32 bits


class Windows(NamedTuple):
    """How images are pooled. Without `steps` the pooling is adaptive: the windows divide the image evenly."""

    maximum: bool
    outputs: Extents
    window: Extents = ()
    steps: Steps | None = None
    counts_padding: bool = False
    divisor: int | None = None


class Pooled(NamedTuple):
    """A result, and what the gradient of a maximum needs: the indices from our kernel, or a library's three arrays."""

    output: Array
    saved: tuple[Array | None, ...]


def source(char: str, rank: int, adaptive: bool, short: bool) -> str:
    """The text of the four kernels."""
    types = f"using Element = {C_TYPES[char]};\nusing Real = {C_TYPES[computed(char)]};\n"
    constants = f"constexpr int RANK = {rank};\nconstexpr bool ADAPTIVE = {adaptive:d};\n"
    return f'{types}using Index = i{32 if short else 64};\n{constants}#include "pooling.h"\n'


def _divisor(value: int) -> tuple[int, int, int]:
    """Return what lets a kernel divide numbers below 2**31 by a multiplication."""
    shift = (value - 1).bit_length()
    return value, ((1 << shift) - value << 32) // value + 1, shift


@functools.lru_cache(256)
def _geometry(shape: Extents, windows: Windows, channels_last: bool) -> tuple[int, tuple[int | float, ...]]:
    """Return a bound on the numbers that a kernel computes, and its arguments after the arrays."""
    ones = (1,) * len(windows.outputs)
    steps = windows.steps or Steps(ones, (0,) * len(ones), ones)
    arguments = [windows.counts_padding, float(windows.divisor or 0), *_divisor(shape[1] if channels_last else 1)]
    bound = max(math.prod(shape), math.prod(shape[:2] + windows.outputs), math.prod(windows.window))
    axes = zip(shape[2:], windows.outputs, windows.window or ones, *steps, strict=True)
    for extent, outputs, width, stride, padding, dilation in axes:
        reach = (width - 1) * dilation + 1
        arguments += [*_divisor(extent), *_divisor(outputs), *_divisor(stride), reach, padding, dilation]
        bound = max(bound, extent + 2 * padding + reach + stride + dilation if windows.steps else extent * outputs)
    return bound, tuple(arguments)


def _launch(windows: Windows, shape: Extents, last: bool, read: Array, target: Array, indices: Array, way: str) -> None:
    bound, arguments = _geometry(shape, windows, last)
    text = source(target.dtype.char, len(shape) - 2, windows.steps is None, bound < SHORT_INDICES)
    entry = kernel(target.device, text, f"{'max' if windows.maximum else 'average'}_pool{way}")
    cost = 20 + 4 * max(read.size // target.size, 1)
    entry.for_each(target.size, dense(read, last), Written(target), indices, *arguments, cost=cost)


def _problem(shape: Extents, char: str, windows: Windows, last: bool) -> Pooling | None:
    """Describe the pooling, if a library's rules for windows give the same result as ours."""
    steps = windows.steps
    if steps is None or last or windows.divisor or max(steps.dilation) > 1:
        return None
    if _geometry(shape, windows, last)[0] > plans.MAX_ELEMENTS:
        return None
    axes = zip(shape[2:], windows.outputs, windows.window, steps.stride, steps.padding, strict=True)
    if any((outputs - 1) * stride + width > extent + 2 * padding for extent, outputs, width, stride, padding in axes):
        return None
    output_shape = shape[:2] + windows.outputs
    return Pooling(windows.maximum, char, shape, output_shape, windows.window, steps, windows.counts_padding)


def _by_library(x: Array, windows: Windows, last: bool, run: Callable[..., Any], *arguments: Any) -> Any:
    """Return what `run` does, or None if no library takes the pooling of an array like `x`."""
    library = plans.library_for(x.device, "max_pooling" if windows.maximum else "average_pooling")
    if library is None or (problem := _problem(x.shape, x.dtype.char, windows, last)) is None:
        return None
    return plans.attempt(library, problem, library.plan_pooling, run, *arguments)


def _library_pool(library: "Library", plan: "Plan", x: Array, y: Array, maximum: bool) -> Pooled:
    x, workspace = dense(x, False), plans.new_workspace(x.device, plan.workspace_bytes)
    call_on_addresses("pooling", x.device, library.pool, plan, x, Written(y), plans.written(workspace))
    return Pooled(y, (x, y, workspace) if maximum else ())


def _library_gradient(
    library: "Library", plan: "Plan", dx: Array, dy: Array, x: Array, y: Array, workspace: Array
) -> bool:
    call_on_addresses("pooling gradient", dx.device, library.pool_backward, plan, x, y, dy, Written(dx), workspace)
    return True


def pool(x: Array, windows: Windows, differentiable: bool = False, with_indices: bool = False) -> Pooled:
    """Pool images, in their layout. `with_indices` makes the one saved array the place of each maximum in its image."""
    last = has_channels_last(x)
    y = new_images(x.shape[:2] + windows.outputs, x.dtype, x.device, last)
    if y.size and not with_indices and (pooled := _by_library(x, windows, last, _library_pool, x, y, windows.maximum)):
        return pooled
    indices = None
    if windows.maximum and (differentiable or with_indices):
        short = not y.size or _geometry(x.shape, windows, last)[0] < SHORT_INDICES
        indices = new_images(y.shape, "i" if short else "l", x.device, last)
    if y.size:
        _launch(windows, x.shape, last, x, y, plans.written(indices), "")
    return Pooled(y, () if indices is None else (indices,))


def pool_gradient(shape: Extents, channels_last: bool, windows: Windows, saved: tuple[Array, ...], dy: Array) -> Array:
    """Return the gradient of an input with this shape and layout."""
    dx = new_images(shape, dy.dtype, dy.device, channels_last)
    if not dy.size:
        dx[...] = 0
        return dx
    dy = dense(dy, channels_last)
    if len(saved) != 1:
        # For an average, a library asks for the input and the output, and reads neither.
        if _by_library(dx, windows, channels_last, _library_gradient, dx, dy, *(saved or (dx, dy, None))):
            return dx
        saved = pool(saved[0], windows, with_indices=True).saved if saved else (None,)
    _launch(windows, shape, channels_last, dy, dx, saved[0], "_backward")
    return dx
