from collections.abc import Callable
from typing import Any

class Modes:
    recording: bool
    narrow_on_gpus: int
    narrow_on_cpu: int
    casts: dict[Any, Any] | None
    stash: Any

class Saved:
    def unpack(self, name: str) -> tuple[Any, ...]: ...

class Node: ...

def modes() -> Modes: ...
def save(items: tuple[Any, ...]) -> Any: ...
def after_backward(callback: Callable[[], object]) -> None: ...
