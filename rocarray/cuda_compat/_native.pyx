"""What CuPy's API needs of the runtime, and ours does not offer: raw memory, pointers, and other libraries' streams."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uintptr_t

from rocarray._core.attributes cimport DataPointer
from rocarray._core.drivers.driver cimport DEVICE_TO_DEVICE, DEVICE_TO_HOST, HOST_TO_DEVICE
from rocarray._core.dtypes cimport UINT8
from rocarray._core.exchange.memory cimport ImportedBuffer
from rocarray._core.runtime.copying cimport copy_bytes
from rocarray._core.runtime.deferred cimport flush_all
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.pool cimport Pool
from rocarray._core.runtime.queue cimport Queue, collect
from rocarray._core.runtime.stream cimport Stream, current_stream, entered_streams
from rocarray._core.strided cimport Strided, new_view

from contextlib import contextmanager


cdef extern from "Python.h":
    ctypedef struct TypeObject "PyTypeObject":
        PyObject* tp_dict
    void PyType_Modified(TypeObject* type)


def add_attribute(type extended not None, str name not None, value):
    """Give one of our compiled classes a further attribute. None that it has is ever replaced."""
    if name in vars(extended):
        raise TypeError(f"{extended.__name__} already has {name}")
    (<dict>(<TypeObject*>extended).tp_dict)[name] = value
    PyType_Modified(<TypeObject*>extended)


# Memory

def allocation_of(DataPointer pointer not None):
    """Return all the bytes of the allocation that a pointer is in, and its offset in them."""
    cdef int64_t extent = pointer.array.buffer.nbytes, step = 1
    cdef Strided whole = new_view(pointer.array, UINT8, 1, &extent, &step, 0)
    return whole, pointer.array.offset


def identity_of(Strided array not None):
    """Return a number that views of the same allocation share, while one of them lives."""
    return id(array.buffer)


def owner_of(Strided array not None):
    """Return what keeps imported memory alive, or None for our own."""
    return (<ImportedBuffer>array.buffer).owner if isinstance(array.buffer, ImportedBuffer) else None


def disown(Strided array not None):
    """Like `owner_of`, for imported memory that no work has used: its buffer need not hold the owner for any stream."""
    owner = owner_of(array)
    if owner is not None:
        array.buffer.stream = None
    return owner


cdef class HostBytes:
    """The buffer protocol for memory on the host, which a subclass keeps alive."""

    cdef char* start
    cdef Py_ssize_t nbytes

    def __init__(self, uintptr_t address, Py_ssize_t nbytes):
        self.start, self.nbytes = <char*>address, nbytes

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.start, self.nbytes, False, flags)


def driver_allocate(Device device not None, size_t nbytes, bint pinned=False):
    """Return the address of memory from the driver itself, or 0 if it has none."""
    if pinned:
        return <uintptr_t>device.driver.allocate_pinned(device.index, nbytes)
    return <uintptr_t>device.driver.allocate(device.index, nbytes) if nbytes <= device.capacity else 0


def driver_free(Device device not None, uintptr_t address, size_t nbytes, bint pinned=False):
    """Wait for the work that has been launched, and give back what `driver_allocate` gave."""
    device.driver.synchronize(device.index)
    if pinned:
        device.driver.free_pinned(device.index, <void*>address, nbytes)
    else:
        device.driver.free(device.index, <void*>address, nbytes)


def copy_between(Stream stream not None, uintptr_t to, uintptr_t source, size_t nbytes, bint to_host, bint from_host):
    """Put a copy on a stream, after the work that has been deferred."""
    flush_all("memcpy")
    kind = DEVICE_TO_HOST if to_host else HOST_TO_DEVICE if from_host else DEVICE_TO_DEVICE
    copy_bytes(stream, <void*>to, <void*>source, nbytes, kind, None)


def pool_sizes(Device device not None, bint pinned=False):
    """Return the bytes that a pool has given out and those that it holds in all, without launching anything."""
    cdef Pool pool = device.pinned_pool if pinned else device.pool
    return pool.blocks.allocated, pool.blocks.reserved


def release_cache(Device device not None):
    """Like `empty_cache`, but it launches nothing, so an allocator may call it."""
    cdef Pool pool
    if not device.captures:
        collect(device, True)
        for pool in (device.pool, device.pinned_pool):
            with pool.lock:
                pool.trim(0)


def release_finished(Device device not None):
    """Launch deferred work, and let go of the memory that streams have finished with."""
    flush_all("memory statistics")
    collect(device, False)


# Streams

def default_stream(Device device not None):
    """Return a device's default stream, whichever is current."""
    cdef list stack = entered_streams(device)
    entered, stack[:] = stack[:], []
    try:
        return current_stream(device)
    finally:
        stack[:] = entered


@contextmanager
def made_current(Stream stream not None):
    """Like `with stream:`, without its flush: for use while work is being launched."""
    cdef list stack = entered_streams(stream.device)
    stack.append(stream)
    try:
        yield
    finally:
        stack.pop()


@cython.no_gc
cdef class BorrowedQueue(Queue):
    cdef Queue successor

    def __dealloc__(self):
        self.handle = NULL  # not ours to destroy


def borrow_stream(Stream successor not None, uintptr_t handle):
    """Return a stream whose work goes to another library's, until `return_stream`."""
    cdef Device device = successor.device
    cdef BorrowedQueue queue = BorrowedQueue.__new__(BorrowedQueue)
    collect(device, False)
    queue.device, queue.handle, queue.successor = device, <void*>handle, successor.queue
    queue.arena, queue.unmarked, queue.marks = device.pool.blocks.new_arena(), [], []
    device.queues.add(queue)
    cdef Stream stream = Stream(queue)
    stream.external = True
    return stream


def return_stream(Stream stream not None):
    """Let the successor stand for a borrowed stream from now on, so that its owner may destroy it."""
    cdef BorrowedQueue queue = <BorrowedQueue?>stream.queue
    try:
        stream.flush("stream change")
        queue.successor.follow(queue)
    finally:
        stream.handle = queue.handle = queue.successor.handle
