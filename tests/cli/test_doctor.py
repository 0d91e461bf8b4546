"""`rocarray doctor` on the stand-in ROCm, whole and broken, and on made-up machines."""

import functools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import standin
from core.drivers.conftest import machine  # noqa: F401  (a fixture)
from support import run_script

from rocarray._cli import children, main
from rocarray._cli.doctor import examination, findings
from rocarray._core.drivers import diagnosis, library
from rocarray._core.drivers.errors import UnsupportedGpuError
from rocarray._core.vendor.blas import tensile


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
    assert report["default_device"] == "cpu"
    libraries = {each["name"]: each for each in report["libraries"]}
    for name in ("HIP", "hipRTC", "rocBLAS", "rocSOLVER", "rocFFT", "rocSPARSE", "MIOpen", "RCCL"):
        assert libraries[name]["state"] == "works" and libraries[name]["version"]
        assert Path(libraries[name]["path"]).parent.samefile(standin.prefix() / "lib")
    assert "ROCARRAY_FUSOIN is set, but rocarray has no such setting." in report["notes"]


@pytest.mark.exhaustive
def test_a_miopen_without_its_assembly_kernels_is_a_finding_whose_remedy_works(doctor):
    status, output = doctor(STANDIN_MIOPEN_NO_ASSEMBLY=1)
    assert status == 1 and "MIOPEN_DEBUG_GCN_ASM_KERNELS=0" in output.partition("\nProblems\n")[2]
    assert doctor(STANDIN_MIOPEN_NO_ASSEMBLY=1, MIOPEN_DEBUG_GCN_ASM_KERNELS=0)[0] == 0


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


@pytest.mark.exhaustive
def test_a_warm_cache_and_compatibility_mode_hide_no_fault(doctor, tmp_path):
    prefix = shutil.copytree(standin.prefix(), tmp_path / "rocm")
    (prefix / "lib/rocblas/library/TensileLibrary_lazy_gfx942.dat").unlink()
    for stem in ("rocfft", "rocsparse", "MIOpen"):
        next(prefix.glob(f"lib/lib{stem}.so*")).unlink()

    def states():
        report = json.loads(doctor("--json", ROCM_PATH=prefix, ROCARRAY_COMPATIBILITY_MODE=1)[1])
        return {each["name"]: each["state"] for each in report["libraries"]}

    missing = dict.fromkeys(("rocFFT", "rocSPARSE", "MIOpen"), "not installed")
    assert states().items() >= {"hipRTC": "works", "rocBLAS": "fails", **missing}.items()
    (prefix / "include/shim.h").unlink()
    assert states()["hipRTC"] == "fails"


@pytest.mark.exhaustive
def test_libraries_are_listed_where_no_gpu_is_visible_and_a_missing_default_is_a_problem(doctor):
    status, output = doctor("--json", HIP_VISIBLE_DEVICES="", CUDA_VISIBLE_DEVICES="", ROCARRAY_DEVICE="rocm")
    report = json.loads(output)
    libraries = {each["name"]: each for each in report["libraries"]}
    assert (libraries["rocBLAS"]["state"], libraries["rocBLAS"]["version"]) == ("not tried", "5")
    assert os.path.isfile(libraries["C++ compiler"]["path"]) and libraries["C++ compiler"]["version"]
    [problem] = report["problems"]
    assert status == 1 and problem.startswith("ROCARRAY_DEVICE: device 'rocm:0' is not available")


def test_it_names_bad_settings_and_a_broken_hip_and_goes_on(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libamdhip64.so.7").write_text("truncated")
    (tmp_path / "é.toml").write_text("fusoin = true")
    env = {"ROCARRAY_CONFIG": tmp_path / "é.toml", "ROCARRAY_FUSION": "maybe", "ROCM_PATH": tmp_path}
    env |= {"CUDA_VISIBLE_DEVICES": "", "PYTHONIOENCODING": "ascii", "ROCARRAY_CACHE_DIR": tmp_path / "é.toml/cache"}
    result = run_script(Path("rocarray"), "doctor", python=(sys.executable, "-m"), env=env, check=False)
    listing, _, problems = result.stdout.partition("\nProblems\n")
    assert (result.returncode, result.stderr) == (1, "") and re.search(r"C\+\+ compiler +works", listing)
    assert "\\xe9.toml: there is no setting 'fusoin'" in problems and "ROCARRAY_FUSION='maybe'" in problems
    assert "cannot keep compiled kernels" in listing.partition("\nNotes\n")[2]
    assert f"{tmp_path}/lib/libamdhip64.so.7 does not load" in problems


def test_the_installed_command_starts_with_a_bad_setting_and_other_modules_do_not(tmp_path):
    (tmp_path / "rocarray").write_text("import sys; from rocarray._cli import main; sys.exit(main())")
    env = {"ROCARRAY_NUM_THREADS": "many"}
    ours = run_script(tmp_path / "rocarray", "selftest", env=env, check=False)
    assert ours.returncode == 2 and ours.stderr.startswith("rocarray: ROCARRAY_NUM_THREADS='many'")
    other = run_script(Path("rocarray.cuda_compat"), "rocarray", python=(sys.executable, "-m"), env=env, check=False)
    assert "ValueError: ROCARRAY_NUM_THREADS='many'" in other.stderr


def test_ctrl_c_ends_it_without_a_traceback(monkeypatch, capsys):
    monkeypatch.setattr(children, "_lines", lambda *_: signal.default_int_handler(signal.SIGINT, None))
    assert main(["doctor"]) == 130 and capsys.readouterr().err.strip() == "rocarray: interrupted"


@pytest.mark.parametrize(("default", "problems"), [("rocm:0", 0), ("rocm:1", 2)])
def test_integrated_graphics_and_the_cpu_matter_only_if_there_is_no_better_default(monkeypatch, default, problems):
    def ask(probe, part, device, patience):
        return {"problem": "no luck"} if part == "compiler" and device != "rocm:0" else {}

    monkeypatch.setattr(examination, "_ask", ask)
    devices = {"rocm:0": {"gcn_arch": "gfx1100"}, "rocm:1": {"gcn_arch": "gfx1036"}, "cpu": {"gcn_arch": "x86_64"}}
    report = examination.Report({}, {}, None, default, devices)
    examination._examine_libraries(report, 1)
    assert (len(report.problems), len(report.notes)) == (problems, 2 - problems)


@pytest.mark.exhaustive
def test_a_library_that_brings_another_hip_is_a_finding(doctor, tmp_path):
    prefix = shutil.copytree(standin.prefix(), tmp_path / "rocm")
    build = functools.partial(subprocess.run, input=b"", check=True)
    older, compiler = tmp_path / "libamdhip64.so.6", ["g++", "-shared", "-xc++", "-", "-xnone", "-Wl,--no-as-needed"]
    build([*compiler, "-o", older])
    build([*compiler, older, "-o", prefix / "lib/librocfft.so.0"])
    status, output = doctor(ROCM_PATH=prefix)
    assert status == 1 and f"rocFFT brings a second HIP runtime into the process: {older} and " in output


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


def test_a_hip_that_was_passed_over_for_another(machine, monkeypatch):  # noqa: F811
    named, other = machine("mine/lib/libamdhip64.so.7"), machine("usr/lib/libamdhip64.so.5")
    monkeypatch.setenv("ROCM_PATH", str(named.parents[1]))
    assert list(findings.passed_over(str(named))) == []
    assert next(findings.passed_over(str(other))).startswith(f"{named} does not load or is too old, so {other} is used")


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


def test_an_override_comes_with_a_warning_where_it_would_break_another_gpu(machine):  # noqa: F811
    add_gpus(machine, 110000, 100306)
    machine("lib/rocblas/library/TensileLibrary_lazy_gfx1030.dat")
    with pytest.raises(UnsupportedGpuError, match=r"=10\.3\.0 and hide the other GPUs"):
        tensile.require_kernels(machine("lib/librocblas.so"), "gfx1036")


@pytest.mark.parametrize(
    ("gpus", "value", "ending"),
    [
        ([100301, 100306], "10.3.0", None),
        ([110501], "11.0.0", None),
        ([90012], "9.0.0", None),
        ([100301], "gfx1030", "such as 10.3.0, or unset it."),
        ([100301], "", "such as 10.3.0, or unset it."),
        ([110000], "10.3.0", "gives gfx1100 the code of gfx1030, which is of another generation. Unset it."),
        ([110000, 100301], "10.3.0", "ROCR_VISIBLE_DEVICES=1."),
    ],
)
def test_a_malformed_or_unsuited_override_is_named(machine, monkeypatch, gpus, value, ending):  # noqa: F811
    add_gpus(machine, *gpus)
    monkeypatch.setenv("HSA_OVERRIDE_GFX_VERSION", value)
    machine("dev/kfd"), machine("dev/dri/renderD128")
    if ending is None:
        assert diagnosis.override_fault() is None
    else:
        assert diagnosis.explain_amd("it did not start").endswith(ending)


def test_an_old_cxx_library_has_a_remedy(tmp_path):
    error = OSError("/conda/lib/libstdc++.so.6: version `GLIBCXX_3.4.30' not found")
    assert "libstdcxx-ng" in library._explain(tmp_path / "libamdhip64.so", error)
