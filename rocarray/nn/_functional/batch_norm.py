"""Batch normalization, with PyTorch's arguments."""

from typing import Any

from rocarray._core.dnn import normalization
from rocarray._core.ndarray import ndarray
from rocarray.nn._autograd import Function, needs_grad, values
from rocarray.nn._functional.images import on_one_device


class _WithBatchStatistics(Function):
    @staticmethod
    def forward(ctx: Any, x: Any, weight: Any, bias: Any, eps: float, running: normalization.Running | None) -> Any:
        y, mean, inverse = normalization.normalize(x, weight, bias, eps, running)
        ctx.eps = eps
        if any(ctx.needs_input_grad):
            ctx.save_for_backward(x, mean, inverse, weight)
        return y

    @staticmethod
    def backward(ctx: Any, dy: Any) -> tuple[Any, ...]:
        x, mean, inverse, weight = ctx.saved_tensors
        return *_wanted(ctx, normalization.gradients(x, dy, mean, inverse, weight, ctx.eps)), None, None


class _WithGivenStatistics(Function):
    @staticmethod
    def forward(ctx: Any, x: Any, weight: Any, bias: Any, eps: float, running: tuple[Any, ...]) -> Any:
        ctx.eps = eps
        mean, variance = running
        if any(ctx.needs_input_grad):
            ctx.save_for_backward(x, mean, variance, weight)
        return normalization.normalize_with(x, mean, variance, weight, bias, eps)

    @staticmethod
    def backward(ctx: Any, dy: Any) -> tuple[Any, ...]:
        x, mean, variance, weight = ctx.saved_tensors
        return *_wanted(ctx, normalization.gradients_with(x, dy, mean, variance, weight, ctx.eps)), None, None


def _wanted(ctx: Any, gradients: tuple[Any, ...]) -> list[Any]:
    """Let go of the gradients that nothing needs, so that recorded work on them never runs."""
    return [gradient if needed else None for gradient, needed in zip(gradients, ctx.needs_input_grad, strict=False)]


def batch_norm(
    input: Any,
    running_mean: Any,
    running_var: Any,
    weight: Any = None,
    bias: Any = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Any:
    """Normalize each channel of (batch, channels, ...), then scale and shift it. The result has the input's type.

    In training the statistics are the batch's, and the running ones, if given, move towards them by `momentum`.
    """
    if training and not all(each is None or isinstance(each, ndarray) for each in (running_mean, running_var)):
        raise TypeError("batch_norm: training updates running_mean and running_var, so they must be rocarray's arrays")
    vectors = {"running_mean": running_mean, "running_var": running_var, "weight": weight, "bias": bias}
    input, *arrays = on_one_device("batch_norm", input=input, **vectors)
    if input.ndim < 2:
        raise ValueError(f"batch_norm: the input must have a batch and channels, but its shape is {input.shape}")
    channels = input.shape[1]
    for what, vector in zip(vectors, arrays, strict=True):
        if vector is not None and vector.shape != (channels,):
            raise ValueError(f"batch_norm: the input has {channels} channels, but {what} has the shape {vector.shape}")
    running_mean, running_var, weight, bias = arrays
    if (running_mean is None) != (running_var is None) or (running_mean is None and not training):
        raise ValueError("batch_norm: give both running_mean and running_var, or in training neither")
    if needs_grad(running_mean) or needs_grad(running_var):
        raise RuntimeError("batch_norm has no derivative for running_mean and running_var: detach them")
    if not eps >= 0:
        raise ValueError(f"batch_norm: eps must not be negative, but is {eps}")
    running = () if running_mean is None else (values(running_mean), values(running_var))
    if training and input.size == 0:  # there are no statistics, and any will do
        running, training = (values(input).sum((0, *range(2, input.ndim))) + 1,) * 2, False
    if not training:
        return _WithGivenStatistics.apply(input, weight, bias, float(eps), running)
    if input.size == channels:
        raise ValueError(
            f"batch_norm: training needs more than one value for each channel, not the shape {input.shape}"
        )
    averages = normalization.Running(running[0], running[1], float(momentum)) if running else None
    return _WithBatchStatistics.apply(input, weight, bias, float(eps), averages)
