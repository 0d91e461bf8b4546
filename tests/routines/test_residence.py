"""No routine moves a GPU array's elements to the host, other than those that the manual lists for doing so."""

import re
from fnmatch import fnmatch
from pathlib import Path

import pytest
from routines.catalogue import CALLS, call, operands, public_routines
from support import one_gpu, run_script
from support.transfers import bytes_to_the_host

import rocarray

pytestmark = pytest.mark.filterwarnings("ignore")

# In all, for counts and flags. An operand has 512 bytes, or 64 if it is a mask.
ALLOWED_BYTES = 63


def documented(purpose=""):
    """The routines in the manual's table, or in its row for one purpose."""
    manual = (Path(__file__).parents[2] / "docs" / "arrays.md").read_text(encoding="utf-8")
    section = manual.partition("## What reads an array on the host")[2].partition("\n## ")[0]
    rows = "".join(line for line in section.splitlines() if line.startswith(f"| {purpose}"))
    names = [re.sub(r"^a\.", "ndarray.", name) for name in re.findall(r"`([\w.*]+)`", rows)]
    names += [f"polynomial.*.{name}" for name in names]
    return [path for path in CALLS if any(fnmatch(path, name) for name in names)]


ON_THE_HOST = documented()


def test_every_public_routine_has_a_call_in_the_catalogue():
    # In a process of its own, because importing cuda_compat gives arrays CuPy's methods.
    script = "from routines.catalogue import *; print(*sorted(public_routines().keys() ^ CALLS.keys()))"
    assert run_script(script).stdout.split() == []


def test_a_new_public_name_is_noticed(monkeypatch):
    monkeypatch.setattr(rocarray.linalg, "novel", lambda: None, raising=False)
    monkeypatch.setattr(rocarray.linalg, "__all__", [*rocarray.linalg.__all__, "novel"])
    assert "linalg.novel" in public_routines().keys() - CALLS.keys()


@one_gpu
@pytest.mark.parametrize("path", [path for path in CALLS if path not in ON_THE_HOST])
def test_only_counts_and_flags_cross(device, path):
    given = operands(rocarray)
    assert bytes_to_the_host(lambda: call(rocarray, path, given)) <= ALLOWED_BYTES


@one_gpu
@pytest.mark.parametrize("path", [path for path in ON_THE_HOST if path not in documented("Reports")])
def test_the_manual_lists_no_routine_needlessly(device, path):
    if device.kind != "rocm" and path in documented("Eigenvalues"):
        pytest.skip("this depends on the library's release")
    given = operands(rocarray)
    assert bytes_to_the_host(lambda: call(rocarray, path, given)) > ALLOWED_BYTES


@one_gpu
@pytest.mark.parametrize("leak", [lambda v: v.get(), lambda v: [float(each) for each in v], lambda v: (v > 0).get()])
def test_the_check_sees_a_copy_whole_or_in_pieces(device, leak):
    vector = operands(rocarray)["v"]
    assert bytes_to_the_host(lambda: leak(vector)) > ALLOWED_BYTES
