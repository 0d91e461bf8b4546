"""Which source lines hold a pool's memory. Destructors report here, so nothing in it lets go of the GIL."""

cimport cython

from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.trace cimport source_line


@cython.final
cdef class Ledger:
    """The blocks that one device's pool hands out from now on, by the line that made each one's array."""

    cdef readonly Device device
    cdef readonly size_t peak
    cdef readonly dict at_peak  # bytes and blocks, by line
    cdef dict held  # the same, now
    cdef dict buffers  # lines, by the buffer's address: it gets its memory at a flush, which is on another line
    cdef dict blocks  # the line and size, by the block's address

    def __cinit__(self, Device device not None):
        self.device, self.peak = device, device.pool.blocks.allocated
        self.at_peak, self.held, self.buffers, self.blocks = {}, {}, {}, {}

    def created(self, buffer):
        self.buffers[buffer] = source_line()

    def dropped(self, buffer):
        self.buffers.pop(buffer, None)

    def taken(self, buffer, block, size):
        line = self.buffers[buffer] if buffer in self.buffers else source_line()
        self.freed(block)  # a buffer may inherit a dead one's
        self.blocks[block] = line, size
        nbytes, count = self.held.get(line, (0, 0))
        self.held[line] = nbytes + size, count + 1
        if self.device.pool.blocks.allocated > self.peak:
            self.peak, self.at_peak = self.device.pool.blocks.allocated, self.held.copy()

    def freed(self, block):
        if block in self.blocks:
            line, size = self.blocks.pop(block)
            nbytes, count = self.held.pop(line)
            if count > 1:
                self.held[line] = nbytes - size, count - 1
