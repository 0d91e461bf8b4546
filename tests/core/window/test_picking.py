"""An element that is picked and read at once takes no kernel, and still has the value that it had when picked."""

import numpy
import pytest
from support import assert_same

import rocarray
from rocarray import rocm


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
def test_reading_elements_launches_nothing(gpu, dtype):
    host = numpy.arange(24, dtype=dtype).reshape(4, 6)
    a = rocarray.asarray(host)[::-1, 1:]
    rocm.synchronize()
    with rocm.profiler.profile() as profile:
        values = [a[index].item() for index in numpy.ndindex(a.shape)]
    assert values == host[::-1, 1:].ravel().tolist()
    assert profile.kernels == []


def test_recorded_writes_before_and_after_the_pick(device):
    a = rocarray.asarray(numpy.arange(4.0))
    a += 10
    assert float(a[1]) == 11
    earlier = a[2]
    assert float(earlier) == 12
    a[2] = -1
    assert (float(earlier), float(a[2])) == (12, -1)


def test_other_copies_of_one_element_are_not_mistaken_for_a_pick(device):
    a, b = rocarray.asarray([1.5, 2.5]), rocarray.asarray([7.0, 8.0])
    assert a[0, ...].astype("int64").item() == 1
    b[0, ...] = a[1, ...]
    assert b[1, ...].item() == 8
    b[1, ...] = a[0, ...]
    assert b[1, ...].view("int64").item() == numpy.float64(1.5).view("int64")
    assert_same(b, numpy.array([2.5, 1.5]))


def test_a_pick_waits_for_a_write_on_another_stream(gpu):
    a = rocarray.asarray(numpy.zeros(1000))
    with rocm.Stream():
        a += 3
    assert float(a[999]) == 3
