"""Device memory: allocations, pointers, pools and allocators."""

from rocarray._core.publishing import publish as _publish
from rocarray.cuda_compat._names import missing_attributes
from rocarray.cuda_compat.cuda._allocators import (
    PythonFunctionAllocator,
    alloc,
    get_allocator,
    malloc_managed,
    set_allocator,
    using_allocator,
)
from rocarray.cuda_compat.cuda._pointers import BaseMemory, ManagedMemory, Memory, MemoryPointer, UnownedMemory
from rocarray.cuda_compat.cuda._pools import DEFAULT_POOL, MemoryPool, PooledMemory

__all__ = [
    "BaseMemory",
    "ManagedMemory",
    "Memory",
    "MemoryAsyncPool",
    "MemoryPointer",
    "MemoryPool",
    "OutOfMemoryError",
    "PooledMemory",
    "PythonFunctionAllocator",
    "UnownedMemory",
    "alloc",
    "get_allocator",
    "malloc_async",
    "malloc_managed",
    "set_allocator",
    "using_allocator",
]

OutOfMemoryError = MemoryError  # which is what arrays raise

malloc_async = DEFAULT_POOL.malloc


def MemoryAsyncPool(pool_handles: str = "current") -> MemoryPool:
    """Return the default pool, which is ordered by stream as the driver's is."""
    if pool_handles not in ("current", "default"):
        raise ValueError(
            f"MemoryAsyncPool takes 'current' or 'default', not {pool_handles!r}: MemoryPool() is a new pool"
        )
    return DEFAULT_POOL


__getattr__ = missing_attributes(__name__)


_publish(globals())
