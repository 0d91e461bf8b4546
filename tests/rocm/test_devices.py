"""What rocarray.rocm says about the installation, and choosing a device through it."""

import re

import numpy
import pytest
import standin
from support import run_script

import rocarray
from rocarray import rocm

pytestmark = pytest.mark.every_gpu


def test_properties_describe_the_current_device(device):
    properties = rocm.get_device_properties()
    assert properties == rocm.get_device_properties(device.index) == rocm.get_device_properties(str(device))
    assert properties.name and properties.multi_processor_count >= 1 and properties.max_threads_per_block >= 256
    assert properties.total_memory == rocm.memory_stats(device=device.index)["total_bytes"]
    assert properties.warp_size in ((1,) if device.kind == "cpu" else (32, 64))
    assert properties.gcn_arch.startswith({"rocm": "gfx", "cuda": "sm_", "cpu": ""}[device.kind])


def test_indices_count_among_the_current_kind(device):
    assert rocm.current_device() == device.index
    assert rocm.device_count() == 0 if device.kind == "cpu" else rocm.device_count() > device.index
    with rocm.device(numpy.int64(0)) as chosen:
        assert (chosen.kind, chosen.index) == (device.kind, 0)
        assert rocarray.empty(1).device is chosen


def test_the_device_is_restored_after_a_block_that_raises(gpu):
    with pytest.raises(KeyError), rocm.device("cpu"):
        assert rocarray.empty(1).device == "cpu"
        raise KeyError
    assert rocarray.empty(1).device is gpu


@pytest.mark.parametrize("choice", [True, 0.0, [0]])
def test_what_is_no_device_is_refused(choice):
    with pytest.raises(TypeError, match=type(choice).__name__):
        rocm.set_device(choice)


REPORT = """
    from rocarray import rocm
    rocm.set_device(0)
    print(rocm.is_available(), rocm.device_count(), rocm.current_stream().device, rocm.version(), rocm.hip_version())
"""


@pytest.mark.parametrize("release", [5, 7])
def test_a_machine_with_amd_gpus(release):
    report = run_script(REPORT, env=standin.environment(release, ROCARRAY_DEVICE=None)).stdout
    assert re.fullmatch(rf"True 2 rocm:0 ({release}\.\d+) \1\.\d+\n", report)


def test_a_machine_with_rocm_and_no_gpu():
    report = run_script(REPORT, env=standin.environment(HIP_VISIBLE_DEVICES="-1")).stdout
    assert report.startswith("False 0 cpu 7.")


def test_the_version_is_the_release_that_the_installation_records(tmp_path, monkeypatch):
    (tmp_path / ".info").mkdir()
    (tmp_path / ".info" / "version").write_text("6.4.1-83\n")
    monkeypatch.setattr(rocm._devices, "hip_version", lambda: "6.4.43483")
    monkeypatch.setattr(rocm._devices.discovery, "rocm_candidates", lambda stem: iter([tmp_path / "lib" / stem]))
    assert rocm.version() == "6.4.1"


def test_fusion_can_be_turned_off_and_on(device):
    def launches():
        x = rocarray.asarray(numpy.ones(8))
        with rocm.profiler.profile() as profile:
            result = x + 1 + 1 + 1
        assert result.get().tolist() == [4] * 8
        return sum(row.calls for row in profile.kernels)

    before = rocm.is_fusion_enabled()
    try:
        rocm.set_fusion_enabled(False)
        assert not rocm.is_fusion_enabled() and launches() == 3
        with pytest.raises(TypeError, match="'off'"):
            rocm.set_fusion_enabled("off")
        rocm.set_fusion_enabled(True)
        assert rocm.is_fusion_enabled()
    finally:
        rocm.set_fusion_enabled(before)
