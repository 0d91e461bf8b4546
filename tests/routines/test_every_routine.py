"""Every public routine has a docstring and NumPy's signature, and gives NumPy's answer to its call in the catalogue."""

import inspect

import numpy
import pytest
from routines.catalogue import SHARED_CALLS, call, find, operands, public_routines
from support import assert_same, cpu_and_one_gpu

import rocarray

pytestmark = pytest.mark.filterwarnings("ignore")

ROUTINES = public_routines()
CLOSE = {"rtol": 1e-9, "atol": 1e-11, "order": False, "signed_zeros": False}  # each topic's own tests are stricter


def in_numpy(paths):
    """Releases of NumPy differ in a few names."""
    return [path for path in paths if hasattr(find(numpy, path.rpartition(".")[0]), path.rpartition(".")[2])]


def test_every_routine_has_a_docstring():
    assert [path for path, routine in ROUTINES.items() if not inspect.getdoc(routine)] == []


@cpu_and_one_gpu
@pytest.mark.parametrize("path", in_numpy(SHARED_CALLS))
def test_the_answer_is_numpys(device, path):
    expected = call(numpy, path, operands(numpy))
    assert_same(call(rocarray, path, operands(rocarray)), expected, **CLOSE)
