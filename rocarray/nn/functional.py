"""The operations of the layers as functions, with PyTorch's names and arguments. They take arrays or tensors."""

from rocarray.nn._functional.activations import (
    elu,
    gelu,
    hardtanh,
    leaky_relu,
    logsigmoid,
    relu,
    relu6,
    sigmoid,
    silu,
    softplus,
    tanh,
)
from rocarray.nn._functional.attention import scaled_dot_product_attention
from rocarray.nn._functional.class_losses import cross_entropy, nll_loss
from rocarray.nn._functional.dropout import dropout, dropout2d
from rocarray.nn._functional.linear import embedding, linear, one_hot
from rocarray.nn._functional.losses import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    huber_loss,
    l1_loss,
    mse_loss,
    smooth_l1_loss,
)
from rocarray.nn._functional.normalization import group_norm, layer_norm
from rocarray.nn._functional.padding import pad
from rocarray.nn._functional.softmax import log_softmax, softmax

__all__ = [
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "cross_entropy",
    "dropout",
    "dropout2d",
    "elu",
    "embedding",
    "gelu",
    "group_norm",
    "hardtanh",
    "huber_loss",
    "l1_loss",
    "layer_norm",
    "leaky_relu",
    "linear",
    "log_softmax",
    "logsigmoid",
    "mse_loss",
    "nll_loss",
    "one_hot",
    "pad",
    "relu",
    "relu6",
    "scaled_dot_product_attention",
    "sigmoid",
    "silu",
    "smooth_l1_loss",
    "softmax",
    "softplus",
    "tanh",
]
