"""How convolutions, pooling and batch normalization use MIOpen, and cuDNN on NVIDIA GPUs. Threads share these."""

import contextlib as _contextlib
import sys as _sys
import types as _types
import typing as _typing

from rocarray._core.dnn import settings as _store
from rocarray._core.drivers.errors import DeviceError as _DeviceError
from rocarray._core.runtime import device as _device
from rocarray._core.vendor.providers import DNN as _DNN

__all__ = ["flags", "is_available"]

enabled: bool
"""Whether the library is used at all."""
benchmark: bool
"""Whether the first convolution of each shape searches longer for the fastest algorithm."""
deterministic: bool
"""Whether convolutions keep to algorithms that give the same bits every time."""
allow_tf32: bool
"""Whether cuDNN may round float32 operands to 10 bits of mantissa."""
workspace_limit: int | None
"""The most bytes of workspace for one convolution. None leaves it to the size of its arrays."""
operations: _typing.Collection[str]
"""Which of "convolution", "average_pooling", "max_pooling" and "batch_norm" go to the library."""


def is_available() -> bool:
    """Return whether the current device is a GPU whose library is installed and can run on it."""
    device = _device.current_device()
    try:
        return device.kind != "cpu" and _DNN[device] is not None
    except _DeviceError:
        return False


@_contextlib.contextmanager
def flags(**changes: _typing.Any) -> _typing.Iterator[None]:
    """Change some of the settings for the length of a `with` block."""
    before = {name: getattr(_store.settings, name) for name in changes}
    try:
        for name, value in changes.items():
            setattr(_store.settings, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(_store.settings, name, value)


class _Module(_types.ModuleType):
    """Has a property for each setting, and refuses a misspelt one."""

    def __setattr__(self, name: str, value: _typing.Any) -> None:
        if name.startswith("_") or name in vars(self):
            super().__setattr__(name, value)
        else:
            setattr(_store.settings, name, value)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_store.NAMES]


def _setting(name: str) -> property:
    return property(lambda _: getattr(_store.settings, name), lambda _, value: setattr(_store.settings, name, value))


for _name in _store.NAMES:
    setattr(_Module, _name, _setting(_name))
_sys.modules[__name__].__class__ = _Module
