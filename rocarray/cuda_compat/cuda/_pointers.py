"""Allocations, pointers into them, and arrays on them. `array.data` is such a pointer."""

import ctypes
import operator
import threading
import weakref
from typing import Any, ClassVar

import numpy

import rocarray
from rocarray._core import upcalls
from rocarray._core.attributes import DataPointer
from rocarray._core.construction import blank
from rocarray._core.drivers import registry
from rocarray._core.exchange.description import Description, as_array
from rocarray._core.publishing import Transient
from rocarray._core.runtime.buffer import lender
from rocarray._core.runtime.deferred import flush_all
from rocarray._core.runtime.device import Device, as_device, current_device
from rocarray.cuda_compat import _native
from rocarray.cuda_compat._extending import extends
from rocarray.cuda_compat._names import Lacking
from rocarray.cuda_compat.cuda.device import holder, numbered
from rocarray.cuda_compat.cuda.stream import on_stream

_BYTE = numpy.dtype(numpy.uint8)


class _Asking(threading.local):
    allocator = False  # whether the thread is inside an allocator, which must not be asked in turn


asking = _Asking()


def byte_count(size: Any) -> int:
    """Return a size in bytes as an integer, if it is one."""
    if operator.index(size) < 0:
        raise ValueError(f"a size in bytes cannot be negative, and this one is {size}")
    return operator.index(size)


def address_of(pointer: Any) -> int:
    """Return the address in an integer or a `ctypes` pointer."""
    if isinstance(pointer, ctypes.c_void_p | ctypes._Pointer):
        return ctypes.cast(pointer, ctypes.c_void_p).value or 0
    return operator.index(pointer)


class BaseMemory(Transient):
    """`size` bytes at the address `ptr` on the device `device_id`. A subclass sets these, and frees the memory."""

    ptr: int
    size: int
    device_id: int

    def __int__(self) -> int:
        return self.ptr

    @property
    def device(self) -> Device:
        """The device that has the memory."""
        return numbered(self.device_id)

    def _bytes(self) -> rocarray.ndarray:
        if not self.ptr:
            return rocarray.asarray(blank(0, _BYTE, device=self.device))
        described = Description(self.device, self.ptr, _BYTE, (max(self.size, 1),), None, False, self)
        return rocarray.asarray(as_array(described, False))


class Memory(BaseMemory):
    """Memory on the current device, from the driver and not from a pool."""

    def __init__(self, size: int) -> None:
        device = self._device = current_device()
        self.ptr, self.size, self.device_id = 0, byte_count(size), device.index
        if self.size:
            self.ptr = self._allocate()
            weakref.finalize(self, _native.driver_free, device, self.ptr, self.size).atexit = False

    @property
    def device(self) -> Device:
        """The device that has the memory."""
        return self._device

    def _allocate(self) -> int:
        return allocate_from_driver(self._device, self.size)


class ManagedMemory(Memory):
    """Memory that the driver moves between the host and the devices, so there can be more of it than a device holds."""

    prefetch, advise = Lacking(), Lacking()

    def _allocate(self) -> int:
        if self._device.kind == "cpu":
            return super()._allocate()
        driver: Any = registry.get_driver(self._device.kind)
        if self.size < 2**63 and (address := driver.allocate_managed(self.device_id, self.size)):
            return address
        raise MemoryError(f"out of managed memory for {self._device}: cannot allocate {self.size} bytes")


def allocate_from_driver(device: Device, size: int, pinned: bool = False) -> int:
    """Return the address of new memory, for which the pool's cache makes room if it must."""
    if size < 2**63 and (address := _native.driver_allocate(device, size, pinned)):
        return address
    _native.release_cache(device)
    if size < 2**63 and (address := _native.driver_allocate(device, size, pinned)):
        return address
    raise MemoryError(
        f"out of {'pinned host memory for' if pinned else 'memory on'} {device}: cannot allocate {size} bytes"
    )


class UnownedMemory(BaseMemory):
    """Memory that `owner` keeps alive. As in CuPy, nothing checks arrays on it against `size`."""

    def __init__(self, ptr: int, size: int, owner: object, device_id: int = -1) -> None:
        self.ptr, self.size, self._owner = byte_count(ptr), byte_count(size), owner
        device = holder(self.ptr) if device_id < 0 and self.ptr else numbered(device_id)
        if device is None:
            raise ValueError(f"UnownedMemory: the address {self.ptr:#x} is on no device; if it is, give the device_id")
        self._device, self.device_id = device, device.index

    @property
    def device(self) -> Device:
        """The device that has the memory."""
        return self._device


class ArrayMemory(BaseMemory):
    """The allocation behind an array. Only asking for `ptr` exports it."""

    _live: ClassVar["weakref.WeakValueDictionary[int, ArrayMemory]"] = weakref.WeakValueDictionary()

    def __init__(self, whole: rocarray.ndarray) -> None:
        self._whole, self.size, self.device_id = whole, whole.size, whole.device.index

    @property
    def ptr(self) -> int:  # type: ignore[override]
        """The address of the first byte."""
        return self._whole.data.ptr

    @property
    def device(self) -> Device:
        """The device that has the memory."""
        return self._whole.device

    def _bytes(self) -> rocarray.ndarray:
        return self._whole


class _PointerType(type):
    def __instancecheck__(cls, value: object) -> bool:
        return (cls is MemoryPointer and isinstance(value, DataPointer)) or super().__instancecheck__(value)


@extends(DataPointer)
class MemoryPointer(metaclass=_PointerType):
    """A place in an allocation, which it keeps alive. Add a number of bytes to it for another."""

    def __new__(cls, mem: BaseMemory, offset: int) -> Any:
        if not isinstance(mem, BaseMemory):
            raise TypeError(f"MemoryPointer takes a Memory or an UnownedMemory, not {type(mem).__name__}")
        return mem._bytes().data + offset

    @property
    def mem(self: Any) -> BaseMemory:
        """The allocation."""
        if not asking.allocator:
            flush_all("export")  # deferred work has yet to get its memory
        whole, _ = _native.allocation_of(self)
        if isinstance(owner := _native.owner_of(whole) or lender(_native.identity_of(whole)), BaseMemory):
            return owner
        return ArrayMemory._live.setdefault(_native.identity_of(whole), ArrayMemory(whole))

    @property
    def device_id(self: Any) -> int:
        """The number of the device."""
        return self.device.index

    def copy_from_device_async(self: Any, src: Any, size: int, stream: Any = None) -> None:
        """Copy bytes here from another pointer, on any device."""
        with on_stream(stream):
            _bytes_at(self, size)[...] = _bytes_at(src, size).to(self.device)

    def copy_from_host_async(self: Any, mem: Any, size: int, stream: Any = None) -> None:
        """Copy bytes here from an address on the host. They are read at the call."""
        with on_stream(stream):
            _bytes_at(self, size)[...] = _host_bytes(mem, size)

    def copy_to_host_async(self: Any, mem: Any, size: int, stream: Any = None) -> None:
        """Copy bytes from here to an address on the host, and wait for them."""
        with on_stream(stream):
            _bytes_at(self, size).get(out=_host_bytes(mem, size))

    def copy_from_async(self: Any, mem: Any, size: int, stream: Any = None) -> None:
        """Copy bytes here from a pointer, or from an address on the host."""
        (self.copy_from_device_async if isinstance(mem, DataPointer) else self.copy_from_host_async)(mem, size, stream)

    def memset_async(self: Any, value: int, size: int, stream: Any = None) -> None:
        """Set bytes to one value."""
        with on_stream(stream):
            _bytes_at(self, size).fill(operator.index(value) & 0xFF)

    copy_from_device, copy_from_host, copy_to_host = copy_from_device_async, copy_from_host_async, copy_to_host_async
    copy_from, memset = copy_from_async, memset_async


def _bytes_at(pointer: DataPointer, size: int) -> rocarray.ndarray:
    return array_at(pointer, (byte_count(size),), _BYTE)


def _host_bytes(pointer: Any, size: int) -> numpy.ndarray:
    address = address_of(pointer)
    if address <= 0 and size:
        raise ValueError(f"{address} is not an address on the host")
    return (
        numpy.frombuffer(memoryview(_native.HostBytes(address, byte_count(size))), _BYTE)
        if size
        else numpy.empty(0, _BYTE)
    )


def array_at(pointer: DataPointer, shape: Any, dtype: Any, strides: Any = None, order: Any = None) -> rocarray.ndarray:
    """Return an array whose first element is where a pointer points."""
    whole, offset = _native.allocation_of(pointer)
    owner = _native.owner_of(whole)
    model = blank(shape, dtype, order, pointer.device)
    if not isinstance(owner, UnownedMemory) or not model.size:
        try:
            return rocarray.ndarray(shape, dtype, whole, offset if model.size else 0, strides, order)
        except TypeError as error:  # NumPy's class for a buffer that is too small
            raise ValueError(str(error)) from None
    steps = model.strides if strides is None else tuple(map(operator.index, strides))
    described = Description(pointer.device, pointer.ptr, model.dtype, model.shape, steps, False, owner)
    return rocarray.asarray(as_array(described, False))


def _construct(
    shape: Any, dtype: Any, buffer: Any, offset: Any, strides: Any, order: Any, device: Any, memptr: Any
) -> rocarray.ndarray:
    """Do what `ndarray(shape, dtype, memptr, strides, order)` does, whose arguments arrive in NumPy's places."""
    if offset is None or isinstance(offset, tuple | list):
        offset, strides, order = 0, offset, strides if order is None else order
    if memptr is not None and buffer is not None:
        raise TypeError("ndarray takes a buffer or a memptr, not both")
    pointer = buffer if memptr is None else memptr
    if pointer is None:
        return rocarray.ndarray(shape, dtype, None, 0, strides, order, device=device)
    if isinstance(pointer, rocarray.ndarray):  # as from `rocarray.RawModule.get_global`
        return rocarray.ndarray(shape, dtype, pointer, offset, strides, order, device=device)
    if not isinstance(pointer, DataPointer):
        raise TypeError(f"ndarray: memptr must be a MemoryPointer, not {type(pointer).__name__}")
    if device is not None and as_device(device) is not pointer.device:
        raise ValueError(f"ndarray: the memory is on {pointer.device}, not on {device}")
    return array_at(pointer + offset, shape, dtype, strides, order)


upcalls.ROUTINES["cuda_compat.ndarray"] = _construct
