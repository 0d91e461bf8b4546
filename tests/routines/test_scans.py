"""Running sums and products."""

import numpy
import pytest
from support import ALL_DTYPES, ALL_LAYOUTS, ONE_OF_EACH_KIND, assert_same, cpu_and_one_gpu, cpu_only, like_numpy

import rocarray

pytestmark = pytest.mark.every_gpu

# Around the lengths at which a scan changes its strategy, or takes another tile or chunk.
SHAPES = [(1,), (64,), (65,), (2047,), (2049,), (70_001,), (300, 5), (5, 300), (3, 4100, 2), (2, 333, 17), (131, 600)]


@like_numpy(shape=SHAPES, raises=False)
def test_cumsum_along_every_axis(xp, sample, shape):
    array = sample(shape, "int64")
    return [xp.cumsum(array, axis) for axis in range(len(shape)) if array.size // shape[axis] < 40 or axis == 0]


@cpu_and_one_gpu
@like_numpy(layouts=ALL_LAYOUTS, raises=False)
def test_layouts(xp, sample):
    array = sample((3, 70, 4), "int64")
    return [array.cumsum(axis) for axis in (None, 0, 1, -1)], array.transpose(1, 2, 0).cumsum(0)


def small_whole_numbers(sample, dtype):
    """Values whose sums are exact in any order."""
    return sample((3, 150), "int8", low=-2, high=3).astype(dtype)


@cpu_and_one_gpu
@like_numpy(dtypes=ONE_OF_EACH_KIND, raises=False)
def test_each_kind(xp, sample, dtype):
    return xp.cumsum(small_whole_numbers(sample, dtype), 1)


@pytest.mark.exhaustive
@cpu_and_one_gpu
@like_numpy(dtypes=ALL_DTYPES, raises=False, signed_zeros=False)
def test_every_dtype(xp, sample, dtype):
    array = small_whole_numbers(sample, dtype)
    return xp.cumsum(array, 1), xp.cumprod(array, 0)


def test_random_shapes_match_numpy(device):
    random = numpy.random.default_rng(7)
    for _ in range(15):
        shape = random.permutation([random.integers(1, 4), random.integers(1, 25), random.integers(1, 200)])
        values, axis = random.integers(-(2**62), 2**62, shape), int(random.integers(3))
        assert_same(rocarray.cumsum(rocarray.asarray(values), axis), values.cumsum(axis))


def test_a_long_float32_sum_keeps_its_accuracy(device):
    values = numpy.random.default_rng(0).random(140_000, "float32")
    assert_same(rocarray.cumsum(rocarray.asarray(values)), values.cumsum(dtype="d").astype("f"), ulp=1)


@like_numpy(raises=False)
def test_negative_zeros_infinities_and_nan_are_carried(xp):
    values = numpy.full(5000, -0.0)
    values[[2500, 4000, 4500]] = 1, numpy.inf, -numpy.inf
    return xp.cumsum(xp.asarray(values))


@like_numpy(rtol=1e-12, raises=False)
def test_cumprod(xp, sample):
    return sample(3000, low=0.9, high=1.1).cumprod()


@cpu_only
@like_numpy(raises=False)
def test_a_product_on_the_cpu_stays_zero_before_huge_factors(xp):
    return xp.cumprod(xp.asarray(numpy.r_[0, numpy.full(200_000, 1e10)]))


@cpu_and_one_gpu
@like_numpy(name=["nancumsum", "nancumprod"], raises=False)
def test_nan_is_skipped(xp, name):
    array = xp.asarray([[numpy.nan, 2, 3], [4, numpy.nan, numpy.inf]])
    return getattr(xp, name)(array), getattr(xp, name)(array, axis=0), getattr(xp, name)([1, 2, 3])


@cpu_and_one_gpu
@like_numpy(shape=[(), (0,), (3, 0), (0, 3)], axis=[None, 0, -1, 2, 1.0])
def test_empty_and_0d(xp, sample, shape, axis):
    return xp.cumsum(sample(shape, "int64"), axis)


@cpu_and_one_gpu
@like_numpy(raises=False)
def test_dtype_and_out(xp, sample):
    array, wide, host = sample((4, 6), "int64"), xp.zeros((6, 4)).T, numpy.zeros(24, "int64")
    assert xp.cumsum(array, 0, out=wide) is wide and xp.cumsum(array, out=host) is host
    wrapped = xp.cumsum(array, 1, "int8")
    xp.cumsum(array[::-1], 0, out=array)
    return wide, host, wrapped, array


@cpu_only
@like_numpy(shape=[(5,), (2, 3)], raises=ValueError)
def test_out_of_the_wrong_shape(xp, shape):
    return xp.cumsum(xp.ones((2, 3)), out=xp.zeros(shape))


@pytest.mark.skipif(not hasattr(numpy, "cumulative_sum"), reason="new in NumPy 2.1")
@cpu_only
@like_numpy(
    name=["cumulative_sum", "cumulative_prod"], shape=[(), (0,), (3, 4)], axis=[None, -1], initial=[False, True]
)
def test_the_array_api_forms(xp, sample, name, shape, axis, initial):
    array, function = sample(shape, "int64"), getattr(xp, name)
    result = function(array, axis=axis, include_initial=initial)
    return result, function(array, axis=axis, include_initial=initial, out=xp.full(result.shape, 7))


@cpu_and_one_gpu
def test_a_graph_replays_a_scan_and_a_sort(device):
    array = rocarray.asarray([3, 1, 2])
    graph = rocarray.rocm.Graph()
    with graph.capture():
        result = rocarray.sort(array).cumsum()
    array[...] = [30, 10, 20]
    graph.replay()
    assert result.tolist() == [10, 30, 60]


@like_numpy(
    shape=[(11, 65), (3, 2048, 3), (3, 4096), (1, 70_001), (40, 4097), (1, 5000, 33), (2, 257, 700), (2, 9000, 3)],
    raises=False,
)
def test_lines_of_several_tiles_and_chunks(xp, sample, shape):
    array = sample(shape, "int8")
    return array.cumsum(1), array.astype("float32").cumsum(1), xp.maximum.accumulate(array.cumsum(1, "int16"), 1)
