"""For scripts that choose a device. `rocarray.rocm` controls devices of every kind, and `cuda_compat` is CuPy's API."""

from rocarray._core.drivers import registry as _registry

__all__ = ["is_available"]


def is_available() -> bool:
    """Whether a GPU is usable, AMD's or NVIDIA's: whether `array.cuda()` and `device="cuda"` work."""
    return any(_registry.device_count(kind) and not _registry.is_inherited(kind) for kind in ("rocm", "cuda"))
