"""The choice of where arrays get their memory. The runtime calls back here only while that is not simply its pool."""

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from rocarray._core.attributes import DataPointer
from rocarray._core.publishing import Transient
from rocarray._core.runtime import buffer
from rocarray._core.runtime.deferred import flush_all
from rocarray._core.runtime.device import current_device, select_device
from rocarray._core.runtime.stream import Stream
from rocarray.cuda_compat import _native
from rocarray.cuda_compat.cuda import memory_hook
from rocarray.cuda_compat.cuda._pointers import ManagedMemory, Memory, MemoryPointer, UnownedMemory, asking, byte_count
from rocarray.cuda_compat.cuda._pools import DEFAULT_POOL, Allocator, on_limit


class _ThreadChoice(threading.local):
    allocator: Allocator | None = None


_thread = _ThreadChoice()
_lock = threading.RLock()
_allocator: Allocator = DEFAULT_POOL.malloc
_blocks = 0  # how many `with` blocks of any thread need to see allocations


def malloc(size: int) -> Any:
    """Return a pointer to memory from the driver, without a pool."""
    return MemoryPointer(Memory(size), 0)


def malloc_managed(size: int) -> Any:
    """Return a pointer to ManagedMemory, without a pool."""
    return MemoryPointer(ManagedMemory(size), 0)


def _serve(stream: Stream, size: int) -> tuple[int, object] | None:
    """Return the address and the owner of an array's memory, or None to let the runtime's pool serve it."""
    if asking.allocator or not size:
        return None
    allocator = get_allocator()
    if allocator == DEFAULT_POOL.malloc and not memory_hook.active.hooks:
        DEFAULT_POOL.check_room(stream.device, size)
        return None
    previous, asking.allocator = select_device(stream.device), True
    try:
        with _native.made_current(stream):
            pointer = allocator(size)
            if not isinstance(pointer, DataPointer):
                raise TypeError(f"an allocator must return a MemoryPointer, and {allocator!r} returned {pointer!r}")
            whole, offset = _native.allocation_of(pointer)
            room = whole.size - offset
            if pointer.device is not stream.device or (room < size and not _is_unsized(pointer)):
                raise ValueError(
                    f"{allocator!r} was asked for {size} bytes on {stream.device}, and gave {room} on {pointer.device}"
                )
            if not pointer.ptr or pointer.ptr % 16:
                raise ValueError(f"{allocator!r} gave the address {pointer.ptr:#x}, and arrays need a multiple of 16")
            # An imported view would hold the memory until the stream has passed, which is the allocator's concern.
            return pointer.ptr, _native.disown(whole) or pointer
    finally:
        asking.allocator = False
        select_device(previous)


def _is_unsized(pointer: Any) -> bool:
    return isinstance(pointer.mem, UnownedMemory) and not pointer.mem.size


def _update(more_blocks: int = 0) -> None:
    global _blocks
    with _lock:
        _blocks += more_blocks
        needed = _blocks or _allocator != DEFAULT_POOL.malloc or DEFAULT_POOL.is_limited()
        buffer.set_allocator(_serve if needed else None)


def _checked(name: str, allocator: Allocator | None) -> Allocator:
    if allocator is not None and not callable(allocator):
        raise TypeError(f"{name} takes a function such as `pool.malloc`, or None, not {type(allocator).__name__}")
    flush_all("allocator change")
    return malloc if allocator is None else allocator


def get_allocator() -> Allocator:
    """Return the function that gives the calling thread's arrays their memory."""
    return _allocator if _thread.allocator is None else _thread.allocator


def set_allocator(allocator: Allocator | None = None) -> None:
    """Take arrays' memory from `allocator(size)`, which returns a MemoryPointer, or with None from the driver."""
    global _allocator
    if _thread.allocator is not None:
        raise ValueError("set_allocator cannot be called inside `with using_allocator(...):`")
    _allocator = _checked("set_allocator", allocator)
    _update()


@contextlib.contextmanager
def using_allocator(allocator: Allocator | None = None) -> Iterator[None]:
    """Like `set_allocator`, for the calling thread and until the end of a `with` block."""
    previous, _thread.allocator = _thread.allocator, _checked("using_allocator", allocator)
    _update(1)
    try:
        yield
    finally:
        try:
            flush_all("allocator change")
        finally:
            _thread.allocator = previous
            _update(-1)


def alloc(size: int) -> Any:
    """Return a pointer to memory from the current allocator."""
    return get_allocator()(size)


class PythonFunctionAllocator(Transient):
    """An allocator from `malloc_func(size, device_id)`, which gives an address, and `free_func(ptr, device_id)`."""

    def __init__(self, malloc_func: Callable[[int, int], int], free_func: Callable[[int, int], object]) -> None:
        self._malloc, self._free = malloc_func, free_func

    def malloc(self, size: int) -> Any:
        """Return a pointer to `size` bytes. Pass this method to `set_allocator`."""
        index = current_device().index
        memory = UnownedMemory(self._malloc(size, index) if byte_count(size) else 0, size, None, index)
        if size and not memory.ptr:
            raise MemoryError(f"out of memory on {current_device()}: {self._malloc!r} gave no address for {size} bytes")
        if size:
            weakref.finalize(memory, self._free, memory.ptr, index).atexit = False
        return MemoryPointer(memory, 0)


memory_hook.on_change.append(_update)
on_limit.append(_update)
_update()
