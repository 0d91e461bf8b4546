from collections.abc import Callable

from rocarray._core.drivers.driver import Driver
from rocarray._core.drivers.library import Library

class GpuDriver(Driver):
    library: Library
    problem: str
    launch_blocking: bool
    forked: bool
    def device_holding(self, asking: int, address: int) -> int | None: ...
    def require(self, device: int) -> None: ...
    def spoil(self, device: int, refuse: Callable[[], None] | None) -> None: ...
