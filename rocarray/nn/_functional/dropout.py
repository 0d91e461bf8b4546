"""Dropout, drawn from the stream of `rocarray.random.seed`."""

from typing import Any

from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import widened
from rocarray.nn._autograd import Function, values
from rocarray.nn._functional.operands import draw_like, floats, operand, to_change


class _Dropout(Function):
    @staticmethod
    def forward(ctx: Any, x: ndarray, kept: ndarray, scale: float) -> ndarray:
        ctx.save_for_backward(kept)
        ctx.scale = scale
        return (widened(x) * kept * scale).astype(x.dtype, copy=False)

    @staticmethod
    def backward(ctx: Any, gradient: ndarray) -> tuple[ndarray | None, ...]:
        return widened(gradient) * ctx.saved_tensors[0] * ctx.scale, None, None


def probability(name: str, p: float) -> float:
    if not 0 <= p <= 1:
        raise ValueError(f"{name}: the probability of dropping must be between 0 and 1, not {p}")
    return float(p)


def _drop(name: str, input: Any, p: float, training: bool, inplace: bool, shared_axes: int) -> ndarray:
    p = probability(name, p)
    if not training or p == 0:
        return operand(input)
    x = floats(name, to_change(input) if inplace else input)
    one_of_each = values(x)[(..., *[slice(1)] * shared_axes)]
    result = _Dropout.apply(x, draw_like("random", one_of_each) >= p, 1 / (1 - p) if p < 1 else 0.0)
    if inplace:
        x[...] = result
    return x if inplace else result


def dropout(input: Any, p: float = 0.5, training: bool = True, inplace: bool = False) -> ndarray:
    """In training, zero each element with the probability `p`, and divide the others by `1 - p`."""
    return _drop("dropout", input, p, training, inplace, 0)


def dropout2d(input: Any, p: float = 0.5, training: bool = True, inplace: bool = False) -> ndarray:
    """Do what `dropout` does to whole channels of the shape (N, C, H, W)."""
    input = operand(input)
    if input.ndim != 4:
        raise ValueError(f"dropout2d takes the shape (N, C, H, W), not {input.shape}")
    return _drop("dropout2d", input, p, training, inplace, 2)
