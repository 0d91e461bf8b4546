"""Softmax and its logarithm. Along the last axis, each direction is one kernel on a GPU."""

import math
from typing import Any

from numpy.typing import DTypeLike

from rocarray import exp, log, where
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import widened
from rocarray.nn._autograd import Function, autocast_widen
from rocarray.nn._functional.operands import floats, operand


def _peak(x: ndarray, axis: int) -> ndarray:
    return x.max(axis, keepdims=True) if x.size else x.sum(axis, keepdims=True)


def log_partition(x: ndarray, axis: int) -> tuple[ndarray, ndarray]:
    """Return `log(sum(exp(x)))` as two terms, to be subtracted in turn: their sum would round the second away."""
    peak = _peak(x, axis)
    return peak, log(exp(x - peak).sum(axis, keepdims=True))


class Softmax(Function):
    """With `may_be_masked`, a line in which all is -inf gives zeros rather than NaNs."""

    @staticmethod
    def forward(ctx: Any, x: ndarray, axis: int, may_be_masked: bool) -> ndarray:
        wide = widened(x)
        peak = _peak(wide, axis)
        powers = exp(wide - peak)
        result = powers / powers.sum(axis, keepdims=True)
        if may_be_masked:
            result = where(peak == -math.inf, 0, result)
        result = result.astype(x.dtype, copy=False)
        ctx.save_for_backward(result)
        ctx.axis = axis
        return result

    @staticmethod
    def backward(ctx: Any, gradient: ndarray) -> tuple[ndarray | None, ...]:
        result = widened(ctx.saved_tensors[0])
        return result * (gradient - (gradient * result).sum(ctx.axis, keepdims=True)), None, None


class _LogSoftmax(Function):
    @staticmethod
    def forward(ctx: Any, x: ndarray, axis: int) -> ndarray:
        wide = widened(x)
        peak, rest = log_partition(wide, axis)
        result = (wide - peak - rest).astype(x.dtype, copy=False)
        ctx.save_for_backward(result)
        ctx.axis = axis
        return result

    @staticmethod
    def backward(ctx: Any, gradient: ndarray) -> tuple[ndarray | None, ...]:
        gradient = widened(gradient)
        total = gradient.sum(ctx.axis, keepdims=True)
        return gradient - exp(widened(ctx.saved_tensors[0])) * total, None


def _scores(name: str, input: Any, dim: int | None, dtype: DTypeLike | None) -> tuple[ndarray, int]:
    x = floats(name, autocast_widen(operand(input)) if dtype is None else operand(input).astype(dtype))
    if dim is None and x.ndim > 2:
        raise ValueError(f"{name} needs dim= to know which axis of the shape {x.shape} has the classes")
    return x, -1 if dim is None else dim


def softmax(input: Any, dim: int | None = None, *, dtype: DTypeLike | None = None) -> ndarray:
    """Return `exp(input)`, scaled to sum to 1 along the axis `dim`. For a vector or a matrix that is the last one."""
    return Softmax.apply(*_scores("softmax", input, dim, dtype), False)


def log_softmax(input: Any, dim: int | None = None, *, dtype: DTypeLike | None = None) -> ndarray:
    """Return `log(softmax(input, dim))`, without underflow."""
    return _LogSoftmax.apply(*_scores("log_softmax", input, dim, dtype))
