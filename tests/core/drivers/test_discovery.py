"""Libraries are found in the documented order, by pattern and by their symbols."""

import subprocess

import pytest

from rocarray._core.drivers import discovery
from rocarray._core.drivers.errors import DeviceError, MissingLibraryError
from rocarray._core.drivers.library import load_library


def test_the_order_for_rocm(machine, monkeypatch, tmp_path):
    names = [
        "with space/libamdhip64-1a2b.so.6",
        "rocm_path/lib/libamdhip64.so.12",
        "rocm_path/lib/libamdhip64.so.7",
        "hip_path/lib64/libamdhip64.so",
        "site/_rocm_sdk_core_nightly/lib/libamdhip64.so.7",  # a build may add a suffix
        "site/torch/lib/libamdhip64.so",
        "conda/lib/libamdhip64.so.6",
        "opt/rocm/lib/libamdhip64.so.6",
        "opt/rocm-10.0.0/lib/libamdhip64.so.10",
        "opt/rocm-6.4.1/lib/libamdhip64.so.6",
        "library_path/libamdhip64.so.6",
        "cached/libamdhip64.so.5",
        "usr/lib64/libamdhip64.so.5",
    ]
    paths = [machine(name) for name in names]
    machine("proc/self/maps", f"7f00-7f10 r-xp 00000000 08:01 12   {paths[0]}\n7f10-7f20 rw-p 0 00:00 0\n")
    machine("etc/ld.so.cache", f"\0libamdhip64.so.5\0{paths[-2]}\0")
    machine("rocm_path/lib/libamdhip64_other.so")
    (tmp_path / "rocm_path/lib/libamdhip64.so").symlink_to("libamdhip64.so.7")
    for name in ("ROCM_PATH", "HIP_PATH"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))
    monkeypatch.setenv("LD_LIBRARY_PATH", f":{tmp_path}/absent:{tmp_path}/library_path")
    assert list(discovery.rocm_candidates("libamdhip64")) == paths


def test_libraries_beside_the_hip_in_use_come_first(machine, monkeypatch, tmp_path):
    hip, own, other = map(machine, ["a/libamdhip64.so.5", "a/librocblas.so.0", "b/lib/librocblas.so.5"])
    other_rtc = machine("b/lib/libhiprtc.so.7")
    monkeypatch.setenv("ROCM_PATH", str(tmp_path / "b"))
    assert list(discovery.rocm_candidates("librocblas", beside=hip)) == [own, other]
    assert list(discovery.hiprtc_candidates(hip)) == [hip, other_rtc]


def test_cuda_wheels_of_a_release_that_the_driver_runs(machine):
    new = machine("site/nvidia/cu13/lib/libnvrtc.so.13")
    old = machine("site/nvidia/cuda_nvrtc/lib/libnvrtc.so.12")
    toolkit = machine("usr/local/cuda/lib64/libnvrtc.so.12.4.99")
    machine("site/nvidia/cu13/lib/libnvrtc.alt.so.13")
    assert list(discovery.cuda_candidates("libnvrtc", 13)) == [new, old, toolkit]
    assert list(discovery.cuda_candidates("libnvrtc", 12)) == [old, toolkit]
    assert "nvidia-cublas-cu12" in discovery.cuda_remedy("nvidia-cublas", 12)
    assert "'nvidia-cublas==13.*'" in discovery.cuda_remedy("nvidia-cublas", 13)
    assert "'nvidia-cufft==12.*'" in discovery.cuda_remedy("nvidia-cufft", 13, behind=1)


def test_a_wrong_rocm_path_is_named(machine, monkeypatch):
    monkeypatch.setenv("ROCM_PATH", "/no/such/rocm")
    assert "ROCM_PATH='/no/such/rocm' has no lib/libamdhip64.so" in discovery.rocm_remedy("libamdhip64", "ROCm")


def test_unusable_files_are_passed_over_and_reported(machine, tmp_path):
    def library(name, source):
        command = ["c++", "-shared", "-nostdlib", "-x", "c", "-", "-o", tmp_path / name]
        subprocess.run(command, input=source, text=True, check=True)
        return tmp_path / name

    broken = machine("libbroken.so", "text")
    partial, whole = library("libpartial.so", "void one(){}"), library("libwhole.so", "void one(){} void two(){}")
    assert load_library("it", [broken, partial, whole], ["one", "two"], "").path == whole
    with pytest.raises(DeviceError, match=r"(?s)libbroken.so does not load.*lacks two.*is odd.*Reinstall"):
        load_library("it", [broken, partial, whole], ["two"], "Reinstall.", objection=lambda library: "is odd")
    with pytest.raises(MissingLibraryError, match=r"it is not installed.\nInstall"):
        load_library("it", [], ["one"], "Install.")
