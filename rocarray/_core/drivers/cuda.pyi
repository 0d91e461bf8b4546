from collections.abc import Iterable

from rocarray._core.drivers.gpu import GpuDriver
from rocarray._core.drivers.library import Library

class CudaDriver(GpuDriver):
    def load_companion(
        self, name: str, stem: str, functions: Iterable[str], wheel: str, needs: str | None = None, behind: int = 0
    ) -> Library: ...
