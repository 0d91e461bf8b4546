"""Other views of the same elements, and copies in a chosen layout."""

from cpython.object cimport PyObject
from libc.stdint cimport uint64_t

from rocarray._core.dtypes cimport BOOL, COMPLEX64, FLOAT32, FLOAT64, alignment, dtype_of, is_complex, item_size
from rocarray._core.layout cimport (
    as_tuple, axis_mask, broadcasts_to, copy_order, is_c_contiguous, is_f_contiguous, normalize_axes, normalize_axis,
    parse_order, parse_shape, result_order, shape_text,
)
from rocarray._core.strided cimport MAX_DIMS, as_scalar, new_array, new_view
from rocarray._core.subclassing cimport is_sealed
from rocarray._core.window.record cimport record_copy

from rocarray._core.caller import warn_of_discarded_imaginary
from rocarray._core.upcalls import ROUTINES


cdef extern from *:
    bint multiply_overflows "__builtin_mul_overflow"(int64_t first, int64_t second, int64_t* product) noexcept


cdef Strided new_like(Strided array, int code, char order):
    cdef int axes[MAX_DIMS]
    return new_array(array.buffer.device, code, array.rank, array.extents, copy_order(order, array, axes))


cdef Strided copy_as(Strided array, int code, char order):
    if is_sealed(array):
        return ROUTINES["tensor.copy"](array, dtype_of(code), chr(order))
    cdef Strided result = new_like(array, code, order)
    record_copy(result, array)
    return result


cdef int warn_of_lost_imaginary(int source, int target) except -1:
    if is_complex(source) and not is_complex(target) and target != BOOL:
        warn_of_discarded_imaginary()
    return 0


cdef Strided user_view(Strided array, int code, int rank, const int64_t* extents, const int64_t* steps, int64_t offset):
    if not array.is_scalar:
        return new_view(array, code, rank, extents, steps, offset)
    if rank:
        return new_view(copy_as(array, array.code, b"C"), code, rank, extents, steps, offset - array.offset)
    # Nothing can write to a scalar, so another may share its memory.
    cdef Strided scalar = as_scalar(new_view(array, code, 0, NULL, NULL, offset))
    scalar.owner = None
    return scalar


cdef Strided with_axes(Strided array, const int* axes, int rank):
    """The view whose axes are `axes` of `array`, with a new one of extent 1 for each -1."""
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t steps[MAX_DIMS]
    cdef int position
    for position in range(rank):
        extents[position] = 1 if axes[position] < 0 else array.extents[axes[position]]
        steps[position] = 0 if axes[position] < 0 else array.steps[axes[position]]
    return user_view(array, array.code, rank, extents, steps, array.offset)


cpdef Strided restride(Strided array, tuple shape, tuple strides, int64_t offset=0):
    """Return any view, `offset` bytes from `array`'s first element. The caller keeps it inside the buffer."""
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t steps[MAX_DIMS]
    cdef int rank = parse_shape(shape, extents)
    if is_sealed(array):
        array.buffer.check()
    if parse_shape(strides, steps) != rank:
        raise ValueError("strides must have the same length as shape")
    return user_view(array, array.code, rank, extents, steps, array.offset + offset)


cpdef Strided broadcast_to(Strided array, object shape):
    """Return a read-only view in which `array` repeats to fill `shape`."""
    if is_sealed(array):
        return ROUTINES["tensor.broadcast_to"](array, shape)
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t steps[MAX_DIMS]
    cdef int rank = parse_shape(shape, extents)
    cdef int axis, lead = rank - array.rank
    if not broadcasts_to(array, rank, extents):
        raise ValueError(
            f"could not broadcast an array of shape {shape_text(array.extents, array.rank)} "
            f"to shape {shape_text(extents, rank)}"
        )
    for axis in range(rank):
        steps[axis] = 0 if axis < lead or array.extents[axis - lead] == 1 else array.steps[axis - lead]
    cdef Strided view = user_view(array, array.code, rank, extents, steps, array.offset)
    view.writeable = False
    return view


cpdef Strided transpose(Strided array, object axes=None):
    """Return a view with the axes in the given order, or reversed."""
    if is_sealed(array):
        return ROUTINES["tensor.transpose"](array, axes)
    cdef int order[MAX_DIMS]
    cdef int64_t given[MAX_DIMS]
    cdef int position
    if axes is None:
        for position in range(array.rank):
            order[position] = array.rank - 1 - position
    elif parse_shape(axes, given) != array.rank:
        raise ValueError("axes don't match array")
    else:
        for position, axis in enumerate(normalize_axes(as_tuple(given, array.rank), array.rank)):
            order[position] = axis
    return with_axes(array, order, array.rank)


cpdef Strided swap_axes(Strided array, object first, object second):
    """Return a view with two axes exchanged."""
    if is_sealed(array):
        return ROUTINES["tensor.swap_axes"](array, first, second)
    cdef int order[MAX_DIMS]
    cdef int axis, one = normalize_axis(first, array.rank), other = normalize_axis(second, array.rank)
    for axis in range(array.rank):
        order[axis] = axis
    order[one], order[other] = other, one
    return with_axes(array, order, array.rank)


cpdef Strided squeeze(Strided array, object axis=None):
    """Return a view without the given axes of extent 1, or without all of them."""
    if is_sealed(array):
        return ROUTINES["tensor.squeeze"](array, axis)
    cdef int kept[MAX_DIMS]
    cdef int position, rank = 0
    if array.rank == 0 and type(axis) is int and axis in (0, -1):  # NumPy allows these for a 0-d array
        axis = None
    cdef uint64_t chosen = axis_mask(axis, array.rank)
    for position in range(array.rank):
        if chosen >> position & 1:
            if array.extents[position] == 1:
                continue
            if axis is not None:
                raise ValueError("cannot select an axis to squeeze out which has size not equal to one")
        kept[rank] = position
        rank += 1
    return array if rank == array.rank else with_axes(array, kept, rank)


cpdef Strided expand_dims(Strided array, object axis):
    """Return a view with a new axis of extent 1 at each of the given places."""
    if is_sealed(array):
        return ROUTINES["tensor.expand_dims"](array, axis)
    cdef int order[MAX_DIMS]
    cdef int position, taken = 0
    cdef Py_ssize_t rank = array.rank + (len(axis) if isinstance(axis, (tuple, list)) else 1)
    if rank > MAX_DIMS:
        raise ValueError(f"maximum supported dimension for an ndarray is currently {MAX_DIMS}, found {rank}")
    cdef tuple added = normalize_axes(axis if isinstance(axis, (tuple, list)) else (axis,), rank)
    for position in range(rank):
        if position in added:
            order[position] = -1
        else:
            order[position] = taken
            taken += 1
    return with_axes(array, order, rank)


cpdef Strided complex_part(Strided array, bint imaginary):
    """Return a view of the real or the imaginary parts of a complex array."""
    cdef int code = FLOAT32 if array.code == COMPLEX64 else FLOAT64
    return user_view(array, code, array.rank, array.extents, array.steps, array.offset + imaginary * item_size(code))


cpdef Strided reinterpret(Strided array, int code):
    """Return a view of the same bytes as another type. The last axis makes up for a change in item size."""
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t steps[MAX_DIMS]
    cdef int axis, last = array.rank - 1, old_size = item_size(array.code), new_size = item_size(code)
    for axis in range(array.rank):
        extents[axis], steps[axis] = array.extents[axis], array.steps[axis]
    if new_size != old_size:
        if array.rank == 0:
            raise ValueError("Changing the dtype of a 0d array is only supported if the itemsize is unchanged")
        if array.count and extents[last] != 1 and steps[last] != old_size:
            raise ValueError("To change to a dtype of a different size, the last axis must be contiguous")
        if extents[last] * old_size % new_size:
            raise ValueError(
                f"the last axis holds {extents[last] * old_size} bytes, which is no whole number of {dtype_of(code)}"
            )
        extents[last], steps[last] = extents[last] * old_size // new_size, new_size

    cdef int64_t address_bits = array.offset + <int64_t>array.buffer.pointer
    for axis in range(array.rank):
        if extents[axis] > 1:
            address_bits |= steps[axis]
        elif steps[axis] % alignment(code):
            steps[axis] = 0
    if array.count and address_bits % alignment(code):
        raise ValueError(
            f"view: as {dtype_of(code)} these elements would not be aligned to {alignment(code)} bytes, "
            "which devices require. Use .copy().view(dtype)."
        )
    return user_view(array, code, array.rank, extents, steps, array.offset if array.count else 0)


cdef int complete_shape(int64_t count, int rank, int64_t* extents) except -1:
    """Work out a negative extent, and check that the shape holds `count` elements."""
    cdef int64_t known = 1
    cdef int axis, unknown = -1
    cdef bint overflow = False
    for axis in range(rank):
        if extents[axis] >= 0:
            overflow |= multiply_overflows(known, extents[axis], &known)
        elif unknown < 0:
            unknown = axis
        else:
            raise ValueError("can only specify one unknown dimension")
    if overflow or (known != count if unknown < 0 else known == 0 or count % known != 0):
        raise ValueError(f"cannot reshape array of size {count} into shape {shape_text(extents, rank)}")
    if unknown >= 0:
        extents[unknown] = count // known
    return 0


cdef bint find_steps(Strided array, int rank, const int64_t* extents, bint fortran, int64_t* steps) noexcept:
    """Find the steps with which `array`'s elements have another shape, if there are any.

    From the fastest axis on, old axes join a run of evenly spaced elements until the next new axis can be cut from it.
    """
    cdef int64_t run = 1, step = item_size(array.code)
    cdef int position, axis, old, taken = 0
    for position in range(rank):
        axis = position if fortran else rank - 1 - position
        while array.count and run % extents[axis]:
            old = taken if fortran else array.rank - 1 - taken
            taken += 1
            if array.extents[old] == 1:
                continue
            if run == 1:
                step = array.steps[old]
            elif array.steps[old] != step * run:
                return False
            run *= array.extents[old]
        steps[axis] = step
        if array.count:
            step *= extents[axis]
            run //= extents[axis]
    return True


cdef inline bint reads_as_fortran(Strided array, char order) noexcept:
    return order == b"F" or (order == b"A" and is_f_contiguous(array) and not is_c_contiguous(array))


cpdef Strided reshape(Strided array, object shape, object order=None, object copy=None):
    """Return the elements in another shape: a view where there is one, unless `copy` says otherwise."""
    if is_sealed(array):
        return ROUTINES["tensor.reshape"](array, shape, order, copy)
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t steps[MAX_DIMS]
    cdef char letter = parse_order(order, b"C")
    if letter == b"K":
        raise ValueError("order 'K' is not permitted for reshaping")
    cdef bint fortran = reads_as_fortran(array, letter)
    cdef int rank = parse_shape(shape, extents)
    complete_shape(array.count, rank, extents)
    if (copy and not array.is_scalar) or not find_steps(array, rank, extents, fortran, steps):
        if copy is not None and not copy:
            raise ValueError("Unable to avoid creating a copy while reshaping.")
        array = copy_as(array, array.code, b"F" if fortran else b"C")
        find_steps(array, rank, extents, fortran, steps)
    return user_view(array, array.code, rank, extents, steps, array.offset)


cpdef Strided ravel(Strided array, object order=None, bint copy=False):
    """Return the elements as one contiguous axis: a view where there is one, unless `copy`."""
    if is_sealed(array):
        return ROUTINES["tensor.ravel"](array, order, copy)
    cdef int axes[MAX_DIMS]
    cdef int64_t steps[MAX_DIMS]
    cdef int64_t step = item_size(array.code)
    cdef PyObject* operand = <PyObject*>array
    cdef char letter = parse_order(order, b"C")
    if letter == b"K":
        if result_order(letter, &operand, 1, array.rank, axes) != NULL:
            array = with_axes(array, axes, array.rank)
    elif reads_as_fortran(array, letter):
        array = transpose(array)
    if is_c_contiguous(array) and not copy:
        return user_view(array, array.code, 1, &array.count, &step, array.offset)
    cdef Strided flat = new_array(array.buffer.device, array.code, 1, &array.count, NULL)
    find_steps(flat, array.rank, array.extents, False, steps)
    record_copy(new_view(flat, flat.code, array.rank, array.extents, steps, 0), array)
    return flat
