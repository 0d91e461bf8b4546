"""Devices by number. `Device(i)` is the object that `array.device` gives."""

import operator
import threading
from typing import Any, Self

from rocarray._core.drivers import registry
from rocarray._core.drivers.errors import DeviceError
from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime import device as runtime
from rocarray._core.runtime.stream import get_current_stream, synchronize
from rocarray._core.vendor.providers import BLAS
from rocarray.cuda_compat._extending import extends
from rocarray.cuda_compat._names import Lacking, missing_attributes
from rocarray.cuda_compat.cuda import _properties

__all__ = ["Device", "from_pointer", "get_compute_capability", "get_cublas_handle", "get_device_id"]


class _Entered(threading.local):
    def __init__(self) -> None:
        self.previous: list[runtime.Device] = []


_entered = _Entered()


def numbered(device: Any = None) -> runtime.Device:
    """Return the device that a number names among those of the kind in use. None and -1 are the current one."""
    if isinstance(device, runtime.Device):
        return device
    index = -1 if device is None else device.index if isinstance(device, Device) else operator.index(device)
    return runtime.current_device() if index == -1 else runtime.as_device_or_index(index)


class _DeviceType(type):
    def __instancecheck__(cls, value: object) -> bool:
        return (cls is Device and isinstance(value, runtime.Device)) or super().__instancecheck__(value)


@extends(runtime.Device)
class Device(metaclass=_DeviceType):
    """A device, by default the current one. Naming one that is not there is an error only when it is used."""

    index: int
    pci_bus_id, from_pci_bus_id, cusolver_handle, cusparse_handle = Lacking(), Lacking(), Lacking(), Lacking()

    def __new__(cls, device: Any = None) -> Any:
        try:
            found = numbered(device)
            if cls is Device:
                return found
            index = found.index
        except DeviceError:
            if device is None:
                raise
            index = int(device)
        self = super().__new__(cls)
        self.index = index
        return self

    def __init__(self, device: Any = None) -> None:
        pass

    def __repr__(self) -> str:
        return f"<CUDA Device {self.index}>"

    def __int__(self) -> int:
        return self.index

    def __eq__(self, other: object) -> bool:
        return self.index == other.index if isinstance(other, Device) else NotImplemented

    def __hash__(self) -> int:
        kind = runtime.current_device().kind
        return hash(kind if (kind, self.index) == ("cpu", 0) else f"{kind}:{self.index}")

    def __lt__(self, other: "Device") -> bool:
        return self.index < other.index if isinstance(other, Device) else NotImplemented

    def __le__(self, other: "Device") -> bool:
        return self.index <= other.index if isinstance(other, Device) else NotImplemented

    def __gt__(self, other: "Device") -> bool:
        return self.index > other.index if isinstance(other, Device) else NotImplemented

    def __ge__(self, other: "Device") -> bool:
        return self.index >= other.index if isinstance(other, Device) else NotImplemented

    def __enter__(self) -> Self:
        previous = runtime.current_device()
        self.use()
        _entered.previous.append(previous)
        return self

    def __exit__(self, *exception: object) -> None:
        runtime.select_device(_entered.previous.pop())

    @property
    def id(self) -> int:
        """The device's number."""
        return self.index

    @property
    def attributes(self) -> dict[str, int]:
        """The limits of a launch, and the like."""
        return _properties.attributes(numbered(self))

    @property
    def compute_capability(self) -> str:
        """Such as "90". It is "70" for a device that is not NVIDIA's."""
        return "{major}{minor}".format_map(_properties.properties(numbered(self)))

    @property
    def mem_info(self) -> tuple[int, int]:
        """The free bytes and those in all."""
        device = numbered(self)
        return registry.get_driver(device.kind).memory_info(device.index)

    @property
    def cublas_handle(self) -> int:
        """The calling thread's handle of the GPU's BLAS, rocBLAS or cuBLAS, on the current stream. 0 on the CPU."""
        device = numbered(self)
        if device.kind == "cpu":
            return 0
        provider: Any = BLAS[device]
        if provider is None:
            raise DeviceError(f"the BLAS library has no code for {device}")
        return provider.users_handle(get_current_stream(device))

    def use(self) -> Self:
        """Make this the calling thread's device."""
        runtime.select_device(numbered(self))
        return self

    def synchronize(self) -> None:
        """Wait until the device has finished all its work."""
        synchronize(numbered(self))


def get_device_id() -> int:
    """Return the number of the current device."""
    return runtime.current_device().index


def get_compute_capability() -> str:
    """Return that of the current device."""
    return Device().compute_capability


def get_cublas_handle() -> int:
    """Return that of the current device."""
    return Device().cublas_handle


def holder(address: int) -> runtime.Device | None:
    """Return the device in whose memory an address is, or None. On the CPU, that is every address."""
    current = runtime.current_device()
    if current.kind == "cpu":
        return current
    driver: Any = registry.get_driver(current.kind)
    index = driver.device_holding(current.index, address)
    return None if index is None else numbered(index)


def from_pointer(ptr: int) -> Device:
    """Return the device in whose memory an address is."""
    if (device := holder(ptr)) is None:
        raise DeviceError(f"the address {ptr:#x} is on no device")
    return Device(device)


__getattr__ = missing_attributes(__name__)


_publish(globals())
