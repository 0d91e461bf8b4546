"""A CuPy program that checks itself runs unchanged."""

import sys
from pathlib import Path

from support import run_script

SCRIPT = Path(__file__).with_name("cupy_script.py")


def test_the_script_passes(device):
    # The script asks for device 0, so that has to be the one under test.
    only = {"HIP_VISIBLE_DEVICES": device.index} if device.kind == "rocm" else {}
    launcher = sys.executable, "-m", "rocarray.cuda_compat"
    assert run_script(SCRIPT, device=device.kind, env=only, python=launcher).stdout == "ok\n"
