"""Naming devices, and each thread's current one."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import standin
from support import run_script

import rocarray
from rocarray import Device, rocm

pytestmark = pytest.mark.every_gpu


def test_every_spelling_gives_the_one_object(device):
    spellings = [str(device), f"{device.kind}:{device.index}", f"{device.kind}:0{device.index}", device.kind, device]
    assert all(Device(spelling) is device for spelling in spellings)
    assert (Device.cpu() if device.kind == "cpu" else getattr(Device, device.kind)(device.index)) is device
    assert eval(repr(device)) is device


def test_a_device_equals_its_name_and_hashes_like_it(device):
    assert device == str(device) and hash(device) == hash(str(device))
    assert device != "rocm:99" and device != device.index
    assert (device == Device.cpu()) == (device.kind == "cpu")


def test_copies_and_pickles_are_the_same_object(device):
    assert copy.deepcopy(device) is device
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        assert pickle.loads(pickle.dumps(device, protocol)) is device


def test_a_pickle_holds_only_public_names():
    stored = b"crocarray\nDevice\np0\n(Vcpu\np1\ntp2\nRp3\n."
    assert pickle.dumps(Device.cpu(), 0) == stored
    assert pickle.loads(stored) is Device.cpu()


@pytest.mark.parametrize("name", ["", "gpu", "ROCM:0", "rocm:", "rocm:-1", "rocm:x", "rocm:0:0", " cpu", "cpu:\u0660"])
def test_a_malformed_name_is_quoted(name):
    with pytest.raises(ValueError, match="is not a device") as error:
        Device(name)
    assert repr(name) in str(error.value)


@pytest.mark.parametrize("arguments", [(), (0,), (1.5,), (b"cpu",), ("cpu", 0)])
def test_other_arguments_are_type_errors(arguments):
    with pytest.raises(TypeError, match="name"):
        Device(*arguments)


@pytest.mark.parametrize("index", [99, 2**70])
def test_a_missing_index_is_named(device, index):
    with pytest.raises(rocm.DeviceError, match=f"'{device.kind}:{index}' is not available: .*ind(ex|ices) 0"):
        Device(f"{device.kind}:{index}")


def test_a_negative_index_does_not_wrap(device):
    with pytest.raises(rocm.DeviceError, match=":-1"):
        rocm.set_device(-1)
    assert rocm.current_stream().device is device


def test_a_missing_kind_is_explained_and_the_cpu_goes_on():
    script = """
        import rocarray, pytest
        with pytest.raises(rocarray.rocm.DeviceError, match="'rocm:0' is not available: .*AMD"):
            rocarray.zeros(3, device="rocm")
        print(rocarray.zeros(3).device)
    """
    assert run_script(script, env=standin.environment(HIP_VISIBLE_DEVICES="-1")).stdout == "cpu\n"


def test_each_thread_has_its_own_current_device(gpu):
    def default_then_chosen():
        default = rocarray.empty(1).device
        rocm.set_device("cpu")
        return default, rocarray.empty(1).device

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(default_then_chosen).result() == ("cpu", "cpu")
    assert rocarray.empty(1).device is gpu
