"""Gradient clipping."""

import functools
import math
from collections.abc import Iterable

from rocarray import add, maximum, minimum, zeros
from rocarray._core.ndarray import ndarray
from rocarray._core.publishing import publish as _publish
from rocarray._routines.arguments import widened
from rocarray.nn._autograd import Tensor, values

__all__ = ["clip_grad_norm_", "clip_grad_value_"]


def _gradients(parameters: Tensor | Iterable[Tensor]) -> list[ndarray]:
    distinct = dict.fromkeys([parameters] if isinstance(parameters, Tensor) else parameters)
    return [values(each.grad) for each in distinct if each.grad is not None and each.size]


def _joint_norm(arrays: list[ndarray], order: float) -> ndarray:
    device = arrays[0].device
    if order == math.inf:
        return functools.reduce(maximum, [abs(widened(each)).max().to(device) for each in arrays])
    return functools.reduce(add, [(abs(widened(each)) ** order).sum().to(device) for each in arrays]) ** (1 / order)


def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor], max_norm: float, norm_type: float = 2.0, error_if_nonfinite: bool = False
) -> ndarray:
    """Scale the gradients down until their norm, taken as one vector, is at most `max_norm`. Return the earlier norm.

    Only `error_if_nonfinite` waits for the device.
    """
    max_norm, order = float(max_norm), float(norm_type)
    if not (max_norm >= 0 and order > 0):
        raise ValueError(f"clip_grad_norm_ needs max_norm >= 0 and norm_type > 0, but got {max_norm} and {order}")
    gradients = _gradients(parameters)
    if not gradients:
        return zeros((), "float32")[()]
    norm = _joint_norm(gradients, order)
    if error_if_nonfinite and not math.isfinite(norm):
        raise RuntimeError(f"clip_grad_norm_: the norm of the gradients is {float(norm)}, so they cannot be clipped")
    factor = minimum(max_norm / (norm + 1e-6), 1)
    for gradient in gradients:
        gradient *= factor.to(gradient.device)
    return norm


def clip_grad_value_(parameters: Tensor | Iterable[Tensor], clip_value: float) -> None:
    """Limit each element of the gradients to the range from `-clip_value` to `clip_value`."""
    limit = float(clip_value)
    if not limit >= 0:
        raise ValueError(f"clip_grad_value_: clip_value must not be negative, but is {limit}")
    for gradient in _gradients(parameters):
        gradient.clip(-limit, limit, out=gradient)


_publish(globals())
