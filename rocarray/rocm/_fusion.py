"""The switch for automatic fusion."""

import numpy

from rocarray._core.runtime import settings
from rocarray._core.runtime.deferred import flush_all


def is_fusion_enabled() -> bool:
    """Whether consecutive operations may share a kernel."""
    return settings.get_fusion()


def set_fusion_enabled(enabled: bool) -> None:
    """Turn fusion on or off, for all threads. Results are the same either way."""
    if not isinstance(enabled, int | numpy.bool_):
        raise TypeError(f"set_fusion_enabled: expected True or False, not {enabled!r}")
    flush_all("fusion setting")
    settings.set_fusion(bool(enabled))
