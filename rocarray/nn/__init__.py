"""Neural networks: tensors that record their gradients, and layers made of them, with PyTorch's names."""

from rocarray.nn import functional, init, utils
from rocarray.nn._autograd import Function, Tensor, enable_grad, is_grad_enabled, no_grad, set_grad_enabled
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
from rocarray.nn._module import Module, Parameter

__all__ = [
    "ELU",
    "GELU",
    "BCELoss",
    "BCEWithLogitsLoss",
    "CrossEntropyLoss",
    "Dropout",
    "Dropout2d",
    "Embedding",
    "Flatten",
    "Function",
    "Hardtanh",
    "HuberLoss",
    "Identity",
    "L1Loss",
    "LeakyReLU",
    "Linear",
    "LogSigmoid",
    "LogSoftmax",
    "MSELoss",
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
