"""scikit-learn and SciPy, through the Array API, with the data kept on the device."""

from pathlib import Path

import pytest
from support import cpu_and_one_gpu, run_script
from support.peers import need

PROGRAM = Path(__file__).with_name("array_api_program.py")


@cpu_and_one_gpu
@pytest.mark.parametrize(
    ("group", "last"), [("common", "fftconvolve"), pytest.param("further", "trapezoid", marks=pytest.mark.exhaustive)]
)
def test_results_are_those_for_numpy(device, group, last):
    need("sklearn")
    result = run_script(PROGRAM, group, device=str(device), env={"SCIPY_ARRAY_API": 1, "ROCARRAY_STRICT_TRANSFERS": 1})
    assert result.stdout.split()[-1] == last
