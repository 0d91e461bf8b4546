"""The cache of FFT plans. Its settings are hints, which change no result."""

import operator
import sys
from types import ModuleType

from rocarray._core.caller import warn
from rocarray._core.publishing import Transient
from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime.device import Device, current_device
from rocarray._core.vendor.providers import FFT
from rocarray.cuda_compat._names import missing_attributes

__all__ = ["clear_plan_cache", "get_plan_cache", "show_plan_cache_info"]

use_multi_gpus = False


class _Settings(ModuleType):
    _nd_planning = True

    @property
    def enable_nd_planning(self) -> bool:
        warn("enable_nd_planning is deprecated, and has no effect", DeprecationWarning)
        return self._nd_planning

    @enable_nd_planning.setter
    def enable_nd_planning(self, enabled: bool) -> None:
        warn("enable_nd_planning is deprecated, and has no effect", DeprecationWarning)
        self._nd_planning = enabled


sys.modules[__name__].__class__ = _Settings


class PlanCache(Transient):
    """A device's plans, which all threads share. Setting a limit drops the plans that are cached now."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._size, self._memsize = 16, -1

    def __repr__(self) -> str:
        return f"<{self.get_curr_size()} FFT plans on {self._device}>"

    def clear(self) -> None:
        """Drop every plan."""
        if self._device in FFT:
            FFT[self._device].clear_plans()

    def get_curr_size(self) -> int:
        """Return how many plans there are."""
        return FFT[self._device].plan_count() if self._device in FFT else 0

    def get_curr_memsize(self) -> int:
        """Return the bytes that plans hold as work areas: none, since each transform takes its own from the pool."""
        return 0

    def get_size(self) -> int:
        """Return what `set_size` was given."""
        return self._size

    def get_memsize(self) -> int:
        """Return what `set_memsize` was given."""
        return self._memsize

    def set_size(self, size: int) -> None:
        """Drop the plans if there are more than this. Later transforms cache theirs again."""
        self._size = _limit("set_size", size)
        if 0 <= size < self.get_curr_size():
            self.clear()

    def set_memsize(self, memsize: int) -> None:
        """Limit the bytes that plans hold as work areas. Any limit is met."""
        self._memsize = _limit("set_memsize", memsize)

    def show_info(self) -> None:
        """Print how many plans there are."""
        print(self)


_caches: dict[Device, PlanCache] = {}


def _limit(name: str, value: int) -> int:
    if operator.index(value) < -1:
        raise ValueError(f"{name}: a limit is at least 0, or -1 for none, not {value}")
    return value


def get_plan_cache() -> PlanCache:
    """Return the current device's cache."""
    return _caches.setdefault(current_device(), PlanCache(current_device()))


def clear_plan_cache() -> None:
    """Drop the current device's plans."""
    get_plan_cache().clear()


def show_plan_cache_info() -> None:
    """Print how many plans each device has."""
    for device in list(FFT):
        PlanCache(device).show_info()


__getattr__ = missing_attributes(__name__)


_publish(globals())
