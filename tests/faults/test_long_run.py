"""A million mixed operations leave the memory of the host and of the device where it was."""

import json
from pathlib import Path

import pytest
from support import cpu_and_one_gpu, run_script

PROGRAM = Path(__file__).with_name("long_run.py")
# What a run may add after its first tenth. Of a million operations, 3,700 rounds of the program come after that.
SLACK = {"Python's blocks": 200, "malloc's bytes": 64 << 10, "resident bytes": 8 << 20}


def growth(device, operations, *options):
    exact = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}  # malloc counts what that cache holds as in use
    result = run_script(PROGRAM, operations, *options, device=str(device), env=exact, timeout=1200)
    early, end = json.loads(result.stdout)
    return {name for name in early if end[name] - early[name] > SLACK.get(name, 0)}, early, end


@pytest.mark.exhaustive
@cpu_and_one_gpu
def test_memory_stays_flat(device):
    grown, *readings = growth(device, 1_000_000)
    assert not grown, readings


@pytest.mark.exhaustive
def test_a_planted_leak_is_seen():
    grown, *readings = growth("cpu", 100_000, "leak")
    assert grown >= {"Python's blocks", "malloc's bytes", "allocated_bytes"}, readings
