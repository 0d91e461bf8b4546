"""The CPU path is clean under AddressSanitizer. `make test-sanitized` checks every module, with the whole suite."""

import os
import textwrap

import pytest
from faults import sanitizer
from support import devices, rocm_packages
from support.processes import REPOSITORY

pytestmark = [pytest.mark.exhaustive, devices.cpu_only]

# Those with C++ headers of ours that the CPU runs, and those that lay out what the headers are given.
MODULES = (
    "_core/block_math/*.pyx",
    "_core/drivers/host.pyx",
    "_core/runtime/buffer.pyx",
    "_core/runtime/pool.pyx",
    "_core/user_kernels/launch.pyx",
    "_core/window/host_launch.pyx",
    "_core/window/program.pyx",
    "_core/window/tape.pyx",
)
TESTS = (
    "core/primitives",
    "core/user_kernels/test_python_kernels.py::test_atomics_lose_no_update",
    "core/user_kernels/test_raw_ordering.py",
    "core/window/test_loops.py",
    "core/window/test_random_programs.py",
)

OVERRUN = "past = rocarray.from_dlpack(numpy.lib.stride_tricks.as_strided(numpy.from_dlpack(x), (x.size + 1,)))"
PLANTED = {
    "a kernel reads past a small array": f"x = rocarray.empty(9, 'f'); {OVERRUN}; (past + past).get()",
    "a kernel reads past a large array": f"x = rocarray.empty(1 << 20, 'f'); {OVERRUN}; (past + past).get()",
    "a module reads a freed array": """
        from rocarray._core.block_math import routines
        x, y = rocarray.empty(64, 'f'), rocarray.empty(64, 'f')
        gone, out = ctypes.c_void_p(x.data.ptr), ctypes.c_void_p(y.data.ptr)
        del x
        ctypes.CDLL(routines.__file__).rocarray_exp_f32(gone, out, ctypes.c_long(64))
    """,
}


def test_the_kernels_and_the_modules_that_run_them(device, tmp_path):
    if not os.path.isabs(sanitizer.runtime()[0]):
        rocm_packages.missing("g++ has no libasan")
    sanitizer.build(tmp_path, MODULES)

    for fault, script in PLANTED.items():
        result, reports = sanitizer.run(tmp_path, "-c", "import ctypes, numpy, rocarray\n" + textwrap.dedent(script))
        assert result.returncode and len(reports) == 1, fault
        assert ("heap-use-after-free" if "freed" in fault else "heap-buffer-overflow") in reports[0]

    options = ("-q", "--devices", "cpu", "-k", "cpu", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'tests'}")
    tests = [REPOSITORY / "tests" / name for name in TESTS]
    result, reports = sanitizer.run(tmp_path, "-m", "pytest", *options, *tests, capture_output=True)
    assert not reports, "\n".join(reports)
    assert result.returncode == 0, result.stdout + result.stderr
