from collections.abc import Iterable

from rocarray._core.drivers.gpu import GpuDriver
from rocarray._core.drivers.library import Library

class HipDriver(GpuDriver):
    def load_companion(self, name: str, stem: str, functions: Iterable[str], packages: str) -> Library: ...
