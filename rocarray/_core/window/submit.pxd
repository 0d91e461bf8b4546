"""Puts a call on the tape of the current stream."""

from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint64_t

from rocarray._core.dtypes cimport Constant
from rocarray._core.strided cimport MAX_DIMS, Strided
from rocarray._core.window.operation cimport MAX_OPERANDS


cdef struct Call:
    # An operation with its arrays, on the way to the tape.
    PyObject* operation
    int inputs
    int outputs
    PyObject* arrays[MAX_OPERANDS]  # NULL for a constant
    const Constant* constants[MAX_OPERANDS]
    PyObject* lead  # the array whose shape and steps give the iteration space
    int rank
    int axes[MAX_DIMS]  # of the lead, from slowest to fastest, without those of extent 1
    bint is_fold
    uint64_t folded  # by position in `axes`
    double divisor
    bint is_assembly
    bint overlaps_itself  # an output may


cdef int submit(Call* call) except -1


cdef inline int64_t step_along(Strided array, Strided lead, int axis) noexcept:
    """The step of an array that is broadcast to the shape of `lead`."""
    axis += array.rank - lead.rank
    return array.steps[axis] if axis >= 0 and array.extents[axis] != 1 else 0
