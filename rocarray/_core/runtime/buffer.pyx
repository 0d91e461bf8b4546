"""The memory behind an array and its views, and the ordering of its uses on different streams."""

cimport cython
from cpython.pythread cimport PyThread_get_thread_ident

from rocarray._core.runtime.memory cimport describe_limit, describe_size, obtain
from rocarray._core.runtime.pool cimport Pool
from rocarray._core.runtime.queue cimport Queue, collect
from rocarray._core.runtime.stream cimport current_stream

import copy

cdef unsigned long ANYONE = 1  # no thread has this identity

cdef object allocator = None
cdef dict lenders = {}  # by the address of each Buffer on an allocator's memory: that memory's owner, and its stream
cdef dict ledgers = {}  # by device, during a memory profile


def set_allocator(function):
    """Ask `function(stream, nbytes)` for memory first. It returns an address and its owner, or None for the pool's."""
    global allocator
    allocator = function


def get_ledgers():
    """Return the dictionary in which a device's `memory_lines.Ledger` is put to hear of its buffers."""
    return ledgers


def lender(size_t identity):
    """Return the owner that an allocator gave for the Buffer with this `id`, or None."""
    return lenders.get(identity, (None,))[0]


@cython.final
@cython.no_gc
cdef class Lease:
    # A freed block that other streams may still be using. It returns to the pool when the last one lets go.
    cdef Pool pool
    cdef Block* block

    def __dealloc__(self):
        if self.block != NULL:
            self.pool.blocks.recycle(self.block)


@cython.no_gc
@cython.freelist(256)
cdef class Buffer:
    def __dealloc__(self):
        if ledgers and self.device in ledgers:
            ledgers[self.device].dropped(<size_t><void*>self)
            ledgers[self.device].freed(<size_t>self.block)
        if self.block != NULL:
            free_block(self)
        elif lenders and <size_t><void*>self in lenders:
            give_back(self)

    cdef int allocate(self, Stream stream) except -1:
        if self.pointer != NULL or (allocator is not None and ask_allocator(self, stream)):
            return 0
        cdef Block* block = self.device.pool.blocks.take(stream.arena, self.nbytes)
        if block == NULL:
            block = obtain(self.device, self.device.pool, stream.arena, self.nbytes)
            if self.pointer != NULL:  # another thread got there while the driver had released the GIL
                self.device.pool.blocks.uncount(block)
                self.device.pool.blocks.recycle(block)
                return 0
        self.block = block
        self.pointer = block.pointer
        enter_in_ledger(self)
        return begin_life(self, stream)

    cdef bint inherit(self, Buffer donor, Stream stream) noexcept:
        if (
            self.pointer != NULL or donor.block == NULL or donor.nbytes != self.nbytes or donor.arrays or donor.escaped
            or donor.stream is not stream or donor.readers is not None or stream.capture is not None
        ):
            return False
        self.block = donor.block
        self.pointer = donor.pointer  # the donor keeps its copy, for the kernel that reads it for the last time
        self.stream = stream
        donor.block = NULL
        enter_in_ledger(self)
        return True

    cdef Buffer detach(self):
        if self.escaped or (self.borrower and self.borrower != <unsigned long>PyThread_get_thread_ident()):
            return None
        cdef Buffer old = new_buffer(self.device, self.nbytes)
        old.pointer, old.block, old.stream, old.readers = self.pointer, self.block, self.stream, self.readers
        if lenders and <size_t><void*>self in lenders:
            lenders[<size_t><void*>old] = lenders.pop(<size_t><void*>self)
        self.pointer = NULL
        self.block = NULL
        self.stream = self.readers = None
        return old

    cdef int check(self) except -1:
        if self.failure is not None:
            # The original would gain a traceback that leads back to this buffer, which the collector cannot see.
            raise copy.copy(self.failure)
        return 0

    cdef int order(self, Stream stream, bint write) except -1:
        cdef Stream writer = self.stream
        cdef Queue reader
        if writer is None or (writer is stream and self.readers is None):
            return 0
        if writer.capture is not None:
            raise RuntimeError(
                "this array is being made by a graph capture, and has no values until the graph is replayed"
            )
        if stream.capture is not None:
            return join_capture(self, stream, write)
        if self.device.is_host:  # nothing is left running there
            self.stream = stream
        elif write:
            stream.queue.follow(writer.queue)
            for reader in self.readers or ():
                stream.queue.follow(reader)
            self.stream = stream
            self.readers = None
        elif writer is not stream and (self.readers is None or stream.queue not in self.readers):
            stream.queue.follow(writer.queue)
            add_reader(self, stream.queue)
        return 0

    cdef char* borrow(self, Stream stream, bint write, str cause) except? NULL:
        cdef Deferred pending = self.pending
        if stream.device is not self.device:
            raise ValueError(f"an array on {self.device} cannot be used on a stream of {stream.device}")
        if pending is not None:
            pending.flush(cause)
        if self.failure is not None:
            self.check()
        if self.pointer == NULL:
            self.allocate(stream)
        if self.stream is not stream or self.readers is not None:
            self.order(stream, write)
        self.writes += write
        cdef unsigned long thread = PyThread_get_thread_ident()
        self.borrower = thread if self.borrower in (0, thread) else ANYONE
        return self.pointer

    cdef char* export(self) except? NULL:
        cdef char* pointer = self.borrow(current_stream(self.device), True, "export")
        self.writes -= 1  # giving out the address changes nothing, and what others do with it cannot be counted
        self.escaped = True
        return pointer


cdef inline int enter_in_ledger(Buffer buffer) except -1:
    if ledgers and buffer.device in ledgers:
        ledgers[buffer.device].taken(<size_t><void*>buffer, <size_t>buffer.block, buffer.block.size)
    return 0


cdef inline int begin_life(Buffer buffer, Stream stream) except -1:
    buffer.stream = stream
    if stream.capture is not None:
        stream.capture.born.add(<size_t><void*>buffer)
        buffer.borrower = ANYONE
    return 0


cdef bint ask_allocator(Buffer buffer, Stream stream) except -1:
    collect(buffer.device, False)  # the allocator gets back what other streams have finished with
    answer = allocator(stream, buffer.nbytes)
    if answer is not None and buffer.pointer == NULL:  # another thread may have got there meanwhile
        buffer.pointer = <char*><size_t>answer[0]
        lenders[<size_t><void*>buffer] = answer[1], stream
        if stream.capture is not None:
            stream.keep(answer[1])
        begin_life(buffer, stream)
    return buffer.pointer != NULL


cdef int give_back(Buffer buffer) except -1:
    # An allocator keeps the order of the stream that asked it, and knows of no other.
    cdef Queue queue
    cdef Stream home
    owner, home = lenders.pop(<size_t><void*>buffer)
    if buffer.stream.capture is not None:
        buffer.stream.capture.born.discard(<size_t><void*>buffer)
    for queue in [buffer.stream.queue, *(buffer.readers or ())]:
        if queue is not home.queue:
            queue.keep(owner)
    return 0


cdef int add_reader(Buffer buffer, Queue queue) except -1:
    # Dropping the finished ones keeps the list short for a constant that many short-lived streams read.
    cdef Queue reader
    cdef list readers = [queue]
    for reader in buffer.readers or ():
        if reader.arena != NULL:
            readers.append(reader)
    buffer.readers = readers
    return 0


cdef int join_capture(Buffer buffer, Stream stream, bint write) except -1:
    # Nothing runs now, so there is nothing to wait for: each replay orders the buffer instead.
    cdef dict buffers = stream.capture.buffers
    if buffer not in buffers:
        buffer.arrays += 1  # a replay reads it as an array would, so no store to it is dead
        buffer.borrower = ANYONE
        buffers[buffer] = write
    elif write:
        buffers[buffer] = True
    return 0


cdef inline int free_block(Buffer buffer) except -1:
    cdef Pool pool = buffer.device.pool
    cdef Block* block = buffer.block
    pool.blocks.uncount(block)
    if buffer.stream.capture is not None:
        buffer.stream.capture.born.discard(<size_t><void*>buffer)
    if buffer.device.is_host:
        pool.blocks.recycle(block)
        if pool.blocks.exact:  # so that a memory checker sees a later use
            pool.trim(0)
        elif pool.blocks.idle > pool.idle_limit:
            pool.trim(pool.idle_limit)
    elif buffer.readers is None and buffer.stream.arena == block.segment.arena:
        pool.blocks.recycle(block)
    else:
        lease_block(buffer)
    return 0


cdef int lease_block(Buffer buffer) except -1:
    cdef Queue queue
    cdef Lease lease = Lease.__new__(Lease)
    lease.pool = buffer.device.pool
    lease.block = buffer.block
    for queue in [buffer.stream.queue, *(buffer.readers or ())]:
        if queue.arena != lease.block.segment.arena:
            queue.keep(lease)
    return 0


cdef Buffer new_buffer(Device device, size_t nbytes):
    if nbytes > device.capacity:
        raise MemoryError(
            f"out of memory on {device}: cannot allocate {describe_size(nbytes)} ({nbytes} bytes); "
            f"rocarray can have {describe_size(device.capacity)} in all{describe_limit(device)}"
        )
    cdef Buffer buffer = Buffer.__new__(Buffer)
    buffer.device = device
    buffer.nbytes = nbytes
    if ledgers and device in ledgers:
        ledgers[device].created(<size_t><void*>buffer)
    return buffer
