"""What `rocarray.scipy` says about the parts of SciPy that it lacks."""

import importlib
import importlib.util

import pytest

import rocarray.scipy


def test_a_lacking_attribute_points_to_scipy():
    with pytest.raises(AttributeError, match=r"rocarray\.scipy has no 'optimize'.*For scipy\.optimize,"):
        _ = rocarray.scipy.optimize


@pytest.mark.parametrize("statement", ["import rocarray.scipy.stats", "from rocarray.scipy import stats"])
def test_a_lacking_submodule_points_to_scipy(statement):
    with pytest.raises(ModuleNotFoundError, match=r"rocarray\.scipy has no 'stats'.*For scipy\.stats,"):
        exec(statement)


def test_probing_for_a_submodule_answers():
    assert importlib.util.find_spec("rocarray.scipy.stats") is None
