"""What this installation is made of."""

import importlib.metadata
import json
import platform
import sys
from pathlib import Path
from typing import Any

import numpy

from rocarray._core.drivers import registry
from rocarray._core.drivers.errors import DeviceError
from rocarray._core.runtime.device import as_device
from rocarray._core.runtime.settings import get_fusion

__all__ = ["get_include", "show_config"]


def get_include() -> str:
    """Return the folder of rocarray.h, for building extensions. NumPy's headers are in `numpy.get_include()`."""
    return str(Path(__file__).parents[1] / "include")


def _installed(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def _devices(kind: str) -> dict[str, Any]:
    try:
        if not (count := registry.device_count(kind)):
            return {"problem": registry.explain_absence(kind)}
        driver = registry.get_driver(kind)
        return {"version": driver.version, "devices": [driver.properties(index)._asdict() for index in range(count)]}
    except DeviceError as error:
        return {"problem": str(error)}


def show_config(mode: str = "stdout") -> dict[str, Any] | None:
    """Print the versions in use and the devices of each kind, or why there are none. `mode="dicts"` returns them."""
    if mode not in ("stdout", "dicts"):
        raise AttributeError(f"show_config: mode must be 'stdout' or 'dicts', not {mode!r}")  # NumPy's type
    versions = {"rocarray": sys.modules["rocarray"].__version__, "python": platform.python_version()}
    try:
        current = str(as_device(None))
    except DeviceError:  # the entry for its kind says why
        current = None
    report = {
        "versions": versions | {"numpy": numpy.__version__, "ml_dtypes": _installed("ml_dtypes")},
        "current device": current,
        "fusion": get_fusion(),
        **{kind: _devices(kind) for kind in ("rocm", "cuda", "cpu")},
    }
    if mode == "dicts":
        return report
    print(json.dumps(report, indent=2))
    return None
