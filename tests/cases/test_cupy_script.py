"""A CuPy program that checks itself runs unchanged, and its CUDA source compiles for AMD."""

import re
import sys
from pathlib import Path

import pytest
from support import run_script
from support.gpu_code import amd_user_kernels

SCRIPT = Path(__file__).with_name("cupy_script.py")


def test_the_script_passes(device):
    # The script asks for device 0, so that has to be the one under test.
    only = {"HIP_VISIBLE_DEVICES": device.index} if device.kind == "rocm" else {}
    launcher = sys.executable, "-m", "rocarray.cuda_compat"
    assert run_script(SCRIPT, device=device.kind, env=only, python=launcher).stdout == "ok\n"


@pytest.mark.exhaustive
@pytest.mark.parametrize(("version", "architecture"), [("6.3", "gfx942"), ("7", "gfx1100")])
def test_real_hiprtc_compiles_its_source(version, architecture):
    source = re.search(r'code=r"""(.*?)"""', SCRIPT.read_text(), re.DOTALL)[1]
    source += "template __global__ void block_sum<float>(const float*, int, float*);\n"
    [kernels] = amd_user_kernels(version, architecture, [source], ("--std=c++17", "--use_fast_math"))
    assert not isinstance(kernels, str), kernels
    assert sorted(re.search("block_sum|rotate", name)[0] for name in kernels) == ["block_sum", "rotate"]
