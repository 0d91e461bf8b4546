"""What `rocarray port` rewrites and reports in Python."""

import json
import textwrap

import pytest
from support import run_script

OURS = "rocarray.cuda_compat"
FORMS = {
    "import cupy": f"import {OURS} as cupy",
    "import cupy as cp  # cupy": f"import {OURS} as cp  # cupy",
    "import cupy.cuda as c": f"import {OURS}.cuda as c",
    "import cupy.cuda.runtime": f"import {OURS} as cupy",
    "import cupyx.profiler": f"import {OURS}.cupyx as cupyx",
    "import os, cupy,cupyx as x, cupy.fft as f": f"import os, {OURS} as cupy,{OURS}.cupyx as x, {OURS}.fft as f",
    "import cupy.lib.stride_tricks as s": f"import {OURS}.lib.stride_tricks as s",
    "import \\\n cupy . linalg as la": f"import \\\n {OURS} . linalg as la",
    "import cupy.cudnn": f"import {OURS}.cudnn as cupy, {OURS} as cupy",
    "from cupy.cuda import runtime": f"from {OURS}.cuda import runtime",
    "from \\\n cupy import (cuda,  # cupy\n sum as s)": f"from \\\n {OURS} import (cuda,  # cupy\n sum as s)",
    "from cupyx import profiler, scatter_add": f"from {OURS}.cupyx import profiler, scatter_add",
    "from cupy import *": f"from {OURS} import *",
    "from cupyx.scipy import ndimage": f"from {OURS}.cupyx.scipy import ndimage",
    "é = 'ü€'; import cupy; a = 1": f"é = 'ü€'; import {OURS} as cupy; a = 1",
    "\f\nif 1:\n\timport cupy": f"\f\nif 1:\n\timport {OURS} as cupy",
    "import importlib; m = importlib.import_module('cupy.fft')": (
        f"import importlib; m = importlib.import_module('{OURS}.fft')"
    ),
}
BINDINGS = """
    import json, sys
    import rocarray.cuda_compat

    def bound(source):
        names = {}
        try:
            exec(source, names)
        except ImportError:
            return "ImportError"
        return {name: id(value) for name, value in names.items() if name != "é"}

    forms = json.loads(sys.argv[1])
    after = [bound(source) for source in forms.values()]
    assert "cupy" not in sys.modules
    rocarray.cuda_compat.install()
    for source, names in zip(forms, after):
        assert bound(source) == names, source
    print(after.count("ImportError"))
"""


@pytest.mark.parametrize(("before", "after"), FORMS.items())
def test_an_import_is_rewritten(ported, before, after):
    assert ported("a.py", before) == after


def test_each_rewritten_import_binds_what_the_original_does():
    assert run_script(BINDINGS, json.dumps(FORMS)).stdout == "1\n"


def test_what_only_looks_like_an_import_stays(ported):
    source = """
        "import cupy"
        # import cupy
        import cupy_xarray, mine.cupy, numpy as cupy
        from . import cupy
        from .cupy import x
        print("cupy", find_spec("cupyish"))
    """
    assert ported("a.py", textwrap.dedent(source)) == textwrap.dedent(source)


def assert_reports(port, source, **files):
    """Each line that ends in `#! words` is reported once with those words, and no other is. Porting keeps that so."""
    source = textwrap.dedent(source)
    wanted = [(number, line.split("#! ")[1]) for number, line in enumerate(source.split("\n"), 1) if "#! " in line]
    for options in ((), ("--write",)):
        outcome = port({"a.py": source, **files}, *options)
        assert [line.split(": ")[0] for line in outcome.report] == [f"a.py:{number}" for number, _ in wanted]
        assert all(words in line for line, (_, words) in zip(outcome.report, wanted, strict=True)), outcome.report
        assert outcome.status == 1


def test_missing_and_private_names_are_reported(port):
    source = """
        try:
            import cupy as cp
        except ImportError:
            cp = None
        import cupy._core.core  #! cupy._core is private
        from cupy.cuda import (
            Stream,
            cutensor,  #! no cupy.cuda.cutensor
            runtime as rt,
        )
        from cupy_backends.cuda.api import driver  #! cupy_backends
        from .backend import cupyx
        cp.zeros(3).whatever, cp.cuda.Device(0).id, cp.__version__, rt.getDeviceCount(), Stream.null
        cp.busday_count.__doc__  #! use numpy.busday_count,
        rt.mallocManaged(8)  #! no cupy.cuda.runtime.mallocManaged
        cupyx.cutensor  #! use cupy.einsum
        cp.my_patch = 1

        def shadows(cp, other=lambda rt: rt.nothing):
            return cp.nothing

        class Uses:
            cp = 1
            def method(self):
                xp = cp
                return [xp.nothing for _ in "a"]  #! no cupy.nothing
    """
    assert_reports(port, source)


def test_telling_a_module_by_its_name_is_reported(port):
    source = """
        xp.__name__ == "cupy"  #! 'cupy' is not rewritten
        "cupy" in sys.modules  #! install()
        type(a).__module__.startswith(("cupy", "torch"))  #! 'cupy'
        __import__("cupyx.profiler")  #! 'cupyx.profiler'
        backend == "cupy", options["cupy"]
    """
    assert_reports(port, source)


def test_kernels_in_strings_are_reported_at_their_lines(port):
    source = r'''
        def f(name):
            """Never write asm("trap;") in a __global__ function."""
        a = r"""
        #include <cuda_fp16.h>
        #include "mine.cuh"
        #include <cub/cub.cuh>  //#! CUB
        #include "absent.cuh"  //#! absent.cuh was not found
        __global__ void k() {
            // asm("trap;");
            printf("\n\n");
            asm volatile("mov.u32 %0, %laneid;" : "=r"(x));  //#! inline PTX
        #ifdef ROCARRAY_NVIDIA
            asm("trap;");
        #else
            asm("bar.sync 0;");  //#! __syncthreads
        #endif
        }"""
        b = ("int a;\n\n\n"
             "int b;"
             "asm(\"trap;\");")  #! inline PTX
        c = f"""#include <{name}>
            __device__ {name} g() {{
            asm("membar.gl;"); }}  //#! __threadfence
        """
        d = "#include <unistd.h>\nint main() {}", "<<<<<<< HEAD"
    '''
    assert_reports(port, source, **{"kernels/mine.cuh": ""})


def test_files_that_are_not_rewritten_are_named(port):
    files = {
        "a.pyx": "import os\ncimport cupy\n",
        "b.ipynb": '{\n "source": [\n  "import cupy as cp\\n"]}',
        "c.pyx": "",
    }
    outcome = port(files)
    assert [line.split(": ")[0] for line in outcome.report] == ["a.pyx:2", "b.ipynb:3"] and outcome.diff == b""
