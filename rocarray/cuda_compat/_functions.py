"""The top-level functions that CuPy has and NumPy does not."""

import functools
import sys
import weakref
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy

import rocarray
from rocarray._core.exchange.dlpack import consume_capsule
from rocarray._core.runtime.device import current_device
from rocarray.cuda_compat._names import PACKAGE
from rocarray.cuda_compat.cuda import is_available
from rocarray.cuda_compat.cuda._pools import DEFAULT_POOL, MemoryPool
from rocarray.cuda_compat.cuda.pinned_memory import DEFAULT_PINNED_POOL, PinnedMemoryPool

__all__ = [
    "clear_memo",
    "fromDlpack",
    "fuse",
    "get_array_module",
    "get_default_memory_pool",
    "get_default_pinned_memory_pool",
    "is_available",
    "memoize",
]

_memos: "weakref.WeakKeyDictionary[Callable[..., Any], dict]" = weakref.WeakKeyDictionary()


def get_array_module(*args: Any) -> ModuleType:
    """Return this package if any argument is one of its arrays, and otherwise NumPy."""
    return sys.modules[PACKAGE] if any(isinstance(value, rocarray.ndarray) for value in args) else numpy


def get_default_memory_pool() -> MemoryPool:
    """Return the pool that arrays come from, unless `cuda.set_allocator` has chosen another source."""
    return DEFAULT_POOL


def get_default_pinned_memory_pool() -> PinnedMemoryPool:
    """Return the pool of page-locked host memory."""
    return DEFAULT_PINNED_POOL


def fromDlpack(dltensor: object) -> rocarray.ndarray:
    """Return an array on the memory in a DLPack capsule. `from_dlpack` takes the other library's array itself."""
    return rocarray.asarray(consume_capsule(dltensor))


def fuse(function: Callable[..., Any] | None = None, /, *, kernel_name: str | None = None) -> Callable[..., Any]:
    """Mark a function as one to be fused. All operations are, so it runs as it is written, at each call."""
    if function is None:
        return functools.partial(fuse, kernel_name=kernel_name)
    if not callable(function):
        raise TypeError(f"fuse takes a function, or kernel_name= by keyword, not {type(function).__name__}")

    @functools.wraps(function)
    def fused(*args: Any, **keywords: Any) -> Any:
        return function(*args, **keywords)

    vars(fused).update(name=kernel_name or fused.__name__, func=function, clear_cache=lambda: None)
    return fused


def memoize(for_each_device: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Return a decorator that keeps a function's result for each set of arguments, and perhaps for each device."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        results: dict[Any, Any] = {}

        @functools.wraps(function)
        def remembering(*args: Any, **keywords: Any) -> Any:
            key = current_device() if for_each_device else None, args, frozenset(keywords.items())
            if key not in results:
                return results.setdefault(key, function(*args, **keywords))
            return results[key]

        _memos[remembering] = results
        return remembering

    return decorate


def clear_memo() -> None:
    """Forget the results of every function under `memoize`."""
    for results in list(_memos.values()):
        results.clear()
