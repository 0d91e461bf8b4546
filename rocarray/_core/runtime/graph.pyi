from contextlib import AbstractContextManager
from typing import Self, SupportsIndex

from rocarray._core.runtime.device import Device

class Graph:
    def capture(self, device: Device | str | SupportsIndex | None = None) -> AbstractContextManager[Self]: ...
    def replay(self) -> None: ...

def is_capturing(device: Device) -> bool: ...
