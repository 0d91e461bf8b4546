"""Another library's array as both protocols describe it, and the array that we make of it."""

import math
from typing import NamedTuple

import numpy

from rocarray._core.exchange.memory import import_array
from rocarray._core.runtime.device import Device
from rocarray._core.runtime.stream import get_current_stream
from rocarray._core.strided import Strided


class Description(NamedTuple):
    """Where the elements are. The strides are in bytes, and None is C order."""

    device: Device
    address: int
    dtype: numpy.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None
    read_only: bool
    owner: object


def as_array(described: Description, copy: bool | None) -> Strided:
    """Return a view of the elements, or a copy if one is asked for or they are misaligned."""
    device, address, dtype, shape, strides, read_only, owner = described
    if strides is None:
        strides = tuple(dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    if len(strides) != len(shape):
        raise BufferError(f"the shape {shape} and the strides {strides} differ in length")
    strides = tuple(
        stride if extent > 1 or stride % dtype.itemsize == 0 else 0
        for extent, stride in zip(shape, strides, strict=True)
    )
    if 0 in shape or math.gcd(address, *strides) % dtype.alignment == 0:
        array = import_array(device, address, dtype, shape, strides, read_only, owner)
        return snapshot(array) if copy else array
    if copy is False:
        raise BufferError(f"copy=False, but a device can use {dtype} only at multiples of {dtype.alignment} bytes")
    as_bytes = import_array(device, address, numpy.uint8, (*shape, dtype.itemsize), (*strides, 1), True, owner)
    return snapshot(as_bytes, "C").view(dtype)[..., 0]


def snapshot(array: Strided, order: str = "K") -> Strided:
    """Return a finished copy of imported memory, which its owner is then free to change on any stream."""
    result = array.copy(order)
    get_current_stream(array.device).synchronize()
    return result
