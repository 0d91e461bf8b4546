"""The default device, and what a user is told when a GPU is there but does not work."""

import os
from types import SimpleNamespace

import pytest

from rocarray._core.drivers import diagnosis, registry
from rocarray._core.drivers.errors import DeviceError, MissingLibraryError

ABSENT = MissingLibraryError("it is not installed.")
BROKEN = DeviceError("it lacks a symbol.")


def driver_with(count):
    return SimpleNamespace(device_count=lambda: count, problem="it finds none.")


@pytest.fixture
def installed(machine, monkeypatch):
    """Give each kind of driver a number of devices, or the error with which it fails to load."""

    def install(**kinds):
        counts = {kind: value for kind, value in kinds.items() if isinstance(value, int)}
        drivers = {kind: driver_with(count) for kind, count in counts.items()}
        monkeypatch.setattr(registry, "_drivers", drivers)
        monkeypatch.setattr(registry, "_failures", {kind: kinds[kind] for kind in kinds.keys() - counts})

    return install


@pytest.fixture
def amd_gpu(machine):
    machine("sys/class/kfd/kfd/topology/nodes/0/properties", "simd_count 0\ngfx_target_version 0\n")
    machine("sys/class/kfd/kfd/topology/nodes/1/properties", "simd_count 440\ngfx_target_version 90010\n")
    return machine("dev/kfd"), machine("dev/dri/renderD128")


@pytest.mark.parametrize(
    ("rocm", "cuda", "expected"),
    [(1, 1, "rocm"), (0, 2, "cuda"), (BROKEN, 1, "cuda"), (0, 0, "cpu"), (ABSENT, ABSENT, "cpu")],
)
def test_the_preference(installed, rocm, cuda, expected):
    installed(rocm=rocm, cuda=cuda)
    assert registry.default_kind() == expected


@pytest.mark.parametrize(
    ("rocm", "cuda", "cause"), [(ABSENT, 0, "is not installed"), (BROKEN, 1, "lacks a symbol"), (0, 0, "finds none")]
)
def test_an_amd_gpu_with_a_broken_rocm_is_an_error(installed, amd_gpu, rocm, cuda, cause):
    installed(rocm=rocm, cuda=cuda)
    with pytest.raises(DeviceError, match=rf"(?s)AMD GPU \(gfx90a\) is present, but it {cause}.*ROCARRAY_DEVICE=cpu"):
        registry.default_kind()


def test_amd_graphics_without_rocm_give_way_to_nvidia(installed, amd_gpu):
    installed(rocm=ABSENT, cuda=1)
    assert registry.default_kind() == "cuda"


@pytest.mark.parametrize("variable", ["HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"])
def test_hiding_every_gpu_is_no_error_but_a_wrong_index_is(installed, amd_gpu, monkeypatch, variable):
    installed(rocm=0, cuda=ABSENT)
    for value in ("", "-1"):
        monkeypatch.setenv(variable, value)
        assert registry.default_kind() == "cpu"
    monkeypatch.setenv(variable, "7")
    with pytest.raises(DeviceError, match=f"{variable}='7'"):
        registry.default_kind()


def test_a_broken_nvidia_driver_is_a_warning(installed, machine):
    installed(rocm=ABSENT, cuda=BROKEN)
    machine("dev/nvidia0")
    with pytest.warns(RuntimeWarning, match="running on the CPU.*lacks a symbol"):
        assert registry.default_kind() == "cpu"


def test_a_gpu_without_its_kernel_driver(machine):
    machine("sys/bus/pci/devices/0000:03:00.1/vendor", "0x1002\n")
    machine("sys/bus/pci/devices/0000:03:00.1/class", "0x040300\n")  # its sound device
    assert not diagnosis.amd_gpu_expected()
    machine("sys/bus/pci/devices/0000:03:00.0/vendor", "0x1002\n")
    machine("sys/bus/pci/devices/0000:03:00.0/class", "0x030000\n")
    assert "is present, but /dev/kfd is missing" in diagnosis.explain_amd("")


def test_a_group_that_the_user_is_not_in(amd_gpu, monkeypatch):
    monkeypatch.setattr(diagnosis, "_accessible", lambda node: node.name != "kfd")
    monkeypatch.setattr(diagnosis.grp, "getgrgid", lambda number: SimpleNamespace(gr_name="render"))
    monkeypatch.setattr(os, "getgid", lambda: -1)
    monkeypatch.setattr(os, "getgroups", list)
    message = diagnosis.explain_amd("")
    assert "/dev/kfd is not accessible" in message and "usermod -aG render" in message


def test_an_unknown_kind():
    with pytest.raises(ValueError, match="'tpu'"):
        registry.get_driver("tpu")
