"""`pad`, in all its modes."""

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, like_numpy
from support.fusion import fused_launches

import rocarray

pytestmark = cpu_and_one_gpu

COPYING = ["constant", "edge", "wrap", "reflect", "symmetric"]


@like_numpy(["int16", "float64"], ["F"], raises=False, ulp=2, atol=1e-15, mode=[*COPYING, "maximum", "minimum", "mean"])
def test_modes(xp, sample, mode):
    a = sample((3, 4))
    return [xp.pad(a, width, mode) for width in (0, 2, (1, 0), [[1], [2]], ((9, 1), (0, 14)))]


@like_numpy(
    ["int16", "float64"],
    raises=False,
    atol=1e-14,
    options=[
        {"constant_values": ((1, 2), (3, 4.5))},
        {"mode": "linear_ramp", "end_values": (5, -3)},
        {"mode": "mean", "stat_length": ((1, 2), (9, 3))},
        {"mode": "median", "stat_length": 2},
        {"mode": "reflect", "reflect_type": "odd"},
        {"mode": "symmetric", "reflect_type": "odd"},
    ],
)
def test_options(xp, sample, options):
    return xp.pad(sample((3, 4)), ((2, 7), (9, 1)), **options)


@cpu_only
@pytest.mark.parametrize("mode", COPYING)
def test_random_shapes_and_widths(device, mode):
    random = numpy.random.default_rng(11)
    for _ in range(60):
        rank = random.integers(1, 5)
        a, widths = random.random(random.integers(1, 5, rank)), random.integers(0, random.choice([2, 4, 12]), (rank, 2))
        odd = {"reflect_type": "odd"} if mode in COPYING[3:] and random.random() < 0.3 else {}
        assert_same(rocarray.pad(a, widths, mode, **odd), numpy.pad(a, widths, mode, **odd))


@like_numpy(raises=False)
def test_empty_arrays_scalars_and_device_arguments(xp, sample):
    a = sample((2, 3))
    unusual = xp.pad(sample((0, 2)), 1), xp.pad(sample((0, 2)), ((0, 0), (1, 2)), "wrap"), xp.pad(sample(()), 2)
    return unusual, xp.pad(a, xp.array([1, 2]), constant_values=a.max()), xp.pad(a, 1, "empty")[1:-1, 1:-1]


def test_widths_by_axis():
    assert rocarray.pad([[1]], {-1: (1, 2)}).tolist() == [[0, 1, 0, 0]]


@pytest.mark.filterwarnings("ignore:pad calls a function")
@like_numpy(raises=False)
def test_a_function_as_the_mode(xp, sample):
    def mark(vector, widths, axis, options):
        vector[: widths[0]] = options["value"] + axis

    return xp.pad(sample((2, 3)), (2, 1), mark, value=5)


@pytest.mark.parametrize("mode", ["constant", "reflect"])
def test_padding_is_one_kernel(device, mode):
    host = numpy.arange(30.0).reshape(5, 6)
    a = rocarray.array(host)
    result, kernels = fused_launches(lambda: rocarray.pad(a, 2, mode))
    assert_same(result, numpy.pad(host, 2, mode))
    assert len(kernels) == 1


@cpu_only
@like_numpy(
    raises=True,
    arguments=[
        ((2, 2), -1, {}),
        ((2, 2), 1.5, {}),
        ((2, 2), (1, 2, 3), {}),
        ((2, 2), 1, {"mode": "mirror"}),
        ((2, 2), 1, {"mode": "edge", "constant_values": 1}),
        ((2, 2), 1, {"mode": "maximum", "stat_length": 0}),
        ((0, 2), 1, {"mode": "wrap"}),
    ],
)
def test_bad_arguments(xp, sample, arguments):
    shape, width, options = arguments
    return xp.pad(sample(shape), width, **options)
