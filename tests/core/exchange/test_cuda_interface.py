"""`__cuda_array_interface__` in both directions."""

import weakref

import numpy
import pytest
from support import assert_same, one_gpu
from support.other_library import interface_of, read_on

import rocarray
from rocarray import rocm


def test_the_interface_describes_the_array(gpu):
    array = rocarray.zeros((2, 3), "f4")
    expected = {"version": 3, "shape": (2, 3), "typestr": "<f4", "descr": [("", "<f4")], "strides": None, "stream": 1}
    assert array.__cuda_array_interface__ == {**expected, "data": (array.data.ptr, False)}
    repeated = rocarray.broadcast_to(array[1, ::-1], (2, 3)).__cuda_array_interface__
    assert repeated == {**expected, "strides": (0, -4), "data": (array.data.ptr + 20, True)}
    assert array[:0].__cuda_array_interface__["data"] == (0, False)


def test_an_array_on_the_cpu_has_none():
    assert not hasattr(rocarray.zeros(2), "__cuda_array_interface__")


def test_the_values_are_ready_on_the_stream_that_it_names(gpu):
    with rocm.Stream():
        array = rocarray.arange(3.0) + 10
        address, _ = array.__cuda_array_interface__["data"]
    assert read_on(rocm.current_stream(), address, 3) == [10, 11, 12]


def test_asarray_views_a_producer_and_array_copies_it(gpu):
    array = rocarray.arange(6.0).reshape(2, 3)
    producer = interface_of(array.T[::-1])
    with rocm.device("cpu"):
        view, copy, cast = rocarray.asarray(producer), rocarray.array(producer), rocarray.asarray(producer, "f4")
    assert view.device is copy.device is cast.device is gpu
    view[0] = -1
    assert_same(array, numpy.array([[0.0, 1, -1], [3, 4, -1]]))
    assert copy.tolist() == cast.tolist() == [[2, 5], [1, 4], [0, 3]] and cast.dtype == "f4"
    assert rocarray.shares_memory(rocarray.asarray(producer, copy=False), array)
    assert rocarray.asarray(producer, device="cpu").device == "cpu"
    assert not rocarray.asarray(interface_of(array, data=(array.data.ptr, True))).flags.writeable
    assert rocarray.asarray(interface_of(array[:0], data=(0, False), strides=None)).shape == (0, 3)


def test_a_producer_is_an_operand(gpu):
    array = rocarray.zeros(3)
    producer = interface_of(rocarray.arange(3.0))
    array[...] = producer
    assert (array + producer).tolist() == [0, 2, 4] and rocarray.sum(producer) == 3
    with pytest.raises(ValueError, match="different devices"):
        rocarray.zeros(3, device="cpu") + producer


@pytest.mark.parametrize("default", [False, True])
def test_the_producers_stream_is_waited_for(gpu, default):
    stream = rocm.current_stream() if default else rocm.Stream()
    with stream:
        producer = interface_of(rocarray.full(3, 20.0 + default), stream=1 if default else stream.ptr)
    with rocm.Stream():
        assert rocarray.asarray(producer).tolist() == [20 + default] * 3


@one_gpu
def test_the_producer_lives_as_long_as_the_view(gpu):
    producer = interface_of(rocarray.ones(3))
    memory, view = weakref.ref(producer.array), rocarray.asarray(producer)
    del producer
    rocm.synchronize()
    assert memory() is not None
    del view
    rocm.synchronize()
    assert memory() is None


@one_gpu
@pytest.mark.parametrize(
    ("changes", "error", "cause"),
    [
        ({"version": 4}, BufferError, "version 4"),
        ({"mask": object()}, TypeError, "mask"),
        ({"typestr": ">f8"}, TypeError, "byte order"),
        ({"typestr": "<M8[s]"}, TypeError, "dates"),
        ({"stream": 0}, ValueError, "no stream"),
        ({"strides": (8, 8)}, BufferError, "differ in length"),
        ({"shape": (-1,)}, ValueError, "negative"),
        ({"shape": 3}, TypeError, "shape is 3"),
        ({"data": 8}, TypeError, "data is 8"),
        ({"data": (0, False)}, BufferError, "no memory"),
    ],
)
def test_an_interface_that_cannot_be_used_is_refused(gpu, changes, error, cause):
    with pytest.raises(error, match=cause):
        rocarray.asarray(interface_of(rocarray.zeros(2), **changes))


@one_gpu
def test_an_address_on_the_host_is_refused(gpu):
    with pytest.raises(BufferError, match="on no GPU"):
        rocarray.asarray(interface_of(rocarray.zeros(2, device="cpu")))


@one_gpu
def test_routines_that_only_inspect_an_array_see_a_producers(gpu):
    array = rocarray.ones((2, 3), "c8")
    producer = interface_of(array)
    assert (rocarray.shape(producer), rocarray.ndim(producer), rocarray.size(producer)) == ((2, 3), 2, 6)
    assert rocarray.iscomplexobj(producer) and not rocarray.isrealobj(producer)
    assert rocarray.shares_memory(producer, array[1]) and rocarray.may_share_memory(array, producer)
    assert rocarray.asnumpy(producer).tolist() == array.tolist()
    with rocm.device("cpu"):
        zeros = rocarray.zeros_like(producer)
    assert zeros.device is gpu
    assert_same(zeros, numpy.zeros((2, 3), "c8"))
