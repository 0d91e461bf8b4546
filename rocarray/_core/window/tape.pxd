"""The record of a window: operations in program order."""

from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint64_t

from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.runtime.deferred cimport Deferred
from rocarray._core.strided cimport MAX_DIMS
from rocarray._core.window.operation cimport MAX_OPERANDS

cdef enum:
    TAPE_NODES = 512
    TAPE_ACCESSES = 4 * TAPE_NODES
    TAPE_WORDS = 32 * TAPE_NODES
    NODE_WORDS = (1 + MAX_OPERANDS) * MAX_DIMS  # the most that one node takes

cdef enum Source:
    MEMORY
    COUNTER  # each element's value is its own offset
    CONSTANT

cdef struct Access:
    Source source
    int code
    PyObject* buffer  # owned; NULL unless the source is memory
    int64_t offset
    int64_t* words  # the step along each of the node's axes, or the two words of a constant
    int slot  # set by grouping

cdef struct Node:
    # The axes go from slowest to fastest in the output (in a reduction, the first input), and none has extent 1.
    # So operations on transposed or unsqueezed views of one block of memory have the same iteration space.
    PyObject* operation  # borrowed
    PyObject* line  # owned; NULL unless the profiler was on
    Access* accesses  # the inputs, then the outputs
    int inputs
    int outputs
    int rank
    int64_t* extents
    bint is_fold  # its output is dense in the order of the kept axes, and has no steps here
    uint64_t folded  # a bit for each axis
    double divisor
    bint is_assembly  # only gives the pieces that follow a value to start from
    bint opens_group
    bint closes_group
    int box  # set by grouping


cdef class Tape:
    cdef Node nodes[TAPE_NODES]
    cdef Access accesses[TAPE_ACCESSES]
    cdef int64_t words[TAPE_WORDS]
    cdef int first  # the nodes before it have been retired
    cdef int count
    cdef int access_count
    cdef int word_count

    cdef void prune(self) noexcept
    cdef void retire(self, int end) noexcept
    cdef void rewind(self) noexcept
    cdef size_t dead_bytes(self) noexcept


cdef inline bint has_room(Tape tape, int nodes) noexcept:
    return (
        tape.count + nodes <= TAPE_NODES
        and tape.access_count + nodes * MAX_OPERANDS <= TAPE_ACCESSES
        and tape.word_count + nodes * NODE_WORDS <= TAPE_WORDS
    )


cdef inline bint is_live(PyObject* buffer) noexcept:
    """Whether anything but the record can still see the buffer."""
    return (<Buffer>buffer).arrays > 0 or (<Buffer>buffer).escaped


cdef inline bint outlives(PyObject* buffer, int end) noexcept:
    """Whether the buffer's contents matter once the nodes before `end` have run."""
    return is_live(buffer) or (<Buffer>buffer).usage.last_use >= end


cdef inline void hold(Buffer buffer, Deferred window) noexcept:
    buffer.usage.uses += 1
    buffer.pending = window
