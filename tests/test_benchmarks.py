"""The benchmark scripts run, and their verdicts can be trusted. Nothing here asserts a time."""

import importlib.util
import json
import re

import pytest
from support import cpu_only, rocm_packages, run_script
from support.processes import REPOSITORY

BENCHMARKS = REPOSITORY / "benchmarks"
QUICK = ("--scale", 1 / 4096, "--budget", 0)

# NumPy under another name, with `exp` a little off and no `concatenate`.
FLAWED = """
import types
import numpy
from numpy import __version__, array, zeros
class ndarray: ...
def exp(x): return numpy.exp(x) * 1.00001
def empty(size): return types.SimpleNamespace(device=types.SimpleNamespace(kind="cpu"))
rocm = types.SimpleNamespace(synchronize=lambda: None)
"""


def measure(folder, *arguments, **options):
    path = folder / "results.json"
    status = run_script(BENCHMARKS / "measure.py", *arguments, *QUICK, "--json", path, check=False, **options)
    assert path.exists(), status.stderr
    return status.returncode, json.loads(path.read_text())


def faults(report):
    return {name: row["faults"] for name, row in report["rows"].items() if row["faults"]}


def test_a_wrong_result_fails_and_a_missing_routine_is_skipped_only_on_request(tmp_path):
    (tmp_path / "flawed.py").write_text(FLAWED)
    arguments = ("numpy", "flawed", "--groups", "calls", "--only", "add,exp,concatenate")
    status, report = measure(tmp_path, *arguments, "--skip-missing", env={"PYTHONPATH": tmp_path})
    assert (status, faults(report)) == (1, {"calls/exp": ["flawed: WRONG RESULT"]})
    assert (list(report["rows"]), report["skipped"]) == (["calls/add", "calls/exp"], ["calls/concatenate"])
    status, report = measure(tmp_path, *arguments, "--without", "exp", env={"PYTHONPATH": tmp_path})
    assert (status, list(faults(report))) == (1, ["calls/concatenate"])


@pytest.mark.exhaustive
@pytest.mark.parametrize("group", ["programs", "applications"])
def test_every_program_agrees_with_numpy(device, group, tmp_path):
    status, report = measure(tmp_path, "numpy", "rocarray", "--groups", group, device=str(device))
    assert (status, faults(report), report["skipped"]) == (0, {}, [])
    assert len(report["rows"]) >= 8


@pytest.mark.exhaustive
@cpu_only
@pytest.mark.parametrize(
    ("command", "row"),
    [(["startup.py", "--groups"], r"a\.sum\(\) +\d\.\d+ s"), (["fusion.py", "--only", "compiles"], r"compiled +[1-9]")],
)
def test_the_other_scripts_report_figures(device, command, row):
    assert re.search(row, run_script(BENCHMARKS / command[0], *command[1:], "--scale", 1 / 4096).stdout)


@cpu_only
def test_the_launch_script_reports_figures(device):
    output = run_script(BENCHMARKS / "launch.py", "--launches", 3, "--batches", 1).stdout
    assert re.search(r"2 arrays, a struct +\d+\.\d+", output)


def test_the_chart_shows_each_ratio_and_the_hardware(tmp_path):
    if not importlib.util.find_spec("matplotlib"):
        rocm_packages.missing("Matplotlib is not installed: it is in the `chart` extra")
    rows = {"programs/heat": {"seconds": [8.5, 2], "faults": []}, "calls/add": {"seconds": [3, 4], "faults": []}}
    setting = {"modules": ["cupy", "rocarray"], "versions": ["1", "2"], "hardware": ["GPU <$x$>"] * 2, "scale": 1}
    (tmp_path / "results.json").write_text(json.dumps({**setting, "rows": rows}))
    run_script(BENCHMARKS / "chart.py", tmp_path / "results.json", tmp_path / "chart.svg")
    chart = (tmp_path / "chart.svg").read_text()
    assert all(text in chart for text in (">heat<", ">4.25<", ">0.75<", "GPU &lt;$x$&gt;"))
