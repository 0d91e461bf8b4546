"""The switches for automatic fusion and for compatibility mode."""

import numpy

from rocarray._core import preferences
from rocarray._core.runtime import settings
from rocarray._core.runtime.deferred import flush_all
from rocarray._core.runtime.device import reconfigure
from rocarray._core.vendor.providers import BLAS


def _check_switch(caller: str, enabled: object) -> bool:
    if not isinstance(enabled, int | numpy.bool_):
        raise TypeError(f"{caller}: expected True or False, not {enabled!r}")
    return bool(enabled)


def is_fusion_enabled() -> bool:
    """Whether consecutive operations may share a kernel."""
    return settings.get_fusion()


def set_fusion_enabled(enabled: bool) -> None:
    """Turn fusion on or off, for all threads. Results are the same either way. Compatibility mode keeps it off."""
    enabled = _check_switch("set_fusion_enabled", enabled)
    flush_all("fusion setting")
    preferences.choose("set_fusion_enabled", fusion=enabled)
    settings.refresh()


def is_compatibility_mode() -> bool:
    """Whether rocarray takes its most conservative path."""
    return preferences.get("compatibility_mode")


def set_compatibility_mode(enabled: bool) -> None:
    """Take the slow, most conservative path, for a GPU that ROCm does not support. It applies to all threads.

    Nothing is fused, matrix products use our own kernels, and each launch waits for its kernel. On AMD GPUs the
    built-in kernels also use no instruction that works across lanes, and are compiled with hipRTC's default headers.
    """
    enabled = _check_switch("set_compatibility_mode", enabled)
    flush_all("compatibility mode")
    preferences.choose("set_compatibility_mode", compatibility_mode=enabled)
    reconfigure()
    BLAS.clear()
