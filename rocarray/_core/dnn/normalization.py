"""Batch normalization and its gradients, of checked arrays of shape (batch, channels, *image).

Halves are computed in float32. Where no library does the work it is recorded, and fuses with what comes next.
"""

import functools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from rocarray._core.codegen import folds
from rocarray._core.codegen.types import computed
from rocarray._core.construction import blank, blank_like, ones, zeros
from rocarray._core.dnn import plans
from rocarray._core.dnn.layout import Array, dense, has_channels_last
from rocarray._core.primitives.kernel import Written, call_on_addresses
from rocarray._core.ufuncs import folding
from rocarray._core.vendor.dnn.problems import Normalization
from rocarray._core.views import broadcast_to
from rocarray._core.window.operation import Operation, operation

if TYPE_CHECKING:
    from rocarray._core.vendor.dnn.library import Library, Plan

_CHANNEL_AXIS = 0b10


class Normalized(NamedTuple):
    """A result, and the statistics of its batch."""

    output: Array
    mean: Array
    inverse_deviation: Array


class Running(NamedTuple):
    """Averages of the batches' means and unbiased variances."""

    mean: Array
    variance: Array
    momentum: float

    def update(self, mean: Array, variance: Array) -> None:
        """Move towards one batch's statistics."""
        for average, latest in ((self.mean, mean), (self.variance, variance)):
            average[...] = (1 - self.momentum) * average.astype(latest.dtype, copy=False) + self.momentum * latest


def _per_channel(vector: Array, x: Array) -> Array:
    return vector.reshape((len(vector),) + (1,) * (x.ndim - 2))


def _widened(x: Array) -> Array:
    return x.astype(computed(x.dtype.char), copy=False)


def _sum_per_channel(terms: Array) -> Array:
    return terms.sum((0, *range(2, terms.ndim)))


def _affine(standard: Array, x: Array, weight: Array | None, bias: Array | None) -> Array:
    if weight is not None:
        standard = standard * _per_channel(weight, x)
    if bias is not None:
        standard = standard + _per_channel(bias, x)
    return standard.astype(x.dtype, copy=False)


def _deviation(x: Array, variance: Array, epsilon: float) -> Array:
    """It has the shape and the layout of `x`, so that it is computed in the kernel that uses it, and never stored."""
    everywhere = blank_like(x, computed(x.dtype.char), "K", None, x.device)
    everywhere[...] = _per_channel(variance, x)
    return (everywhere + epsilon) ** 0.5


def normalize_with(x: Array, mean: Array, variance: Array, weight: Array, bias: Array, epsilon: float) -> Array:
    """Normalize with given statistics. The weight and the bias may be None."""
    return _affine((_widened(x) - _per_channel(mean, x)) / _deviation(x, variance, epsilon), x, weight, bias)


def gradients_with(
    x: Array, dy: Array, mean: Array, variance: Array, weight: Array, epsilon: float
) -> tuple[Array, Array, Array]:
    """Return the gradients of the input, the weight and the bias of `normalize_with`."""
    dy = _widened(dy)
    scaled = dy / _deviation(x, variance, epsilon)
    dweight = _sum_per_channel(scaled * (_widened(x) - _per_channel(mean, x)))
    return _affine(scaled, x, weight, None), dweight, _sum_per_channel(dy)


@functools.cache
def _float32_folds() -> tuple[Operation, Operation]:
    return operation(folds.mean("f")), operation(folds.variance_in_one_pass("f"))


def _moments(x: Array) -> tuple[Array, Array]:
    """Return each channel's mean and variance. Below float64 they take one pass, and halves need no wider copy."""
    if x.dtype.char == "d":
        axes = (0, *range(2, x.ndim))
        return x.mean(axes), x.var(axes)
    count, all_but_channels = x.size // x.shape[1], (1 << x.ndim) - 1 - _CHANNEL_AXIS
    any_element = broadcast_to(x[:1, :, *[slice(1)] * (x.ndim - 2)], x.shape)
    mean, variance = (blank(x.shape[1], "f", "C", x.device) for _ in range(2))
    of_mean, of_variance = _float32_folds()
    folding.fold(of_mean, x, None, all_but_channels, count, mean)
    folding.fold(of_variance, x, any_element, all_but_channels, 1 / count, variance)
    return mean, variance


def _by_library(x: Array, run: Callable[..., Any], *arguments: Any) -> Any:
    """Return what `run` does, or None if no library takes the normalization of `x`."""
    library = plans.library_for(x.device, "batch_norm")
    if library is None or x.size > plans.MAX_ELEMENTS or has_channels_last(x):
        return None
    image = (math.prod(x.shape[2:-1]), x.shape[-1]) if x.ndim > 2 else (1, 1)
    problem = Normalization(x.dtype.char, x.shape[:2] + image)
    return plans.attempt(library, problem, library.plan_normalization, run, x, *arguments)


def _parameter(vector: Array | None, x: Array, otherwise: int) -> Array:
    """Return a weight or a bias as the libraries want it."""
    char = computed(x.dtype.char)
    if vector is None:
        return (ones if otherwise else zeros)(x.shape[1], char, device=x.device)
    return dense(vector.astype(char, copy=False), False)


def _library_normalize(
    library: "Library", plan: "Plan", x: Array, weight: Array, bias: Array, epsilon: float, running: Running | None
) -> Normalized:
    y = blank(x.shape, x.dtype, "C", x.device)
    mean, inverse, mean_copy, variance = (zeros(x.shape[1], computed(x.dtype.char), device=x.device) for _ in range(4))
    inputs = (dense(x, False), _parameter(weight, x, 1), _parameter(bias, x, 0), epsilon)
    outputs = map(Written, (y, mean, inverse, mean_copy, variance))
    call_on_addresses("batch_norm", x.device, library.normalize, plan, *inputs, *outputs)
    if running:
        running.update(mean, variance)
    return Normalized(y, mean, inverse)


def _library_gradients(
    library: "Library", plan: "Plan", x: Array, dy: Array, mean: Array, inverse: Array, weight: Array, epsilon: float
) -> tuple[Array, Array, Array]:
    dweight, dbias = (blank(x.shape[1], mean.dtype, "C", x.device) for _ in range(2))
    results = blank(x.shape, x.dtype, "C", x.device), dweight, dbias
    inputs = (dense(x, False), dense(dy, False), _parameter(weight, x, 1), epsilon, mean, inverse)
    outputs = map(Written, results)
    call_on_addresses("batch_norm gradient", x.device, library.normalize_backward, plan, *inputs, *outputs)
    return results


def normalize(x: Array, weight: Array, bias: Array, epsilon: float, running: Running | None) -> Normalized:
    """Normalize with the statistics of the batch, which has several elements to a channel."""
    if normalized := _by_library(x, _library_normalize, weight, bias, epsilon, running):
        return normalized
    mean, variance = _moments(x)
    count = x.size // x.shape[1]
    inverse = 1 / (variance + epsilon) ** 0.5
    if running:  # before the output is recorded, or this would cut that off from an activation
        running.update(mean, variance * (count / (count - 1)))
    y = _affine((_widened(x) - _per_channel(mean, x)) * _per_channel(inverse, x), x, weight, bias)
    return Normalized(y, mean, inverse)


def gradients(
    x: Array, dy: Array, mean: Array, inverse: Array, weight: Array | None, epsilon: float
) -> tuple[Array, Array, Array]:
    """Return the gradients of the input, the weight and the bias of `normalize`."""
    if results := _by_library(x, _library_gradients, dy, mean, inverse, weight, epsilon):
        return results

    def standard() -> Array:  # computed again by each kernel, which is cheaper than storing it
        return (_widened(x) - _per_channel(mean, x)) * _per_channel(inverse, x)

    dbias, dweight = _sum_per_channel(_widened(dy)), _sum_per_channel(_widened(dy) * standard())
    share = x.shape[1] / x.size
    dx = _widened(dy) - (_per_channel(dbias, x) + standard() * _per_channel(dweight, x)) * share
    return _affine(dx * _per_channel(inverse, x), x, weight, None), dweight, dbias
