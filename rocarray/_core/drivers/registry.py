"""The one driver of each kind, and the choice of the default among them."""

import importlib
import os
import threading
import warnings

from rocarray._core.drivers import diagnosis
from rocarray._core.drivers.compiler import Compiler
from rocarray._core.drivers.driver import Driver
from rocarray._core.drivers.errors import DeviceError, MissingLibraryError

# Imported at first use, so that `import rocarray` pays for none of them.
_CLASSES = {"rocm": ("hip", "HipDriver"), "cuda": ("cuda", "CudaDriver"), "cpu": ("host", "HostDriver")}
_COMPILERS = {"hip": ("rtc", "Hiprtc"), "cuda": ("rtc", "Nvrtc"), "host": ("host_compiler", "HostCompiler")}

_drivers: dict[str, Driver] = {}
_failures: dict[str, DeviceError] = {}
_lock = threading.RLock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def _import(module: str, name: str) -> type:
    return getattr(importlib.import_module(f"{__package__}.{module}"), name)


def _start(kind: str) -> Driver | None:
    """Return the driver, or None if its library does not load. The search is made once."""
    if kind not in _CLASSES:
        raise ValueError(f"unknown kind of device {kind!r}: the kinds are {', '.join(map(repr, _CLASSES))}")
    with _lock:
        if kind not in _drivers and kind not in _failures:
            try:
                _drivers[kind] = _import(*_CLASSES[kind])()
            except DeviceError as error:
                _failures[kind] = error.with_traceback(None)
        return _drivers.get(kind)


def get_driver(kind: str) -> Driver:
    """Return the driver for "rocm", "cuda" or "cpu". It may have no devices; without its library, this raises."""
    driver = _drivers.get(kind) or _start(kind)
    if driver is None:
        raise DeviceError(explain_absence(kind))
    return driver


def device_count(kind: str) -> int:
    """Return how many devices of a kind are usable: 0 if its library is missing or broken."""
    driver = _start(kind)
    return driver.device_count() if driver else 0


def is_inherited(kind: str) -> bool:
    """Return whether a parent started this kind of GPU before it forked, which leaves it unusable here."""
    return getattr(_drivers.get(kind), "forked", False)


def explain_absence(kind: str) -> str:
    """Say why there is no usable GPU of a kind, and what to do about it."""
    driver = _start(kind)
    problem = getattr(driver, "problem", "") if driver else str(_failures[kind])
    return diagnosis.explain_amd(problem) if kind == "rocm" else diagnosis.explain_nvidia(problem)


def default_kind() -> str:
    """Prefer AMD, then NVIDIA, then the CPU. An AMD GPU that is there and does not work is an error."""
    if device_count("rocm"):
        return "rocm"
    amd_expected = diagnosis.amd_gpu_expected()
    # Graphics built into an AMD processor must not get in the way of someone who has an NVIDIA card and no ROCm.
    rocm_absent = isinstance(_failures.get("rocm"), MissingLibraryError)
    if (rocm_absent or not amd_expected) and device_count("cuda"):
        return "cuda"
    if amd_expected:
        raise DeviceError(f"{explain_absence('rocm')}\nTo run without the GPU, set ROCARRAY_DEVICE=cpu.")
    if diagnosis.nvidia_gpu_expected():
        warnings.warn(f"rocarray is running on the CPU: {explain_absence('cuda')}", RuntimeWarning, stacklevel=2)
    return "cpu"


def new_compiler(dialect: str) -> Compiler:
    """Return a compiler for the targets of a dialect. It needs neither a device nor a driver."""
    return _import(*_COMPILERS[dialect])()
