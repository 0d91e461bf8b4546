from collections.abc import Sequence
from typing import Any, SupportsIndex

from rocarray._core.drivers.functions import Functions
from rocarray._core.runtime.device import Device
from rocarray._core.runtime.stream import Stream
from rocarray._core.strided import Strided

_Extents = SupportsIndex | Sequence[SupportsIndex]

class Function:
    name: str
    def __init__(
        self,
        device: Device,
        calls: Functions,
        name: str,
        parameters: Sequence[tuple[str, int]],
        variables: dict[str, Strided],
        address: int,
        host_entry: int,
        host_enter: int,
    ) -> None: ...
    def attribute(self, name: str) -> int: ...
    def set_attribute(self, name: str, value: int) -> None: ...

class Launcher:
    def __init__(self, name: str, together: bool) -> None: ...
    @property
    def name(self) -> str: ...
    def __call__(
        self,
        grid: _Extents,
        block: _Extents,
        args: Sequence[Any],
        shared_mem: SupportsIndex = 0,
        stream: Stream | None = None,
        enable_cooperative_groups: bool = False,
    ) -> None: ...

def variable_bytes(device: Device, address: int, nbytes: int) -> Strided: ...
