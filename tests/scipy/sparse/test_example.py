"""The heat sink example conserves energy, and saves its picture."""

import re

import pytest
from support import cpu_only, run_script
from support.peers import need
from support.processes import REPOSITORY


@pytest.mark.exhaustive
@cpu_only
def test_the_air_carries_off_the_chips_power(device, tmp_path):
    need("matplotlib")
    script, picture = REPOSITORY / "examples" / "heat_sink.py", tmp_path / "heat.png"
    output = run_script(script, "--rows", 32, "--output", picture, device=str(device)).stdout
    assert re.search(rf"^device: +{device} ", output, re.MULTILINE)
    assert "carries off 2000.00 of the chip's 2000.00 W/m" in output
    assert picture.read_bytes().startswith(b"\x89PNG")
