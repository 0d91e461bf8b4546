"""Fixtures and options for the whole suite: which devices a test runs on, and which tier it is in."""

import os

import pytest

import rocarray
from support import devices

CHOSEN = pytest.StashKey[list]()


def pytest_addoption(parser):
    parser.addoption("--devices", help="run on these alone, with commas between: cpu, wave64, wave32, rocm, cuda")
    parser.addoption("--exhaustive", action="store_true", help="run both tiers; `-m exhaustive` runs the second alone")


def pytest_configure(config):
    config.addinivalue_line("markers", "exhaustive: a thorough sweep, left out unless it is asked for")
    config.addinivalue_line("markers", "devices(cpu=True, gpus=None): run on the CPU or not, and on this many GPUs")
    os.environ["ROCARRAY_DEVICE"] = "cpu"  # for tests that ask for no device
    offered = {candidate.label: candidate for candidate in devices.candidates()}
    labels = config.option.devices.split(",") if config.option.devices else list(offered)
    if unknown := set(labels) - set(offered):
        raise pytest.UsageError(f"--devices: this machine has {', '.join(offered)}, but no {', '.join(unknown)}")
    config.stash[CHOSEN] = [offered[label] for label in labels]


def pytest_report_header(config):
    return "devices: " + ", ".join(candidate.label for candidate in config.stash[CHOSEN])


def pytest_generate_tests(metafunc):
    if "device" not in metafunc.fixturenames:
        return
    marker = metafunc.definition.get_closest_marker("devices")
    limits = marker.kwargs if marker else {}
    chosen = metafunc.config.stash[CHOSEN]
    with_cpu = devices.CPU in chosen and limits.get("cpu", True) and "gpu" not in metafunc.fixturenames
    gpus = [candidate for candidate in chosen if candidate != devices.CPU][: limits.get("gpus")]
    cases = [pytest.param(candidate, id=candidate.label) for candidate in [devices.CPU] * with_cpu + gpus]
    unsuited = pytest.param(None, id="none", marks=pytest.mark.skip(reason="no device in this run suits the test"))
    metafunc.parametrize("device", cases or [unsuited], indirect=True)


def pytest_collection_modifyitems(config, items):
    if config.option.exhaustive or "exhaustive" in config.option.markexpr:
        return
    config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("exhaustive")])
    items[:] = [item for item in items if not item.get_closest_marker("exhaustive")]


@pytest.fixture
def device(request):
    """Each device in turn, as a rocarray.Device that is current during the test."""
    chosen = rocarray.Device(request.param.name)
    with rocarray.rocm.device(chosen):
        yield chosen
        rocarray.rocm.synchronize()  # a fault in deferred work belongs to the test that caused it


@pytest.fixture
def gpu(device):
    """Like `device`, without the CPU."""
    return device
