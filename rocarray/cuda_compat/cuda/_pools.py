"""Memory pools: our own behind CuPy's interface, and further ones over any allocator."""

import gc
import os
import weakref
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import rocarray
from rocarray._core.attributes import DataPointer
from rocarray._core.publishing import Transient
from rocarray._core.runtime.device import Device, current_device
from rocarray._core.runtime.memory import empty_cache
from rocarray._core.runtime.stream import Stream, get_current_stream
from rocarray.cuda_compat import _native
from rocarray.cuda_compat.cuda._pointers import BaseMemory, Memory, MemoryPointer, asking, byte_count
from rocarray.cuda_compat.cuda.device import Device as CudaDevice
from rocarray.cuda_compat.cuda.memory_hook import active, announce

Allocator = Callable[[int], Any]

_GRANULE = 512


on_limit: list[Callable[[], None]] = []


class PooledMemory(BaseMemory):
    """A block that goes back to its pool when it dies, or at `free()`, after which nothing may use it."""

    free: Callable[[], object]

    def __init__(self, block: DataPointer, size: int) -> None:
        self._block, self.ptr, self.size, self.device_id = block, block.ptr, size, block.device.index

    @property
    def device(self) -> Device:
        """The device that has the memory."""
        return self._block.device


def _limit_from_environment(device: Device) -> int:
    text = os.environ.get("CUPY_GPU_MEMORY_LIMIT", "").strip() or "0"
    try:
        if text.endswith("%") and 0 <= float(text[:-1]) <= 100:
            return int(float(text[:-1]) / 100 * CudaDevice(device).mem_info[1])
        return byte_count(int(text))
    except ValueError:
        raise ValueError(f"CUPY_GPU_MEMORY_LIMIT is a number of bytes or a percentage, not {text!r}") from None


class MemoryPool(Transient):
    """A cache of blocks from `allocator`, by default the driver. Its methods are about the current device.

    A block is used again only on the stream that it was first asked for on, and for a request of over half its size.
    """

    def __init__(self, allocator: Allocator | None = None) -> None:
        self._allocator = allocator or (lambda size: MemoryPointer(Memory(size), 0))
        self._limits: dict[Device, int] = {}
        self._used: dict[Device, dict[int, int]] = defaultdict(dict)
        # Destructors add to these at any moment, so each change is one operation on a list or a dictionary.
        self._free: dict[Device, dict[Stream, dict[int, list[DataPointer]]]] = defaultdict(dict)

    def malloc(self, size: int) -> Any:
        """Return a pointer to at least `size` bytes."""
        device, rounded = current_device(), -(-byte_count(size) // _GRANULE) * _GRANULE
        if not rounded:
            return MemoryPointer(Memory(0), 0)
        details = {"device_id": device.index, "size": size, "mem_size": rounded}
        announce("malloc_preprocess", **details)
        memory = None
        try:
            memory = self._take(device, rounded)
        finally:
            address, identity = (0, 0) if memory is None else (memory.ptr, id(memory))
            announce("malloc_postprocess", **details, mem_ptr=address, pmem_id=identity)
        return MemoryPointer(memory, 0)

    def _take(self, device: Device, size: int) -> PooledMemory:
        bins = self._free[device].setdefault(get_current_stream(device), {})
        for fitting in sorted(held for held in list(bins) if size <= held < 2 * size):
            try:
                return self._lend(bins[fitting].pop(), fitting, bins)
            except IndexError:
                continue
        try:
            return self._lend(self._grow(device, size), size, bins)
        except MemoryError:
            gc.collect()
            self._drop_free(device, None)
            return self._lend(self._grow(device, size), size, bins)

    def _grow(self, device: Device, size: int) -> DataPointer:
        if self._limit(device):
            self._check_limit(device, size, sum(self._sizes(device)))
        announce("alloc_preprocess", device_id=device.index, mem_size=size)
        block = None
        try:
            block = self._allocator(size)
        finally:
            announce("alloc_postprocess", device_id=device.index, mem_size=size, mem_ptr=block.ptr if block else 0)
        return block

    def _lend(self, block: DataPointer, size: int, bins: dict[int, list[DataPointer]] | None) -> PooledMemory:
        memory, used = PooledMemory(block, size), self._used[block.device]
        used[memory.ptr] = size
        details = {"device_id": memory.device_id, "mem_size": size, "mem_ptr": memory.ptr, "pmem_id": id(memory)}

        def take_back() -> None:
            announce("free_preprocess", **details)
            del used[details["mem_ptr"]]
            if bins is not None:
                bins.setdefault(size, []).append(block)
            announce("free_postprocess", **details)

        memory.free = finalizer = weakref.finalize(memory, take_back)
        finalizer.atexit = False
        return memory

    def _check_limit(self, device: Device, size: int, held: int) -> None:
        limit = self._limit(device)
        if limit and held + size > limit:
            raise MemoryError(
                f"out of memory on {device}: cannot allocate {size} bytes; the pool holds {held} of its limit, {limit}"
            )

    def _limit(self, device: Device) -> int:
        if device not in self._limits:
            self._limits[device] = _limit_from_environment(device)
        return self._limits[device]

    def _free_sizes(self, device: Device) -> list[int]:
        lists = [item for bins in list(self._free[device].values()) for item in list(bins.items())]
        return [size for size, blocks in lists for _ in range(len(blocks))]

    def _sizes(self, device: Device) -> tuple[int, int]:
        return sum(list(self._used[device].values())), sum(self._free_sizes(device))

    def _settled(self) -> Device:
        if not asking.allocator:  # which may be in the middle of a launch
            _native.release_finished(current_device())
        return current_device()

    def _drop_free(self, device: Device, stream: Stream | None) -> None:
        for owner, bins in list(self._free[device].items()):
            if stream in (None, owner):
                bins.clear()

    def free_all_blocks(self, stream: Any = None) -> None:
        """Give back the blocks that nothing uses: those of one stream, or all."""
        device = self._settled()
        if stream is None:
            self._drop_free(device, None)
        else:
            with stream._taking_work() as chosen:
                self._drop_free(device, chosen)

    def n_free_blocks(self) -> int:
        """Return how many blocks nothing uses."""
        return len(self._free_sizes(self._settled()))

    def used_bytes(self) -> int:
        """Return the bytes that are in use, after launching all deferred work."""
        return self._sizes(self._settled())[0]

    def free_bytes(self) -> int:
        """Return the bytes that the pool holds and nothing uses."""
        return self._sizes(self._settled())[1]

    def total_bytes(self) -> int:
        """Return the bytes that the pool holds."""
        return sum(self._sizes(self._settled()))

    def set_limit(self, size: int | None = None, fraction: float | None = None) -> None:
        """Limit the pool to a number of bytes, or a fraction of the device's. With 0 or neither, there is no limit."""
        if size is not None and fraction is not None:
            raise ValueError("set_limit takes a size or a fraction, not both")
        if fraction is not None:
            if not 0 <= fraction <= 1:
                raise ValueError(f"set_limit: a fraction is between 0 and 1, not {fraction}")
            size = int(fraction * CudaDevice().mem_info[1])
        self._limits[self._settled()] = byte_count(int(size or 0))
        for listener in on_limit:
            listener()

    def get_limit(self) -> int:
        """Return the limit in bytes, or 0."""
        return self._limit(current_device())


class _BuiltInPool(MemoryPool):
    """The pool that rocarray's arrays come from. Its limit is on the bytes in use."""

    def malloc(self, size: int) -> Any:
        """Return a pointer to `size` bytes."""
        return super().malloc(size) if active.hooks or not size else self._new_block(current_device(), size)

    def _new_block(self, device: Device, size: int) -> DataPointer:
        self.check_room(device, byte_count(size))
        was_asking, asking.allocator = asking.allocator, True
        try:
            return rocarray.empty(size, "u1", device=device).data
        except ValueError as error:  # a size beyond any array's
            raise MemoryError(f"out of memory on {device}: cannot allocate {size} bytes") from error
        finally:
            asking.allocator = was_asking

    def _take(self, device: Device, size: int) -> PooledMemory:
        return self._lend(self._new_block(device, size), size, None)

    def check_room(self, device: Device, size: int) -> None:
        """Raise unless the limit allows a further allocation."""
        self._check_limit(device, size, _native.pool_sizes(device)[0])

    def is_limited(self) -> bool:
        """Return whether any device may have a limit."""
        return any(self._limits.values()) or bool(os.environ.get("CUPY_GPU_MEMORY_LIMIT"))

    def _sizes(self, device: Device) -> tuple[int, int]:
        used, reserved = _native.pool_sizes(device)
        return used, reserved - used

    def _free_sizes(self, device: Device) -> list[int]:
        free = self._sizes(device)[1]  # its blocks split and merge, so they count as one
        return [free] if free else []

    def free_all_blocks(self, stream: Any = None) -> None:
        """Wait for the device, and give back the cached memory of every stream."""
        if asking.allocator:
            _native.release_cache(current_device())
        else:
            empty_cache()


DEFAULT_POOL = _BuiltInPool()
