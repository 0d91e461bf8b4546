"""Convolutions and their transposes give PyTorch's values and gradients, by the library and as matrix products."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only
from support.image_layers import (
    assert_close,
    assert_derivatives,
    channels_last,
    function,
    like_torch,
    misaligned,
    normal,
    on_every_device,
    scattered,
)
from support.tiers import tiers

import rocarray
from rocarray import nn
from rocarray._core.dnn import columns
from rocarray.backends import miopen

pytestmark = [pytest.mark.usefixtures("device"), cpu_and_one_gpu]

CASES = [
    ("conv1d", (2, 4, 11), (6, 2, 3), dict(stride=2, padding=3, dilation=2, groups=2)),
    ("conv1d", (3, 9), (2, 3, 4), dict(padding="same")),
    ("conv2d", (2, 3, 7, 8), (4, 3, 3, 2), dict(padding="valid")),
    ("conv2d", (3, 4, 9, 8), (6, 2, 3, 2), dict(stride=(2, 3), padding=(1, 2), dilation=(2, 1), groups=2)),
    ("conv2d", (2, 4, 6, 6), (8, 1, 3, 3), dict(padding=1, groups=4)),
    ("conv2d", (2, 5, 4, 4), (3, 5, 1, 1), dict(stride=2)),
    ("conv2d", (3, 6, 5), (2, 3, 2, 4), dict(padding="same", dilation=(3, 1))),
    ("conv3d", (2, 4, 5, 6, 4), (2, 2, 2, 3, 1), dict(stride=(1, 2, 2), padding=(1, 0, 1), dilation=2, groups=2)),
    ("conv_transpose1d", (2, 4, 5), (4, 3, 3), dict(stride=3, padding=1, output_padding=2, groups=2)),
    ("conv_transpose2d", (2, 3, 4, 5), (3, 2, 3, 2), dict(stride=(2, 1), padding=(1, 0), output_padding=(1, 0))),
    ("conv_transpose2d", (2, 3, 4), (2, 2, 2, 3), dict(dilation=3, output_padding=(2, 1))),
    ("conv_transpose3d", (2, 2, 3, 2, 4), (2, 3, 2, 2, 3), dict(stride=2, padding=(0, 0, 1), output_padding=1)),
]


def operands(name, x_shape, w_shape, options, dtype="float32"):
    filters = w_shape[1] * options.get("groups", 1) if "transpose" in name else w_shape[0]
    return [normal(*shape, dtype=dtype) for shape in (x_shape, w_shape, (filters,))]


@on_every_device
@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_agrees_with_pytorch(case):
    like_torch(case[0], *operands(*case), **case[3])


@pytest.mark.parametrize(
    "case", tiers([[*case] for case in CASES], [[*CASES[3]], [*CASES[10]]]), ids=lambda case: case[0]
)
def test_float64_agrees_with_finite_differences(case):
    assert_derivatives(lambda *arrays: function(case[0])(*arrays, **case[3]), *operands(*case, "float64"))


@pytest.mark.parametrize("dtype", tiers(["float16", "bfloat16", "float64"]))
@pytest.mark.parametrize("case", [CASES[3], CASES[9]], ids=lambda case: case[0])
def test_other_types(case, dtype):
    like_torch(case[0], *operands(*case, dtype)[:2], **case[3])


@pytest.mark.parametrize("place", tiers([channels_last, misaligned, scattered], [channels_last, misaligned]))
@pytest.mark.parametrize("case", [CASES[3], CASES[4], CASES[5], CASES[7], CASES[9]], ids=lambda case: case[0])
def test_the_result_has_its_channels_last_only_if_the_input_has(case, place):
    result = like_torch(case[0], *operands(*case)[:2], place=place, **case[3])
    assert (result.strides[1] == result.itemsize) == (place is channels_last)


@pytest.mark.parametrize(("channels", "filters"), [(1, 4), (4, 1)])
def test_one_channel_has_no_layout_of_its_own(channels, filters):
    x, w = normal(2, channels, 5, 6), normal(filters, channels, 3, 3)
    expected = function("conv2d")(x.astype("d"), w.astype("d")).get()
    assert_close(function("conv2d")(channels_last(x), channels_last(w)), expected)


@pytest.mark.parametrize("enabled", [True, pytest.param(False, marks=pytest.mark.exhaustive)])
def test_random_geometries(enabled):
    random = numpy.random.default_rng(7)
    for _ in range(25):
        rank, groups, batch, depth, filters = random.integers(1, 4, 5).tolist()
        taps, stride, dilation, padding, spare = random.integers(1, 4, (5, rank))
        options = dict(
            stride=stride.tolist(), padding=(padding - 1).tolist(), dilation=dilation.tolist(), groups=groups
        )
        x = normal(batch, groups * depth, *(dilation * (taps - 1) + spare + 2))
        with miopen.flags(enabled=enabled):
            like_torch(f"conv{rank}d", x, normal(groups * filters, depth, *taps), **options)
            options |= dict(padding=(padding // 2).tolist(), output_padding=(spare % stride).tolist())
            like_torch(f"conv_transpose{rank}d", x, normal(groups * depth, filters, *taps), **options)


def test_a_batch_whose_columns_would_be_too_large_is_cut(monkeypatch):
    monkeypatch.setattr(columns, "HOST_BYTES", 5000)
    monkeypatch.setattr(columns, "GPU_BYTES", 5000)
    with miopen.flags(enabled=False):
        like_torch("conv2d", normal(5, 2, 6, 6), normal(3, 2, 3, 3))


@cpu_only
def test_a_row_longer_than_one_task_takes():
    like_torch("conv1d", normal(1, 1, 2500), normal(2, 1, 5), stride=3, padding=2)


@pytest.mark.parametrize("name", ["conv2d", "conv_transpose2d"])
def test_an_empty_batch_has_a_gradient_of_zero(name):
    x, w = (nn.Tensor(normal(*shape), requires_grad=True) for shape in [(0, 2, 5, 5), (2, 2, 3, 3)])
    y = function(name)(x, w)
    assert y.shape == (0, 2, *[3 if name == "conv2d" else 7] * 2)
    y.backward(rocarray.ones(y.shape, "f"))
    assert x.grad.shape == x.shape and w.grad.get().tolist() == numpy.zeros(w.shape).tolist()


def test_with_no_channels_the_result_is_the_bias():
    y = function("conv1d")(normal(1, 0, 3), normal(2, 0, 2), numpy.float32([1, 2]))
    assert type(y) is rocarray.ndarray and y.tolist() == [[[1, 1], [2, 2]]]


def test_autocast_narrows_the_operands_and_not_their_gradients(device):
    x, w = (nn.Tensor(normal(*shape), requires_grad=True) for shape in [(2, 3, 6, 6), (4, 3, 3, 3)])
    with rocarray.amp.autocast(device.kind, dtype=numpy.float16):
        y = function("conv2d")(x, w)
    y.backward(rocarray.ones(y.shape, "e"))
    assert (y.dtype, x.grad.dtype, w.grad.dtype) == ("e", "f", "f")
    assert_close(y, function("conv2d")(x.get().astype("d"), w.get().astype("d")).get())


def test_a_weight_that_changes_before_the_backward_pass_is_noticed():
    x, w = nn.Tensor(normal(1, 1, 4), requires_grad=True), rocarray.asarray(normal(1, 1, 2))
    y = function("conv1d")(x, w)
    w += 1
    with pytest.raises(RuntimeError, match="in place"):
        y.backward(rocarray.ones(y.shape, "f"))


@cpu_only
@pytest.mark.parametrize(
    ("name", "changes", "error", "message"),
    [
        ("conv2d", dict(input=normal(5, 5)), ValueError, "must have 4 axes, or 3 without a batch"),
        ("conv2d", dict(input=normal(1, 3, 5, 5)), ValueError, "takes 4 channels.* has 3"),
        ("conv2d", dict(input=normal(1, 4, 0, 5)), ValueError, "empty images"),
        ("conv2d", dict(input=numpy.ones((1, 4, 5, 5), int)), TypeError, "input must have a floating-point type"),
        (
            "conv2d",
            dict(weight=normal(4, 4, 3, 3, dtype="d")),
            TypeError,
            "input is float32, but the weight is float64",
        ),
        ("conv2d", dict(weight=normal(4, 4, 3)), ValueError, "weight must have 4 axes"),
        ("conv2d", dict(weight=None), TypeError, "weight must be an array"),
        ("conv2d", dict(bias=normal(3)), ValueError, r"bias must have the shape \(4,\)"),
        ("conv2d", dict(groups=3), ValueError, "3 groups do not divide"),
        ("conv2d", dict(stride=0), ValueError, "stride must be at least 1"),
        ("conv2d", dict(stride=1.5), TypeError, "stride must be an integer"),
        ("conv2d", dict(padding=(1, 1, 1)), ValueError, "one for each of 2 axes"),
        ("conv2d", dict(padding="full"), ValueError, "'valid', 'same' or integers"),
        ("conv2d", dict(padding="same", stride=2), ValueError, "needs a stride of 1"),
        ("conv2d", dict(dilation=3), ValueError, r"covers \(7, 7\), which is more than"),
        ("conv_transpose2d", dict(output_padding=1), ValueError, "output_padding .* must be less than"),
        ("conv_transpose2d", dict(padding=4), ValueError, "leaves nothing"),
    ],
)
def test_bad_arguments_are_named(name, changes, error, message):
    with pytest.raises(error, match=f"{name}: .*{message}"):
        function(name)(**{"input": normal(1, 4, 5, 5), "weight": normal(4, 4, 3, 3), **changes})


def test_arrays_on_two_devices_are_refused(gpu):
    with pytest.raises(ValueError, match=f"weight is on cpu, but the input is on {gpu}"):
        function("conv1d")(rocarray.asarray(normal(1, 1, 4)), rocarray.asarray(normal(1, 1, 2), device="cpu"))
