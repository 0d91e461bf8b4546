"""Recognizes another library's array on a GPU, which must not take the way through the host."""

from collections.abc import Mapping
from typing import Any

from rocarray._core.exchange import cuda_interface, dlpack
from rocarray._core.strided import Strided


def view_of(value: Any) -> Strided | None:
    """Return an array on the memory of another library's GPU array, or None if `value` is not one."""
    if dlpack.is_on_gpu(value):  # it names its device and has more types, and more producers heed its stream
        return dlpack.consume(value, None, None)
    interface = getattr(value, "__cuda_array_interface__", None)
    return cuda_interface.consume(interface, value) if isinstance(interface, Mapping) else None
