"""What a driver knows about one device."""

from typing import NamedTuple


class DeviceProperties(NamedTuple):
    """The fixed characteristics of a device."""

    name: str
    total_memory: int  # in bytes
    multi_processor_count: int  # compute units (pairs of them on RDNA, as HIP counts); threads on the CPU
    max_threads_per_block: int
    warp_size: int  # lanes in a wavefront; 1 on the CPU
    gcn_arch: str  # without features: "gfx90a", "sm_90", or the CPU's "x86_64"
