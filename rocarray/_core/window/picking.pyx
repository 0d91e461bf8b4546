"""Reads an element from the array that it was picked from, without launching the recorded copy.

`float(a[i])` would otherwise take a kernel and a transfer. The copy stays on the tape, and dies with its scalar.
"""

from fastrlock.rlock cimport lock_fastrlock, unlock_fastrlock

from rocarray._core.drivers.driver cimport DEVICE_TO_HOST
from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.runtime.copying cimport copy_bytes
from rocarray._core.window.operation cimport Operation, copy_operation
from rocarray._core.window.tape cimport MEMORY, Access, Node, Tape
from rocarray._core.window.window cimport Window


cdef bint fetch_from_origin(Strided element, Stream stream, PinnedMemory staging) except -1:
    cdef Window window = <Window>element.buffer.pending
    cdef Access* origin
    cdef Buffer buffer
    cdef const char* source
    if window is None or window is not stream.window or element.rank or stream.capture is not None:
        return False
    lock_fastrlock(window.lock, -1, True)  # until the transfer is in the stream, ahead of any later write
    try:
        origin = <Access*>NULL if window.launching else origin_of(element, window.tape)
        if origin == NULL:
            return False
        buffer = <Buffer>origin.buffer
        source = buffer.pointer + origin.offset
        buffer.order(stream, False)
        copy_bytes(stream, staging.pointer, source, staging.nbytes, DEVICE_TO_HOST, staging)
        return True
    finally:
        unlock_fastrlock(window.lock)


cdef Access* origin_of(Strided element, Tape tape) except? NULL:
    """What the last node copies into the element, if that is already in memory."""
    if tape.count == 0 or element.buffer.failure is not None:
        return NULL
    cdef Node* node = &tape.nodes[tape.count - 1]
    if <Operation>node.operation is not copy_operation(element.code) or node.rank:
        return NULL
    cdef Access* origin = &node.accesses[0]
    cdef Access* out = &node.accesses[1]
    if <Buffer>out.buffer is not element.buffer or out.offset != element.offset:
        return NULL
    if origin.source != MEMORY or not origin.code == out.code == element.code:
        return NULL
    if (<Buffer>origin.buffer).pointer == NULL or (<Buffer>origin.buffer).failure is not None:
        return NULL
    return <Access*>NULL if is_written(tape, origin) else origin


cdef bint is_written(Tape tape, Access* access) noexcept:
    cdef Node* node
    cdef int index, position
    for index in range(tape.first, tape.count):
        node = &tape.nodes[index]
        for position in range(node.inputs, node.inputs + node.outputs):
            if node.accesses[position].buffer == access.buffer:
                return True
    return False
