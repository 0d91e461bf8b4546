"""Lends arrays' memory to a library, on the current stream."""

from rocarray._core.runtime cimport trace
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.stream cimport Stream, current_stream, refuse_capture
from rocarray._core.strided cimport Strided


def stream_for(Device device not None):
    """Return the current stream. A capture is refused: a replay could not raise LinAlgError."""
    refuse_capture(device, "factoring a matrix")
    return current_stream(device)


def address(Strided array not None, Stream stream not None, str cause):
    """Return where an array starts. Work put on the stream may write there while the caller holds the array."""
    return <size_t>(array.buffer.borrow(stream, True, cause) + array.offset)


def keep(Stream stream not None, owner):
    """Hold a reference until the stream has passed the work launched so far."""
    stream.keep(owner)


def traced(Stream stream not None, str name, size_t nbytes, work):
    """Call `work()`, which the profiler shows as one kernel."""
    token = trace.begin_kernel(stream)
    work()
    if token is not None:
        trace.end_kernel(token, name, ["linalg"], [trace.source_line()], nbytes)
