"""Arrays past 2**31 and 2**32 elements. They take up to 5 GiB, and run only with `--big`, on real devices."""

import numpy
import pytest
from support import devices

import rocarray

pytestmark = pytest.mark.big

LENGTHS = pytest.mark.parametrize("length", [2**31 + 77, 2**32 + 300], ids=["2**31", "2**32"])


@pytest.fixture(autouse=True)
def room(device):
    if device.kind != "cpu" and not devices.real_gpus():
        pytest.skip("the stand-in is too slow for this")
    yield
    rocarray.rocm.empty_cache()


def marked(length):
    """Zeros, with small numbers at the ends and on both sides of each power of two. Also their places."""
    places = sorted({0, 2**31 - 1, 2**31, length - 4, *(place for place in (2**32 - 1, 2**32) if place < length)})
    v = rocarray.zeros(length, "i1")
    for number, place in enumerate(places, 1):
        v[place] = number
    return v, places


def test_reductions_over_a_broadcast_view(device):
    ones = rocarray.broadcast_to(rocarray.ones(65_537, dtype="u1"), (65_537, 65_537))
    assert ones.sum(dtype="u8") == 65_537**2
    assert ones.mean() == 1
    assert (ones.sum(axis=0) == 65_537).all()


@LENGTHS
def test_reductions_reach_the_end(device, length):
    v, places = marked(length)
    assert (v.argmax(), v[::-1].argmax(), v.max()) == (length - 4, 3, len(places))
    assert (v.sum(), rocarray.count_nonzero(v)) == (sum(range(len(places) + 1)), len(places))


@LENGTHS
def test_elementwise_work_reaches_every_element(device, length):
    v = rocarray.zeros(length, "u1")
    v += 5
    v[::-2] *= 2
    assert v[-3:].tolist() == [10, 5, 10]
    assert (v.min(), v.sum()) == (5, 5 * length + 5 * ((length + 1) // 2))


@LENGTHS
def test_indexing_reaches_every_element(device, length):
    v, places = marked(length)
    index = rocarray.asarray(places)
    assert rocarray.flatnonzero(v).tolist() == places
    assert v[index].tolist() == v.take(index - length).tolist() == [*range(1, len(places) + 1)]
    v[index] = 7
    rocarray.add.at(v, index, 1)
    assert [int(v[place]) for place in places] == [8] * len(places)


def test_a_matrix_whose_offsets_pass_32_bits(device):
    m = rocarray.zeros((65_540, 65_540), "u1")
    m[-1], m[:, -1] = 1, 2
    rows = numpy.append(numpy.full(65_539, 2), 65_541)
    assert m.sum(axis=1).tolist() == rows.tolist()
    assert m.T.max(axis=1)[-2:].tolist() == m.diagonal()[-2:].clip(1).tolist() == [1, 2]


def test_a_scan_and_a_search_past_31_bits(device):
    v, places = marked(2**31 + 77)
    totals = v.cumsum(dtype="i1")
    assert rocarray.searchsorted(totals, rocarray.asarray([1, 3, 6, 10], "i1")).tolist() == places
