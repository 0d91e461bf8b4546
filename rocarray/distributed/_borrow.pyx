"""Lends arrays' memory and a stream to a library of collectives."""

from rocarray._core.runtime cimport trace
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.stream cimport Stream, current_stream, refuse_capture
from rocarray._core.strided cimport Strided


def stream_for(Device device not None, str action):
    """Return the current stream. A capture is refused: nothing would watch a replay for a rank that has failed."""
    refuse_capture(device, action)
    return current_stream(device)


def address(Strided array, Stream stream not None, bint write):
    """Return where an array starts, or 0 for None. Work put on the stream may use it while the caller holds it."""
    return 0 if array is None else <size_t>(array.buffer.borrow(stream, write, "collective") + array.offset)


def handle(Stream stream not None):
    """Return the driver's handle. Unlike `Stream.ptr`, this leaves fusion on."""
    return <size_t>stream.handle


def traced(Stream stream not None, str name, size_t nbytes, work):
    """Call `work()`, which the profiler shows as one kernel."""
    token = trace.begin_kernel(stream)
    work()
    if token is not None:
        trace.end_kernel(token, name, ["distributed"], [trace.source_line()], nbytes)
