"""scikit-learn and SciPy, through the Array API, with the data kept on the device."""

from pathlib import Path

import pytest
from support import cpu_only, one_gpu, real_gpu, run_script
from support.peers import need

PROGRAM = Path(__file__).with_name("array_api_program.py")


def compare(device, group, last):
    need("sklearn")
    result = run_script(PROGRAM, group, device=str(device), env={"SCIPY_ARRAY_API": 1, "ROCARRAY_STRICT_TRANSFERS": 1})
    assert result.stdout.split()[-1] == last


@cpu_only
def test_common_routines_on_the_cpu(device):
    compare(device, "common", "fftconvolve")


@pytest.mark.exhaustive
@one_gpu
def test_common_routines_on_a_gpu(gpu):
    compare(gpu, "common", "fftconvolve")


@pytest.mark.exhaustive
@cpu_only
def test_further_routines_on_the_cpu(device):
    compare(device, "further", "trapezoid")


@pytest.mark.exhaustive
@real_gpu
def test_further_routines_on_a_real_gpu(gpu):
    compare(gpu, "further", "trapezoid")
