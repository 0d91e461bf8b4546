"""Sharing memory with PyTorch and CuPy, where they are installed and can use the device."""

from types import SimpleNamespace

import numpy
import pytest
from support import assert_same, devices, run_script
from support.peers import need

import rocarray
from rocarray import rocm

DTYPES = ["bool", "uint8", "int32", "int64", "float16", "float32", "float64", "complex64", "complex128"]
LARGE, STEPS = 1 << 24, 50  # work that is still running when the other library gets the array


@pytest.fixture
def torch(device):
    library = need("torch")
    if device.kind != "cpu" and not (devices.real_gpus() and library.cuda.is_available()):
        pytest.skip("PyTorch cannot use this GPU")
    return library


@pytest.fixture
def cupy(gpu):
    if not devices.real_gpus():
        pytest.skip("CuPy needs a real GPU")
    return pytest.importorskip("cupy")


def only_interface(array):
    return SimpleNamespace(__cuda_array_interface__=array.__cuda_array_interface__, array=array)


def counted(array):
    for _ in range(STEPS):
        array += 1
    return array


def test_torch_shares_every_type_both_ways(device, torch):
    for dtype in DTYPES:
        host = numpy.arange(12).reshape(3, 4).astype(dtype)
        ours = rocarray.array(host).T[1:]
        tensor = torch.from_dlpack(ours)
        assert tensor.data_ptr() == ours.data.ptr and tensor.dtype == getattr(torch, dtype)
        assert tensor.cpu().tolist() == host.T[1:].tolist()
        back = rocarray.from_dlpack(tensor)
        assert back.device is device and back.data.ptr == ours.data.ptr
        assert_same(back, host.T[1:])


def test_torch_takes_bfloat16_scalars_and_empty_arrays(device, torch):
    assert torch.from_dlpack(rocarray.arange(4.0).sum()).item() == 6
    assert rocarray.from_dlpack(torch.from_dlpack(rocarray.zeros((0, 3)))).shape == (0, 3)
    pytest.importorskip("ml_dtypes")
    tensor = torch.from_dlpack(rocarray.array([1.5, -2], "bfloat16"))
    assert tensor.dtype == torch.bfloat16
    assert rocarray.from_dlpack(tensor * 2).astype("f4").tolist() == [3, -4]


def test_torch_sees_writes_that_were_deferred_and_we_see_its_own(device, torch):
    ours = rocarray.zeros(5)
    ours += 2
    tensor = torch.from_dlpack(ours)
    assert tensor.tolist() == [2] * 5
    ours[1:] *= 3
    assert tensor.tolist() == [2, 6, 6, 6, 6]
    earlier = ours + 0
    tensor -= 1
    assert earlier.tolist() == [2, 6, 6, 6, 6] and ours.tolist() == [1, 5, 5, 5, 5]


EITHER_ORDER = """
    import importlib, sys
    def square(name):
        xp = importlib.import_module(name)
        place = {"device": "cuda"} if name == "torch" and sys.argv[1] != "cpu" else {}
        x = xp.ones((8, 8), dtype=xp.float32, **place)
        return xp, x @ x  # loads its runtime and its BLAS
    (first, a), (second, b) = map(square, sys.argv[2:])
    shared = second.from_dlpack(a)
    shared += b
    print(float(a.sum()), float(first.from_dlpack(b).sum()))
"""


@pytest.mark.exhaustive
@pytest.mark.parametrize("order", [1, -1], ids=["ours first", "theirs first"])
@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_either_library_may_start_first(device, request, library, order):
    if library == "cupy" and device.kind == "cpu":
        pytest.skip("CuPy has no CPU arrays")
    request.getfixturevalue(library)
    result = run_script(EITHER_ORDER, device, *["rocarray", library][::order], device=str(device))
    assert result.stdout == "1024.0 512.0\n"


def test_torch_and_our_streams_wait_for_each_other(gpu, torch):
    with rocm.Stream(), torch.cuda.stream(torch.cuda.Stream()):
        ours = rocarray.zeros(LARGE, "f4")
        assert ours.data.ptr  # each step is then a kernel of its own
        tensor = counted(torch.from_dlpack(counted(ours)))
        back = rocarray.asarray(tensor)
        assert back.data.ptr == tensor.data_ptr() and back.min() == back.max() == 2 * STEPS


def test_torch_reads_and_offers_the_cuda_interface(gpu, torch):
    ours = rocarray.arange(4.0)
    tensor = torch.as_tensor(only_interface(ours), device="cuda")
    tensor += 1
    assert ours.tolist() == rocarray.asarray(only_interface(tensor)).tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("protocol", ["dlpack", "interface"])
def test_cupy_shares_every_type_both_ways(gpu, cupy, protocol):
    for dtype in DTYPES:
        host = numpy.arange(12).reshape(3, 4).astype(dtype)
        ours = rocarray.array(host).T[1:]
        theirs = cupy.from_dlpack(ours) if protocol == "dlpack" else cupy.asarray(ours)
        assert theirs.data.ptr == ours.data.ptr and theirs.get().tolist() == host.T[1:].tolist()
        back = rocarray.asarray(theirs if protocol == "dlpack" else only_interface(theirs))
        assert back.device is gpu and back.data.ptr == ours.data.ptr
        assert_same(back, host.T[1:])
    assert rocarray.from_dlpack(cupy.arange(4)[::-1], copy=True).tolist() == [3, 2, 1, 0]


@pytest.mark.parametrize("protocol", ["dlpack", "interface"])
def test_cupy_and_our_streams_wait_for_each_other(gpu, cupy, protocol):
    with rocm.Stream(), cupy.cuda.Stream(non_blocking=True):
        ours = rocarray.zeros(LARGE, "f4")
        assert ours.data.ptr
        theirs = counted((cupy.from_dlpack if protocol == "dlpack" else cupy.asarray)(counted(ours)))
        back = rocarray.asarray(theirs if protocol == "dlpack" else only_interface(theirs))
        assert back.min() == back.max() == 2 * STEPS
