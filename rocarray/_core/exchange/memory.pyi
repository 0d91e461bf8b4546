from numpy.typing import DTypeLike

from rocarray._core.runtime.device import Device
from rocarray._core.strided import Strided

def import_array(
    device: Device,
    address: int,
    dtype: DTypeLike,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    read_only: bool,
    owner: object,
) -> Strided: ...
def importing_stream(device: Device) -> int: ...
def wait_for_stream(device: Device, handle: int) -> None: ...
def export_array(array: Strided, handle: int | None) -> tuple[int, object]: ...
