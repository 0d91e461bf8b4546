"""Sorting, partitioning and searching."""

import numpy
import pytest
from support import ALL_DTYPES, ALL_LAYOUTS, Sampler, assert_same, cpu_and_one_gpu, cpu_only, like_numpy, one_gpu

import rocarray
from rocarray._core.primitives import host_sort

pytestmark = pytest.mark.every_gpu

# Rows that share a tile, fill one, and need several.
SHAPES = [(1,), (2,), (300, 3), (70, 9), (5, 1000), (2048,), (2049,), (2, 4097), (10_241,)]


@like_numpy(dtypes=["float32", "float64"], shape=SHAPES, raises=False)
def test_a_stable_sort_of_each_length(xp, sample, shape):
    array = sample(shape, special=True)
    return xp.sort(array, kind="stable"), xp.argsort(array, stable=True)


@cpu_and_one_gpu
@like_numpy(dtypes=["bool", "int8", "uint64", "float16", "complex128"], raises=False)
def test_the_order_of_special_values(xp, sample):
    array = sample(2500, special=True)
    ordered = xp.sort(array, kind="stable")
    return ordered, xp.argsort(array, kind="stable"), ordered.searchsorted(array), ordered.searchsorted(array, "right")


@pytest.mark.exhaustive
@cpu_and_one_gpu
@like_numpy(dtypes=ALL_DTYPES, raises=False)
def test_every_dtype(xp, sample):
    array = sample((3, 700), special=True)
    ordered = xp.sort(array, None, "stable")
    return ordered, xp.argsort(array, kind="stable"), xp.searchsorted(ordered, array)


def test_random_shapes_and_orders_match_numpy(device):
    random = numpy.random.default_rng(3)
    for trial in range(8):
        values = random.integers(0, random.choice([2, 50, 10**6]), (random.integers(1, 3), random.integers(1, 7000)))
        values = (values, numpy.sort(values), numpy.sort(values)[:, ::-1])[trial % 3].astype("float32")
        assert_same(rocarray.argsort(rocarray.asarray(values), stable=True), values.argsort(stable=True))


@cpu_and_one_gpu
@like_numpy(layouts=ALL_LAYOUTS, axis=[None, 0, 1, -1], raises=False)
def test_axes_and_layouts(xp, sample, axis):
    array = sample((4, 11, 3), "float32")
    return xp.sort(array, axis), xp.argsort(array, axis), array


@cpu_and_one_gpu
@like_numpy(name=["sort", "argsort"], shape=[(), (0,), (0, 3), (3, 0)], axis=[None, -1, 2])
def test_empty_and_0d(xp, sample, name, shape, axis):
    return getattr(xp, name)(sample(shape, "float32"), axis)


@cpu_and_one_gpu
@like_numpy(raises=False)
def test_sorting_a_view_in_place(xp, sample):
    array = sample((6, 8), "float32")
    array[::2, ::-1].sort()
    array[1].partition(range(8))
    return array


@cpu_only
@like_numpy(keywords=[{"kind": "bogo"}, {"kind": 1}, {"kind": "stable", "stable": True}, {"order": "x"}], raises=True)
def test_sort_refuses(xp, keywords):
    return xp.sort(xp.ones(3), **keywords)


@cpu_only
@like_numpy(dtypes=["bool", "int8", "uint16", "int32", "float32", "complex64"], raises=False)
def test_sort_complex(xp, sample):
    return xp.sort_complex(sample((2, 9)))


@cpu_and_one_gpu
@like_numpy(shape=[(), (0,), (50,), (4, 30)], axis=[0, -1, 2])
def test_lexsort(xp, sample, shape, axis):
    keys = [sample(shape, "int8", low=0, high=3), sample(shape, "float32", special=True), sample(shape, bool)]
    return xp.lexsort(keys, axis), xp.lexsort(sample((2, *shape), "int8", low=0, high=3), axis)


@cpu_only
@like_numpy(keys=[(), 3, ([1, 2], [1, 2, 3])], raises=True)
def test_lexsort_refuses(xp, keys):
    return xp.lexsort(keys)


@cpu_and_one_gpu
@pytest.mark.parametrize(("kth", "axis"), [(0, 0), (-2, 1), ([3, 40, 17], 1), (100, None)])
def test_a_partition_has_the_kth_in_place_and_nothing_larger_before_it(device, kth, axis):
    values = numpy.random.default_rng(1).integers(0, 30, (5, 60)).astype("float32")
    array, ordered = rocarray.asarray(values), numpy.sort(values, axis)
    indices = rocarray.argpartition(array, kth, axis).get()
    assert (numpy.diff(numpy.sort(indices, axis), axis=axis or 0) == 1).all()
    for result in (rocarray.partition(array, kth, axis).get(), numpy.take_along_axis(values, indices, axis)):
        assert_same(numpy.sort(result, axis), ordered)
        for place in numpy.ravel(kth):
            assert_same(result.take(place, axis), ordered.take(place, axis))
            before = result.take(range(place % result.shape[axis or 0] + 1), axis)
            assert_same(before.max(axis), ordered.take(place, axis))


@one_gpu
@pytest.mark.parametrize(("dtype", "kth"), [("float32", [4000]), ("float32", [-1]), ("int64", [8200, 0, 5000])])
def test_a_partition_of_long_rows(device, dtype, kth):
    values = Sampler(numpy, dtype)((2, 9000), special=True)
    array, ordered = rocarray.asarray(values), numpy.sort(values)
    indices = rocarray.argpartition(array, kth).get()
    assert (numpy.sort(indices) == numpy.arange(9000)).all()
    cuts = sorted(place % 9000 + step for place in kth for step in (0, 1))
    for result in (rocarray.partition(array, kth).get(), numpy.take_along_axis(values, indices, 1)):
        parts = [numpy.sort(part) for part in numpy.split(result, cuts, 1)]
        assert_same(numpy.concatenate(parts, 1), ordered, signed_zeros=False)


@cpu_only
@like_numpy(name=["partition", "argpartition"], kth=[3, -4, 1.0, [[0]], [0, 5]], raises=True)
def test_partition_refuses(xp, name, kth):
    return getattr(xp, name)(xp.ones(3), kth)


@cpu_and_one_gpu
@like_numpy(length=[0, 1, 2, 7, 64], side=["left", "right"], raises=False)
def test_searchsorted(xp, sample, length, side):
    array, values = sample(length, "int8", low=0, high=9), sample((3, 8), "int8", low=-1, high=11, layout="F")
    ordered = xp.sort(array)
    return (
        xp.searchsorted(ordered, values, side),
        xp.searchsorted(array, values, side, xp.argsort(array)),
        [xp.searchsorted(ordered, value, side) for value in (4.5, 1000, [])],
    )


@cpu_only
@like_numpy(
    arguments=[
        (1, 1),
        ([[1]], 1),
        ([1], 1, "middle"),
        ([1], 1, None),
        *(([1, 2], 1, "left", sorter) for sorter in ([0], [0.0, 1.0], [5, 5], [-1, -1])),
    ],
    raises=True,
)
def test_searchsorted_refuses(xp, arguments):
    return xp.searchsorted(*arguments)


@cpu_and_one_gpu
@like_numpy(bins=[[], [1], [0, 1, 1, 3], [3, 1, 1, 0], [2, 2], [0, 2, 1], [[1]]], right=[False, True])
def test_digitize(xp, bins, right):
    values = xp.asarray([[-1, 0, 0.5, 1], [2, 3, 4, numpy.nan]])
    return xp.digitize(values, xp.asarray(bins), right), xp.digitize(1, numpy.asarray(bins), right)


@cpu_only
def test_a_nan_edge_is_the_largest(device):
    assert rocarray.digitize([-1, 5, numpy.nan], [0, numpy.nan]).tolist() == [0, 1, 2]
    assert rocarray.digitize([-1, 5, numpy.nan], [numpy.nan, 0]).tolist() == [2, 1, 0]


@cpu_only
@like_numpy(shape=[(3, 50_000), (301, 2, 500)], axis=[0, -1], raises=False)
def test_threads_share_the_lines_of_a_large_array(xp, sample, shape, axis):
    array = sample(shape, "int16")
    return xp.sort(array, axis), xp.argsort(array, axis, stable=True), xp.partition(array, 1, axis).take(1, axis)


@cpu_only
@like_numpy(dtypes=["float32", "int32", "uint32"], shape=[(300_001,), (1500, 201)], raises=False)
def test_the_stable_order_of_many_32_bit_keys(xp, sample, shape):
    return xp.argsort(sample(shape, special=True), 0, stable=True)


@one_gpu
def test_long_rows_that_are_too_few_to_fill_a_gpu(device, monkeypatch):
    monkeypatch.setattr("rocarray._core.primitives.sort.compute_units", lambda device: 100)
    values = Sampler(numpy, "float32")((2, 9001), special=True)
    assert_same(rocarray.argsort(rocarray.asarray(values)), values.argsort(stable=True))


def _hard_keys(name, shape):
    """Keys that differ only in the bits which make way for the indices, among others that span the whole range."""
    random = numpy.random.default_rng(0)
    near = random.integers(0, 300, shape)
    if name.startswith("float"):
        keys, others = (1 + near * numpy.finfo(name).eps).astype(name), [-numpy.inf, -0.0, 0.0, numpy.nan, -numpy.nan]
    else:
        keys, others = near.astype(name), numpy.array([numpy.iinfo(name).min, numpy.iinfo(name).max], name)
    return numpy.where(random.random(shape) < 0.2, random.choice(others, shape).astype(name), keys)


@pytest.mark.parametrize("name", ["float64", "int64", "uint64", "float32", "uint32"])
@pytest.mark.parametrize(("shape", "axis"), [((4097,), 0), ((140_000,), 0), ((70, 3, 700), 0), ((70, 3, 700), 2)])
def test_the_stable_order_of_keys_that_are_packed_with_their_indices(name, shape, axis):
    for keys in (_hard_keys(name, shape), Sampler(numpy, name)(shape)):
        assert host_sort._pays_to_pack(keys.swapaxes(axis, -1))
        found = numpy.empty(shape, "int64")
        host_sort.argsort(keys, found, axis, True, None, 2)
        assert_same(found, keys.argsort(axis, stable=True))


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_threads_share_one_long_line(threads):
    values = Sampler(numpy)(600_001, special=True)
    expected = numpy.sort(values)
    host_sort.sort(values, 0, False, None, threads)
    assert_same(values, expected, signed_zeros=False)
