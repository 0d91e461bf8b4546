"""Lets a stencil that updates its array in place run as one kernel.

In `u[1:-1] += c * (u[2:] - u[:-2])` the write must wait for all the reads, so the sum would be stored and loaded
again: five passes over memory. Instead the array moves to new memory. What was recorded so far gets the old memory as
a buffer of its own, the write goes to the new, and the thin border that it leaves out is copied across: two passes.
"""

from cpython.object cimport PyObject
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport int64_t
from libc.string cimport memcmp, memcpy, memset

from rocarray._core.dtypes cimport COMPLEX128, UINT8, UINT16, UINT32, UINT64, item_size
from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.window.grouping cimport GROUP_NODES
from rocarray._core.window.operation cimport Operation, copy_operation
from rocarray._core.window.tape cimport MEMORY, Access, Node, has_room, hold

cdef enum:
    MOST_AXES = 4

# The border may hold anything, so it is copied in a type that keeps every bit pattern.
cdef dict byte_copies = {item_size(code): copy_operation(code) for code in (UINT8, UINT16, UINT32, UINT64, COMPLEX128)}


cdef int rename_last_output(Tape tape, Stream stream) except -1:
    cdef Node* node = &tape.nodes[tape.count - 1]
    cdef Access* out = &node.accesses[node.inputs]
    if stream.capture is not None or not has_room(tape, MOST_AXES + 1):
        return 0
    if not (fills_most_of_its_buffer(node) and ends_a_stencil(tape)):
        return 0
    cdef Buffer buffer = <Buffer>out.buffer, old = buffer.detach()
    if old is not None:
        redirect(tape, buffer, old, out)
        copy_border(tape, node, old)
    return 0


cdef bint fills_most_of_its_buffer(Node* node) noexcept:
    """Whether the output is a block of whole elements, in order, that leaves at most an eighth of its buffer."""
    cdef Access* out = &node.accesses[node.inputs]
    cdef int64_t size = item_size(out.code), covered = size, nbytes = (<Buffer>out.buffer).nbytes
    cdef int axis
    if node.is_fold or node.outputs != 1 or node.closes_group or not 0 < node.rank <= MOST_AXES:
        return False
    for axis in range(node.rank):
        if out.words[axis] <= 0 or out.words[axis] % size:
            return False
        covered *= node.extents[axis]
    return out.words[node.rank - 1] == size and (out.offset | nbytes) % size == 0 and covered >= nbytes - nbytes // 8


cdef bint ends_a_stencil(Tape tape) noexcept:
    """Whether the nodes that could otherwise share the last one's kernel read another view of its output's buffer.

    They must also make two temporaries. Run in steps they would hold both at once, so moving raises no peak of memory.
    """
    cdef Node* last = &tape.nodes[tape.count - 1]
    cdef Access* out = &last.accesses[last.inputs]
    cdef size_t nbytes = last.rank * sizeof(int64_t)
    cdef Access* access
    cdef Node* node
    cdef int index, position, temporaries = 0, shifted = -1
    for index in reversed(range(max(tape.first, tape.count - GROUP_NODES), tape.count - 1)):
        node = &tape.nodes[index]
        access = &node.accesses[node.inputs]
        if node.rank != last.rank or memcmp(node.extents, last.extents, nbytes) or access.buffer == out.buffer:
            break
        temporaries += not node.is_fold and (<Buffer>access.buffer).pointer == NULL
        for position in range(node.inputs):
            if shifted < 0 and is_other_view(&node.accesses[position], out, last.rank):
                shifted = index
    return shifted >= 0 and temporaries >= 2 and not is_cut_after(tape, shifted)


cdef inline bint is_other_view(const Access* read, const Access* written, int rank) noexcept:
    if read.buffer != written.buffer:
        return False
    return written.words == NULL or read.offset != written.offset or memcmp(
        read.words, written.words, rank * sizeof(int64_t)
    )


cdef bint is_cut_after(Tape tape, int start) noexcept:
    """Whether the nodes from `start` on take two kernels anyway, as when a stencil alternates between two arrays."""
    cdef Node* writer
    cdef Node* reader
    cdef int first, second, position
    for first in range(start, tape.count):
        writer = &tape.nodes[first]
        for second in range(first + 1, tape.count):
            reader = &tape.nodes[second]
            for position in range(reader.inputs):
                if is_other_view(&reader.accesses[position], &writer.accesses[writer.inputs], reader.rank):
                    return True
    return False


cdef void redirect(Tape tape, Buffer buffer, Buffer old, Access* spared) noexcept:
    cdef Access* access
    cdef int index, position
    for index in range(tape.first, tape.count):
        for position in range(tape.nodes[index].inputs + tape.nodes[index].outputs):
            access = &tape.nodes[index].accesses[position]
            if access.buffer == <PyObject*>buffer and access != spared:
                access.buffer = <PyObject*>old
                Py_INCREF(old)
                hold(old, buffer.pending)
                buffer.usage.uses -= 1
                Py_DECREF(buffer)


cdef void copy_border(Tape tape, Node* node, Buffer old) noexcept:
    """Record copies of all that the node leaves out: the gaps along each axis, and the two ends of the buffer."""
    cdef Access* out = &node.accesses[node.inputs]
    cdef int64_t size = item_size(out.code), span = node.extents[node.rank - 1] * size
    cdef int64_t extents[MOST_AXES]
    cdef int64_t steps[MOST_AXES]
    cdef int axis
    memcpy(extents, node.extents, node.rank * sizeof(int64_t))
    memcpy(steps, out.words, node.rank * sizeof(int64_t))
    for axis in reversed(range(node.rank - 1)):
        extents[axis], extents[axis + 1] = node.extents[axis] - 1, (out.words[axis] - span) // size
        steps[axis + 1] = size
        append_copy(tape, node, old, out.offset + span, axis + 2, extents, steps)
        span += (node.extents[axis] - 1) * out.words[axis]
    extents[0], steps[0] = out.offset // size, size
    append_copy(tape, node, old, 0, 1, extents, steps)
    extents[0] = (<int64_t>old.nbytes - out.offset - span) // size
    append_copy(tape, node, old, out.offset + span, 1, extents, steps)


cdef void append_copy(
    Tape tape, Node* cause, Buffer old, int64_t offset, int rank, const int64_t* extents, const int64_t* steps
) noexcept:
    cdef Access* out = &cause.accesses[cause.inputs]
    cdef Node* node = &tape.nodes[tape.count]
    cdef int64_t* kept_steps = tape.words + tape.word_count + rank
    cdef Operation copy = byte_copies[item_size(out.code)]
    cdef int axis, position
    memset(node, 0, sizeof(Node))
    node.operation, node.inputs, node.outputs = <PyObject*>copy, 1, 1
    node.accesses, node.extents = tape.accesses + tape.access_count, tape.words + tape.word_count
    for axis in range(rank):
        if extents[axis] == 0:
            return
        if extents[axis] > 1:
            node.extents[node.rank], kept_steps[node.rank] = extents[axis], steps[axis]
            node.rank += 1
    node.accesses[0] = Access(MEMORY, copy.codes[0], <PyObject*>old, offset, kept_steps, -1)
    node.accesses[1] = Access(MEMORY, copy.codes[0], out.buffer, offset, kept_steps, -1)
    for position in range(2):
        Py_INCREF(<object>node.accesses[position].buffer)
        hold(<Buffer>node.accesses[position].buffer, old.pending)
    if cause.line:
        node.line = cause.line
        Py_INCREF(<object>node.line)
    tape.count += 1
    tape.access_count += 2
    tape.word_count += 2 * rank
