"""Importing rocarray touches no GPU and starts nothing."""

import re

import pytest
from support import run_script

GPU_FILE = re.compile(r"lib(amdhip|hiprtc|hsa|amd_comgr|roc|cuda|nvrtc|cublas)\S*|/dev/(kfd|nvidia|dri)\S*")


def test_a_gpu_library_is_loaded_at_first_use_and_not_at_import(gpu):
    script = """
        import rocarray
        print(open("/proc/self/maps").read(), "\\0")
        rocarray.empty(1)
        print(open("/proc/self/maps").read())
    """
    at_import, in_use = run_script(script, device=str(gpu)).stdout.split("\0")
    assert not GPU_FILE.search(at_import)
    assert GPU_FILE.search(in_use)


def test_the_import_starts_no_thread_or_process_and_writes_no_cache(tmp_path):
    script = """
        import os, sys, numpy
        threads, events = os.listdir("/proc/self/task"), []
        watched = ("subprocess.Popen", "os.posix_spawn", "os.fork", "os.system")
        sys.addaudithook(lambda event, _: event in watched and events.append(event))
        import rocarray
        print(len(os.listdir("/proc/self/task")) - len(threads), events)
    """
    assert run_script(script, env={"ROCARRAY_CACHE_DIR": tmp_path / "cache"}).stdout == "0 []\n"
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    "use",
    [
        "rocarray.cumsum(a)",
        "a.cumsum()",
        "a[[0, 1, 2]] + [0, 0, 1]",
        "numpy.cumsum(a)",
        "exec('from rocarray import *', scope := {}) or scope['cumsum'](a)",
    ],
)
def test_further_routines_load_by_whichever_way_they_are_first_reached(use):
    script = f"""
        import sys, numpy, rocarray
        a = rocarray.arange(3)
        assert "rocarray._routines.further" not in sys.modules
        print(({use}).tolist())
        print("rocarray._routines.last" in sys.modules, rocarray.RawKernel.__module__, "vectorize" in rocarray.__all__)
    """
    assert run_script(script).stdout == f"[0, 1, 3]\n{'*' in use} rocarray True\n"
