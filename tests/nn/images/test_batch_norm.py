"""Batch normalization gives PyTorch's values, gradients and running statistics, and fuses with what follows."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only
from support.fusion import fused
from support.image_layers import (
    assert_close,
    assert_derivatives,
    channels_last,
    function,
    kernel_names,
    like_torch,
    normal,
    on_every_device,
    scattered,
)
from support.peers import need
from support.tiers import tiers

import rocarray
from rocarray import nn

pytestmark = [pytest.mark.usefixtures("device"), cpu_and_one_gpu]

batch_norm = function("batch_norm")
MEAN, VARIANCE = numpy.array([0.5, -1, 2]), numpy.array([0.25, 1, 3])


def in_training(lookup, x, *parameters):
    return lookup("batch_norm")(x, None, None, *parameters, training=True, eps=1e-3)


def in_evaluation(lookup, x, *parameters):
    statistics = (MEAN, VARIANCE) if lookup is function else map(need("torch").tensor, (MEAN, VARIANCE))
    return lookup("batch_norm")(x, *statistics, *parameters)


def parameters(dtype="float32"):
    return normal(3, dtype=dtype), normal(3, dtype=dtype, seed=5)


@pytest.mark.parametrize("call", [in_training, in_evaluation])
@pytest.mark.parametrize("shape", tiers([[4, 3, 5, 6], [7, 3], [4, 3, 5], [1, 3, 5, 6], [2, 3, 2, 3, 4]]))
def test_agrees_with_pytorch(either_way, call, shape):
    like_torch(call, 2 * normal(*shape) + 1, *parameters())


@pytest.mark.parametrize("count", [0, 1])
def test_without_a_weight_or_a_bias(either_way, count):
    like_torch(in_training, normal(4, 3, 5, 6), *parameters()[:count])


@pytest.mark.parametrize("dtype", tiers(["float16", "bfloat16"]))
def test_halves_take_float32_parameters_and_keep_their_type(either_way, dtype):
    like_torch(in_training, normal(4, 3, 5, 6, dtype=dtype), *parameters())


@pytest.mark.exhaustive
@pytest.mark.parametrize("call", [in_training, in_evaluation])
@pytest.mark.parametrize("dtype", ["float16", "float64"])
def test_parameters_of_the_inputs_type(either_way, call, dtype):
    like_torch(call, normal(4, 3, 5, 6, dtype=dtype), *parameters(dtype))


@pytest.mark.exhaustive
@pytest.mark.parametrize("call", [in_training, in_evaluation])
def test_float64_agrees_with_finite_differences(call):
    assert_derivatives(lambda *arrays: call(function, *arrays), normal(4, 3, 5, 6, dtype="d"), *parameters("d"))


@pytest.mark.parametrize("place", tiers([channels_last, scattered]))
@pytest.mark.parametrize("call", tiers([in_evaluation, in_training]))
def test_other_layouts(either_way, call, place):
    result = like_torch(call, normal(4, 3, 5, 6), *parameters(), place=place)
    assert (result.strides[1] == result.itemsize) == (place is channels_last)


@on_every_device
def test_running_statistics_follow_pytorchs(either_way):
    torch = need("torch")
    ours = [rocarray.asarray(each, "f") for each in (MEAN, VARIANCE)]
    theirs = [torch.tensor(each) for each in (MEAN, VARIANCE)]
    for step in range(3):
        x = normal(4, 3, 5, 6, seed=step) + step
        batch_norm(x, *ours, training=True, momentum=0.3)
        torch.nn.functional.batch_norm(torch.tensor(x.astype("d")), *theirs, training=True, momentum=0.3)
    for mine, other in zip(ours, theirs, strict=True):
        assert_close(mine, other)


def test_a_mean_far_from_zero_does_not_cancel_the_variance():
    x = normal(4, 3, 5, 6) + 4096
    variance = rocarray.ones(3, "f")
    batch_norm(x, rocarray.zeros(3, "f"), variance, training=True, momentum=1)
    assert_close(variance, x.astype("d").var((0, 2, 3), ddof=1))


def test_an_empty_batch_leaves_the_running_statistics():
    mean, variance = rocarray.asarray(MEAN, "f"), rocarray.asarray(VARIANCE, "f")
    weight = nn.Tensor(normal(3), requires_grad=True)
    y = batch_norm(normal(0, 3, 4), mean, variance, weight, training=True)
    y.backward(rocarray.ones((0, 3, 4), "f"))
    assert (mean.tolist(), variance.tolist(), weight.grad.tolist()) == (MEAN.tolist(), VARIANCE.tolist(), [0, 0, 0])


@pytest.mark.parametrize("dtype", tiers(["float32", "float16"]))
def test_in_evaluation_the_bias_the_normalization_and_the_activation_are_one_kernel(dtype):
    x, w, bias = (rocarray.asarray(normal(*shape, dtype=dtype)) for shape in [(2, 4, 8, 8), (3, 4, 3, 3), (3,)])
    vectors = [rocarray.asarray(each, "f") for each in (MEAN, VARIANCE, *parameters())]
    convolve = function("conv2d")
    with fused():
        convolve(x, w)  # the search
        alone = kernel_names(lambda: convolve(x, w))
        whole = kernel_names(lambda: rocarray.maximum(batch_norm(convolve(x, w, bias), *vectors), 0))
    if x.device.kind == "cpu":  # where the convolution ends in a copy, which the rest may join
        assert len(whole) <= len(alone) + 1
    else:
        assert alone == ["convolution"] and len(whole) == 2 and "convolution" in whole


@cpu_only
@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        (dict(input=normal(3)), ValueError, "must have a batch and channels"),
        (dict(input=normal(1, 3, 1)), ValueError, "more than one value for each channel"),
        (dict(weight=normal(4)), ValueError, r"3 channels, but weight has the shape \(4,\)"),
        (dict(running_var=None), ValueError, "give both"),
        (dict(running_mean=None, running_var=None, training=False), ValueError, "give both"),
        (dict(running_var=VARIANCE), TypeError, "must be rocarray's arrays"),
        (dict(eps=-1), ValueError, "eps must not be negative"),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(changes, error, message):
    mean, variance = rocarray.asarray(MEAN), rocarray.asarray(VARIANCE)
    with pytest.raises(error, match=f"batch_norm: .*{message}"):
        batch_norm(**dict(input=normal(2, 3, 4), running_mean=mean, running_var=variance, training=True) | changes)
    assert (mean.tolist(), variance.tolist()) == (MEAN.tolist(), VARIANCE.tolist())
