"""--reach-all knows what is bound, counts calls from other processes, and fails a run that leaves some out."""

from support import run_script
from support.processes import TESTS

import standin
from standin.reach import bound_functions

ONE_TEST = """
import standin
from support import run_script

def test_allocating():
    run_script("import rocarray; rocarray.empty(1)", device="rocm:0", env=standin.environment())
"""


def test_the_bound_functions_of_every_library_are_found():
    samples = {"hipMalloc", "hipGetDeviceProperties", "hiprtcCompileProgram", "rocblas_zgemv", "roctxRangePop"}
    assert samples <= bound_functions()


def test_a_run_that_leaves_functions_out_fails_and_names_them(tmp_path):
    standin.prefix()
    (tmp_path / "test_one.py").write_text(ONE_TEST)
    (tmp_path / "conftest.py").write_text((TESTS / "conftest.py").read_text())
    result = run_script("import pytest; raise SystemExit(pytest.main())", "--reach-all", tmp_path, check=False)
    assert result.returncode == 1 and "1 passed" in result.stdout
    unreached = result.stdout.partition("no test calls ")[2].splitlines()[0].split(", ")
    assert "hipGraphLaunch" in unreached and "hipMalloc" not in unreached
