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


@pytest.mark.exhaustive
def test_a_package_is_imported_before_its_modules_so_that_threads_cannot_deadlock():
    """Python locks a module and then its package, while a thread that began with the package locks them in turn."""
    script = """
        import os, sys, importlib._bootstrap as bootstrap, rocarray
        find_and_load, loading = bootstrap._find_and_load, []

        def watched(name, *rest):
            if name in loading and name not in sys.modules and name.startswith("rocarray."):
                print(name, flush=True)
            loading.append(name)
            try:
                return find_and_load(name, *rest)
            finally:
                loading.pop()

        uses = [f"rocarray.{name}" for name in (*rocarray._SUBMODULES, *rocarray._PACKAGES, "relu", "special")]
        uses += [f"rocarray.scipy.{name}" for name in rocarray.scipy.__all__]
        bootstrap._find_and_load = watched
        for use in (*uses, "import rocarray.cuda_compat.cupyx.scipy.fft", *sys.argv[1:]):
            if os.fork() == 0:
                exec(use)
                os._exit(0)
            assert os.wait()[1] == 0, use
    """
    planted = "import rocarray.nn.utils"
    assert run_script(script, planted).stdout == "rocarray.nn.utils\n"


def test_routines_load_while_another_thread_binds_names():
    script = """
        import itertools, sys, rocarray
        numbers = itertools.count()

        def bind(frame, *_):  # as the import of a submodule does, between any two lines
            if frame.f_globals.get("__name__") in ("rocarray", "rocarray._core.publishing") and next(numbers) < 20_000:
                vars(rocarray)[f"_{next(numbers)}"] = None
                return bind

        sys.settrace(bind)
        print(rocarray.cumsum.__module__)
    """
    assert run_script(script).stdout == "rocarray\n"
