"""The pickle format, which must open for ever."""

import pickle
import pickletools

import numpy
import pytest
from support import ALL_DTYPES, ALL_LAYOUTS, Sampler, assert_same, like_numpy

import rocarray

# Written by format 1, from "rocm:99": [an int16 matrix in Fortran order, a float32 scalar]. Never regenerate it.
VERSION_1 = bytes.fromhex(
    "80049572000000000000005d94288c08726f636172726179948c0f5f756e7069636b6c655f6172726179949394284b018c033c6932944b02"
    "4b0386944b014b008694430c01000400020005000300faff94898c07726f636d3a393994749452946803284b018c033c6634942929430400"
    "00c03f9488680874945294652e"
)


@like_numpy(dtypes=ALL_DTYPES, raises=False)
def test_values_survive_every_protocol(sample):
    a = sample((2, 3), special=True)
    return [pickle.loads(pickle.dumps([a, a[:0], a[0, 0, ...]], protocol)) for protocol in range(6)]


@pytest.mark.parametrize("layout", ALL_LAYOUTS)
def test_order_scalars_and_the_device_survive(device, layout):
    a = Sampler(rocarray, layout=layout)((2, 3, 4)).transpose(1, 2, 0)
    with rocarray.rocm.device("cpu"):
        array, scalar, single = pickle.loads(pickle.dumps([a, a[0, 0, 0], a[0, 0, 0, ...]]))
    assert_same(array, a.get())
    assert array.device is scalar.device is device and array.flags.writeable
    assert rocarray.isscalar(scalar) and not rocarray.isscalar(single)


def test_the_elements_can_travel_out_of_band(device):
    buffers = []
    stream = pickle.dumps(rocarray.array(numpy.arange(1000)), 5, buffer_callback=buffers.append)
    assert len(stream) < 200
    assert_same(pickle.loads(stream, buffers=buffers), numpy.arange(1000))


def test_a_pickle_names_one_function_at_the_top_of_the_package():
    stream = pickle.dumps(rocarray.ones(2), 3)
    names = [argument for opcode, argument, _ in pickletools.genops(stream) if opcode.name == "GLOBAL"]
    assert names == ["rocarray _unpickle_array"]


def test_version_1_opens_on_a_machine_without_its_device(device):
    matrix, scalar = pickle.loads(VERSION_1)
    assert_same([matrix, scalar], [numpy.array([[1, 2, 3], [4, 5, -6]], "i2", order="F"), numpy.float32(1.5)])
    assert matrix.device is device and rocarray.isscalar(scalar)


def test_a_later_version_asks_for_an_upgrade():
    rebuild, fields = rocarray.ones(2).__reduce__()
    with pytest.raises(pickle.UnpicklingError, match=r"format 2.*upgrade"):
        rebuild(2, *fields[1:])
