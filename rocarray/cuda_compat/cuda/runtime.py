"""The calls of CUDA's runtime that programs make directly. Addresses, streams and events are integers."""

import ctypes
import itertools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

from rocarray._core.drivers import registry
from rocarray._core.drivers.errors import DeviceError
from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime.deferred import flush_all
from rocarray._core.runtime.device import Device as _Device
from rocarray._core.runtime.device import current_device
from rocarray.cuda_compat import _native
from rocarray.cuda_compat._names import missing_attributes
from rocarray.cuda_compat.cuda import _properties
from rocarray.cuda_compat.cuda._pointers import MemoryPointer, UnownedMemory, allocate_from_driver, byte_count
from rocarray.cuda_compat.cuda.device import Device, holder, numbered
from rocarray.cuda_compat.cuda.stream import Event, Stream, get_elapsed_time, with_handle

_IMPORTED = set(globals())
_Value = TypeVar("_Value")

CUDARuntimeError = DeviceError  # which is what arrays raise
is_hip = False  # on AMD's GPUs too: kernels are CUDA there, with warps of 32 lanes

memcpyHostToHost, memcpyHostToDevice, memcpyDeviceToHost, memcpyDeviceToDevice, memcpyDefault = range(5)
memoryTypeUnregistered, memoryTypeHost, memoryTypeDevice, memoryTypeManaged = range(4)
streamDefault, streamNonBlocking = 0, 1
streamLegacy, streamPerThread = 1, 2
streamCaptureModeGlobal, streamCaptureModeThreadLocal, streamCaptureModeRelaxed = range(3)
eventDefault, eventBlockingSync, eventDisableTiming, eventInterprocess = 0, 1, 2, 4
hostAllocDefault, hostAllocPortable = 0, 1
cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat = range(3)
cudaResourceTypeArray, cudaResourceTypeLinear, cudaResourceTypePitch2D = 0, 2, 3
cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder = range(4)
cudaFilterModePoint, cudaFilterModeLinear = 0, 1
cudaReadModeElementType, cudaReadModeNormalizedFloat = 0, 1
cudaArrayDefault, cudaArraySurfaceLoadStore = 0, 2
errorInvalidValue, errorMemoryAllocation, errorNotReady = 1, 2, 600
globals().update({f"cudaDevAttr{name}": row[0] for name, row in _properties.ATTRIBUTES.items()})

_TRANSLATED_RELEASE = 12000

_allocations: dict[int, tuple[_Device, int]] = {}
_pinned: dict[int, tuple[_Device, int]] = {}
_streams: dict[int, Stream] = {}
_events: dict[int, Event] = {}
_event_numbers = itertools.count(1)


def _known(table: dict[int, _Value], handle: int, maker: str) -> _Value:
    if handle not in table:
        raise DeviceError(f"{handle:#x} did not come from runtime.{maker}, or has been released")
    return table[handle]


# Devices


def driverGetVersion() -> int:
    """Return CUDA's release, as 12040 for 12.4: that of NVIDIA's driver, or else the one that kernels may use."""
    if current_device().kind != "cuda":
        return _TRANSLATED_RELEASE
    major, minor = map(int, str(registry.get_driver("cuda").version).split("."))
    return 1000 * major + 10 * minor


runtimeGetVersion = driverGetVersion


def getDeviceCount() -> int:
    """Return how many devices there are of the kind in use. The CPU is one."""
    return registry.device_count(current_device().kind)


def getDevice() -> int:
    """Return the number of the current device."""
    return current_device().index


def setDevice(device: int) -> None:
    """Choose the calling thread's device."""
    Device(device).use()


def deviceSynchronize() -> None:
    """Wait until the current device has finished all its work."""
    Device().synchronize()


def getDeviceProperties(device: int) -> dict[str, Any]:
    """Return a device's name, memory and processor count, and the limits that its kernels may assume."""
    return dict(_properties.properties(numbered(device)))


def deviceGetAttribute(attrib: int, device: int) -> int:
    """Return one of `Device.attributes`, by its `cudaDevAttr` number."""
    for name, (number, _, _) in _properties.ATTRIBUTES.items():
        if number == attrib:
            return Device(device).attributes[name]
    raise DeviceError(f"deviceGetAttribute: attribute {attrib} is not known; Device().attributes has those that are")


def deviceCanAccessPeer(device: int, peerDevice: int) -> int:
    """Return 0: a kernel uses the memory of its own device alone."""
    numbered(device), numbered(peerDevice)
    return 0


# Memory


def memGetInfo() -> tuple[int, int]:
    """Return the current device's free bytes, and those in all."""
    return Device().mem_info


def _allocate(table: dict[int, tuple[_Device, int]], size: int) -> int:
    if not byte_count(size):
        return 0
    address = allocate_from_driver(current_device(), size, pinned=table is _pinned)
    table[address] = current_device(), size
    return address


def _release(table: dict[int, tuple[_Device, int]], address: int, maker: str) -> None:
    if address:
        device, size = _known(table, address, maker)
        del table[address]
        _native.driver_free(device, address, size, pinned=table is _pinned)


def malloc(size: int) -> int:
    """Return the address of new memory on the current device."""
    return _allocate(_allocations, size)


def free(ptr: int) -> None:
    """Wait for the device, and release what `malloc` gave."""
    _release(_allocations, ptr, "malloc")


def hostAlloc(size: int, flags: int = hostAllocDefault) -> int:
    """Return the address of new page-locked memory on the host."""
    return _allocate(_pinned, size)


def freeHost(ptr: int) -> None:
    """Wait for the device, and release what `hostAlloc` gave."""
    _release(_pinned, ptr, "hostAlloc")


def pointerGetAttributes(ptr: int) -> SimpleNamespace:
    """Return the `device` and the `type` of the memory at an address."""
    if any(start <= ptr < start + size for start, (_, size) in list(_pinned.items())):
        return SimpleNamespace(device=getDevice(), devicePointer=ptr, hostPointer=ptr, type=memoryTypeHost)
    if (device := holder(ptr)) is None:
        return SimpleNamespace(device=-1, devicePointer=0, hostPointer=ptr, type=memoryTypeUnregistered)
    return SimpleNamespace(device=device.index, devicePointer=ptr, hostPointer=0, type=memoryTypeDevice)


def pointerGetMemoryType(ptr: int) -> int:
    """Return the `type` of `pointerGetAttributes`."""
    return pointerGetAttributes(ptr).type


def _at(address: int, size: int, device: int = -1) -> Any:
    return MemoryPointer(UnownedMemory(address, size, None, device), 0)


def memcpyAsync(dst: int, src: int, size: int, kind: int, stream: int) -> None:
    """Put a copy on a stream. Memory on the host must stay as it is until the stream has passed the copy."""
    if kind not in range(5):
        raise DeviceError(f"memcpy: {kind} is not a kind of copy")
    if not byte_count(size):
        return
    if dst <= 0 or src <= 0:
        raise DeviceError(f"memcpy: {min(dst, src)} is not an address")
    to_host, from_host = kind in (memcpyHostToHost, memcpyDeviceToHost), kind in (memcpyHostToHost, memcpyHostToDevice)
    if kind == memcpyDefault:
        to_host, from_host = (pointerGetMemoryType(address) != memoryTypeDevice for address in (dst, src))
    if to_host and from_host:
        streamSynchronize(stream)
        ctypes.memmove(dst, src, size)
    else:
        with _stream(stream)._taking_work() as chosen:
            _native.copy_between(chosen, dst, src, size, to_host, from_host)


def memcpy(dst: int, src: int, size: int, kind: int) -> None:
    """Wait for the device, copy, and wait for the copy."""
    deviceSynchronize()
    memcpyAsync(dst, src, size, kind, 0)
    deviceSynchronize()


def memcpyPeer(dst: int, dstDevice: int, src: int, srcDevice: int, size: int) -> None:
    """Copy between two devices, after the work of both."""
    Device(srcDevice).synchronize()
    Device(dstDevice).synchronize()
    _at(dst, size, dstDevice).copy_from_device(_at(src, size, srcDevice), size)
    Device(dstDevice).synchronize()


def memsetAsync(ptr: int, value: int, size: int, stream: int) -> None:
    """Set bytes on the device, on a stream."""
    flush_all("memset")
    with _stream(stream)._as_current():
        _at(ptr, size).memset(value, size)


def memset(ptr: int, value: int, size: int) -> None:
    """Wait for the device, set bytes on it, and wait for that."""
    deviceSynchronize()
    memsetAsync(ptr, value, size, 0)
    deviceSynchronize()


# Streams and events


def _stream(handle: int) -> Stream:
    return _streams.get(handle) or with_handle(handle)


def streamCreateWithFlags(flags: int) -> int:
    """Return the handle of a new stream."""
    stream = Stream(non_blocking=bool(flags & streamNonBlocking))
    _streams[stream.ptr] = stream
    return stream.ptr


def streamCreate() -> int:
    """Return the handle of a new stream."""
    return streamCreateWithFlags(streamDefault)


def streamDestroy(stream: int) -> None:
    """Release what `streamCreate` gave. Its work still completes."""
    _known(_streams, stream, "streamCreate")
    del _streams[stream]


def streamSynchronize(stream: int) -> None:
    """Wait until a stream's work is done."""
    _stream(stream).synchronize()


def streamQuery(stream: int) -> int:
    """Return 0 if a stream's work is done, and otherwise `errorNotReady`."""
    return 0 if _stream(stream).done else errorNotReady


def streamWaitEvent(stream: int, event: int, flags: int = 0) -> None:
    """Make later work on a stream wait for an event."""
    _stream(stream).wait_event(_event(event))


def launchHostFunc(stream: int, callback: Callable[[Any], object], arg: Any) -> None:
    """Wait for a stream, and call `callback(arg)`."""
    _stream(stream).launch_host_func(callback, arg)


def _event(number: int) -> Event:
    return _known(_events, number, "eventCreate")


def eventCreateWithFlags(flags: int) -> int:
    """Return the number of a new event. It is for this module's functions, and is no handle of the driver's."""
    number = next(_event_numbers)
    _events[number] = Event(
        disable_timing=bool(flags & eventDisableTiming), interprocess=bool(flags & eventInterprocess)
    )
    return number


def eventCreate() -> int:
    """Return the number of a new event with timing."""
    return eventCreateWithFlags(eventDefault)


def eventDestroy(event: int) -> None:
    """Release what `eventCreate` gave."""
    _event(event)
    del _events[event]


def eventRecord(event: int, stream: int) -> None:
    """Place an event after the work given so far to a stream."""
    _stream(stream).record(_event(event))


def eventSynchronize(event: int) -> None:
    """Wait until the device has reached an event."""
    _event(event).synchronize()


def eventQuery(event: int) -> int:
    """Return 0 if the device has reached an event, and otherwise `errorNotReady`."""
    return 0 if _event(event).done else errorNotReady


def eventElapsedTime(start: int, end: int) -> float:
    """Return the milliseconds between two events."""
    return get_elapsed_time(_event(start), _event(end))


__getattr__ = missing_attributes(__name__)


__all__ = [name for name in globals() if name not in _IMPORTED and not name.startswith("_")]
_publish(globals())
