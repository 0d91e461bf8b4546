"""The table of NumPy's names in the manual is current, and accounts for each of them."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import rocarray

SCRIPT = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "docs" / "update_coverage.py")))
WRITTEN = SCRIPT.PAGE.read_text(encoding="utf-8")


@pytest.mark.skipif(f"{SCRIPT.RELEASE} " not in WRITTEN, reason="the table is for another release of NumPy")
def test_the_table_is_current():
    assert SCRIPT.page() == WRITTEN, "run `python docs/update_coverage.py`"


def test_no_name_is_left_out_without_a_reason():
    assert SCRIPT.MISSING not in WRITTEN


def test_a_name_that_goes_is_reported(monkeypatch):
    monkeypatch.delattr(rocarray.linalg, "solve")
    assert f"{SCRIPT.MISSING}: `solve`" in SCRIPT.page()
