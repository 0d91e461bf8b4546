"""What a kernel is compiled for."""

from typing import Literal, NamedTuple


class Target(NamedTuple):
    """Everything about a device that shapes kernel source and machine code."""

    dialect: Literal["hip", "cuda", "host"]  # selects kernels/prelude_<dialect>.h
    architecture: str  # in full: "gfx90a:sramecc+:xnack-", "sm_90", or the host's processor and features
    wave_size: int  # lanes in a wavefront; 1 on the host
    cautious: bool = False  # compatibility mode: on AMD, hipRTC's own headers and no instructions across lanes
