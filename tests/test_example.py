"""The example runs, and agrees with NumPy."""

import re

from support import run_script
from support.processes import REPOSITORY


def test_the_example_reports_its_device_its_agreement_and_both_times(device):
    output = run_script(REPOSITORY / "examples" / "double_slit.py", "--rows", 64, device=str(device)).stdout
    assert re.search(rf"^device: +{device} \(.+\)$", output, re.MULTILINE)
    assert len(re.findall(r"^(?:NumPy|rocarray): +\d+\.\d+ s", output, re.MULTILINE)) == 2
    assert float(re.search(r"difference from NumPy is (\S+)", output)[1]) < 1e-6
