"""Devices, streams and memory. The devices of the kind in use appear as CUDA devices, and so does the CPU."""

from rocarray._core.drivers.errors import DeviceError as _DeviceError
from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime.device import current_device as _current_device
from rocarray.cuda_compat._names import missing_attributes as _missing_attributes
from rocarray.cuda_compat.cuda import (
    compiler,
    device,
    graph,
    memory,
    memory_hook,
    memory_hooks,
    nccl,
    nvtx,
    pinned_memory,
    runtime,
    stream,
    texture,
)
from rocarray.cuda_compat.cuda.device import Device, get_cublas_handle, get_device_id
from rocarray.cuda_compat.cuda.graph import Graph
from rocarray.cuda_compat.cuda.memory import *  # noqa: F403
from rocarray.cuda_compat.cuda.memory_hook import MemoryHook
from rocarray.cuda_compat.cuda.pinned_memory import (
    PinnedMemory,
    PinnedMemoryPointer,
    PinnedMemoryPool,
    alloc_pinned_memory,
    set_pinned_memory_allocator,
)
from rocarray.cuda_compat.cuda.runtime import runtimeGetVersion as get_local_runtime_version
from rocarray.cuda_compat.cuda.stream import Event, ExternalStream, Stream, get_current_stream, get_elapsed_time

__all__ = [
    "Device",
    "Event",
    "ExternalStream",
    "Graph",
    "MemoryHook",
    "PinnedMemory",
    "PinnedMemoryPointer",
    "PinnedMemoryPool",
    "Stream",
    "alloc_pinned_memory",
    "compiler",
    "device",
    "get_cublas_handle",
    "get_current_stream",
    "get_device_id",
    "get_elapsed_time",
    "get_local_runtime_version",
    "graph",
    "is_available",
    "memory",
    "memory_hook",
    "memory_hooks",
    "nccl",
    "nvtx",
    "pinned_memory",
    "runtime",
    "set_pinned_memory_allocator",
    "stream",
    "texture",
    *memory.__all__,
]


def is_available() -> bool:
    """Return whether arrays can be made. The CPU counts, so this is false only if the GPU is there and is broken."""
    try:
        _current_device()
    except _DeviceError:
        return False
    return True


__getattr__ = _missing_attributes(__name__)


_publish(globals())
