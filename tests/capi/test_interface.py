"""Each function of the C interface, called from Cython. The numbers here are those that built extensions hold."""

import re
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
from support import Sampler, assert_same, cpu_and_one_gpu
from support.fusion import fused

import rocarray
from rocarray import rocm

pytestmark = pytest.mark.every_gpu

READ, READ_WRITE = 1, 2
UPLOAD, DOWNLOAD, WITHIN = 1, 2, 3
KINDS = {"cpu": 1, "rocm": 2, "cuda": 3}
DTYPES = """
    bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64 complex64 complex128
"""
FLOAT64 = 13
VERSION_1 = """
    find_device device_kind device_index is_array empty as_contiguous array_device array_dtype array_size array_layout
    begin borrow scratch stream copy wait end
"""
PACKAGE = Path(rocarray.__file__).parent


@pytest.fixture(scope="module")
def client(build_extension, tmp_path_factory):
    generated = tmp_path_factory.mktemp("client") / "client.cpp"
    cython = [sys.executable, "-m", "cython", "-3", "--cplus", "-I", PACKAGE.parent]
    subprocess.run([*cython, Path(__file__).with_name("client.pyx"), "-o", generated], check=True)
    return build_extension(generated, compiler="c++")


def read(scope, address, count):
    values = numpy.empty(count)
    scope.copy(values.ctypes.data, address, values.nbytes, DOWNLOAD)
    return values


def test_the_table_only_grows_and_cython_sees_all_of_it():
    header, declarations = (PACKAGE / "include" / "rocarray.h").read_text(), (PACKAGE / "capi.pxd").read_text()
    functions, constants = re.compile(r"\(\*(\w+)\)\("), re.compile(r"ROCARRAY_(?!H\b)\w+")
    assert functions.findall(header)[: len(VERSION_1.split())] == VERSION_1.split()
    assert functions.findall(declarations) == functions.findall(header)
    assert set(constants.findall(declarations)) == set(constants.findall(header))


def test_devices_are_found_by_name(device, client):
    assert client.describe_device(None) == (KINDS[device.kind], device.index)
    assert client.describe_device(str(device).encode()) == (KINDS[device.kind], device.index)
    assert client.describe_device(b"cpu") == (1, 0)
    with pytest.raises(ValueError, match="is not a device"):
        client.describe_device(b"gpu\xff")


@pytest.mark.parametrize(("number", "name"), list(enumerate(DTYPES.split(), 1)))
def test_empty_makes_each_dtype(device, client, number, name):
    array = client.empty((2, 3), number)
    assert (type(array), array.dtype.name, array.shape, array.device) == (rocarray.ndarray, name, (2, 3), device)
    assert array.flags.c_contiguous and client.describe(array)["dtype"] == number
    assert client.empty((), number, b"cpu").device == "cpu"


def test_a_view_is_described(device, client):
    view = rocarray.empty((4, 5, 6))[::-2, 1:, 2].T
    expected = {"ndim": 2, "shape": (4, 2), "strides": (48, -480), "size": 8, "dtype": FLOAT64, "index": device.index}
    assert client.describe(view) == expected
    assert [client.is_array(value) for value in (view, numpy.empty(1), None)] == [1, 0, 0]


def test_as_contiguous_copies_only_when_it_must(device, client):
    a = rocarray.arange(6.0).reshape(2, 3)
    assert client.as_contiguous(a, FLOAT64) is a
    assert_same(client.as_contiguous(a.T, FLOAT64), a.get().T.copy())
    assert_same(client.as_contiguous([1, 2], FLOAT64), numpy.array([1.0, 2.0]))


@pytest.mark.parametrize("count", [0, 5, 200_000])
def test_a_write_comes_after_recorded_reads_and_is_done_with_host_memory(device, client, count):
    values = numpy.arange(float(count))
    with fused():
        x = rocarray.full(count + 1, 3.0)
        before = x * 2
        with client.Scope() as scope:
            scope.copy(scope.borrow(x[1:], READ_WRITE), values.ctypes.data, values.nbytes, UPLOAD)
            values[:] = -1
        after = x * 2
    assert_same(before, numpy.full(count + 1, 6.0))
    assert_same(after, numpy.r_[3.0, :count] * 2)


def test_a_scope_is_ordered_with_other_streams(device, client):
    with rocm.Stream():
        x = rocarray.arange(50.0) + 1
    y = rocarray.zeros(50)
    with rocm.Stream(), client.Scope() as scope:
        scope.copy(scope.borrow(y, READ_WRITE), scope.borrow(x, READ), x.nbytes, WITHIN)
    x[:] = 0
    assert_same(y, numpy.arange(50.0) + 1)


def test_borrowed_memory_outlives_its_array_and_returns_to_the_pool(device, client):
    rocm.synchronize()
    at_first = rocm.memory_stats()["allocated_bytes"]
    with client.Scope() as scope:
        address = scope.borrow(rocarray.arange(1000.0), READ)
        spare = scope.scratch(8000)
        assert spare % 64 == 0 and rocm.memory_stats()["allocated_bytes"] >= at_first + 16000
        scope.copy(spare, address, 8000, WITHIN)
        assert rocarray.ones(1000).get().all()
        assert read(scope, address, 1000).tolist() == read(scope, spare, 1000).tolist() == list(range(1000))
    assert rocm.memory_stats()["allocated_bytes"] <= at_first


@cpu_and_one_gpu
def test_a_stencil_does_not_move_a_borrowed_array(device, client):
    u = Sampler(rocarray)((280_001,))
    with fused(), client.Scope() as scope:
        address = scope.borrow(u, READ)
        u[1:-1] += 0.25 * (u[2:] - u[:-2])
        assert scope.borrow(u, READ) == address


def test_the_stream_is_the_current_one_and_can_be_waited_for(device, client):
    stream = rocm.Stream()
    with stream, client.Scope() as scope:
        scope.borrow(rocarray.ones(10), READ)
        scope.wait()
        assert stream.query() and scope.stream() == stream.ptr


def test_a_capture_is_refused(device, client):
    with pytest.raises(RuntimeError, match="an extension's work is not possible"), rocm.Graph().capture():
        client.Scope()


def test_an_array_on_another_device_is_refused(gpu, client):
    with client.Scope(b"cpu") as scope, pytest.raises(ValueError, match=f"on {gpu} cannot be used on a stream of cpu"):
        scope.borrow(rocarray.empty(1), READ)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda client, _: client.empty((2,), 0), ValueError, "0 is none of the dtypes"),
        (lambda client, _: client.empty((-2,), FLOAT64), ValueError, "negative"),
        (lambda client, _: client.empty((1,) * 65, FLOAT64), ValueError, "ndim must be from 0 to 64"),
        (lambda client, _: client.describe(numpy.empty(1)), TypeError, "not numpy.ndarray"),
        (lambda client, _: client.describe(rocarray.empty((1,) * 5)), ValueError, "ndim <= 4, but it has 5"),
        (lambda _, scope: scope.borrow([1], READ), TypeError, "expected a rocarray array"),
        (lambda _, scope: scope.borrow(rocarray.empty(1), 0), ValueError, "the access must be"),
        (lambda _, scope: scope.borrow(rocarray.empty(1)[0], READ_WRITE), ValueError, "scalar is read-only"),
        (lambda _, scope: scope.scratch(2**62), MemoryError, "out of memory"),
        (lambda _, scope: scope.copy(0, scope.scratch(8), 8, WITHIN), ValueError, "destination is NULL"),
        (lambda _, scope: scope.copy(0, 0, 0, 4), ValueError, "4 is none of the directions"),
        (lambda _, scope: (scope.__exit__(), scope.wait()), ValueError, "the scope is NULL"),
    ],
)
def test_a_mistake_is_an_exception(client, call, error, message):
    with client.Scope() as scope, pytest.raises(error, match=message):
        call(client, scope)
