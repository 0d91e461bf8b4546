"""Losses for one class among many."""

from typing import Any, NamedTuple

import numpy

from rocarray import arange, exp, moveaxis, where
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import widened
from rocarray.nn._autograd import Function, autocast_widen, needs_grad, values
from rocarray.nn._functional.losses import check_reduction, reduced
from rocarray.nn._functional.operands import floats, indices_below, operand
from rocarray.nn._functional.softmax import log_partition, log_softmax


class _Settings(NamedTuple):
    takes_logits: bool  # or else logarithms of probabilities
    ignored: int
    smoothing: float
    reduction: str


def _marks(x: ndarray, target: ndarray) -> ndarray:
    """True at each sample's class. A comparison fuses with its neighbours, which a gather would not."""
    return target[..., None] == arange(x.shape[-1], device=x.device)


def _blend(terms: Any, marks: ndarray, smoothing: float) -> ndarray:
    """Weigh terms by the smoothed target. Without smoothing, an infinity at another class has no effect."""
    chosen = where(marks, terms, 0)
    return (1 - smoothing) * chosen + smoothing / marks.shape[-1] * terms if smoothing else chosen


class _ClassLoss(Function):
    """The classes are on the last axis. It saves the input and a few numbers for each sample."""

    @staticmethod
    def forward(ctx: Any, x: ndarray, target: ndarray, weight: ndarray | None, settings: _Settings) -> ndarray:
        terms, peak, rest, total = widened(x), None, None, None
        if settings.takes_logits:
            peak, rest = log_partition(terms, -1)
            terms = terms - peak - rest
        marks = _marks(x, target)
        picked = _blend(terms if weight is None else terms * weight, marks, settings.smoothing).sum(-1)
        counted = target != settings.ignored
        losses = where(counted, -picked, 0)
        if settings.reduction == "mean":
            shares = counted if weight is None else where(marks & counted[..., None], weight, 0)
            total = shares.astype(losses.dtype).sum()
            losses = losses.sum() / total
        elif settings.reduction == "sum":
            losses = losses.sum()
        ctx.save_for_backward(x, target, weight, peak, rest, total)
        ctx.settings = settings
        return losses.astype(x.dtype, copy=False)

    @staticmethod
    def backward(ctx: Any, gradient: ndarray) -> tuple[ndarray | None, ...]:
        x, target, weight, peak, rest, total = ctx.saved_tensors
        settings, gradient = ctx.settings, widened(gradient)
        scale = where(target != settings.ignored, gradient if total is None else gradient / total, 0)[..., None]
        wanted = _blend(scale.dtype.type(1) if weight is None else weight, _marks(x, target), settings.smoothing)
        if not settings.takes_logits:
            return -wanted * scale, None, None, None
        mass = None if weight is None else wanted.sum(-1, keepdims=True)
        predicted = exp(widened(x) - peak - rest)
        return ((predicted if mass is None else predicted * mass) - wanted) * scale, None, None, None


def _scores_and_weight(name: str, input: Any, weight: Any, reduction: str) -> tuple[ndarray, ndarray | None]:
    """Return the input with its classes last, and the weight of each class."""
    check_reduction(name, reduction)
    x = autocast_widen(floats(name, input))
    if x.ndim == 0:
        raise ValueError(f"{name} takes the shape (C,), (N, C) or (N, C, ...), not a single number")
    x = moveaxis(x, 1, -1) if x.ndim > 2 else x
    if weight is None:
        return x, None
    if needs_grad(weight):
        raise ValueError(f"{name} has no derivative with respect to the weights of the classes: detach them")
    weight = operand(values(weight), x)
    if weight.shape != x.shape[-1:]:
        raise ValueError(f"{name}: there are {x.shape[-1]} classes, but the weight has the shape {weight.shape}")
    return x, weight.astype("float64" if x.itemsize == 8 else "float32", copy=False)


def _index_loss(name: str, x: ndarray, target: Any, weight: ndarray | None, settings: _Settings) -> ndarray:
    target = indices_below(name, "class", values(target), x.shape[-1], x, settings.ignored)
    if target.shape != x.shape[:-1]:
        raise ValueError(f"{name}: the input calls for classes of shape {x.shape[:-1]}, not {target.shape}")
    return _ClassLoss.apply(x, target, weight, settings)


def nll_loss(
    input: Any, target: Any, weight: Any = None, *, ignore_index: int = -100, reduction: str = "mean"
) -> ndarray:
    """Return minus the element of `input` at each sample's class. The arguments are those of `cross_entropy`."""
    x, weight = _scores_and_weight("nll_loss", input, weight, reduction)
    return _index_loss("nll_loss", x, target, weight, _Settings(False, ignore_index, 0, reduction))


def cross_entropy(
    input: Any,
    target: Any,
    weight: Any = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> ndarray:
    """Return the cross-entropy of logits of shape (C,), (N, C) or (N, C, ...) and their classes or probabilities.

    `weight` has a factor for each class. A mean is over the weights of the samples whose class is not `ignore_index`.
    A class out of range raises IndexError, and so classes that are on a device are waited for.
    """
    x, weight = _scores_and_weight("cross_entropy", input, weight, reduction)
    if not 0 <= label_smoothing <= 1:
        raise ValueError(f"cross_entropy: label_smoothing must be between 0 and 1, not {label_smoothing}")
    smoothing, target = float(label_smoothing), target if isinstance(target, ndarray) else numpy.asarray(target)
    if dtype_kind(target.dtype) != "f":
        return _index_loss("cross_entropy", x, target, weight, _Settings(True, ignore_index, smoothing, reduction))

    wanted = operand(target, x)
    wanted = moveaxis(wanted, 1, -1) if wanted.ndim > 2 else wanted
    if wanted.shape != x.shape:
        raise ValueError(
            f"cross_entropy: a floating-point target has probabilities in the input's shape, not {target.shape}. "
            "Classes must be integers"
        )
    if smoothing:
        wanted = (1 - smoothing) * wanted + smoothing / x.shape[-1]
    terms = log_softmax(x, -1) * (wanted if weight is None else wanted * weight)
    return reduced(-terms.sum(-1), reduction).astype(x.dtype, copy=False)
