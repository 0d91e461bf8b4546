"""Version 3 of `__cuda_array_interface__`, as producer and as consumer. Libraries use it on AMD's GPUs too."""

import operator
from collections.abc import Mapping
from typing import Any, cast

import numpy

from rocarray._core.drivers import registry
from rocarray._core.dtypes import is_bfloat16
from rocarray._core.exchange.description import Description, as_array
from rocarray._core.exchange.memory import export_array, importing_stream, wait_for_stream
from rocarray._core.runtime.device import Device, as_device, current_device
from rocarray._core.strided import Strided

_VERSION = 3
_DEFAULT_STREAM = 1


def produce(array: Strided) -> dict[str, Any]:
    """Return the interface of an array on a GPU."""
    if array.device.kind == "cpu":
        raise AttributeError("an array on the cpu device has no __cuda_array_interface__")
    if is_bfloat16(array.dtype):
        raise AttributeError("__cuda_array_interface__ has no name for bfloat16: use DLPack")
    # The default stream outlives any array, and is the one that consumers who ignore `stream` mostly use.
    address, _ = export_array(array, 0)
    return {
        "version": _VERSION,
        "shape": array.shape,
        "typestr": array.dtype.str,
        "descr": array.dtype.descr,
        "strides": None if array.flags.c_contiguous else array.strides,
        "data": (address, not array.flags.writeable),
        "stream": _DEFAULT_STREAM,
    }


def _holder(address: int) -> Device:
    """The GPU that has an address in its memory. An empty array has none, and goes to the likeliest."""
    current = current_device()
    for kind in ("cuda", "rocm") if current.kind == "cuda" else ("rocm", "cuda"):
        if registry.device_count(kind):
            likeliest = as_device(kind)
            driver = cast(Any, registry.get_driver(kind))
            index = driver.device_holding(likeliest.index, address) if address else likeliest.index
            if index is not None:
                return as_device(f"{kind}:{index}")
    raise BufferError(f"__cuda_array_interface__: the address {address:#x} is on no GPU that rocarray can use")


def _integers(interface: Mapping[str, Any], field: str) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, interface[field]))
    except TypeError:
        raise TypeError(f"__cuda_array_interface__: {field} is {interface[field]!r}, not a tuple of integers") from None


def consume(interface: Mapping[str, Any], owner: object) -> Strided:
    """Return an array on the memory that `owner`'s interface describes."""
    if missing := [key for key in ("version", "shape", "typestr", "data") if key not in interface]:
        raise ValueError(f"the __cuda_array_interface__ of {type(owner).__name__!r} lacks {', '.join(missing)}")
    if interface["version"] > _VERSION:
        raise BufferError(f"__cuda_array_interface__: version {interface['version']} is newer than rocarray reads")
    if interface.get("mask") is not None:
        raise TypeError("__cuda_array_interface__: a device array has no mask, so masked elements would count as data")
    dtype = numpy.dtype(interface["typestr"])
    if not dtype.isnative:
        raise TypeError(f"__cuda_array_interface__: devices cannot read {dtype}, which has a foreign byte order")
    shape = _integers(interface, "shape")
    strides = None if interface.get("strides") is None else _integers(interface, "strides")
    if not isinstance(interface["data"], tuple | list) or len(interface["data"]) != 2:
        raise TypeError(f"__cuda_array_interface__: data is {interface['data']!r}, not an address and a read-only flag")
    address, read_only = interface["data"]
    address = 0 if 0 in shape else operator.index(address)
    device = _holder(address)
    importing_stream(device)
    if (stream := interface.get("stream")) is not None:
        if operator.index(stream) <= 0:
            raise ValueError(f"__cuda_array_interface__: {stream} names no stream; the default stream is 1")
        wait_for_stream(device, 0 if stream == _DEFAULT_STREAM else stream)
    return as_array(Description(device, address, dtype, shape, strides, bool(read_only), owner), None)
