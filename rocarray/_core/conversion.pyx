"""Turns whatever NumPy takes for an array into one on a device."""

from libc.stdint cimport int64_t

from rocarray._core.dtypes cimport Constant, dtype_of, promote, to_constant, type_code
from rocarray._core.layout cimport as_tuple, parse_shape
from rocarray._core.runtime.device cimport current_device
from rocarray._core.strided cimport MAX_DIMS, new_array, new_view
from rocarray._core.subclassing cimport is_plain, is_sealed, plain
from rocarray._core.transfer cimport upload
from rocarray._core.views cimport warn_of_lost_imaginary
from rocarray._core.window.record cimport record_assembly, record_copy, record_fill

import numpy

from rocarray._core.exchange import producers
from rocarray._core.upcalls import ROUTINES

cdef tuple HOST_DATA = (float, int, list, numpy.ndarray, numpy.generic, tuple, complex, range)


cdef class Flattened:
    """The base of `flatiter` and `poly1d`. As an operand it stands for the elements of an array, in C order."""

    cdef readonly Strided base

    def __cinit__(self, Strided array not None):
        self.base = array

    def _stand_for(self, Strided array not None):
        self.base = array


cdef int require_device(Strided array, Device device) except -1:
    if array.buffer.device is not device:
        raise ValueError(
            f"the arrays are on different devices, {device} and {array.buffer.device}: "
            f"move one of them first, for example with .to('{device}')"
        )
    return 0


cdef Strided first_array(object value, int depth):
    cdef Strided found
    if isinstance(value, Strided):
        return <Strided>value
    if not isinstance(value, (list, tuple)):
        return (<Flattened>value).base if isinstance(value, Flattened) else None
    if depth > MAX_DIMS:  # perhaps a list that holds itself
        raise ValueError(f"the sequence is nested more than {MAX_DIMS} deep, the most dimensions an array can have")
    for item in value:
        if type(item) is not float and type(item) is not int:
            found = first_array(item, depth + 1)
            if found is not None:
                return found
    return None


cpdef Device find_device(object value):
    """Return the device of the first of our arrays in `value`, which may be nested lists and tuples, or None."""
    cdef Strided found = first_array(value, 0)
    return None if found is None else found.buffer.device


def shared_view(value):
    """Return an array on the memory of another library's GPU array, or None if `value` is not one."""
    return None if isinstance(value, HOST_DATA) else producers.view_of(value)


cdef Strided from_host(object value, Device device, object dtype):
    cdef Constant constant
    cdef Strided array
    host = numpy.asarray(value, dtype)
    if type(value) is not numpy.ndarray and isinstance(value, numpy.ndarray) and numpy.ma.is_masked(value):
        raise TypeError(
            "a device array has no mask, so the masked elements of this numpy.ma array would count as data. "
            "Pass array.filled(value), or asarray(array) to drop the mask."
        )
    if host.ndim:
        return upload(host, device)
    # One number travels as a kernel's argument, and so can be fused away.
    array = new_array(device, type_code(host.dtype), 0, NULL, NULL)
    to_constant(host, array.code, &constant)
    record_fill(array, &constant)
    return array


cdef tuple collect(object value, tuple index, Device device, object dtype, list pieces):
    """Add to `pieces` each array in nested sequences, with its index in the whole. Returns the shape of `value`."""
    cdef Strided piece
    if isinstance(value, Flattened):
        value = value.base.reshape(-1)
    if isinstance(value, Strided):
        piece = <Strided>value
        require_device(piece, device)
    elif first_array(value, len(index)) is None:
        piece = from_host(value, device, dtype)
    else:
        shapes = {collect(item, (*index, position), device, dtype, pieces) for position, item in enumerate(value)}
        if len(shapes) > 1:
            raise ValueError(
                "setting an array element with a sequence. The requested array has an inhomogeneous shape after "
                f"{len(index) + 1} dimensions: it holds the shapes {sorted(shapes)}"
            )
        return (len(value), *shapes.pop())
    pieces.append((index, piece))
    return as_tuple(piece.extents, piece.rank)


cdef Strided from_nested(object value, Device device, object dtype):
    """Assemble on the device an array from nested sequences that hold some of our arrays."""
    cdef int64_t extents[MAX_DIMS]
    cdef list pieces = []
    cdef Strided piece, result
    cdef int64_t offset
    cdef int code = -1, axis, depth
    cdef int rank = parse_shape(collect(value, (), device, dtype, pieces), extents)
    for _, piece in pieces:
        code = piece.code if code < 0 else promote(code, piece.code)
    if dtype is not None:
        warn_of_lost_imaginary(code, type_code(dtype))
        code = type_code(dtype)
    if any([is_sealed(piece) for _, piece in pieces]):
        return plain(ROUTINES["tensor.assemble"](pieces, as_tuple(extents, rank), dtype_of(code), device))
    result = new_array(device, code, rank, extents, NULL)
    if result.count == 0:
        return result
    record_assembly(result, len(pieces))
    for index, piece in pieces:
        depth, offset = len(index), 0
        for axis in range(depth):
            offset += <int64_t>index[axis] * result.steps[axis]
        record_copy(new_view(result, code, rank - depth, extents + depth, result.steps + depth, offset), piece)
    return result


cpdef Strided as_operand(object value, Device device=None, object dtype=None):
    """Return one of our arrays or another library's as a plain `ndarray`, if it is on `device`, or host data there."""
    cdef Strided found = first_array(value, 0)
    if found is None and not isinstance(value, HOST_DATA):
        found = producers.view_of(value)
        if found is not None:
            value = found
    if found is value and found is not None:
        if device is not None:
            require_device(found, device)
        return found if is_plain(found) else plain(found)
    if dtype is not None:
        dtype = dtype_of(type_code(dtype))
    if found is None:
        return from_host(value, current_device() if device is None else device, dtype)
    return from_nested(value, found.buffer.device if device is None else device, dtype)
