"""NumPy for AMD GPUs."""

from rocarray import rocm
from rocarray._core.runtime.device import Device

__all__ = ["Device", "rocm"]
