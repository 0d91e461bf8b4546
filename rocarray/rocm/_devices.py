"""What is installed, which devices there are, and the choice among them."""

import contextlib
import re
from collections.abc import Iterator
from typing import SupportsIndex

from rocarray._core.drivers import discovery, registry
from rocarray._core.drivers.errors import DeviceError
from rocarray._core.drivers.properties import DeviceProperties
from rocarray._core.runtime.device import Device, as_device, as_device_or_index, select_device
from rocarray._core.runtime.stream import Stream, get_current_stream

DeviceLike = Device | str | SupportsIndex


def is_available() -> bool:
    """Whether an AMD GPU is usable. If not, `Device("rocm")` raises an error that says why."""
    return registry.device_count("rocm") > 0 and not registry.is_inherited("rocm")


def hip_version() -> str | None:
    """The version of the HIP runtime, such as "7.2.53211", or None without one."""
    try:
        return registry.get_driver("rocm").version
    except DeviceError:
        return None


def version() -> str | None:
    """The ROCm release, such as "7.2.4", or None without one. Where it is not recorded, as "7.2" from HIP's version."""
    hip = hip_version()
    if hip is None:
        return None
    library = next(discovery.rocm_candidates(discovery.HIP)).resolve()  # the loaded one comes first
    with contextlib.suppress(OSError):
        if release := re.match(rb"\d+(\.\d+)+", (library.parent.parent / ".info" / "version").read_bytes()):
            return release[0].decode()
    return ".".join(hip.split(".")[:2])


def device_count() -> int:
    """How many GPUs of the current device's kind there are: 0 when running on the CPU."""
    kind = as_device(None).kind
    return 0 if kind == "cpu" else registry.device_count(kind)


def get_device_properties(device: DeviceLike | None = None) -> DeviceProperties:
    """A device's name, total_memory, multi_processor_count, max_threads_per_block, warp_size and gcn_arch."""
    chosen = as_device_or_index(device)
    return registry.get_driver(chosen.kind).properties(chosen.index)


def current_device() -> int:
    """The index of the calling thread's device."""
    return as_device(None).index


def set_device(device: DeviceLike) -> None:
    """Make the calling thread's new arrays on a device: a Device, a name, or an index among the current kind."""
    select_device(as_device_or_index(device))


@contextlib.contextmanager
def device(device: DeviceLike) -> Iterator[Device]:
    """Like `set_device`, until the end of a `with` block."""
    chosen = as_device_or_index(device)
    previous = select_device(chosen)
    try:
        yield chosen
    finally:
        select_device(previous)


def current_stream(device: DeviceLike | None = None) -> Stream:
    """The stream that takes the calling thread's operations on a device, by default the current one."""
    return get_current_stream(device)
