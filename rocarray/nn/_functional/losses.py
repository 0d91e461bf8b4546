"""Losses that compare two arrays element by element."""

from typing import Any

from rocarray import log, log1p, maximum, where
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import widened
from rocarray.nn._autograd import Function, autocast_widen, values
from rocarray.nn._functional.activations import logsigmoid
from rocarray.nn._functional.operands import floats, operand

_LEAST_LOGARITHM = -100  # these two keep the loss and its slope finite for a probability of 0 or 1
_LEAST_VARIANCE = 1e-12


def check_reduction(name: str, reduction: str) -> str:
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f"{name}: reduction must be 'mean', 'sum' or 'none', not {reduction!r}")
    return reduction


def reduced(losses: ndarray, reduction: str) -> ndarray:
    return losses if reduction == "none" else losses.mean() if reduction == "mean" else losses.sum()


def _pair(name: str, input: Any, target: Any, reduction: str) -> tuple[ndarray, ndarray]:
    check_reduction(name, reduction)
    x = autocast_widen(floats(name, input))
    y = autocast_widen(operand(target, x))
    if x.shape != y.shape:  # broadcasting (N, 1) against (N,) is a classic way to train on nonsense
        raise ValueError(f"{name}: the input has the shape {x.shape}, but the target {y.shape}: reshape one of them")
    return x, y.astype(x.dtype, copy=False)


def mse_loss(input: Any, target: Any, *, reduction: str = "mean") -> ndarray:
    """Return the squared differences: their "mean", their "sum", or with "none" all of them."""
    x, y = _pair("mse_loss", input, target, reduction)
    return reduced((x - y) ** 2, reduction)


def l1_loss(input: Any, target: Any, *, reduction: str = "mean") -> ndarray:
    """Return the absolute differences, reduced."""
    x, y = _pair("l1_loss", input, target, reduction)
    return reduced(abs(x - y), reduction)


def _huber(difference: ndarray, delta: float) -> ndarray:
    size = abs(difference)
    return where(size < delta, 0.5 * difference**2, delta * (size - 0.5 * delta))


def huber_loss(input: Any, target: Any, reduction: str = "mean", delta: float = 1.0) -> ndarray:
    """Return half the squared differences up to `delta`, and their tangent beyond it, reduced."""
    if not delta > 0:
        raise ValueError(f"huber_loss: delta must be positive, not {delta}")
    x, y = _pair("huber_loss", input, target, reduction)
    return reduced(_huber(x - y, float(delta)), reduction)


def smooth_l1_loss(input: Any, target: Any, *, reduction: str = "mean", beta: float = 1.0) -> ndarray:
    """Return `huber_loss` with `delta=beta`, divided by `beta`. For 0 that is `l1_loss`."""
    if not beta >= 0:
        raise ValueError(f"smooth_l1_loss: beta must not be negative, but is {beta}")
    x, y = _pair("smooth_l1_loss", input, target, reduction)
    return reduced(_huber(x - y, float(beta)) / float(beta) if beta else abs(x - y), reduction)


def _logarithms(p: ndarray) -> tuple[ndarray, ndarray]:
    return maximum(log(p), _LEAST_LOGARITHM), maximum(log1p(-p), _LEAST_LOGARITHM)


class _BinaryCrossEntropy(Function):
    @staticmethod
    def forward(ctx: Any, p: ndarray, y: ndarray) -> ndarray:
        ctx.save_for_backward(p, y)
        yes, no = _logarithms(widened(p))
        return ((widened(y) - 1) * no - y * yes).astype(p.dtype, copy=False)

    @staticmethod
    def backward(ctx: Any, gradient: ndarray) -> tuple[ndarray, ndarray]:
        p, y = map(widened, ctx.saved_tensors)
        yes, no = _logarithms(p)
        return gradient * (p - y) / maximum(p * (1 - p), _LEAST_VARIANCE), gradient * (no - yes)


def _scaled(name: str, losses: ndarray, weight: Any) -> ndarray:
    if weight is None:
        return losses
    scaled = losses * operand(weight, losses).astype(losses.dtype, copy=False)
    if scaled.shape != losses.shape:
        raise ValueError(f"{name}: a weight must broadcast to the input's shape, {losses.shape}")
    return scaled


def binary_cross_entropy(input: Any, target: Any, weight: Any = None, *, reduction: str = "mean") -> ndarray:
    """Return the cross-entropy of probabilities, reduced. It waits for the device, to check that they are in [0, 1]."""
    p, y = _pair("binary_cross_entropy", input, target, reduction)
    if not ((values(p) >= 0) & (values(p) <= 1) & (values(y) >= 0) & (values(y) <= 1)).all():
        raise ValueError(
            "binary_cross_entropy takes probabilities between 0 and 1: for logits use binary_cross_entropy_with_logits"
        )
    return reduced(_scaled("binary_cross_entropy", _BinaryCrossEntropy.apply(p, y), weight), reduction)


def binary_cross_entropy_with_logits(
    input: Any, target: Any, weight: Any = None, *, reduction: str = "mean", pos_weight: Any = None
) -> ndarray:
    """Return the cross-entropy of `sigmoid(input)`, without overflow. `pos_weight` scales the positives' terms."""
    name = "binary_cross_entropy_with_logits"
    x, y = _pair(name, input, target, reduction)
    losses = (y - 1) * logsigmoid(-x) - _scaled(name, y * logsigmoid(x), pos_weight)
    return reduced(_scaled(name, losses, weight), reduction)
