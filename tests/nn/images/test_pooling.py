"""Pooling gives PyTorch's values, indices and gradients, by our kernels and by the library."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only
from support.image_layers import (
    assert_derivatives,
    channels_last,
    function,
    kernel_names,
    like_torch,
    normal,
    on_every_device,
    scattered,
)
from support.tiers import tiers

import rocarray
from rocarray import nn
from rocarray._core.dnn import pooling
from rocarray._core.dnn.settings import OPERATIONS
from rocarray.backends import miopen

pytestmark = [pytest.mark.usefixtures("device"), cpu_and_one_gpu]

CASES = [
    ("max_pool1d", (2, 3, 11), dict(kernel_size=3, stride=2, padding=1)),
    ("max_pool2d", (2, 3, 9, 8), dict(kernel_size=3, stride=2, padding=1)),
    ("max_pool2d", (3, 20, 21), dict(kernel_size=2)),
    ("max_pool2d", (2, 3, 9, 8), dict(kernel_size=(3, 2), stride=2, dilation=2, ceil_mode=True, return_indices=True)),
    ("max_pool3d", (2, 2, 5, 6, 7), dict(kernel_size=(2, 3, 2), stride=(1, 2, 3), padding=(1, 1, 0))),
    ("avg_pool1d", (3, 10), dict(kernel_size=4, stride=3, padding=2, ceil_mode=True)),
    ("avg_pool2d", (2, 3, 9, 8), dict(kernel_size=3, stride=2, padding=1)),
    ("avg_pool2d", (2, 3, 9, 8), dict(kernel_size=3, stride=2, padding=1, count_include_pad=False)),
    ("avg_pool2d", (2, 3, 9, 8), dict(kernel_size=3, stride=2, padding=1, ceil_mode=True)),
    ("avg_pool2d", (2, 3, 9, 8), dict(kernel_size=2, divisor_override=-3)),
    ("avg_pool3d", (2, 2, 5, 6, 7), dict(kernel_size=(2, 3, 2), stride=2, padding=1, count_include_pad=False)),
    ("adaptive_max_pool1d", (2, 3, 11), dict(output_size=4, return_indices=True)),
    ("adaptive_max_pool2d", (2, 3, 9, 5), dict(output_size=(4, 7))),
    ("adaptive_avg_pool1d", (3, 11), dict(output_size=4)),
    ("adaptive_avg_pool2d", (2, 3, 9, 8), dict(output_size=(None, 3))),
    ("adaptive_avg_pool2d", (2, 3, 9, 8), dict(output_size=1)),
    ("adaptive_max_pool3d", (2, 2, 5, 6, 7), dict(output_size=(2, 4, 3), return_indices=True)),
    ("adaptive_avg_pool3d", (2, 5, 6, 7), dict(output_size=3)),
]


@on_every_device
@pytest.mark.parametrize(("name", "shape", "options"), tiers(CASES, CASES[:16]))
def test_agrees_with_pytorch(either_way, name, shape, options):
    like_torch(name, normal(*shape), **options)


@pytest.mark.parametrize(("name", "shape", "options"), tiers(CASES, [CASES[1], CASES[7]]))
def test_float64_agrees_with_finite_differences(name, shape, options):
    options = {key: value for key, value in options.items() if key != "return_indices"}
    assert_derivatives(lambda x: function(name)(x, **options), normal(*shape, dtype="d"))


@pytest.mark.parametrize("dtype", tiers(["float16", "bfloat16", "float64"]))
@pytest.mark.parametrize(("name", "shape", "options"), [CASES[1], CASES[7]])
def test_other_types(either_way, name, shape, options, dtype):
    distinct = numpy.random.default_rng(0).permutation(numpy.prod(shape[1:])).reshape(1, *shape[1:]) - 100
    like_torch(name, distinct.astype(normal(dtype=dtype).dtype), **options)


@pytest.mark.parametrize("place", [channels_last, scattered])
@pytest.mark.parametrize(("name", "shape", "options"), [CASES[k] for k in (0, 3, 4, 6, 12)])
def test_other_layouts(either_way, name, shape, options, place):
    result = like_torch(name, normal(*shape), place=place, **options)
    assert (result.strides[1] == result.itemsize) == (place is channels_last)


@pytest.mark.exhaustive
def test_random_geometries(either_way):
    random = numpy.random.default_rng(3)
    for _ in range(40):
        rank = int(random.integers(2, 4))
        size, stride, dilation, spare = random.integers(1, 5, (4, rank))
        padding, (ceil_mode, counts) = random.integers(0, size // 2 + 1), random.integers(0, 2, 2).astype(bool).tolist()
        x = normal(2, 2, *(dilation * (size - 1) + spare))
        options = dict(kernel_size=size.tolist(), stride=stride.tolist(), padding=padding.tolist(), ceil_mode=ceil_mode)
        like_torch(f"max_pool{rank}d", x, dilation=dilation.tolist(), **options)
        like_torch(f"avg_pool{rank}d", x, count_include_pad=counts, **options)
        like_torch(f"adaptive_avg_pool{rank}d", x, output_size=(2 * stride).tolist())


def test_nan_wins_and_the_first_of_equals_gets_the_gradient():
    x = numpy.float32([[[1, numpy.nan, 5, 5, -numpy.inf, -numpy.inf]]])
    result = like_torch("max_pool1d", x, kernel_size=2)
    numpy.testing.assert_array_equal(result.get(), [[[numpy.nan, 5, -numpy.inf]]])


@pytest.mark.exhaustive
def test_indices_of_64_bits(monkeypatch):
    monkeypatch.setattr(pooling, "SHORT_INDICES", 0)
    for name, shape, options in (CASES[3], CASES[8]):
        like_torch(name, normal(*shape), **options)


def test_the_settings_say_who_pools(gpu):
    x = rocarray.asarray(normal(2, 3, 8, 8))
    for operations, names in [((), ["average_pool", "max_pool"]), (OPERATIONS, ["pooling"] * 2)]:
        with miopen.flags(operations=operations):
            assert sorted(kernel_names(lambda: (function("max_pool2d")(x, 2), function("avg_pool2d")(x, 2)))) == names


def test_the_gradient_needs_no_library_that_the_result_came_from(gpu):
    def switched_off_between(lookup, x):
        with miopen.flags(operations=OPERATIONS):
            return lookup("max_pool2d")(x, 3, 2)

    with miopen.flags(enabled=True, operations=()):
        like_torch(switched_off_between, normal(2, 3, 9, 8))


@pytest.mark.parametrize(
    ("name", "shape", "size"), [("max_pool2d", (0, 3, 4, 4), 2), ("adaptive_avg_pool2d", (2, 3, 4, 4), 0)]
)
def test_an_empty_result(name, shape, size):
    x = nn.Tensor(normal(*shape), requires_grad=True)
    y = function(name)(x, size)
    assert y.shape == (*shape[:2], size, size)
    y.backward(rocarray.ones(y.shape, "f"))
    numpy.testing.assert_array_equal(x.grad.get(), numpy.zeros(shape, "f"), strict=True)


@cpu_only
@pytest.mark.parametrize(
    ("name", "arguments", "error", "message"),
    [
        ("max_pool3d", (2,), ValueError, "must have 5 axes"),
        ("max_pool2d", (0,), ValueError, "kernel_size must be at least 1"),
        ("max_pool2d", (2, 1, 2), ValueError, "at most half"),
        ("max_pool2d", (6,), ValueError, r"no window of \(6, 6\) fits"),
        ("max_pool2d", (2, 2**70), ValueError, "stride is too large"),
        ("avg_pool2d", (2, 2, 0, False, True, 0), ValueError, "divisor_override must not be 0"),
        ("adaptive_avg_pool2d", ("2",), TypeError, "output_size must be an integer"),
    ],
)
def test_bad_arguments_are_named(name, arguments, error, message):
    with pytest.raises(error, match=f"{name}: .*{message}"):
        function(name)(normal(2, 5, 5), *arguments)
