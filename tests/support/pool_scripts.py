"""Scripts about the placement of memory, run in fresh processes where no other array is in the way."""

import textwrap

import standin

from support.processes import run_script

PRELUDE = """
import gc, numpy, pytest, rocarray
from rocarray import rocm
MiB = 1 << 20
def block(nbytes): return rocarray.empty(nbytes, "uint8")
def reserved(): return rocm.memory_stats()["reserved_bytes"]
def allocated(): return rocm.memory_stats()["allocated_bytes"]
"""


def run(script, device, **env):
    run_script(PRELUDE + textwrap.dedent(script), device=str(device), env={"_ROCARRAY_EXACT_ALLOCATIONS": None, **env})


def run_on_standin(script, **env):
    run(script, "rocm:0", **standin.environment(**env))
