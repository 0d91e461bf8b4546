"""Distinct elements, and arrays as sets."""

import numpy
import pytest
from support import ALL_LAYOUTS, assert_same, cpu_and_one_gpu, cpu_only, like_numpy

import rocarray

pytestmark = cpu_and_one_gpu


@like_numpy(dtypes=["bool", "int8", "float32"], equal_nan=[True, False], signed_zeros=False, raises=False)
def test_unique(xp, sample, equal_nan):
    array = sample((9, 30), special=True)
    return xp.unique(array, equal_nan=equal_nan), xp.unique(array, True, True, True, equal_nan=equal_nan)


@like_numpy(raises=False)
def test_complex_nans_count_as_one(xp):
    return xp.unique(xp.asarray([complex(numpy.nan, 1), 2j, complex(1, numpy.nan), 2j, 1]), True, True, True)


@like_numpy(shape=[(), (0,), (1,), (0, 3), (3, 0), (20, 2), (2, 12, 1)], axis=[None, 0, 1, -1], order=False)
def test_unique_along_an_axis(xp, sample, shape, axis):
    return xp.unique(sample(shape, "int8", low=-1, high=2), True, True, True, axis)


@like_numpy(layouts=ALL_LAYOUTS, raises=False)
def test_layouts(xp, sample):
    array = sample((12, 2), "int8", low=0, high=3)
    return xp.unique(array, return_inverse=True), xp.unique(array, axis=0), xp.isin(array, array[0]).tolist()


def test_the_array_api_forms(device):
    values = numpy.array([[2, numpy.nan, 1], [2, 2, numpy.nan]], "float32")
    array, expected = rocarray.asarray(values), numpy.unique(values, True, True, True, equal_nan=False)
    everything, counted, inverse = (
        rocarray.unique_all(array),
        rocarray.unique_counts(array),
        rocarray.unique_inverse(array),
    )
    assert_same((everything.values, everything.indices, everything.inverse_indices, everything.counts), expected)
    assert_same((counted.values, counted.counts), (expected[0], expected[3]))
    assert_same(inverse.values[inverse.inverse_indices], values)
    assert_same(rocarray.unique_values(array), expected[0])


@like_numpy(shape=[(), (0,), (6, 7)], members=[0, 1, 40], invert=[False, True], raises=False)
def test_isin(xp, sample, shape, members, invert):
    return xp.isin(sample(shape, "float32", special=True), sample(members, "float32", special=True), invert=invert)


def test_isin_compares_int64_with_uint64_exactly(device):
    signed = rocarray.asarray([-1, 2**62, 2**62 + 1, 5])
    unsigned = rocarray.asarray([2**64 - 1, 2**62 + 1, 5], "uint64")
    assert rocarray.isin(signed, unsigned).tolist() == [False, False, True, True]
    assert rocarray.isin(unsigned, signed).tolist() == [False, True, True]


@cpu_only
@like_numpy(kind=[None, "sort", "table", "hash"], members=[[1, 300], [1.0, 2.5]])
def test_the_kinds_of_isin(xp, kind, members):
    return xp.isin(xp.asarray([1, 2, 44], "int8"), members, kind=kind)


@like_numpy(name=["union1d", "intersect1d", "setdiff1d", "setxor1d"], sizes=[(0, 0), (0, 5), (5, 0), (30, 20)])
def test_operations_on_two_sets(xp, sample, name, sizes):
    first, second = (sample((size, 2), "int8", low=0, high=60) for size in sizes)
    return getattr(xp, name)(first, second), getattr(xp, name)([1, numpy.nan, 3, numpy.nan], [numpy.nan, 3, 4])


@like_numpy(name=["intersect1d", "setdiff1d", "setxor1d"], raises=False)
def test_assume_unique(xp, name):
    return getattr(xp, name)(xp.asarray([9, 2, 7, 4], "int8"), xp.asarray([4, 1, 2], "int8"), assume_unique=True)


@pytest.mark.parametrize("assume_unique", [False, True])
@like_numpy(raises=False)
def test_where_the_shared_elements_are(xp, assume_unique):
    first = [[9, 2], [7, 4]] if assume_unique else [[2, 9, 2], [4, 7, 4]]
    return xp.intersect1d(xp.asarray(first, "int8"), xp.asarray([4, 1, 2], "int8"), assume_unique, True)


@like_numpy(dtypes=["int8", "int32", "uint64"], span=[1, 200, 30_000, 300_000, 10**7], raises=False)
def test_many_integers_of_a_narrow_or_wide_range(xp, sample, dtype, span):
    limits, size = numpy.iinfo(dtype), 80_000 if span == 300_000 else 5000
    lows = (limits.min, max(limits.min, -span // 3), max(limits.min, limits.max + 1 - span))
    return [xp.unique(sample(size, low=low, high=low + span)[::-1]) for low in lows]


@like_numpy(span=[2**15, 2**15 + 1], raises=False)
def test_a_range_that_just_fills_the_table_of_integers(xp, span):
    return xp.unique(xp.asarray([5, 4 + span] * 4096, "int32"))
