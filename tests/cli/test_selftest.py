"""`rocarray selftest` and `rocarray bench` pass where all is well, and fail where it is not."""

import json
import os
import re
from pathlib import Path

import numpy
import pytest
import standin
from standin.reach import bound_functions
from support import run_script
from support.processes import INHERITED_PATH

import rocarray
from rocarray._cli import main
from rocarray._cli.bench import command as bench
from rocarray._cli.selftest import running
from rocarray._cli.selftest.comparing import same
from rocarray._core.caller import warn
from rocarray._core.drivers.errors import MissingLibraryError

COMMAND = "import sys; from rocarray._cli import main; sys.exit(main())"
# What only a failure calls, or a full cache, or ROCm 5, or C code and the CuPy layer.
NOT_IN_A_GOOD_RUN = re.compile(
    r".*(Error|status_to_string|Abort|[Dd]estroy).*|hipGetDeviceProperties|hipMemcpyDtoDAsync"
)
KERNELS = Path(rocarray.__file__).parent / "_core/kernels"
FOR_OTHER_DEVICES = re.compile(r"host_\w+|\w+_host|pack_keys|prelude_cuda")
NOTE_HEADERS = """
import os, sys
log = os.open(os.environ["STANDIN_CALL_LOG"], os.O_WRONLY | os.O_APPEND)
def note(event, details):
    if event == "open" and str(details[0]).endswith(".h"):
        os.write(log, os.path.basename(details[0]).encode() + b"\\n")
sys.addaudithook(note)
"""


def test_a_part_runs_alone_and_reports_each_check(capsys):
    assert main(["selftest", "fft", "distributed", "--device", "cpu", "--json"]) == 0
    output = capsys.readouterr()
    assert [check["state"] for check in json.loads(output.out)["checks"]] == ["passed"] * 3 + ["skipped"]
    assert re.search(r" [23]/4  passed   fft: real transforms", output.err) and "3 passed, 1 skipped" in output.err


def kernel_templates():
    """The names of the headers that AMD GPUs use, and of the kernels that those define."""
    headers = [path for path in KERNELS.glob("*.h") if not FOR_OTHER_DEVICES.fullmatch(path.stem)]
    text = re.sub(r"(?m)//.*|^#define(.*\\\n)*.*", "", "".join(path.read_text("utf-8") for path in headers))
    kernels = re.findall(r"RA_\w*KERNEL\(.*?\)\s+(\w+)\(", text) + re.findall(r"RA_FOR_\w+\((\w+)", text)
    assert {"elements", "reduce", "sort_tiles", "find_bins", "gather"} <= set(kernels)
    return {path.name for path in headers} | {f"kernel:{name}" for name in kernels}


@pytest.mark.exhaustive
def test_all_of_it_passes_on_the_stand_in_and_reaches_every_binding_and_template(tmp_path):
    (log := tmp_path / "calls").touch()
    (tmp_path / "sitecustomize.py").write_text(NOTE_HEADERS)
    path = os.pathsep.join([str(tmp_path), str(KERNELS.parents[2]), *INHERITED_PATH])
    env = standin.environment(STANDIN_CALL_LOG=log, PYTHONPATH=path)
    result = run_script(COMMAND, "selftest", "--json", device="rocm:0", env=env, timeout=900)
    assert [check for check in json.loads(result.stdout)["checks"] if check["detail"]] == []
    unreached = (bound_functions() | kernel_templates()) - set(log.read_text().split())
    assert sorted(name for name in unreached if not NOT_IN_A_GOOD_RUN.fullmatch(name)) == []


def test_a_missing_compiler_fails_the_checks_and_does_not_skip_them(monkeypatch):
    def absent(device):
        raise MissingLibraryError("hipRTC is not installed")

    states = []
    monkeypatch.setattr(running, "toolchain", absent)
    monkeypatch.setattr(running.children, "report", lambda state, detail: states.append(state))
    running._run_here("fft", "cpu", "a prime length")
    assert states == ["failed"]


@pytest.mark.filterwarnings("default")
def test_a_check_that_passes_by_a_slow_way_round_says_so(monkeypatch):
    reports = []
    monkeypatch.setattr(running, "checks_of", lambda part: {"it": lambda: warn("on the host", RuntimeWarning)})
    monkeypatch.setattr(running.children, "report", lambda **facts: reports.append(facts))
    running._run_here("linalg", "cpu", "it")
    assert reports == [{"state": "passed", "detail": "on the host"}]


def test_a_check_that_ends_its_process_fails_and_the_rest_still_run(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import os, numpy.fft\nnumpy.fft.irfft = lambda *_, **__: os.abort()")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")]))
    outcomes = list(running.run_part("fft", "cpu", 60))
    assert [each.state for each in outcomes] == ["passed", "failed", "passed"] and "signal 6" in outcomes[1].detail


@pytest.mark.parametrize("wrong", [[1, 2.001], [1, numpy.nan], [[1, 2.0]], [1, 2]])
def test_the_comparison_sees_a_wrong_value_shape_or_type(wrong):
    same(rocarray.asarray([1, 2 + 1e-15]), [1, 2.0])
    with pytest.raises(AssertionError):
        same(rocarray.asarray(wrong), [1, 2.0])


@pytest.mark.parametrize("command", ["selftest", "bench"])
def test_a_bad_name_or_device_is_named(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "nothing"])
    assert main([command, "--device", "cpu:7"]) == 2
    errors = capsys.readouterr().err
    assert "'nothing'" in errors and "'cpu:7' is not available" in errors


def test_bench_prints_times_and_speed_ups(capsys):
    assert main(["bench", "add", "--side", "64", "--device", "cpu"]) == 0
    assert re.search(r"(?m)^add( +[\d.]+ [mu]?s){2} +[\d.]+$", capsys.readouterr().out)


def test_bench_gives_no_time_for_a_wrong_result():
    results = {
        name: {"add": {"seconds": 1, "fingerprint": [4, norm]}} for name, norm in (("rocarray", 2), ("numpy", 3))
    }
    bench._compare_values(results)
    assert results == {
        "rocarray": {"add": {"problem": "its result differs from NumPy's"}},
        "numpy": {"add": {"seconds": 1}},
    }
