"""Hands arrays to an FFT provider. An `order` lists an array's axes from the slowest in memory to the fastest."""

from libc.stdint cimport int64_t

from rocarray._core.dtypes cimport is_complex, item_size, type_code
from rocarray._core.layout cimport copy_order
from rocarray._core.runtime cimport trace
from rocarray._core.runtime.stream cimport Stream, current_stream
from rocarray._core.strided cimport MAX_DIMS, Strided, new_array

import functools


def axis_order(Strided array not None):
    """Return the order that a copy of the array would have."""
    cdef int storage[MAX_DIMS]
    cdef const int* axes = copy_order(b"K", array, storage)
    return tuple([place if axes == NULL else axes[place] for place in range(array.rank)])


def blank_in_order(Strided model not None, dtype, tuple shape not None, tuple order not None):
    """Return a dense array on the device of `model` and of its rank, which has no memory yet."""
    cdef int64_t extents[MAX_DIMS]
    cdef int axes[MAX_DIMS]
    cdef int axis
    for axis in range(model.rank):
        try:
            extents[axis], axes[axis] = shape[axis], order[axis]
        except OverflowError:
            raise ValueError(f"an array of shape {shape} is too big") from None
    return new_array(model.buffer.device, type_code(dtype), model.rank, extents, axes)


def is_operand(Strided array not None, dtype, tuple shape not None, tuple order not None):
    """Return whether the array has this type and shape, is dense in this order, and is aligned as a complex number."""
    cdef int axis
    cdef int64_t step = item_size(array.code)
    cdef int64_t alignment = step if is_complex(array.code) else 2 * step
    if array.code != type_code(dtype) or (<int64_t>array.buffer.pointer + array.offset) % alignment:
        return False
    for axis in reversed(order):
        if array.extents[axis] != shape[axis] or (array.extents[axis] > 1 and array.steps[axis] != step):
            return False
        step *= array.extents[axis]
    return True


def are_apart(Strided first not None, Strided second not None):
    """Return whether two arrays are sure to share no memory."""
    return first.buffer is not second.buffer and not (first.buffer.escaped and second.buffer.escaped)


def execute(provider, transform, Strided source not None, Strided target not None):
    """Put a Transform on the current stream. Both arrays pass `is_operand`, and they are apart."""
    cdef Stream stream = current_stream(source.buffer.device)
    cdef bint overwritten = transform.kind in provider.overwritten
    cdef size_t given = <size_t>source.buffer.borrow(stream, overwritten, "fft") + source.offset
    cdef size_t made = <size_t>target.buffer.borrow(stream, True, "fft") + target.offset
    token = trace.begin_kernel(stream)
    if stream.device.is_host:
        stream.call(functools.partial(provider.execute, None, transform, given, made))
    else:
        provider.execute(stream, transform, given, made)
    if token is not None:
        nbytes = source.count * item_size(source.code) + target.count * item_size(target.code)
        trace.end_kernel(token, f"{transform.kind} {source.dtype}", ["fft"], [trace.source_line()], nbytes)
