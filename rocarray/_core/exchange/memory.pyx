"""Arrays on other libraries' memory, and the ordering of our streams with theirs. Handle 0 is the default stream."""

cimport cython
from libc.stdint cimport int64_t, uintptr_t

from rocarray._core.dtypes cimport item_size, type_code
from rocarray._core.layout cimport parse_shape
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.queue cimport Queue, collect
from rocarray._core.runtime.stream cimport Stream, current_stream, refuse_capture
from rocarray._core.strided cimport MAX_DIMS, Strided, attach, new_array

cdef object ADDRESS_LIMIT = 2**63


@cython.no_gc
cdef class ImportedBuffer(Buffer):
    def __dealloc__(self):
        if self.stream is not None:  # the owner may reuse the memory at once, so it waits for our kernels
            self.stream.keep(self.owner)
            for reader in self.readers or ():
                (<Queue>reader).keep(self.owner)


def import_array(Device device not None, address, dtype, tuple shape, tuple strides, bint read_only, owner):
    """Return an array whose first element is at `address`. It holds `owner` until the device is done with it."""
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t steps[MAX_DIMS]
    cdef int code = type_code(dtype), rank = parse_shape(shape, extents)
    if parse_shape(strides, steps) != rank:
        raise BufferError(f"the shape {shape} and the strides {strides} differ in length")
    cdef Strided array = new_array(device, code, rank, extents, NULL)
    if array.count == 0:
        array.writeable = not read_only
        return array
    reaches = [(extent - 1) * stride for extent, stride in zip(shape, strides)]
    start = address + sum([reach for reach in reaches if reach < 0])
    end = address + sum([reach for reach in reaches if reach > 0]) + item_size(code)
    if not 0 < start < end < ADDRESS_LIMIT:
        raise BufferError(f"no memory holds the shape {shape} with the strides {strides} at the address {address:#x}")

    collect(device, False)  # or a loop that only imports would never release earlier owners
    cdef ImportedBuffer buffer = ImportedBuffer.__new__(ImportedBuffer)
    buffer.device, buffer.pointer, buffer.nbytes = device, <char*><uintptr_t>start, end - start
    buffer.owner, buffer.read_only, buffer.escaped = owner, read_only, True
    buffer.stream = current_stream(device)
    attach(array, buffer, code, rank, extents, steps, address - start)
    array.writeable = not read_only
    return array


def importing_stream(Device device not None):
    """Return the handle of the stream on which an array imported now counts as written."""
    refuse_capture(device, "importing another library's array")
    return <uintptr_t>current_stream(device).handle


cdef int follow(Device device, void* waiting, void* awaited) except -1:
    if waiting == awaited or device.is_host:
        return 0
    cdef void* event = device.take_event(False)
    try:
        device.driver.record_event(device.index, event, awaited)
        device.driver.wait_event(device.index, waiting, event)
    finally:
        device.return_event(event, False)
    return 0


def wait_for_stream(Device device not None, uintptr_t handle):
    """Make the current stream wait for the work now on another library's."""
    follow(device, current_stream(device).handle, <void*>handle)


def export_array(Strided array not None, handle):
    """Return the first element's address and what keeps it valid. The stream `handle`, unless None, may then use it."""
    cdef Device device = array.buffer.device
    cdef Stream stream = current_stream(device)
    refuse_capture(device, "exporting an array to another library")
    cdef char* start = array.buffer.export()
    if handle == 0 and device.default_stream is not None:
        # This stream is ours too, so later uses and the pool will wait for what the consumer puts on it.
        array.buffer.order(<Stream>device.default_stream, True)
    elif handle is not None:
        follow(device, <void*><uintptr_t>handle, stream.handle)
    return <uintptr_t>(start + array.offset) if array.count else 0, array.buffer
