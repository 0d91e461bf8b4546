"""Reverse-mode differentiation, and what layers, optimizers and `amp` need of it."""

from rocarray._core.upcalls import ROUTINES
from rocarray.nn._autograd import calls, elementwise, products, shapes  # noqa: F401 - `elementwise` enters its own
from rocarray.nn._autograd.function import Function
from rocarray.nn._autograd.graph import after_backward
from rocarray.nn._autograd.modes import (
    autocast_dtype,
    current_modes,
    enable_grad,
    is_grad_enabled,
    no_grad,
    set_grad_enabled,
)
from rocarray.nn._autograd.tensor import Tensor
from rocarray.nn._autograd.tracking import (
    autocast_narrow,
    autocast_widen,
    grad_values,
    needs_grad,
    rebind,
    track,
    values,
)

__all__ = [
    "Function",
    "Tensor",
    "after_backward",
    "autocast_dtype",
    "autocast_narrow",
    "autocast_widen",
    "current_modes",
    "enable_grad",
    "grad_values",
    "is_grad_enabled",
    "needs_grad",
    "no_grad",
    "rebind",
    "set_grad_enabled",
    "track",
    "values",
]

ROUTINES.update({f"tensor.{rule.__name__}": rule for topic in (calls, products, shapes) for rule in topic.RULES})
