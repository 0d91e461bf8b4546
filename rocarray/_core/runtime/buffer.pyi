from collections.abc import Callable

from rocarray._core.runtime.stream import Stream

def set_allocator(function: Callable[[Stream, int], tuple[int, object] | None] | None) -> None: ...
