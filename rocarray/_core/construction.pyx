"""New arrays: empty, constant, or with the elements of something else."""

from libc.stdint cimport int64_t

from rocarray._core.conversion cimport as_operand, find_device
from rocarray._core.dtypes cimport Constant, dtype_of, to_constant, type_code
from rocarray._core.layout cimport copy_order, is_c_contiguous, is_f_contiguous, parse_order, parse_shape
from rocarray._core.runtime.device cimport as_device
from rocarray._core.runtime.stream cimport current_stream
from rocarray._core.strided cimport MAX_DIMS, as_scalar, attach, new_array
from rocarray._core.subclassing cimport as_type, as_type_of, is_plain, is_sealed, is_tensor, plain
from rocarray._core.transfer cimport move
from rocarray._core.views cimport copy_as, expand_dims, reinterpret, warn_of_lost_imaginary
from rocarray._core.window.record cimport record_fill

import numpy

from rocarray._core.conversion import shared_view
from rocarray._core.upcalls import ROUTINES


cdef Strided new_in_order(Device device, int code, int rank, const int64_t* extents, bint fortran):
    cdef int axes[MAX_DIMS]
    cdef int position
    for position in range(rank):
        axes[position] = rank - 1 - position if fortran else position
    return new_array(device, code, rank, extents, axes)


cpdef Strided blank(object shape, object dtype=None, object order=None, object device=None):
    """Return a new array with no memory yet, for recorded work to fill."""
    cdef int64_t extents[MAX_DIMS]
    cdef int rank = parse_shape(shape, extents)
    cdef char letter = parse_order(order, b"C")
    if letter != b"C" and letter != b"F":
        raise ValueError("only 'C' or 'F' order is permitted")
    return new_in_order(as_device(device), type_code(dtype), rank, extents, letter == b"F")


def blank_like(Strided model not None, dtype, order, shape, device):
    """Like `blank`, with whatever is None taken from `model`."""
    cdef int64_t extents[MAX_DIMS]
    cdef int axes[MAX_DIMS]
    cdef char letter = parse_order(order, b"K")
    cdef int code = model.code if dtype is None else type_code(dtype)
    cdef Device place = model.buffer.device if device is None else as_device(device)
    if shape is None:
        return new_array(place, code, model.rank, model.extents, copy_order(letter, model, axes))
    cdef int rank = parse_shape(shape, extents)
    if rank == model.rank:
        return new_array(place, code, rank, extents, copy_order(letter, model, axes))
    cdef bint fortran = letter == b"F" or (letter == b"A" and is_f_contiguous(model) and not is_c_contiguous(model))
    return new_in_order(place, code, rank, extents, fortran)


cpdef Strided allocated(Strided array):
    """Give a blank array its memory now, and return it."""
    array.buffer.allocate(current_stream(array.buffer.device))
    return array


cdef Strided allocate(object shape, object dtype, object order, object device):
    return allocated(blank(shape, dtype, order, device))


cdef Strided filled(Strided array, object value):
    cdef Constant constant
    to_constant(value, array.code, &constant)
    record_fill(array, &constant)
    return array


cpdef object chosen_device(object device, object like):
    """Return what a creation function's `device` and `like` ask for, or None."""
    if like is None:
        return device
    if not isinstance(like, Strided):
        raise TypeError(f"like= must be a rocarray array, not {type(like).__name__}")
    return (<Strided>like).buffer.device if device is None else device


def empty(shape, dtype=None, order="C", *, device=None, like=None):
    """Return a new array whose elements are not set. Its memory is allocated at the call."""
    return allocate(shape, dtype, order, chosen_device(device, like))


def zeros(shape, dtype=None, order="C", *, device=None, like=None):
    """Return a new array of zeros."""
    return filled(blank(shape, dtype, order, chosen_device(device, like)), 0)


def ones(shape, dtype=None, order="C", *, device=None, like=None):
    """Return a new array of ones."""
    return filled(blank(shape, dtype, order, chosen_device(device, like)), 1)


def to_scalar(Strided array not None):
    """Return a 0-d array that nobody else holds as a scalar, and a tensor or any other array as it is."""
    return array if array.rank or is_tensor(array) else as_scalar(array)


def is_scalar(value):
    """Return whether `value` is one of our arrays that stands for a NumPy scalar."""
    return isinstance(value, Strided) and (<Strided>value).is_scalar


cdef int share(Strided array, Strided model) except -1:
    cdef bint writeable = model.writeable
    attach(array, model.buffer, model.code, model.rank, model.extents, model.steps, model.offset)
    array.writeable = writeable
    return 0


cdef Strided retype(Strided array, object dtype, type array_type):
    cdef int code = type_code(dtype)
    if not numpy.dtype(dtype).isnative:
        raise TypeError(f"view: devices cannot read {dtype}, which has a foreign byte order. Use .get().view(dtype).")
    if array.is_scalar and array_type is not type(array):  # a subclass has no scalars
        array = copy_as(array, array.code, b"C")
    return as_type(reinterpret(array, code), array_type, array)


cdef inline bint has_order(Strided array, char order) noexcept:
    return is_c_contiguous(array) if order == b"C" else is_f_contiguous(array) if order == b"F" else True


cdef Strided cast(Strided array, int code, char order, object casting, bint copy):
    if casting is not None and casting != "unsafe":
        if not numpy.can_cast(dtype_of(array.code), dtype_of(code), casting):
            raise TypeError(
                f"Cannot cast array data from {dtype_of(array.code)!r} to {dtype_of(code)!r} "
                f"according to the rule {casting!r}"
            )
    if not copy and code == array.code and has_order(array, order):
        if order != b"A" or is_c_contiguous(array) or is_f_contiguous(array):
            return array
    warn_of_lost_imaginary(array.code, code)
    cdef Strided result = copy_as(array, code, order)
    return as_scalar(result) if array.is_scalar else result


cdef Strided on_device(Strided array, Device device, bint non_blocking):
    if array.buffer.device is device:
        return array
    if is_sealed(array):
        return ROUTINES["tensor.move"](array, device, non_blocking)
    cdef Strided result = move(array, device, non_blocking)
    return as_scalar(result) if array.is_scalar else result


cdef Strided convert(object value, object dtype, object order, object copy, bint subok, object device):
    """What `array` and its relatives share. `copy` is True, False or None, which copies only if that is needed."""
    cdef Device place = None if device is None else as_device(device)
    cdef char letter = parse_order(order, b"K")
    cdef Strided array = <Strided>value if isinstance(value, Strided) else shared_view(value)
    cdef int code = type_code(dtype) if dtype is not None else -1 if array is None else array.code
    cdef bint stays = array is not None and (place is None or place is array.buffer.device)
    if isinstance(copy, str):
        raise ValueError("strings are not allowed for 'copy' keyword. Use True/False/None instead.")
    if stays and not copy and code == array.code and not array.is_scalar and has_order(array, letter):
        return array if subok or is_plain(array) else plain(array)
    if copy is not None and not copy:
        raise ValueError(
            "Unable to avoid copy while creating an array as requested: host data, scalars, and arrays of another "
            "type, order or device are always copied. Use copy=None to copy only when needed."
        )
    if not stays:
        if isinstance(value, numpy.ndarray) and not subok:
            value = numpy.asarray(value)  # the caller asks for the bare elements, without any mask
        if array is None:  # a sequence that holds arrays is assembled where they are
            array = as_operand(value, None if place is None else find_device(value) or place, dtype)
        if place is not None and place is not array.buffer.device:
            array = on_device(array, place, False) if is_sealed(array) else move(array, place)
        code = array.code if code < 0 else code
        if code == array.code and has_order(array, letter):
            return array
    warn_of_lost_imaginary(array.code, code)
    return copy_as(array, code, letter)


def array(object, dtype=None, *, copy=True, order="K", subok=False, ndmin=0, ndmax=None, device=None, like=None):
    """Return an array with the elements of an array, a NumPy array, a number or nested sequences of these.

    It is on `device`, or else where the arrays in `object` are, or else on the current device. Axes are added
    up to `ndmin`, and more than `ndmax` are an error.
    """
    cdef Strided result = convert(object, dtype, order, copy, subok, chosen_device(device, like))
    if ndmax is not None and not max(ndmin, result.rank) <= ndmax <= MAX_DIMS:
        raise ValueError(f"array: ndmax must be from {max(ndmin, result.rank)} to {MAX_DIMS} here, but is {ndmax}")
    if ndmin > MAX_DIMS:
        raise ValueError(f"ndmin must be <= {MAX_DIMS}")
    if ndmin > result.rank:
        result = expand_dims(result, tuple(range(ndmin - result.rank)))
    return as_type_of(result, object) if subok else result


def asarray(a, dtype=None, order=None, *, device=None, copy=None, like=None):
    """Like `array`, but return `a` itself if it is already such an array. Host data is always copied."""
    return convert(a, dtype, order, copy, False, chosen_device(device, like))


def asanyarray(a, dtype=None, order=None, *, device=None, copy=None, like=None):
    """Like `asarray`, but let subclasses of `ndarray` through."""
    return as_type_of(convert(a, dtype, order, copy, True, chosen_device(device, like)), a)
