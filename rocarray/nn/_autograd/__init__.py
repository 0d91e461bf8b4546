"""Reverse-mode differentiation, and what layers, optimizers and `amp` need of it."""

from rocarray._core.upcalls import ROUTINES
from rocarray.nn._autograd import calls, elementwise, linalg, products, selecting, shapes  # noqa: F401
from rocarray.nn._autograd.checkpoint import checkpoint
from rocarray.nn._autograd.dispatch import autocast_narrow, autocast_widen
from rocarray.nn._autograd.function import Function
from rocarray.nn._autograd.graph import after_backward
from rocarray.nn._autograd.modes import enable_grad, is_grad_enabled, no_grad, set_grad_enabled
from rocarray.nn._autograd.tensor import Tensor
from rocarray.nn._autograd.tracking import grad_values, needs_grad, rebind, values
from rocarray.nn._autograd.writing import changeable, transform

__all__ = [
    "Function",
    "Tensor",
    "after_backward",
    "autocast_narrow",
    "autocast_widen",
    "changeable",
    "checkpoint",
    "enable_grad",
    "grad_values",
    "is_grad_enabled",
    "needs_grad",
    "no_grad",
    "rebind",
    "set_grad_enabled",
    "transform",
    "values",
]

for _topic in (calls, linalg, products, selecting, shapes):
    ROUTINES.update({f"tensor.{rule.__name__}": rule for rule in _topic.RULES})
