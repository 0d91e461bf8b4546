"""The library for neural networks, forward and backward."""

import numpy
from numpy.lib.stride_tricks import sliding_window_view

from rocarray import nn
from rocarray._cli.selftest.comparing import same, sample
from rocarray.backends import miopen
from rocarray.nn import functional

SHAPE = (2, 4, 8, 8)


def check_convolution() -> None:
    host, weights = sample(SHAPE), sample((4, 4, 3, 3), seed=1)
    x, w = nn.Tensor(host, requires_grad=True), nn.Tensor(weights, requires_grad=True)
    y, windows = functional.conv2d(x, w), sliding_window_view(host, (3, 3), axis=(2, 3))
    expected = numpy.einsum("nchwij,ocij->nohw", windows, weights)
    same(y.detach(), expected, "forward")
    (y * y / 2).sum().backward()
    same(w.grad, numpy.einsum("nchwij,nohw->ocij", windows, expected), "the weights' gradient")
    around = sliding_window_view(numpy.pad(expected, ((0, 0), (0, 0), (2, 2), (2, 2))), (3, 3), axis=(2, 3))
    same(x.grad, numpy.einsum("nohwij,ocij->nchw", around, weights[..., ::-1, ::-1]), "the input's gradient")


def check_pooling() -> None:
    host = sample(SHAPE)
    blocks = host.reshape(2, 4, 4, 2, 4, 2)
    largest = blocks.max(axis=(3, 5), keepdims=True)
    for pool, result, gradient in (
        (functional.max_pool2d, largest.squeeze(), (blocks == largest).reshape(SHAPE)),
        (functional.avg_pool2d, blocks.mean(axis=(3, 5)), numpy.full(SHAPE, 0.25)),
    ):
        x = nn.Tensor(host, requires_grad=True)
        y = pool(x, 2)
        y.sum().backward()
        same((y.detach(), x.grad), (result, gradient.astype("float32")), pool.__name__)


def check_batch_normalization() -> None:
    host, slope, axes = sample(SHAPE), sample(SHAPE, seed=1), (0, 2, 3)
    x = nn.Tensor(host, requires_grad=True)
    y = nn.BatchNorm2d(4)(x)
    (y * slope).sum().backward()
    spread = numpy.sqrt(host.var(axis=axes, keepdims=True) + 1e-5)
    normal = (host - host.mean(axis=axes, keepdims=True)) / spread
    means = slope.mean(axis=axes, keepdims=True) + normal * (slope * normal).mean(axis=axes, keepdims=True)
    same((y.detach(), x.grad), (normal, (slope - means) / spread))


def check_convolution_without_the_library() -> None:
    with miopen.flags(operations=()):
        check_convolution()


def check_the_optional_routines() -> None:
    with miopen.flags(deterministic=True, operations=("convolution", "average_pooling", "max_pooling", "batch_norm")):
        check_convolution()
        check_pooling()
        check_batch_normalization()
