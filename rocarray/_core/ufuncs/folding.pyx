"""One fold over some axes of an array: its result's shape and layout, and its recording."""

from cpython.object cimport PyObject

from rocarray._core.layout cimport axis_mask, has_shape, result_order, shape_text
from rocarray._core.strided cimport MAX_DIMS, new_array
from rocarray._core.ufuncs.elementwise cimport require_writeable
from rocarray._core.window.record cimport Input, record_reduction


cpdef uint64_t folded_axes(Strided array, object axis, bint strict) except? 0:
    """Read the argument `axis`. NumPy's plain reductions, but not the `strict` ones, let a 0-d array have an axis 0."""
    if array.rank == 0 and not strict and not isinstance(axis, tuple) and axis in (0, -1):
        return 0
    return axis_mask(axis, array.rank)


cpdef int64_t folded_count(Strided array, uint64_t axes) noexcept:
    """Return how many elements go into each element of the result."""
    cdef int64_t count = 1
    cdef int axis
    for axis in range(array.rank):
        if axes >> axis & 1:
            count *= array.extents[axis]
    return count


cdef int result_extents(Strided array, uint64_t axes, bint keepdims, int64_t* extents, int* places) noexcept:
    """Fill in the result's extents, and where each axis of `array` is among them (-1 if gone). Returns the rank."""
    cdef int axis, rank = 0
    for axis in range(array.rank):
        if axes >> axis & 1 and not keepdims:
            places[axis] = -1
        else:
            places[axis] = rank
            extents[rank] = 1 if axes >> axis & 1 else array.extents[axis]
            rank += 1
    return rank


cpdef Strided new_result(Strided array, uint64_t axes, bint keepdims, int code, bint c_order=False):
    """Return an unallocated array for the result. Its axes lie as they do in `array`, unless `c_order` is set."""
    cdef int64_t extents[MAX_DIMS]
    cdef int places[MAX_DIMS]
    cdef int layout[MAX_DIMS]
    cdef int position, kept = 0, rank = result_extents(array, axes, keepdims, extents, places)
    cdef PyObject* operand = <PyObject*>array
    if rank < 2 or c_order or result_order(b"K", &operand, 1, array.rank, layout) == NULL:
        return new_array(array.buffer.device, code, rank, extents, NULL)
    for position in range(array.rank):
        if places[layout[position]] >= 0:
            layout[kept] = places[layout[position]]
            kept += 1
    return new_array(array.buffer.device, code, rank, extents, layout)


cpdef int check_result(Strided array, uint64_t axes, bint keepdims, Strided out) except -1:
    """Refuse an `out` that cannot take the result."""
    cdef int64_t extents[MAX_DIMS]
    cdef int places[MAX_DIMS]
    cdef int rank = result_extents(array, axes, keepdims, extents, places)
    require_writeable(out)
    if not has_shape(out, rank, extents):
        raise ValueError(
            f"out= has the shape {shape_text(out.extents, out.rank)}, "
            f"but the result of the reduction has the shape {shape_text(extents, rank)}"
        )
    return 0


cpdef Strided fold(Operation operation, Strided array, Strided second, uint64_t axes, double divisor, Strided out):
    """Record a fold into `out`, and return that. `second` is the fold's other input, or None."""
    cdef Input inputs[2]
    inputs[0].array = <PyObject*>array
    inputs[1].array = <PyObject*>NULL if second is None else <PyObject*>second
    record_reduction(operation, inputs, axes, divisor, out)
    return out
