"""Copies of bytes, in stream order."""

from libc.string cimport memcpy, memmove

from rocarray._core.drivers.driver cimport DEVICE_TO_HOST, HOST_TO_DEVICE, LaunchShape
from rocarray._core.runtime.pinned cimport PinnedMemory, allocate_pinned
from rocarray._core.runtime.queue cimport collect
from rocarray._core.runtime.stream cimport refuse_capture
from rocarray._core.runtime.trace cimport begin_kernel, end_transfer

cdef Py_ssize_t KEPT_LIMIT = 1024  # a loop that neither waits nor needs more memory has no other reason to collect


cdef struct Copy:
    void* to
    const void* source
    size_t nbytes


cdef void copy_kernel(const void* arguments, long task) noexcept nogil:
    cdef const Copy* copy = <const Copy*>arguments
    memmove(copy.to, copy.source, copy.nbytes)


cdef int capture_host_copy(Stream stream, Copy copy) except -1:
    cdef LaunchShape shape
    shape.grid = [1, 1, 1]
    shape.block = [1, 1, 1]
    shape.shared_bytes = 0
    return stream.launch(<void*>copy_kernel, &shape, &copy, sizeof(copy), None)


cdef int copy_bytes(Stream stream, void* to, const void* source, size_t nbytes, CopyKind kind, object keep) except -1:
    cdef PinnedMemory snapshot
    if kind == DEVICE_TO_HOST:
        refuse_capture(stream.device, "reading an array")
    if nbytes == 0:
        return 0
    if stream.capture is not None and kind == HOST_TO_DEVICE:
        keep = snapshot = allocate_pinned(stream.device, nbytes)
        source = memcpy(snapshot.pointer, source, nbytes)
    if stream.capture is not None and stream.device.is_host:
        capture_host_copy(stream, Copy(to, source, nbytes))
    else:
        token = begin_kernel(stream)
        stream.device.driver.copy(stream.device.index, to, source, nbytes, kind, stream.handle)
        end_transfer(token, kind, nbytes)
    if keep is not None:
        stream.keep(keep)
        if len(stream.queue.unmarked) >= KEPT_LIMIT:
            collect(stream.device, False)
    return 0
