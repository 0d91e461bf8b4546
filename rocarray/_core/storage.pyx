"""What routines may know of the memory behind an array, and do with it."""

from rocarray._core.runtime.deferred cimport Deferred
from rocarray._core.strided cimport Strided, attach
from rocarray._core.window.record cimport record_assembly


def announce_pieces(Strided result not None, Py_ssize_t pieces):
    """Say that the next `pieces` assignments fill the new array `result`, so that they can share one kernel."""
    record_assembly(result, pieces)


def room_around(Strided array not None):
    """Return how many bytes of its buffer lie before the array's first element, and how many from there on."""
    array.buffer.check()
    return array.offset, <Py_ssize_t>array.buffer.nbytes - array.offset


def has_other_views(Strided array not None):
    """Return whether another array views the same buffer."""
    return array.buffer.arrays > 1


def is_exported(Strided array not None):
    """Return whether other code may hold the address of the array's memory."""
    return array.buffer.escaped


def stamp(Strided array not None):
    """Return a value that is equal to an earlier one only if the array's layout and elements are as they were."""
    if array.buffer.escaped:  # others may write there at any time
        return object()
    return <size_t><void*>array.buffer, array.buffer.writes, array.offset, array.count, array.rank, array.code


def launch_pending(Strided array not None, str cause not None):
    """Launch any deferred work on the array's memory, without waiting for the device."""
    cdef Deferred work = array.buffer.pending
    if work is not None:
        work.flush(cause)


def become(Strided array not None, Strided other not None):
    """Make `array` a view of the same elements as `other`. Its earlier views keep the earlier memory."""
    cdef bint writeable = array.writeable
    attach(array, other.buffer, other.code, other.rank, other.extents, other.steps, other.offset)
    array.writeable = writeable
