"""What the Array API standard asks for beyond NumPy's functions: DLPack, the version, and inspection."""

from typing import Any

import numpy

from rocarray._core.construction import array
from rocarray._core.drivers import registry
from rocarray._core.exchange import dlpack
from rocarray._core.hints import DeviceLike
from rocarray._core.ndarray import ndarray
from rocarray._core.protocols import API_VERSIONS
from rocarray._core.runtime.device import Device, as_device, current_device

__all__ = ["__array_api_version__", "__array_namespace_info__", "from_dlpack"]

__array_api_version__ = API_VERSIONS[-1]

_STANDARD_DTYPES = ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16")


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> ndarray:
    """Return an array on the memory of any library's array, on the device where that is.

    It is a copy if `copy` is true or `device` is another one. With `copy=False`, a need to copy is a BufferError.
    """
    target = None if device is None else as_device(device)
    if not isinstance(x, ndarray):
        return dlpack.consume(x, target, copy)
    # Memory that stays with us need not be exported, so work on it still fuses.
    if copy is False and target is not None and target is not x.device:
        raise BufferError(f"from_dlpack: copy=False, but the array is on {x.device}, not on {target}")
    return array(ndarray.view(x, ndarray), copy=copy or None, device=target)


class __array_namespace_info__:
    """The standard's questions about this library: its devices, dtypes and capabilities."""

    __module__ = "rocarray"

    def capabilities(self) -> dict[str, Any]:
        """Return which of the standard's optional features are there."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> Device:
        """Return the device on which the calling thread makes new arrays."""
        return current_device()

    def devices(self) -> tuple[Device, ...]:
        """Return every usable device, GPUs first."""
        kinds = [kind for kind in ("rocm", "cuda", "cpu") if not registry.is_inherited(kind)]
        return tuple(as_device(f"{kind}:{index}") for kind in kinds for index in range(registry.device_count(kind)))

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, numpy.dtype]:
        """Return the dtype that each kind of number gets by default, which is the same on every device."""
        as_device(device)
        kinds = {"real floating": float, "complex floating": complex, "integral": int, "indexing": int}
        return {kind: numpy.dtype(python_type) for kind, python_type in kinds.items()}

    def dtypes(
        self, *, device: DeviceLike = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, numpy.dtype]:
        """Return the standard's dtypes by name: all, or those of a kind that `isdtype` knows."""
        as_device(device)
        every = map(numpy.dtype, _STANDARD_DTYPES)
        return {dtype.name: dtype for dtype in every if kind is None or numpy.isdtype(dtype, kind)}
