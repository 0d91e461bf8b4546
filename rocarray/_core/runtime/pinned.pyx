"""Page-locked host memory, which a GPU copies to and from at full speed and without blocking the host."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo

from rocarray._core.runtime.memory cimport describe_size, obtain
from rocarray._core.runtime.pool cimport Pool

import os

cdef size_t HOST_MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


@cython.no_gc
cdef class PinnedMemory:
    """Page-locked bytes on the host, for use through the buffer protocol."""

    def __dealloc__(self):
        if self.block != NULL:
            self.device.pinned_pool.blocks.uncount(self.block)
            self.device.pinned_pool.blocks.recycle(self.block)

    def __len__(self):
        return self.nbytes

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.pointer, self.nbytes, False, flags)


cpdef PinnedMemory allocate_pinned(Device device, size_t nbytes):
    """Host memory for transfers to and from a device. For the CPU it is ordinary memory."""
    cdef Pool pool = device.pinned_pool
    if nbytes > HOST_MEMORY:
        raise MemoryError(
            f"cannot pin {describe_size(nbytes)} ({nbytes} bytes): the host has {describe_size(HOST_MEMORY)} in all"
        )
    cdef PinnedMemory memory = PinnedMemory.__new__(PinnedMemory)
    memory.device = device
    memory.block = pool.blocks.take(pool.shared, nbytes)
    if memory.block == NULL:
        memory.block = obtain(device, pool, pool.shared, nbytes)
    memory.pointer = memory.block.pointer
    memory.nbytes = nbytes
    return memory
