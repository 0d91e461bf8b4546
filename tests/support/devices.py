"""The devices that the suite runs on: the CPU, and either the real GPUs or the stand-in ROCm's two."""

import functools
from pathlib import Path
from typing import NamedTuple

import pytest

cpu_only = pytest.mark.devices(gpus=0)
one_gpu = pytest.mark.devices(cpu=False, gpus=1)
cpu_and_one_gpu = pytest.mark.devices(gpus=1)


class Candidate(NamedTuple):
    label: str  # in test names and in --devices
    name: str  # as rocarray spells it


CPU = Candidate("cpu", "cpu")
STAND_INS = (Candidate("wave64", "rocm:0"), Candidate("wave32", "rocm:1"))
DEVICE_FILES = {"rocm": "/dev/kfd", "cuda": "/dev/nvidiactl"}


@functools.cache
def real_gpus():
    """The first GPU of each kind. No library is loaded to find them: a real HIP would shut out the stand-in."""
    return tuple(Candidate(kind, f"{kind}:0") for kind, path in DEVICE_FILES.items() if Path(path).exists())


real_gpu = pytest.mark.skipif(not real_gpus(), reason="on the stand-in, this would repeat another test")
