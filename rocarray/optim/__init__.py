"""Optimizers, schedules for their learning rates, and gradient clipping, with PyTorch's names and arguments."""

from rocarray import nn as _nn  # noqa: F401 - before its modules, or threads can deadlock
from rocarray._core.publishing import publish as _publish
from rocarray.nn.utils import clip_grad_norm_, clip_grad_value_
from rocarray.optim import lr_scheduler
from rocarray.optim._adam import Adam, AdamW
from rocarray.optim._optimizer import Optimizer
from rocarray.optim._sgd import SGD

__all__ = ["SGD", "Adam", "AdamW", "Optimizer", "clip_grad_norm_", "clip_grad_value_", "lr_scheduler"]


_publish(globals())
