"""The region of a program in which operations choose their own precision."""

from typing import Any

import numpy
from numpy.typing import DTypeLike

from rocarray._core.dtypes import device_dtype, is_bfloat16, type_code
from rocarray._core.runtime.device import current_device
from rocarray.nn._autograd.graph import modes
from rocarray.nn._autograd.modes import Setting

_DEVICE_TYPES = ("rocm", "cuda", "cpu")


def check_device_type(caller: str, device_type: Any) -> str:
    """Return the kind that a device or its name has."""
    kind = str(device_type).partition(":")[0]
    if kind not in _DEVICE_TYPES:
        raise ValueError(f"{caller}: the device type must be one of {_DEVICE_TYPES}, not {device_type!r}")
    return kind


class autocast(Setting):
    """A context and decorator in which products and convolutions are computed in 16 bits, on the calling thread.

    `dtype` is float16 or bfloat16: by default the first, or with "cpu" the second. "rocm" and "cuda" act on any GPU,
    and on the CPU if it is the current device. With `cache_enabled`, a weight is cast once until it changes.
    """

    def __init__(
        self,
        device_type: str = "rocm",
        dtype: DTypeLike | None = None,
        enabled: bool = True,
        cache_enabled: bool | None = True,
    ) -> None:
        super().__init__()
        self._arguments = str(device_type), dtype, enabled, cache_enabled
        self._for_cpu = check_device_type("autocast", device_type) == "cpu"
        self._keeps_casts = cache_enabled is None or bool(cache_enabled)
        self._code = -1
        if enabled:
            chosen = device_dtype(("bfloat16" if self._for_cpu else "float16") if dtype is None else dtype)
            if chosen != numpy.float16 and not is_bfloat16(chosen):
                raise ValueError(f"autocast: dtype must be float16 or bfloat16, not {chosen}")
            self._code = type_code(chosen)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def _choices(self) -> dict[str, Any]:
        enclosing = modes().casts
        choices: dict[str, Any] = {"casts": None if not self._keeps_casts else {} if enclosing is None else enclosing}
        if not self._for_cpu:
            choices["narrow_on_gpus"] = self._code
        if self._for_cpu or current_device().kind == "cpu":
            choices["narrow_on_cpu"] = self._code
        return choices
