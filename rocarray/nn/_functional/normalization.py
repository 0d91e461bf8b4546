"""Normalization of each sample by its own statistics."""

import math
from collections.abc import Sequence
from typing import Any

from rocarray import sqrt
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import widened
from rocarray.nn._autograd import Function, autocast_widen
from rocarray.nn._functional.operands import floats, operand


class _Standardize(Function):
    """Gives the last `rank` axes mean 0 and variance 1, then scales and shifts. It saves the input and two rows."""

    @staticmethod
    def forward(ctx: Any, x: ndarray, weight: ndarray | None, bias: ndarray | None, rank: int, eps: float) -> ndarray:
        ctx.axes = axes = tuple(range(-rank, 0))
        wide = widened(x)
        mean = wide.mean(axes, keepdims=True)
        centered = wide - mean
        scale = 1 / sqrt((centered * centered).mean(axes, keepdims=True) + eps)
        ctx.save_for_backward(x, weight, mean, scale)
        result = centered * scale
        if weight is not None:
            result = result * weight
        if bias is not None:
            result = result + bias
        return result.astype(x.dtype, copy=False)

    @staticmethod
    def backward(ctx: Any, gradient: ndarray) -> tuple[ndarray | None, ...]:
        x, weight, mean, scale = ctx.saved_tensors
        gradient, standard = widened(gradient), (widened(x) - mean) * scale
        for_x = None
        if ctx.needs_input_grad[0]:
            inner = gradient if weight is None else gradient * weight
            shift, stretch = inner.mean(ctx.axes, keepdims=True), (inner * standard).mean(ctx.axes, keepdims=True)
            for_x = (inner - shift - standard * stretch) * scale
        # The engine sums the other two over the axes along which they were broadcast. Recomputing beats a store.
        for_weight = gradient * ((widened(x) - mean) * scale) if ctx.needs_input_grad[1] else None
        return for_x, for_weight, gradient if ctx.needs_input_grad[2] else None, None, None


def _affine(name: str, what: str, value: Any, shape: tuple[int, ...], like: ndarray) -> ndarray | None:
    if value is None:
        return None
    array = operand(value, like)
    if array.shape != shape:
        raise ValueError(f"{name}: the {what} must have the shape {shape}, not {array.shape}")
    return array


def layer_norm(
    input: Any, normalized_shape: int | Sequence[int], weight: Any = None, bias: Any = None, eps: float = 1e-5
) -> ndarray:
    """Standardize over the last axes, whose extents are `normalized_shape`, then multiply and add."""
    x = autocast_widen(floats("layer_norm", input))
    shape = tuple(normalized_shape) if isinstance(normalized_shape, Sequence) else (normalized_shape,)
    if not shape or x.shape[-len(shape) :] != shape:
        raise ValueError(f"layer_norm: the input's shape must end in {shape}, but is {x.shape}")
    weight, bias = _affine("layer_norm", "weight", weight, shape, x), _affine("layer_norm", "bias", bias, shape, x)
    return _Standardize.apply(x, weight, bias, len(shape), float(eps))


def group_norm(input: Any, num_groups: int, weight: Any = None, bias: Any = None, eps: float = 1e-5) -> ndarray:
    """Standardize each group of a sample's channels, then multiply and add by channel. The shape is (N, C, ...)."""
    x = autocast_widen(floats("group_norm", input))
    if x.ndim < 2 or num_groups < 1 or x.shape[1] % num_groups:
        raise ValueError(f"group_norm: the channels of the shape {x.shape} cannot be put in {num_groups} equal groups")
    samples, channels, *space = x.shape
    groups = (num_groups, channels // num_groups)
    given = (_affine("group_norm", what, each, (channels,), x) for what, each in (("weight", weight), ("bias", bias)))
    weight, bias = (None if each is None else each.reshape(*groups, 1) for each in given)
    grouped = x.reshape(samples, *groups, math.prod(space))
    return _Standardize.apply(grouped, weight, bias, 2, float(eps)).reshape(x.shape)
