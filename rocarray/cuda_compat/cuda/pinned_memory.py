"""Page-locked host memory, its pools and its allocator."""

import ctypes
import weakref
from collections.abc import Callable
from typing import Any

from rocarray._core.publishing import Transient
from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime.device import current_device
from rocarray._core.runtime.memory import empty_cache
from rocarray._core.transfer import pinned_bytes
from rocarray.cuda_compat import _native
from rocarray.cuda_compat._names import missing_attributes
from rocarray.cuda_compat.cuda._pointers import allocate_from_driver, byte_count

__all__ = [
    "PinnedMemory",
    "PinnedMemoryPointer",
    "PinnedMemoryPool",
    "PooledPinnedMemory",
    "alloc_pinned_memory",
    "set_pinned_memory_allocator",
]

_GRANULE = 512


class PinnedMemory(Transient):
    """`size` page-locked bytes at the address `ptr`, from the driver and not from a pool."""

    def __init__(self, size: int, flags: int = 0) -> None:
        self.ptr, self.size = 0, byte_count(size)
        if self.size:
            self.ptr = allocate_from_driver(current_device(), self.size, pinned=True)
            weakref.finalize(self, _native.driver_free, current_device(), self.ptr, self.size, True).atexit = False

    def __int__(self) -> int:
        return self.ptr


class PooledPinnedMemory(PinnedMemory):
    """A block that goes back to its pool when it dies."""

    def __init__(self, ptr: int, size: int, owner: object) -> None:
        self.ptr, self.size, self._owner = ptr, size, owner


class PinnedMemoryPointer(_native.HostBytes):
    """A place in pinned memory. `numpy.frombuffer` makes an array of the bytes from there on."""

    def __init__(self, mem: PinnedMemory, offset: int) -> None:
        if not 0 <= offset <= mem.size:
            raise ValueError(f"the pointer would be at byte {offset} of an allocation of {mem.size} bytes")
        self.mem, self.ptr = mem, mem.ptr + offset
        super().__init__(self.ptr, mem.size - offset)

    def __int__(self) -> int:
        return self.ptr

    def __add__(self, offset: int) -> "PinnedMemoryPointer":
        return PinnedMemoryPointer(self.mem, self.ptr - self.mem.ptr + offset)

    __radd__ = __add__

    def __sub__(self, offset: int) -> "PinnedMemoryPointer":
        return self + -offset

    def size(self) -> int:
        """Return the bytes from here to the end of the allocation."""
        return self.mem.size - (self.ptr - self.mem.ptr)


def _from_driver(size: int) -> PinnedMemoryPointer:
    return PinnedMemoryPointer(PinnedMemory(size), 0)


class PinnedMemoryPool(Transient):
    """A cache of blocks from `allocator`, by default the driver. Their sizes are powers of two."""

    def __init__(self, allocator: Callable[[int], PinnedMemoryPointer] = _from_driver) -> None:
        self._allocator = allocator
        self._free: dict[int, list[PinnedMemoryPointer]] = {}

    def malloc(self, size: int) -> PinnedMemoryPointer:
        """Return a pointer to at least `size` bytes."""
        if not byte_count(size):
            return _from_driver(0)
        rounded = max(1 << (byte_count(size) - 1).bit_length(), _GRANULE)
        blocks = self._free.setdefault(rounded, [])
        try:
            block = blocks.pop()
        except IndexError:
            block = self._grow(rounded)
        memory = PooledPinnedMemory(block.ptr, rounded, block)
        weakref.finalize(memory, blocks.append, block).atexit = False
        return PinnedMemoryPointer(memory, 0)

    def _grow(self, size: int) -> PinnedMemoryPointer:
        try:
            return self._allocator(size)
        except MemoryError:
            self.free_all_blocks()
            return self._allocator(size)

    def free_all_blocks(self) -> None:
        """Give back the blocks that nothing uses."""
        for blocks in list(self._free.values()):
            blocks.clear()

    def n_free_blocks(self) -> int:
        """Return how many blocks nothing uses."""
        return sum(map(len, list(self._free.values())))


class _BuiltInPool(PinnedMemoryPool):
    """The pool that rocarray's own transfers use."""

    def malloc(self, size: int) -> PinnedMemoryPointer:
        """Return a pointer to `size` bytes."""
        block: Any = pinned_bytes(current_device(), max(byte_count(size), 1))
        return PinnedMemoryPointer(
            PooledPinnedMemory(ctypes.addressof(ctypes.c_char.from_buffer(block)), size, block), 0
        )

    def free_all_blocks(self) -> None:
        """Wait for the current device, and give back its cached memory."""
        empty_cache()

    def n_free_blocks(self) -> int:
        """Return 1 if any memory is cached, and otherwise 0: blocks split and merge."""
        used, reserved = _native.pool_sizes(current_device(), pinned=True)
        return int(reserved > used)


DEFAULT_PINNED_POOL = _BuiltInPool()
_allocator: Callable[[int], PinnedMemoryPointer] = DEFAULT_PINNED_POOL.malloc


def alloc_pinned_memory(size: int) -> PinnedMemoryPointer:
    """Return a pointer to pinned memory from the current allocator."""
    return _allocator(size)


def set_pinned_memory_allocator(allocator: Callable[[int], PinnedMemoryPointer] | None = None) -> None:
    """Choose the source for `alloc_pinned_memory` and `cupyx.empty_pinned`. With None it is the driver."""
    global _allocator
    if allocator is not None and not callable(allocator):
        raise TypeError(f"set_pinned_memory_allocator takes a function or None, not {type(allocator).__name__}")
    _allocator = _from_driver if allocator is None else allocator


__getattr__ = missing_attributes(__name__)


_publish(globals())
