"""Fixtures and options for the whole suite: which devices a test runs on, and which tier it is in."""

import gc
import os
import shutil

import pytest
import standin
from standin.reach import ReachCheck
from support import devices, rocm_packages

import rocarray

CHOSEN = pytest.StashKey[list]()


def pytest_addoption(parser):
    parser.addoption("--devices", help="run on these alone, with commas between: cpu, wave64, wave32, rocm, cuda")
    parser.addoption("--exhaustive", action="store_true", help="run both tiers; `-m exhaustive` runs the second alone")
    parser.addoption("--big", action="store_true", help="also run the tests that need 5 GiB of memory")
    parser.addoption("--reach-all", action="store_true", help="fail unless the run calls every bound ROCm function")


def pytest_configure(config):
    config.addinivalue_line("markers", "exhaustive: a thorough sweep, left out unless it is asked for")
    config.addinivalue_line("markers", "big: needs 5 GiB of memory, and is left out without --big")
    config.addinivalue_line("markers", "devices(cpu=True, gpus=None): run on the CPU or not, and on this many GPUs")
    config.addinivalue_line("markers", "gpus_later: every GPU is in the exhaustive tier")
    config.addinivalue_line("markers", "every_gpu: the first tier has every GPU, and not only the first")
    config.addinivalue_line("markers", "like_numpy: set by that decorator; selects the tests for a memory checker")
    os.environ["ROCARRAY_DEVICE"] = "cpu"  # for tests that ask for no device
    offered = {candidate.label: candidate for candidate in (devices.CPU, *_set_up_gpus())}
    labels = config.option.devices.split(",") if config.option.devices else list(offered)
    if unknown := set(labels) - set(offered):
        raise pytest.UsageError(f"--devices: this machine has {', '.join(offered)}, but no {', '.join(unknown)}")
    config.stash[CHOSEN] = [offered[label] for label in labels]
    if config.option.reach_all and not hasattr(config, "workerinput"):
        config.pluginmanager.register(ReachCheck())


def _set_up_gpus():
    if devices.real_gpus():
        return devices.real_gpus()
    if reason := standin.obstacle():
        if rocm_packages.REQUIRED:
            raise pytest.UsageError(reason)
        return ()
    for name, value in standin.environment().items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    return devices.STAND_INS


def pytest_terminal_summary(terminalreporter, config):
    line = "devices: " + ", ".join(candidate.label for candidate in config.stash[CHOSEN])
    if not devices.real_gpus() and standin.obstacle():
        line += f" (no GPU kernel was run: {standin.obstacle()})"
    terminalreporter.write_line(line)


def _gpus_in_first_tier(test, count):
    """Each GPU compiles every kernel again. A second is worth that where a wave's width or the GPU's number matters."""
    if test.get_closest_marker("gpus_later"):
        return 0
    return count if test.get_closest_marker("every_gpu") else 1


def pytest_generate_tests(metafunc):
    if "device" not in metafunc.fixturenames:
        return
    marker = metafunc.definition.get_closest_marker("devices")
    limits = marker.kwargs if marker else {}
    chosen = metafunc.config.stash[CHOSEN]
    with_cpu = devices.CPU in chosen and limits.get("cpu", True) and "gpu" not in metafunc.fixturenames
    gpus = [candidate for candidate in chosen if candidate != devices.CPU][: limits.get("gpus")]
    cases = [pytest.param(candidate, id=candidate.label) for candidate in [devices.CPU] * with_cpu + gpus]
    early = with_cpu + _gpus_in_first_tier(metafunc.definition, len(gpus))
    cases[early:] = [pytest.param(*case.values, id=case.id, marks=pytest.mark.exhaustive) for case in cases[early:]]
    unsuited = pytest.param(None, id="none", marks=pytest.mark.skip(reason="no device in this run suits the test"))
    metafunc.parametrize("device", cases or [unsuited], indirect=True)


def pytest_collection_modifyitems(config, items):
    second_tier = config.option.exhaustive or "exhaustive" in config.option.markexpr

    def wanted(item):
        if config.option.devices and hasattr(item, "callspec") and item.callspec.params.get("device", "") is None:
            return False  # it is for devices that were left out on purpose
        if item.get_closest_marker("big"):
            return config.option.big
        return second_tier or not item.get_closest_marker("exhaustive")

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)


def pytest_collection_finish():
    gc.freeze()  # or each `gc.collect()` would go through the records of twenty thousand tests


@pytest.fixture
def device(request):
    """Each device in turn, as a rocarray.Device that is current during the test."""
    with rocarray.rocm.device(request.param.name) as chosen:
        yield chosen
        rocarray.rocm.synchronize()  # a fault in deferred work belongs to the test that caused it


@pytest.fixture
def gpu(device):
    """Like `device`, without the CPU."""
    return device


@pytest.fixture
def installation(tmp_path):
    """A stand-in ROCm that a test may take apart."""
    return shutil.copytree(standin.prefix(), tmp_path / "rocm", symlinks=True)
