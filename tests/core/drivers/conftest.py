"""Fixtures for the drivers' tests."""

import importlib
import subprocess
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest

import rocarray
from rocarray._core.drivers import diagnosis, discovery


@pytest.fixture(scope="session")
def probe_folder(tmp_path_factory):
    """Where a script can import the compiled probe.pyx from."""
    folder = tmp_path_factory.mktemp("probe")
    source, generated = Path(__file__).with_name("probe.pyx"), folder / "probe.cpp"
    packages = Path(rocarray.__file__).parents[1]
    cython = [sys.executable, "-m", "cython", "-3", "--cplus", "-I", packages]
    subprocess.run([*cython, source, "-o", generated], check=True)
    include = f"-I{sysconfig.get_path('include')}"
    subprocess.run(["c++", "-shared", "-fPIC", include, generated, "-o", folder / "probe.so"], check=True)
    return folder


@pytest.fixture
def probe(probe_folder, monkeypatch):
    monkeypatch.syspath_prepend(probe_folder)
    return importlib.import_module("probe")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """An empty machine for discovery and diagnosis to look at. Call it to put a file there."""
    for module in (diagnosis, discovery):
        monkeypatch.setattr(module, "SYSTEM_ROOT", tmp_path)
    for name in ("ROCM_PATH", "HIP_PATH", "CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX", "LD_LIBRARY_PATH"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(discovery, "sys", SimpleNamespace(path=[str(tmp_path / "site")], base_prefix=tmp_path))

    def put(name, text=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return put
