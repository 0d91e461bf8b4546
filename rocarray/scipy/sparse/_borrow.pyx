"""Lends arrays' memory to a library, and tells whether an array may have been written."""

from rocarray._core.dtypes cimport item_size
from rocarray._core.runtime cimport trace
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.stream cimport Stream, current_stream
from rocarray._core.strided cimport Strided


def stamp(Strided array not None):
    """Return a value that is equal to an earlier one only if the array's layout and elements are as they were."""
    if array.buffer.escaped:  # others may write there at any time
        return object()
    return <size_t><void*>array.buffer, array.buffer.writes, array.offset, array.count, array.rank, array.code


def stream_for(Device device not None):
    """Return the current stream."""
    return current_stream(device)


def is_capturing(Device device not None):
    """Return whether any thread is capturing a graph on the device."""
    return bool(device.captures)


def is_aligned(Strided array not None):
    """Return whether the array is sure to start at a multiple of its item size, which a complex one need not."""
    return (<size_t>array.buffer.pointer + array.offset) % item_size(array.code) == 0


def address(Strided array not None, Stream stream not None, bint write=False):
    """Return where an array starts. Work put on the stream may use that while the caller holds the array."""
    return <size_t>(array.buffer.borrow(stream, write, "sparse product") + array.offset)


def traced(Stream stream not None, str name, size_t nbytes, work, *arguments):
    """Return `work(stream, *arguments)`, which the profiler shows as one kernel."""
    token = trace.begin_kernel(stream)
    result = work(stream, *arguments)
    if token is not None:
        trace.end_kernel(token, name, [name], [trace.source_line()], nbytes)
    return result
