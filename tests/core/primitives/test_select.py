"""Selecting by rank finds what sorting would."""

import numpy
import pytest
from support import BOOL, REALS, Sampler, assert_same, cpu_and_one_gpu, like_numpy, one_gpu

import rocarray
from rocarray._core.primitives.select import can_select, select

pytestmark = pytest.mark.every_gpu

TYPES = [pytest.param(each.name, marks=() if each.char in "bd" else pytest.mark.exhaustive) for each in BOOL + REALS]


def awkward_rows(length, dtype):
    sample = Sampler(numpy, dtype, seed=length)
    special = sample(length, special=True)
    crowded = numpy.where(sample(length, "d") < 3.9, sample(length, low=1, high=2), numpy.nan_to_num(special))
    halves = numpy.arange(length) % 2
    return numpy.array([sample(length), special, crowded, halves, numpy.ones(length), numpy.sort(special)], dtype)


def check(rows):
    count, length = rows.shape
    ordered, array = numpy.sort(rows), rocarray.asarray(rows)
    each = numpy.random.default_rng(0).integers(0, length, count)
    for rank in (0, (length - 1) // 2, length - 1, *[each] * can_select(array, ranks_on_device=True)):
        places = numpy.minimum(numpy.broadcast_to(rank, count)[:, None] + [0, 1, length], length - 1)
        found = select(array, rocarray.asarray(rank) if rank is each else rank)
        assert_same(found, numpy.take_along_axis(ordered, places, 1), signed_zeros=False)


@pytest.mark.parametrize("length", [257, 1024, 8000, 16_384, 16_385, 40_000])
def test_rows_that_fit_a_block_and_longer_ones(device, length):
    check(awkward_rows(length, "float32"))


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", TYPES)
def test_each_type(device, dtype):
    check(awkward_rows(3000, dtype))
    check(awkward_rows(17_000, dtype))


@cpu_and_one_gpu
@like_numpy(shape=[(3, 600), (601, 3), (20_000, 1)], name=["median", "nanmedian"], raises=False)
def test_medians(xp, sample, shape, name):
    array = sample(shape, "float32")
    array[1:, 0][::7] = numpy.nan
    return getattr(xp, name)(array, int(numpy.argmax(shape))), getattr(xp, name)(array[:, -1:])


@cpu_and_one_gpu
@like_numpy(
    name=["quantile", "nanquantile"],
    q=[0.3, [0, 0.77, 1], []],
    method=["linear", "nearest"],
    order=False,  # quantiles are always in C order
    raises=False,
)
def test_a_few_quantiles(xp, sample, name, q, method):
    array = sample((3, 600))
    array[1, ::7] = numpy.nan
    return [getattr(xp, name)(array, each, 1, method=method) for each in (q, xp.asarray(q))]


@one_gpu
def test_a_negative_zero_is_found_as_it_is(device):
    assert numpy.signbit(rocarray.quantile(rocarray.full(600, -0.0), 0.5, method="lower").get())
