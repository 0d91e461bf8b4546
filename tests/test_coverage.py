"""The table of NumPy's names in the manual is current, and accounts for each of them."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import run_script

import rocarray

SOURCE = Path(__file__).parents[1] / "scripts" / "update_coverage.py"
SCRIPT = SimpleNamespace(**runpy.run_path(str(SOURCE)))
WRITTEN = SCRIPT.PAGE.read_text(encoding="utf-8")


@pytest.mark.skipif(f"{SCRIPT.RELEASE} " not in WRITTEN, reason="the table is for another release of NumPy")
def test_the_table_is_current():
    # In a process of its own, because importing cuda_compat gives arrays CuPy's methods.
    page = run_script("import runpy, sys; print(runpy.run_path(sys.argv[1])['page'](), end='')", SOURCE).stdout
    assert page == WRITTEN, "run `python scripts/update_coverage.py`"


def test_no_name_is_left_out_without_a_reason():
    assert SCRIPT.MISSING not in WRITTEN


def test_a_name_that_goes_is_reported(monkeypatch):
    monkeypatch.delattr(rocarray.linalg, "solve")
    assert f"{SCRIPT.MISSING}: `solve`" in SCRIPT.page()
