"""A device as CUDA would describe it. The limits are what kernels may assume, not the most that it can do."""

import functools
from typing import Any

from rocarray._core.drivers import registry
from rocarray._core.runtime.device import Device

_CAPABILITY = 7, 0  # that of the CUDA which is translated for other devices

# By the name in `Device.attributes`: the number for `deviceGetAttribute`, and the property with its index, if any.
ATTRIBUTES: dict[str, tuple[int, str, int | None]] = {
    "MaxThreadsPerBlock": (1, "maxThreadsPerBlock", None),
    "MaxBlockDimX": (2, "maxThreadsDim", 0),
    "MaxBlockDimY": (3, "maxThreadsDim", 1),
    "MaxBlockDimZ": (4, "maxThreadsDim", 2),
    "MaxGridDimX": (5, "maxGridSize", 0),
    "MaxGridDimY": (6, "maxGridSize", 1),
    "MaxGridDimZ": (7, "maxGridSize", 2),
    "MaxSharedMemoryPerBlock": (8, "sharedMemPerBlock", None),
    "TotalConstantMemory": (9, "totalConstMem", None),
    "WarpSize": (10, "warpSize", None),
    "MaxRegistersPerBlock": (12, "regsPerBlock", None),
    "MultiProcessorCount": (16, "multiProcessorCount", None),
    "Integrated": (18, "integrated", None),
    "MaxThreadsPerMultiProcessor": (39, "maxThreadsPerMultiProcessor", None),
    "ComputeCapabilityMajor": (75, "major", None),
    "ComputeCapabilityMinor": (76, "minor", None),
    "MaxSharedMemoryPerMultiprocessor": (81, "sharedMemPerMultiprocessor", None),
    "ManagedMemory": (83, "managedMemory", None),
    "ConcurrentManagedAccess": (89, "concurrentManagedAccess", None),
    "CooperativeLaunch": (95, "cooperativeLaunch", None),
    "MaxSharedMemoryPerBlockOptin": (97, "sharedMemPerBlockOptin", None),
    "MemoryPoolsSupported": (115, "memoryPoolsSupported", None),
}


@functools.cache
def properties(device: Device) -> dict[str, Any]:
    """Return the fields of `cudaDeviceProp` that we know."""
    known = registry.get_driver(device.kind).properties(device.index)
    major, minor = divmod(int(known.gcn_arch.removeprefix("sm_")), 10) if device.kind == "cuda" else _CAPABILITY
    return {
        "name": known.name.encode(),
        "totalGlobalMem": known.total_memory,
        "multiProcessorCount": known.multi_processor_count,
        "major": major,
        "minor": minor,
        "integrated": int(device.kind == "cpu"),
        "warpSize": 32,  # a wavefront of 64 lanes runs as two warps
        "maxThreadsPerBlock": 1024,
        "maxThreadsDim": (1024, 1024, 64),
        "maxGridSize": (2**31 - 1, 65535, 65535),
        "maxThreadsPerMultiProcessor": 1024,
        "regsPerBlock": 65536,
        "sharedMemPerBlock": 48 << 10,
        "sharedMemPerBlockOptin": 64 << 10,
        "sharedMemPerMultiprocessor": 64 << 10,
        "totalConstMem": 64 << 10,
        "cooperativeLaunch": int(device.kind == "cuda"),
        "managedMemory": 1,
        "concurrentManagedAccess": 0,
        "memoryPoolsSupported": 0,
    }


def attributes(device: Device) -> dict[str, int]:
    """Return the same under the names of `cudaDeviceAttr`."""
    known = properties(device)
    return {name: known[key] if at is None else known[key][at] for name, (_, key, at) in ATTRIBUTES.items()}
