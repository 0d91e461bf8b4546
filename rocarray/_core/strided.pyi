from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device

# The same objects at run time: every Strided is an instance of its subclass `ndarray`.
Strided = ndarray

def positions(device: Device, shape: tuple[int, ...], steps: tuple[int, ...], start: int = 0) -> ndarray: ...
