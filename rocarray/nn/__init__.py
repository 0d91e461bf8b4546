"""Neural networks: tensors that record their gradients, and layers made of them, with PyTorch's names."""

from rocarray import random as _random  # noqa: F401 - before its modules, or threads can deadlock
from rocarray._core import upcalls as _upcalls
from rocarray._core.publishing import publish as _publish
from rocarray.nn import _state, functional, init, utils
from rocarray.nn._autograd import Function, Tensor, checkpoint, enable_grad, is_grad_enabled, no_grad, set_grad_enabled
from rocarray.nn._autograd.storing import _unpickle_tensor as _unpickle_tensor  # the name that pickles hold
from rocarray.nn._containers import ModuleDict, ModuleList, Sequential
from rocarray.nn._files import load, save
from rocarray.nn._layers.activations import (
    ELU,
    GELU,
    Dropout,
    Dropout2d,
    Hardtanh,
    LeakyReLU,
    LogSigmoid,
    LogSoftmax,
    ReLU,
    ReLU6,
    Sigmoid,
    SiLU,
    Softmax,
    Softplus,
    Tanh,
)
from rocarray.nn._layers.attention import MultiheadAttention
from rocarray.nn._layers.convolution import Conv1d, Conv2d, Conv3d, ConvTranspose1d, ConvTranspose2d, ConvTranspose3d
from rocarray.nn._layers.linear import Embedding, Flatten, Identity, Linear, Unflatten
from rocarray.nn._layers.losses import (
    BCELoss,
    BCEWithLogitsLoss,
    CrossEntropyLoss,
    HuberLoss,
    L1Loss,
    MSELoss,
    NLLLoss,
    SmoothL1Loss,
)
from rocarray.nn._layers.normalization import BatchNorm1d, BatchNorm2d, BatchNorm3d, GroupNorm, LayerNorm
from rocarray.nn._layers.pooling import (
    AdaptiveAvgPool1d,
    AdaptiveAvgPool2d,
    AdaptiveAvgPool3d,
    AdaptiveMaxPool1d,
    AdaptiveMaxPool2d,
    AdaptiveMaxPool3d,
    AvgPool1d,
    AvgPool2d,
    AvgPool3d,
    MaxPool1d,
    MaxPool2d,
    MaxPool3d,
)
from rocarray.nn._module import Module, Parameter

__all__ = [
    "ELU",
    "GELU",
    "AdaptiveAvgPool1d",
    "AdaptiveAvgPool2d",
    "AdaptiveAvgPool3d",
    "AdaptiveMaxPool1d",
    "AdaptiveMaxPool2d",
    "AdaptiveMaxPool3d",
    "AvgPool1d",
    "AvgPool2d",
    "AvgPool3d",
    "BCELoss",
    "BCEWithLogitsLoss",
    "BatchNorm1d",
    "BatchNorm2d",
    "BatchNorm3d",
    "Conv1d",
    "Conv2d",
    "Conv3d",
    "ConvTranspose1d",
    "ConvTranspose2d",
    "ConvTranspose3d",
    "CrossEntropyLoss",
    "Dropout",
    "Dropout2d",
    "Embedding",
    "Flatten",
    "Function",
    "GroupNorm",
    "Hardtanh",
    "HuberLoss",
    "Identity",
    "L1Loss",
    "LayerNorm",
    "LeakyReLU",
    "Linear",
    "LogSigmoid",
    "LogSoftmax",
    "MSELoss",
    "MaxPool1d",
    "MaxPool2d",
    "MaxPool3d",
    "Module",
    "ModuleDict",
    "ModuleList",
    "MultiheadAttention",
    "NLLLoss",
    "Parameter",
    "ReLU",
    "ReLU6",
    "Sequential",
    "SiLU",
    "Sigmoid",
    "SmoothL1Loss",
    "Softmax",
    "Softplus",
    "Tanh",
    "Tensor",
    "Unflatten",
    "checkpoint",
    "enable_grad",
    "functional",
    "init",
    "is_grad_enabled",
    "load",
    "no_grad",
    "save",
    "set_grad_enabled",
    "utils",
]

_upcalls.register(vars(functional), "nn.")  # for the methods of `Tensor` that have these names


_publish(globals(), _state.IncompatibleKeys)
