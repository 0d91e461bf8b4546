"""Callbacks around allocations."""

import threading
from collections.abc import Callable
from typing import Any, Self

from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime.deferred import flush_all

__all__ = ["MemoryHook"]


class _Active(threading.local):
    def __init__(self) -> None:
        self.hooks: dict[str, MemoryHook] = {}


active = _Active()
on_change: list[Callable[[int], None]] = []  # told of each hook that is entered (1) or left (-1)


class MemoryHook:
    """Inside `with hook:`, pools call its methods, which take keywords. A subclass overrides those that it needs.

    `malloc` is a request to a pool and `free` its end; `alloc` is a pool's own request for more.
    """

    name = "MemoryHook"

    def __enter__(self) -> Self:
        if self.name in active.hooks:
            raise KeyError(f"a memory hook named {self.name} is in use already")
        flush_all("memory hook")
        active.hooks[self.name] = self
        for listener in on_change:
            listener(1)
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            flush_all("memory hook")
        finally:
            del active.hooks[self.name]
            for listener in on_change:
                listener(-1)

    def alloc_preprocess(self, **details: Any) -> None:
        """Given `device_id` and `mem_size`."""

    def alloc_postprocess(self, **details: Any) -> None:
        """Given `device_id`, `mem_size` and `mem_ptr`, which is 0 after a failure."""

    def malloc_preprocess(self, **details: Any) -> None:
        """Given `device_id`, `size` and the rounded `mem_size`."""

    def malloc_postprocess(self, **details: Any) -> None:
        """Given `device_id`, `size`, `mem_size`, `mem_ptr` and `pmem_id`. The last two are 0 after a failure."""

    def free_preprocess(self, **details: Any) -> None:
        """Given `device_id`, `mem_size`, `mem_ptr` and `pmem_id`."""

    def free_postprocess(self, **details: Any) -> None:
        """Given `device_id`, `mem_size`, `mem_ptr` and `pmem_id`."""


def announce(event: str, **details: int) -> None:
    """Call a method of each of the calling thread's hooks."""
    for hook in list(active.hooks.values()):
        getattr(hook, event)(**details)


_publish(globals())
