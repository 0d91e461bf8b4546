"""`import cupy` gives the package on request alone, and a name that we lack says what to use."""

import importlib.util
import sys

import pytest
from support import run_script

import rocarray
import rocarray.cuda_compat as cp
from rocarray.cuda_compat import _names

LAUNCHER = (sys.executable, "-m", "rocarray.cuda_compat")


def test_importing_the_package_offers_no_cupy():
    run_script("""
        import sys, rocarray.cuda_compat
        found = sys.meta_path[0].find_spec("cupy"), sys.meta_path[0].find_spec("cupyx")
        assert found == (None, None) and "cupy" not in sys.modules
    """)


def test_install_gives_one_module_for_each_name():
    run_script("""
        import importlib.util, pickle, pytest, rocarray, rocarray.cuda_compat as ours
        ours.install()
        ours.install()
        import cupy, cupy.cuda.memory, cupy.lib.stride_tricks, cupy.polynomial.polynomial, cupyx.profiler
        from cupy import cublas, testing
        from cupy.cuda.runtime import getDeviceCount
        from cupy.fft import config
        from cupy import *
        assert cupy is ours and cupy.__name__ == "cupy" and cupyx is ours.cupyx and zeros is rocarray.zeros
        assert cupy.polynomial.polynomial is rocarray.polynomial.polynomial and getDeviceCount() == 1
        assert cupy.cuda.memory.__name__ == "rocarray.cuda_compat.cuda.memory"
        assert pickle.loads(pickle.dumps(cupy.asarray)) is cupy.asarray
        assert pickle.loads(pickle.dumps(cupy.flip)) is cupy.flip
        assert importlib.util.find_spec("cupy") and importlib.util.find_spec("cupy.cuda.nvrtc") is None
        for statement, advice in [
            ("import cupy.cuda.cufft", "use cupy.fft"), ("from cupyx import distributed", "rocarray.distributed"),
            ("from cupy import _core", "private"), ("import cupy._names", "private"),
            ("import cupy_backends.cuda", "cupy.cuda.runtime"), ("from cupyx import cutensor", "einsum"),
        ]:
            with pytest.raises(ModuleNotFoundError, match=advice):
                exec(statement)
    """)


def test_install_refuses_to_mix_with_cupy_itself():
    result = run_script(
        "import sys, rocarray.cuda_compat as ours; sys.modules['cupy'] = sys; ours.install()", check=False
    )
    assert "CuPy itself has been imported already" in result.stderr


def test_the_launcher_runs_a_script_as_python_would(tmp_path):
    (tmp_path / "beside.py").write_text("import cupy\ndef total(n): return int(cupy.arange(n).sum())")
    script = tmp_path / "a script.py"
    script.write_text(
        "import multiprocessing, sys, beside\n"
        "if __name__ == '__main__':\n"
        "    with multiprocessing.get_context('spawn').Pool(1) as pool:\n"
        "        print(sys.argv[1:], pool.apply_async(beside.total, (5,)).get(120))\n"
        "    sys.exit(3)"
    )
    result = run_script(script, "-m", "$x y", python=LAUNCHER, check=False)
    assert (result.returncode, result.stdout) == (3, "['-m', '$x y'] 10\n"), result.stderr


def test_the_launcher_runs_modules_and_code(tmp_path, monkeypatch):
    (tmp_path / "tool.py").write_text("import cupyx, sys; print(__name__, sys.argv[1:], cupyx.__name__)")
    monkeypatch.chdir(tmp_path)
    as_module = run_script("", python=(*LAUNCHER, "-m", "tool", "one"))
    assert as_module.stdout == "__main__ ['one', '-c', ''] rocarray.cuda_compat.cupyx\n"
    assert (
        run_script("import cupy, sys; print(sys.argv, __name__)", 7, python=LAUNCHER).stdout == "['-c', '7'] __main__\n"
    )
    absent = run_script(tmp_path / "absent.py", python=LAUNCHER, check=False)
    assert absent.returncode == 2 and "no such file" in absent.stderr


@pytest.mark.parametrize(
    "name",
    [
        *("cupy", "cupy.asnumpy", "cupy.sin", "cupy.cuda.Stream.null.use", "cupy.ndarray.set", "cupyx.scatter_add"),
        *("cupy.fft.config.enable_nd_planning", "cupy.__version__", "cupy.lib.stride_tricks.as_strided"),
        *("cupy.RawKernel", "cupy.ElementwiseKernel", "cupy.linalg.LinAlgError", "cupy.random.XORWOW"),
    ],
)
def test_a_name_that_works_needs_no_advice(name):
    assert _names.advice(name) is None


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cupy.cuda.cufft.Plan1d", "use cupy.fft"),
        ("cupy.cuda.runtime.ipcGetMemHandle", "pickles"),
        ("cupy._core.core.ndarray", "private"),
        ("cupy.cuda._pools", "private"),
        ("cupy.busday_count", "numpy.busday_count"),
        ("cupy.zeroes", "spelling"),
        ("cupy.ndarray.cstruct", "separate arguments"),
    ],
)
def test_any_other_name_gets_advice(name, words):
    assert words in _names.advice(name)


def test_every_entry_of_the_table_is_about_something_that_we_lack():
    partly_there = {"cupy.cuda.compiler", "cupy.cuda.runtime", "cupy.fft.config"}
    partly_there |= {"cupy.cuda.nccl", "cupyx.scipy", "cupyx.scipy.fftpack"}
    assert {name for name in _names._ADVICE if _names.advice(name) is None} == partly_there


def test_a_missing_attribute_gives_the_advice():
    with pytest.raises(AttributeError, match=r"no cupy\.cuda\.runtime\.hostRegister: .*empty_pinned"):
        cp.cuda.runtime.hostRegister  # noqa: B018
    with pytest.raises(AttributeError, match="tell devices apart"):
        cp.zeros(1).device.pci_bus_id  # noqa: B018


def test_submodules_import_under_our_name_too():
    assert importlib.import_module("rocarray.cuda_compat.lib.stride_tricks") is rocarray.lib.stride_tricks


def test_a_script_can_choose_its_device(device):
    assert rocarray.cuda.is_available() or device.kind == "cpu"
    chosen = rocarray.zeros(1, device="cuda" if rocarray.cuda.is_available() else "cpu").device
    assert chosen is rocarray.zeros(1).cuda().device if rocarray.cuda.is_available() else chosen == "cpu"


def test_without_a_gpu_cuda_is_not_available():
    hidden = {"HIP_VISIBLE_DEVICES": "-1", "CUDA_VISIBLE_DEVICES": "-1"}
    run_script("import rocarray; assert rocarray.cuda.is_available() is False", env=hidden)
