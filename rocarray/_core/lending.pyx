"""Lends arrays' memory and a stream to a library that is called from Python."""

from rocarray._core.dtypes cimport item_size
from rocarray._core.runtime cimport trace
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.stream cimport Stream, current_stream, refuse_capture
from rocarray._core.strided cimport Strided


def stream_for(Device device not None):
    """Return the current stream."""
    return current_stream(device)


def uncaptured_stream(Device device not None, str action):
    """Return the current stream, for work that a graph could not replay. A capture is refused."""
    refuse_capture(device, action)
    return current_stream(device)


def has_captures(Device device not None):
    """Return whether any thread is capturing a graph on the device."""
    return bool(device.captures)


def handle(Stream stream not None):
    """Return the driver's handle. Unlike `Stream.ptr`, this leaves fusion on."""
    return <size_t>stream.handle


def keep(Stream stream not None, owner):
    """Hold a reference until the stream has passed the work launched so far."""
    stream.keep(owner)


def is_aligned(Strided array not None):
    """Return whether the array is sure to start at a multiple of its item size, which a complex one need not."""
    return (<size_t>array.buffer.pointer + array.offset) % item_size(array.code) == 0


def address(Strided array, Stream stream not None, bint write, str cause):
    """Return where an array starts, or 0 for None. Work put on the stream may use that while the caller holds it."""
    return 0 if array is None else <size_t>(array.buffer.borrow(stream, write, cause) + array.offset)


def traced(Stream stream not None, str name, str operation, size_t nbytes, work, *arguments):
    """Return `work(*arguments)`, which the profiler shows as one kernel of one operation."""
    token = trace.begin_kernel(stream)
    result = work(*arguments)
    if token is not None:
        trace.end_kernel(token, name, [operation], [trace.source_line()], nbytes)
    return result
