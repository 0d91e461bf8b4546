"""A failure at any call of a GPU's driver or libraries leaves arrays intact, leaks nothing, and spares later work."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from faults import workloads
from faults.injection import WITHOUT_STATUS, driver_call
from faults.sweep import STARTING
from standin.reach import names_in
from support import one_gpu, run_script

from rocarray import rocm
from rocarray._core.drivers import symbols

SWEEP = Path(__file__).with_name("sweep.py")
NEVER_CALLED = {"hipEventDestroy", "hipGetDeviceProperties"}  # events are kept for reuse; the other is ROCm 5's


def sweep(gpu, failure, programs):
    """Sweep with failures and without: the failures may leave nothing more behind."""
    names = [program.__name__ for program in programs]
    faulty, clean = (json.loads(run_script(SWEEP, kind, *names, device=str(gpu)).stdout) for kind in (failure, "none"))
    for name in names:
        assert not Counter(faulty["held"][name]) - Counter(clean["held"][name]), name
    return set(faulty["failed"]), set(faulty["raised"])


@one_gpu
def test_a_failed_launch_of_a_fused_kernel_is_not_repeated_over_its_own_effects(gpu):
    failed, _ = sweep(gpu, "error", [workloads.fusion])
    assert failed & set(driver_call("launch"))


@pytest.mark.exhaustive
@one_gpu
def test_a_kernel_that_fails_between_its_launches_is_not_begun_again(gpu):
    script = """
        import itertools, pytest, rocarray
        from faults.injection import Interposer, driver_call
        from support.fusion import fused
        library, launches = Interposer(), itertools.count()
        blocks = rocarray.rocm.get_device_properties().multi_processor_count * 1024 + 1
        x = rocarray.zeros(blocks * 512, "int64")
        rocarray.rocm.synchronize()
        library.should_fail = lambda name: name in driver_call("launch") and next(launches) == 1
        with pytest.raises(rocarray.rocm.DeviceError, match="was dropped"), fused():
            x += 1
            x += 1
            rocarray.rocm.synchronize()
        with pytest.raises(rocarray.rocm.DeviceError, match="was dropped"):
            x.get()
    """
    run_script(script, device=str(gpu))


@pytest.mark.exhaustive
@one_gpu
@pytest.mark.parametrize("failure", ["error", "memory"])
def test_each_call_of_the_driver(gpu, failure):
    failed, raised = sweep(gpu, failure, workloads.DRIVER)
    assert any(message.startswith(f"launching a kernel failed on {gpu.kind}: ") for message in raised)
    if gpu.kind == "rocm" and rocm.device_count() > 1:  # some calls are between two
        bound = {name for name in names_in(symbols) if name.startswith("hip") and not WITHOUT_STATUS.search(name)}
        assert {name for name in bound - failed if not STARTING.search(name)} == NEVER_CALLED


@pytest.mark.exhaustive
@one_gpu
@pytest.mark.parametrize("failure", ["error", "memory"])
def test_each_call_of_the_math_libraries(gpu, failure):
    failed, _ = sweep(gpu, failure, workloads.LIBRARIES)
    for library in ("blas", "solver", "fft", "sparse", "miopen|cudnn"):
        assert any(re.search(library, name) for name in failed), library


@pytest.mark.exhaustive
@one_gpu
@pytest.mark.parametrize("member", ["initialize", "device_count"])
def test_a_driver_that_does_not_start_is_explained_and_the_cpu_works(gpu, member):
    script = """
        import sys, pytest, rocarray
        from faults.injection import Interposer
        Interposer().should_fail = sys.argv[2:].__contains__
        x = rocarray.arange(3)
        for _ in range(2):
            with pytest.raises(rocarray.rocm.DeviceError, match="did not start"):
                x.to(sys.argv[1])
        assert (x + 1).tolist() == [1, 2, 3]
    """
    run_script(script, gpu, *driver_call(member))
