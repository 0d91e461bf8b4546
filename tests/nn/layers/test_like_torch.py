"""Every layer gives PyTorch's results and gradients from the same weights."""

import inspect

import numpy
import pytest
from support import cpu_only
from support.networks import assert_like_torch, assert_same_state, normal, twins
from support.peers import need

from rocarray import nn

later = pytest.mark.exhaustive


def layer(name, shape, *arguments, marks=(), **keywords):
    label = "-".join(map(str, [name, *arguments, *keywords])).replace(" ", "")
    return pytest.param(lambda nn: getattr(nn, name)(*arguments, **keywords), shape, id=label, marks=marks)


LAYERS = [
    layer("Linear", (5, 7), 7, 3),
    layer("Linear", (2, 5, 7), 7, 4, bias=False),
    layer("Linear", (7,), 7, 2),
    layer("Linear", (0, 7), 7, 5),
    layer("Identity", (5, 7), "ignored"),
    layer("Flatten", (2, 3, 4, 5)),
    layer("Flatten", (2, 3, 4, 5), 0, -2),
    layer("Unflatten", (2, 12), 1, (3, -1)),
    layer("LayerNorm", (5, 7), 7),
    layer("LayerNorm", (3, 5, 7), (5, 7), bias=False),
    layer("LayerNorm", (5, 7), 7, 0.1, elementwise_affine=False),
    layer("GroupNorm", (3, 6, 2, 5), 2, 6),
    layer("GroupNorm", (3, 6), 1, 6, affine=False),
    layer("Softmax", (5, 7), 1),
    layer("Softmax", (5, 7), 0),
    layer("LogSoftmax", (5, 7), -1),
    layer("Conv1d", (2, 4, 9), 4, 6, 3, 2, 1, groups=2),
    layer("Conv1d", (4, 9), 4, 2, 4, padding="same", padding_mode="circular"),
    layer("Conv2d", (2, 3, 6, 7), 3, 4, (3, 2), padding=(1, 2), dilation=(1, 2)),
    layer("Conv2d", (2, 3, 6, 7), 3, 2, 3, padding=(2, 1), padding_mode="reflect", bias=False),
    layer("Conv2d", (2, 3, 6, 7), 3, 5, 3, padding=2, padding_mode="replicate", marks=later),
    layer("Conv3d", (2, 2, 4, 5, 4), 2, 3, 2, padding="valid", marks=later),
    layer("ConvTranspose1d", (2, 4, 5), 4, 6, 3, 2, 1, 1, 2, marks=later),
    layer("ConvTranspose2d", (2, 3, 4, 5), 3, 2, 3, stride=2, dilation=2),
    layer("ConvTranspose3d", (2, 2, 3, 2, 3), 2, 2, 2, marks=later),
    layer("MaxPool1d", (2, 3, 9), 2, ceil_mode=True, marks=later),
    layer("MaxPool2d", (2, 3, 7, 8), 3, 2, 1),
    layer("MaxPool3d", (2, 2, 4, 4, 4), 2, marks=later),
    layer("AvgPool1d", (2, 3, 9), 3, 2, 1, False, False, marks=later),
    layer("AvgPool2d", (2, 3, 7, 8), 2, divisor_override=3),
    layer("AvgPool3d", (2, 2, 4, 4, 4), 2, marks=later),
    layer("AdaptiveAvgPool1d", (2, 3, 9), 4, marks=later),
    layer("AdaptiveAvgPool2d", (2, 3, 7, 8), 1),
    layer("AdaptiveAvgPool3d", (2, 2, 4, 4, 4), 2, marks=later),
    layer("AdaptiveMaxPool1d", (2, 3, 8), 4, marks=later),
    layer("AdaptiveMaxPool2d", (2, 3, 6, 8), (2, 4), marks=later),
    layer("AdaptiveMaxPool3d", (2, 2, 4, 4, 4), 2, marks=later),
]
ACTIVATIONS = [
    *(layer(name, None) for name in ("ReLU", "ReLU6", "SiLU", "GELU", "Sigmoid", "LogSigmoid", "Tanh", "Softplus")),
    layer("GELU", None, "tanh"),
    layer("LeakyReLU", None, 0.2),
    layer("ELU", None, 0.7),
    layer("Hardtanh", None, -2, 1),
    layer("Softplus", None, 2, 3),
]


@pytest.mark.parametrize(("build", "shape"), LAYERS)
def test_layer(device, build, shape):
    assert_like_torch(*twins(build), normal(*shape))


@pytest.mark.parametrize(("build", "shape"), ACTIVATIONS)
def test_activation_at_its_kinks_and_far_out(device, build, shape):
    x = numpy.concatenate([4 * normal(40), [0, 1, -2, 6, 30, -30, 200, -200]], dtype="float32")
    ours, theirs = twins(build)
    assert_like_torch(ours, theirs, x[:-4])
    assert_like_torch(ours, theirs, x)


@pytest.mark.parametrize("name", ["ReLU", "ReLU6", "LeakyReLU", "ELU", "Hardtanh", "SiLU"])
def test_a_skip_connection_sees_an_activation_in_place(name):
    def with_skip(activation):
        def run(x):
            hidden = x * 2
            return activation(hidden) + hidden

        return run

    assert_like_torch(*map(with_skip, twins(lambda nn: getattr(nn, name)(inplace=True))), 4 * normal(40))


def test_softmax_and_layer_norm_far_from_zero(device):
    assert_like_torch(*twins(lambda nn: nn.LogSoftmax(1)), normal(5, 7) + 10_000)
    assert_like_torch(*twins(lambda nn: nn.Softmax(1)), normal(5, 7) * 1000)
    assert_like_torch(*twins(lambda nn: nn.LayerNorm(8)), (normal(5, 8) * 8).round() + 4096, tolerance=1e-3)


@pytest.mark.parametrize(
    ("build", "shape"),
    [
        layer("BatchNorm1d", (6, 3), 3, momentum=None),
        layer("BatchNorm1d", (4, 3, 5), 3, affine=False),
        layer("BatchNorm2d", (4, 3, 2, 5), 3),
        layer("BatchNorm2d", (4, 3, 2, 5), 3, track_running_stats=False),
        layer("BatchNorm3d", (2, 3, 2, 2, 3), 3, 0.01, 0.5, marks=later),
    ],
)
def test_batch_norm_through_training_and_evaluation(device, build, shape):
    ours, theirs = twins(build)
    for seed, training in enumerate([True, True, False]):
        assert_like_torch(ours.train(training), theirs.train(training), 2 * normal(*shape, seed=seed) + 1)
        assert_same_state(ours, theirs)


def test_a_transposed_convolution_reaches_a_given_size(device):
    ours, theirs = twins(lambda nn: nn.ConvTranspose2d(3, 2, 3, stride=2, padding=1))
    assert_like_torch(ours, theirs, normal(2, 3, 4, 5), output_size=(2, 2, 8, 9))
    with pytest.raises(ValueError, match=r"from \[7, 9\] to \[8, 10\], not \(9, 9\)"):
        ours(normal(2, 3, 4, 5), (9, 9))


@pytest.mark.parametrize("padding", [None, -2])
def test_embedding_sums_the_gradients_of_repeated_rows(device, padding):
    assert_like_torch(*twins(lambda nn: nn.Embedding(6, 4, padding)), numpy.array([[1, 4, 1], [5, 4, 1]]))


@pytest.mark.parametrize("mode", ["constant", "reflect", "replicate", "circular"])
@pytest.mark.parametrize("widths", [(2, 1, 0, 3), (-1, 0, 4, 0)])
def test_pad(device, mode, widths):
    value = 2.5 if mode == "constant" else None
    assert_like_torch(nn.functional.pad, need("torch").nn.functional.pad, normal(2, 5, 6), widths, mode, value)


@cpu_only
def test_each_public_layer_takes_torchs_arguments_in_its_order_with_its_defaults(device):
    torch = need("torch")
    pairs = [(getattr(nn, name), getattr(torch.nn, name, None)) for name in nn.__all__]
    pairs = [(a, b) for a, b in pairs if isinstance(a, type) and issubclass(a, nn.Module) and "__init__" in dir(b)]
    assert len(pairs) > 50
    for ours, theirs in pairs:
        if ours in (nn.Sequential, nn.Module):
            continue
        wanted = inspect.signature(theirs.__init__).parameters
        for place, each in enumerate(inspect.signature(ours.__init__).parameters.values()):
            assert each.default == wanted[each.name].default, (ours, each)
            assert each.kind is each.KEYWORD_ONLY or list(wanted)[place] == each.name, (ours, each)
