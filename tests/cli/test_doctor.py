"""`rocarray doctor` on the stand-in ROCm, whole and broken, and on made-up machines."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import standin
from core.drivers.conftest import machine  # noqa: F401  (a fixture)

from rocarray._cli import children, main
from rocarray._cli.doctor import findings
from rocarray._core.drivers import library
from rocarray._core.drivers.errors import UnsupportedGpuError
from rocarray._core.vendor import tensile


@pytest.fixture
def doctor(monkeypatch, capsys):
    def run(*options, **variables):
        for name, value in standin.environment(STANDIN_DEVICES=64, **variables).items():
            monkeypatch.delenv(name, raising=False) if value is None else monkeypatch.setenv(name, str(value))
        return main(["doctor", *options]), capsys.readouterr().out

    return run


def test_a_working_installation_is_listed_with_paths_and_versions(doctor):
    status, output = doctor("--json", ROCARRAY_FUSOIN=1)
    report = json.loads(output)
    assert (status, report["problems"], report["devices"]["rocm:0"]["gcn_arch"]) == (0, [], "gfx942")
    libraries = {each["name"]: each for each in report["libraries"]}
    for name in ("HIP", "hipRTC", "rocBLAS", "rocSOLVER", "rocFFT", "rocSPARSE", "MIOpen", "RCCL"):
        assert libraries[name]["state"] == "works" and libraries[name]["version"]
        assert Path(libraries[name]["path"]).parent.samefile(standin.prefix() / "lib")
    assert "ROCARRAY_FUSOIN is set, but rocarray has no such setting." in report["notes"]


@pytest.mark.exhaustive
def test_a_library_that_aborts_or_lacks_kernels_is_a_finding(doctor, tmp_path):
    prefix = shutil.copytree(standin.prefix(), tmp_path / "rocm")
    source = '#include <stdio.h>\n#include <stdlib.h>\n[[gnu::constructor]] void f() { perror("no luck"); abort(); }'
    subprocess.run(
        ["g++", "-xc++", "-", "-shared", "-fPIC", "-o", prefix / "lib/librocfft.so.0"], input=source.encode()
    )
    (prefix / "lib/librccl.so.1").unlink()
    (prefix / "lib/rocblas/library/TensileLibrary_lazy_gfx942.dat").unlink()
    status, output = doctor(ROCM_PATH=prefix)
    notes, _, problems = output.partition("\nProblems\n")
    assert status == 1 and "For distributed: RCCL is not installed" in notes
    assert "rocFFT on rocm:0: the process was killed by signal 6" in problems and "no luck" in problems
    assert "has no kernels for gfx942, only for gfx1100" in problems and "hipRTC" not in problems


def test_a_child_that_hangs_is_given_up_on():
    with pytest.raises(children.ChildError, match=r"did not answer for 0\.5 s"):
        list(children.reports(os.system, "sleep 2", patience=0.5))


def add_gpus(put, *versions):
    for node, version in enumerate((0, *versions), 8):
        put(f"sys/class/kfd/kfd/topology/nodes/{node}/properties", f"gfx_target_version {version}\n")


def test_integrated_graphics_ahead_of_a_discrete_gpu(machine, monkeypatch):  # noqa: F811
    add_gpus(machine, 100306, 110000)
    [finding] = findings.integrated_first()
    assert "gfx1036" in finding and finding.endswith("ROCR_VISIBLE_DEVICES=1.")
    assert list(findings.hidden_devices(1)) == []
    monkeypatch.setenv("ROCR_VISIBLE_DEVICES", "1")
    assert list(findings.integrated_first()) == []
    assert "1 of 2 AMD GPUs are visible, under ROCR_VISIBLE_DEVICES='1'" in next(findings.hidden_devices(1))


def test_a_wrong_path_and_mixed_releases(machine, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.setenv("ROCM_PATH", str(tmp_path))
    assert f"ROCM_PATH={str(tmp_path)!r} has no lib/libamdhip64.so" in next(findings.wrong_paths())
    machine("opt/rocm/.info/version", "7.2.4-93")
    hip, fft = machine("opt/rocm/lib/libamdhip64.so.7"), machine("opt/rocm-7.2.1/lib/librocfft.so.0")
    libraries = {"HIP": str(hip), "rocFFT": str(fft), "RCCL": "/usr/lib/librccl.so.1"}
    assert list(findings.mixed_releases(libraries)) == []
    libraries["rocBLAS"] = str(machine("opt/rocm-6.4.1/lib/librocblas.so.4"))
    assert "HIP from 7.2, rocFFT from 7.2, rocBLAS from 6.4" in next(findings.mixed_releases(libraries))


@pytest.mark.parametrize(
    ("gpu", "advice"),
    [("gfx1032", "=10.3.0."), ("gfx1103", "=11.0.0."), ("gfx90c:xnack-", "=9.0.0."), ("gfx1201", "GPU.")],
)
def test_an_override_is_advised_only_where_a_relative_has_kernels(machine, gpu, advice):  # noqa: F811
    for name in ("gfx900", "gfx1030", "gfx1100"):
        machine(f"lib/rocblas/library/TensileLibrary_lazy_{name}.dat")
    with pytest.raises(UnsupportedGpuError) as caught:
        tensile.require_kernels(machine("lib/librocblas.so"), gpu)
    assert str(caught.value).endswith(advice)


def test_an_old_cxx_library_has_a_remedy(tmp_path):
    error = OSError("/conda/lib/libstdc++.so.6: version `GLIBCXX_3.4.30' not found")
    assert "libstdcxx-ng" in library._explain(tmp_path / "libamdhip64.so", error)
