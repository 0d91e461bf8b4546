"""`ufunc.at`: each occurrence of an index has its effect, in order."""

import numpy
import pytest
from support import ALL_DTYPES, cpu_and_one_gpu, like_numpy

import rocarray

SINGLE = [name for name, value in vars(rocarray).items() if type(value) is rocarray.ufunc and value.nout == 1]
SINGLE = sorted({getattr(rocarray, name).__name__ for name in SINGLE})


@like_numpy(dtypes=["int8", "int32", "uint64", "float16", "float32", "complex128"], raises=False)
def test_repeated_indices_accumulate_in_order(xp, sample):
    a = sample(7)
    xp.add.at(a, sample(2500, "int64", low=-7, high=7), sample(2500))
    return a


@cpu_and_one_gpu
@like_numpy(dtypes=["float32"], size=[7, 70_000], raises=False)
def test_narrow_indices_into_targets_that_fit_the_cache_and_larger_ones(xp, sample, size):
    a, b, places = sample(size), sample(size), sample(300, "int32", low=-size, high=size)
    xp.add.at(a[::-1], places, sample(300))
    b[places] = sample(300)
    return a, b


KEYS = [([0, 0, 2],), (slice(None), [1, 1]), ([[0], [0]], slice(None), [3, 3]), (1,), (..., None, slice(None, None, 2))]
KEYS += [([True, False, True], 1), ([],), (0, 0, 0), ([3],), ([0], [0], [0], [0])]


@cpu_and_one_gpu
@like_numpy(dtypes=["int64"], layouts=["C", "F"], key=KEYS, name=["add", "subtract"])
def test_any_index_serves(xp, sample, key, name):
    a = sample((3, 2, 4))
    getattr(xp, name).at(a, key, sample(a[key].shape))
    getattr(xp, name).at(a, key, 3)
    return a


CALLS = """
    xp.add.at(a, i, 1.5); xp.add.at(a, i); xp.negative.at(a, i); xp.negative.at(a, i, 1); xp.divmod.at(a, i, 2)
    xp.add.at([1], [0], 1); xp.add.at(a, i, [1, 2]); xp.add.at(a, i + 5, 1); xp.power.at(a, i, -1); xp.less.at(a, i, 1)
    xp.maximum.at(a, i, [9, 4, 0]); xp.add.at(a, i * 1.0, 1); xp.bitwise_or.at(a, i, 0.5); numpy.add.at(a, i, i)
    xp.add.at(a, (..., ...), 1); xp.add.at(a[2, ...], (), 4); xp.add.at(a, i[0], 1)
"""


@cpu_and_one_gpu
@like_numpy(call=[call.strip() for line in CALLS.strip().splitlines() for call in line.split(";")])
def test_edges_and_bad_arguments(xp, call):
    a = xp.arange(5)
    return eval(call, {"xp": xp, "numpy": numpy, "a": a, "i": xp.array([1, 1, 3])}), a


def test_an_index_out_of_range_changes_nothing(device):
    a = rocarray.zeros(3, int)
    with pytest.raises(IndexError, match="index 3 is out of bounds"):
        rocarray.add.at(a, rocarray.array([0, 3]), 1)
    assert not a.any()


@pytest.mark.exhaustive
@cpu_and_one_gpu
@like_numpy(name=SINGLE, rtol=1e-12)
def test_every_ufunc(xp, sample, name):
    function = getattr(xp, name)
    dtype = "float64" if any(loop.startswith("d") for loop in function.types) else "int64"
    a = sample(4, dtype, low=0.25 if dtype == "float64" else 1, high=0.75 if dtype == "float64" else 9)
    function.at(a, [0, 2, 0], *[sample(3, "int64" if name == "ldexp" else dtype, low=1, high=3)][: function.nin - 1])
    return a


@pytest.mark.exhaustive
@cpu_and_one_gpu
@like_numpy(dtypes=ALL_DTYPES, raises=False)
def test_every_type(xp, sample):
    a = sample(9)
    xp.maximum.at(a, sample(30, "int64", low=0, high=9), sample(30))
    return a
