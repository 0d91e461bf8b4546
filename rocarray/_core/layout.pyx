"""Shapes, axes and memory order: the rules, with NumPy's errors. Nothing here touches an element."""

from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyNumber_Index
from cpython.ref cimport Py_INCREF
from cpython.sequence cimport PySequence_Check
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.stdlib cimport llabs

from rocarray._core.dtypes cimport item_size
from rocarray._core.strided cimport MAX_DIMS

from numpy.exceptions import AxisError


cdef tuple as_tuple(const int64_t* values, int count):
    cdef tuple result = PyTuple_New(count)
    cdef object item
    cdef int position
    for position in range(count):
        item = values[position]
        Py_INCREF(item)
        PyTuple_SET_ITEM(result, position, item)
    return result


cdef str shape_text(const int64_t* extents, int rank):
    return str(as_tuple(extents, rank)).replace(" ", "")


cdef int parse_extent(object value, int64_t* extent) except -1:
    cdef int overflow = 0
    if type(value) is not int:
        if type(value) is bool:
            raise TypeError("an integer is required in a shape, not a bool")
        value = PyNumber_Index(value)
    extent[0] = PyLong_AsLongLongAndOverflow(value, &overflow)
    if overflow:
        raise ValueError("Maximum allowed dimension exceeded")
    return 0


cdef inline bint is_sequence(object value) except -1:
    return type(value) is not int and PySequence_Check(value) and getattr(value, "ndim", 1) != 0


cdef int parse_shape(object shape, int64_t* extents) except -1:
    cdef Py_ssize_t axis
    if type(shape) is not tuple:
        if not is_sequence(shape):
            parse_extent(shape, extents)
            return 1
        shape = tuple(shape)
    cdef tuple lengths = <tuple>shape
    if len(lengths) > MAX_DIMS:
        raise ValueError(f"maximum supported dimension for an ndarray is currently {MAX_DIMS}, found {len(lengths)}")
    for axis in range(len(lengths)):
        parse_extent(lengths[axis], &extents[axis])
    return len(lengths)


cdef dict ORDERS = {spell(letter): ord(letter) for letter in "CFAK" for spell in (str.upper, str.lower, str.encode)}


cdef char parse_order(object order, char default) except 0:
    if order is None:
        return default
    if not isinstance(order, (str, bytes)):
        raise TypeError(f"order must be str, not {type(order).__name__}")
    letter = ORDERS.get(order)
    if letter is None:
        raise ValueError(f"order must be one of 'C', 'F', 'A', or 'K' (got {order!r})")
    return letter


cpdef int normalize_axis(object axis, int rank) except -1:
    """Return an axis, which may count from the end, as a position in `range(rank)`."""
    cdef Py_ssize_t position = PyNumber_Index(axis)
    if not -rank <= position < rank:
        raise AxisError(position, rank)
    return position + rank if position < 0 else position


cpdef tuple normalize_axes(object axes, int rank):
    """Return one axis, or a sequence of different ones, as a tuple of positions."""
    if not is_sequence(axes):
        return (normalize_axis(axes, rank),)
    cdef list found = [normalize_axis(axis, rank) for axis in axes]
    if len(set(found)) != len(found):
        raise ValueError(f"repeated axis in {tuple(axes)}")
    return tuple(found)


cdef uint64_t axis_bit(object axis, int rank) except 0:
    if type(axis) is bool:
        raise TypeError("an integer is required for an axis, not a bool")
    return 1ULL << normalize_axis(axis, rank)


cdef uint64_t axis_mask(object axis, int rank) except? 0:
    cdef uint64_t mask = 0, bit
    if axis is None:
        return ~0ULL >> (64 - rank) if rank else 0
    if not isinstance(axis, tuple):
        return axis_bit(axis, rank)
    for one in axis:
        bit = axis_bit(one, rank)
        if mask & bit:
            raise ValueError("duplicate value in 'axis'")
        mask |= bit
    return mask


cdef int refuse_broadcast(PyObject** arrays, int count) except -1:
    cdef list shapes = []
    cdef int operand
    for operand in range(count):
        if arrays[operand] == NULL:
            shapes.append("()")
        else:
            shapes.append(shape_text((<Strided>arrays[operand]).extents, (<Strided>arrays[operand]).rank))
    raise ValueError(f"operands could not be broadcast together with shapes {' '.join(shapes)} ")


cdef int broadcast_extents(PyObject** arrays, int count, int64_t* extents) except -1:
    cdef int operand, axis, lead, rank = 0
    cdef const int64_t* own
    for operand in range(count):
        if arrays[operand] != NULL:
            rank = max(rank, (<Strided>arrays[operand]).rank)
    for axis in range(rank):
        extents[axis] = 1
    for operand in range(count):
        if arrays[operand] == NULL:
            continue
        own = (<Strided>arrays[operand]).extents
        lead = rank - (<Strided>arrays[operand]).rank
        for axis in range(lead, rank):
            if extents[axis] == 1:
                extents[axis] = own[axis - lead]
            elif own[axis - lead] != 1 and own[axis - lead] != extents[axis]:
                refuse_broadcast(arrays, count)
    return rank


cdef bint broadcasts_to(Strided array, int rank, const int64_t* extents) noexcept:
    cdef int axis, lead = rank - array.rank
    if lead < 0:
        return False
    for axis in range(array.rank):
        if array.extents[axis] != 1 and array.extents[axis] != extents[lead + axis]:
            return False
    return True


cdef bint has_shape(Strided array, int rank, const int64_t* extents) noexcept:
    cdef int axis
    if array.rank != rank:
        return False
    for axis in range(rank):
        if array.extents[axis] != extents[axis]:
            return False
    return True


cdef bint same_view(Strided first, Strided second) noexcept:
    cdef int axis
    if first.buffer is not second.buffer or first.offset != second.offset or first.code != second.code:
        return False
    if not has_shape(first, second.rank, second.extents):
        return False
    for axis in range(first.rank):
        if first.extents[axis] > 1 and first.steps[axis] != second.steps[axis]:
            return False
    return True


cdef bint is_contiguous(Strided array, const int* order, bint reverse) noexcept:
    cdef int64_t step = item_size(array.code)
    cdef int position, axis
    if array.count == 0:
        return True
    for position in range(array.rank):
        axis = position if reverse else array.rank - 1 - position
        if order != NULL:
            axis = order[axis]
        if array.extents[axis] != 1 and array.steps[axis] != step:
            return False
        step *= array.extents[axis]
    return True


cdef bint is_c_contiguous(Strided array) noexcept:
    return is_contiguous(array, NULL, False)


cdef bint is_f_contiguous(Strided array) noexcept:
    return is_contiguous(array, NULL, True)


cdef bint is_dense(Strided array) noexcept:
    cdef int axes[MAX_DIMS]
    return is_contiguous(array, copy_order(b"K", array, axes), False)


cdef const int* fortran_order(int rank, int* axes) noexcept:
    cdef int position
    for position in range(rank):
        axes[position] = rank - 1 - position
    return axes


cdef inline int64_t distance(Strided array, int axis) noexcept:
    """How far a step along `axis` moves; 0 where the array is broadcast."""
    return llabs(array.steps[axis]) if axis >= 0 and array.extents[axis] != 1 else 0


cdef int vote(PyObject** arrays, int count, int rank, int outer, int inner) noexcept:
    """1 if all the operands that move along both axes want them swapped, -1 if any does not, 0 if there are none."""
    cdef int operand, lead, verdict = 0
    cdef int64_t far, near
    for operand in range(count):
        if arrays[operand] == NULL:
            continue
        lead = rank - (<Strided>arrays[operand]).rank
        far = distance(<Strided>arrays[operand], outer - lead)
        near = distance(<Strided>arrays[operand], inner - lead)
        if far and near:
            if near <= far:
                return -1
            verdict = 1
    return verdict


cdef const int* result_order(char order, PyObject** arrays, int count, int rank, int* axes) noexcept:
    cdef int operand, axis, position, place, verdict
    cdef bint moved = False
    if rank < 2 or order == b"C":
        return NULL
    if order == b"A":
        for operand in range(count):
            if arrays[operand] != NULL and not is_f_contiguous(<Strided>arrays[operand]):
                return NULL
    if order != b"K":
        return fortran_order(rank, axes)
    # Each axis sinks past the later ones until an operand objects. Axes on which nobody has a view are passed over.
    for axis in range(rank - 1, -1, -1):
        place = axis
        for position in range(axis + 1, rank):
            verdict = vote(arrays, count, rank, axis, axes[position])
            if verdict < 0:
                break
            if verdict > 0:
                place = position
                moved = True
        for position in range(axis, place):
            axes[position] = axes[position + 1]
        axes[place] = axis
    return axes if moved else NULL


cdef const int* stride_order(const int64_t* steps, int rank, int* axes) noexcept:
    cdef int axis, place
    for axis in range(rank):
        place = axis
        while place and llabs(steps[axes[place - 1]]) < llabs(steps[axis]):
            axes[place] = axes[place - 1]
            place -= 1
        axes[place] = axis
    return axes


cdef const int* copy_order(char order, Strided array, int* axes) noexcept:
    if array.rank < 2 or order == b"C":
        return NULL
    if order == b"F":
        return fortran_order(array.rank, axes)
    if is_c_contiguous(array):
        return NULL
    if is_f_contiguous(array):
        return fortran_order(array.rank, axes)
    return stride_order(array.steps, array.rank, axes) if order == b"K" else NULL
