"""Learned maps: the affine one, and the table of embeddings."""

import math
from typing import Any

from rocarray import add, arange, take, zeros
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import widened
from rocarray.nn._autograd import Function, autocast_narrow, values
from rocarray.nn._functional.operands import floats, indices_below, operand


class _Linear(Function):
    @staticmethod
    def forward(ctx: Any, x: ndarray, weight: ndarray, bias: ndarray | None) -> ndarray:
        for_x, for_weight, _ = ctx.needs_input_grad
        ctx.save_for_backward(x if for_weight else None, weight if for_x else None)
        product = x @ weight.T
        if bias is not None:
            product = product + bias  # not in place: if an activation follows, this is never stored
        return product

    @staticmethod
    def backward(ctx: Any, gradient: ndarray) -> tuple[ndarray | None, ...]:
        x, weight = ctx.saved_tensors
        rows = _as_rows(gradient)
        for_bias = rows.sum(0) if ctx.needs_input_grad[2] else None  # first, to share the kernel that makes `gradient`
        return None if weight is None else gradient @ weight, None if x is None else rows.T @ _as_rows(x), for_bias


def _as_rows(array: ndarray) -> ndarray:
    return array if array.ndim == 2 else array.reshape(math.prod(array.shape[:-1]), array.shape[-1])


def linear(input: Any, weight: Any, bias: Any = None) -> ndarray:
    """Return `input @ weight.T + bias`, for a weight of shape (outputs, inputs)."""
    weight = operand(weight)
    x, weight = autocast_narrow(operand(input, weight)), autocast_narrow(weight)
    if weight.ndim != 2 or x.shape[-1:] != weight.shape[1:]:
        raise ValueError(f"linear: an input of shape {x.shape} does not fit a weight of shape {weight.shape}")
    if x.dtype != weight.dtype:
        raise TypeError(f"linear: the input is {x.dtype}, but the weight is {weight.dtype}: cast one to the other")
    if bias is not None:
        bias = autocast_narrow(operand(bias, weight))
        if bias.shape != weight.shape[:1]:
            raise ValueError(f"linear: a bias of shape {bias.shape} does not fit a weight of shape {weight.shape}")
    return _Linear.apply(x, weight, bias)


class _Embedding(Function):
    @staticmethod
    def forward(ctx: Any, weight: ndarray, indices: ndarray, padding: int | None) -> ndarray:
        ctx.save_for_backward(indices)
        ctx.shape, ctx.padding = weight.shape, padding
        return take(weight, indices, 0, mode="clip")  # they have been checked, so this need not wait

    @staticmethod
    def backward(ctx: Any, gradient: ndarray) -> tuple[ndarray | None, ...]:
        (indices,), gradient = ctx.saved_tensors, widened(gradient)
        total = zeros(ctx.shape, gradient.dtype, device=gradient.device)
        add.at(total, indices, gradient)
        if ctx.padding is not None:
            total[ctx.padding] = 0
        return total, None, None


def embedding(input: Any, weight: Any, padding_idx: int | None = None) -> ndarray:
    """Return the rows of `weight` that the integers in `input` name. The row `padding_idx` gets no gradient."""
    weight = floats("embedding", weight)
    if weight.ndim != 2:
        raise ValueError(f"embedding: the weight must be a matrix, but its shape is {weight.shape}")
    if padding_idx is not None and not -len(weight) <= padding_idx < len(weight):
        raise ValueError(f"embedding: padding_idx={padding_idx} is not one of the {len(weight)} rows")
    indices = indices_below("embedding", "index", values(input), len(weight), weight)
    return _Embedding.apply(weight, indices, padding_idx)


def one_hot(tensor: Any, num_classes: int = -1) -> ndarray:
    """Return int64 zeros with a last axis for the classes, and a one at each index. -1 counts up to the largest."""
    indices = operand(values(tensor))
    count = int(indices.max()) + 1 if num_classes == -1 else num_classes
    indices = indices_below("one_hot", "class", indices, count, indices)
    return (indices[..., None] == arange(count, device=indices.device)).astype("int64")
