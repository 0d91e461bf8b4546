"""Devices, streams, memory, graphs and profiling.

Everything here acts on the current device of whatever kind, so a script written for an AMD GPU also runs on an NVIDIA
GPU or the CPU. Only `is_available`, `version` and `hip_version` are about ROCm itself.
"""

from rocarray._core.drivers.errors import CompileError, DeviceError
from rocarray._core.drivers.properties import DeviceProperties as _DeviceProperties
from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime.graph import Graph
from rocarray._core.runtime.memory import empty_cache, memory_stats, reset_peak_memory_stats
from rocarray._core.runtime.stream import Event, Stream, synchronize
from rocarray.rocm import _memory, profiler, rocblas
from rocarray.rocm._devices import (
    current_device,
    current_stream,
    device,
    device_count,
    get_device_properties,
    hip_version,
    is_available,
    set_device,
    version,
)
from rocarray.rocm._memory import memory_profiler, memory_summary, set_allocator_settings
from rocarray.rocm._modes import is_compatibility_mode, is_fusion_enabled, set_compatibility_mode, set_fusion_enabled

__all__ = [
    "CompileError",
    "DeviceError",
    "Event",
    "Graph",
    "Stream",
    "current_device",
    "current_stream",
    "device",
    "device_count",
    "empty_cache",
    "get_device_properties",
    "hip_version",
    "is_available",
    "is_compatibility_mode",
    "is_fusion_enabled",
    "memory_profiler",
    "memory_stats",
    "memory_summary",
    "profiler",
    "reset_peak_memory_stats",
    "rocblas",
    "set_allocator_settings",
    "set_compatibility_mode",
    "set_device",
    "set_fusion_enabled",
    "synchronize",
    "version",
]


_publish(globals(), _DeviceProperties, _memory.Line)
