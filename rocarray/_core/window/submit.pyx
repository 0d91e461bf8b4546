"""Puts a call on the tape of the current stream, and launches what may not wait."""

from cpython.ref cimport Py_XINCREF
from fastrlock.rlock cimport lock_fastrlock, unlock_fastrlock

from rocarray._core.runtime cimport trace
from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.runtime.deferred cimport Deferred
from rocarray._core.runtime.settings cimport fusion_enabled
from rocarray._core.runtime.stream cimport Stream, current_stream
from rocarray._core.window.grouping cimport GROUP_NODES
from rocarray._core.window.operation cimport Operation
from rocarray._core.window.renaming cimport RENAMED_BYTES, rename_last_output
from rocarray._core.window.tape cimport CONSTANT, COUNTER, MEMORY, Access, Node, Tape, has_room, hold
from rocarray._core.window.window cimport Window

cdef enum:
    LARGE_BYTES = 1 << 16  # smaller buffers are bounded by the length of the tape
    DEAD_BYTES = 1 << 25  # the tape may keep this much alive, or a few buffers of the size being recorded
    DEAD_BUFFERS = 4
    NODES_PER_QUERY = 8


cdef int submit(Call* call) except -1:
    cdef Stream stream = current_stream((<Strided>call.arrays[call.inputs]).buffer.device)
    cdef Window window
    cdef Deferred obstacle
    if stream.window is None:
        window = Window()
        if stream.window is None:
            stream.window = window
    window = <Window>stream.window
    line = trace.source_line() if trace.tracing() else None

    while True:
        lock_fastrlock(window.lock, -1, True)
        try:
            if window.launching:
                window.refuse_reentry()
            obstacle = first_obstacle(call, window)
            if obstacle is None:
                if stream.capture is not None:
                    keep_for_replays(call, stream)
                if window.stream is None:
                    window.set_waiting(True)
                    window.stream = stream
                if append(call, window, line) or stream.external or not fusion_enabled():
                    window.launch("not deferred", False)
                    return 0
                if (<Strided>call.arrays[call.inputs]).buffer.nbytes >= RENAMED_BYTES:
                    rename_last_output(window.tape, stream)
                    if keeps_gpu_waiting(window.tape, stream):
                        window.launch("idle GPU", True)
                if not has_room(window.tape, 1):
                    window.launch("long record", True)
                return 0
        finally:
            unlock_fastrlock(window.lock)
        obstacle.flush("held memory" if obstacle is window else "another stream")  # never holding two locks


cdef inline bint keeps_gpu_waiting(Tape tape, Stream stream) except -1:
    """Whether the record's first groups could go, and the GPU has nothing else to do.

    While it is busy, a longer record is better, since that shows more of the temporaries to be dead.
    """
    if tape.count <= 2 * GROUP_NODES or tape.count % NODES_PER_QUERY or stream.device.is_host or stream.device.captures:
        return False
    return stream.device.driver.stream_done(stream.device.index, stream.handle)


cdef inline Deferred first_obstacle(Call* call, Window window):
    """A window that must be flushed before the call is recorded, or None."""
    cdef size_t largest = 0
    cdef PyObject* buffer
    cdef int position
    for position in range(call.inputs + call.outputs):
        if call.arrays[position] == NULL:
            continue
        buffer = <PyObject*>(<Strided>call.arrays[position]).buffer
        if (<Buffer>buffer).failure is not None:
            (<Buffer>buffer).check()
        if (<Buffer>buffer).pending is None:
            if (<Buffer>buffer).pointer:
                largest = max(largest, (<Buffer>buffer).nbytes)
        elif (<Buffer>buffer).pending is not window:
            return (<Buffer>buffer).pending
    if not has_room(window.tape, 1):
        return window
    if largest >= LARGE_BYTES and window.tape.count:
        largest = min(max(<size_t>DEAD_BYTES, DEAD_BUFFERS * largest), window.stream.device.capacity // 8)
        if window.tape.dead_bytes() > largest:
            return window
    return None


cdef int keep_for_replays(Call* call, Stream stream) except -1:
    """A write to memory that is older than a capture feeds the next replay, even if its array dies first."""
    cdef Buffer buffer
    cdef int position
    for position in range(call.inputs, call.inputs + call.outputs):
        buffer = (<Strided>call.arrays[position]).buffer
        if buffer.pointer and buffer.stream is not stream:
            buffer.order(stream, True)
    return 0


cdef inline bint append(Call* call, Window window, object line) noexcept:
    """Write the node. Returns whether it touches memory that other code can see, and so must launch now."""
    cdef Tape tape = window.tape
    cdef Strided lead = <Strided>call.lead, array
    cdef Node* node = &tape.nodes[tape.count]
    cdef int64_t* words = tape.words + tape.word_count
    cdef Access* access
    cdef bint escaped = False
    cdef int position, axis
    node.operation, node.inputs, node.outputs = call.operation, call.inputs, call.outputs
    node.is_fold, node.folded, node.divisor = call.is_fold, call.folded, call.divisor
    node.is_assembly, node.opens_group = call.is_assembly, call.overlaps_itself
    node.line = <PyObject*>NULL if line is None else <PyObject*>line
    Py_XINCREF(node.line)
    node.accesses = tape.accesses + tape.access_count
    node.rank, node.extents = call.rank, words
    for axis in range(call.rank):
        words[axis] = lead.extents[call.axes[axis]]
    words += call.rank

    for position in range(call.inputs + call.outputs):
        access = &node.accesses[position]
        access.words = words
        access.buffer = NULL
        if call.arrays[position] == NULL:
            access.source, access.code = CONSTANT, (<Operation>call.operation).codes[position]
            words[0], words[1] = call.constants[position].words[0], call.constants[position].words[1]
            words += 2
            continue
        array = <Strided>call.arrays[position]
        access.source, access.code, access.offset = COUNTER, array.code, array.offset
        if not array.buffer.counts:
            access.source, access.buffer = MEMORY, <PyObject*>array.buffer
            Py_XINCREF(access.buffer)
            hold(array.buffer, window)
            escaped |= array.buffer.escaped
            array.buffer.writes += position >= call.inputs
        if call.is_fold and position == call.inputs:
            access.words = NULL
            continue
        for axis in range(call.rank):
            words[axis] = step_along(array, lead, call.axes[axis])
        words += call.rank

    # Imported buffers can alias each other, which grouping would not see.
    node.closes_group = escaped or node.opens_group
    tape.count += 1
    tape.access_count += call.inputs + call.outputs
    tape.word_count = words - tape.words
    return escaped
