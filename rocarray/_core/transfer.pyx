"""Moves elements between the host and a device, and between devices. For array-likes, see `conversion`."""

cimport cython
from cpython.buffer cimport PyBUF_STRIDES, PyBUF_WRITABLE, PyBuffer_FillInfo, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from rocarray._core.drivers.driver cimport DEVICE_TO_HOST, HOST_TO_DEVICE
from rocarray._core.dtypes cimport dtype_of, item_size, type_code
from rocarray._core.layout cimport as_tuple, copy_order, is_dense, parse_order, stride_order
from rocarray._core.runtime.copying cimport copy_bytes
from rocarray._core.runtime.peers cimport copy_across
from rocarray._core.runtime.pinned cimport PinnedMemory, allocate_pinned
from rocarray._core.runtime.stream cimport Stream, current_stream, refuse_capture
from rocarray._core.runtime.trace cimport tracing
from rocarray._core.strided cimport MAX_DIMS, new_array
from rocarray._core.window.picking cimport fetch_from_origin
from rocarray._core.window.record cimport record_copy

import numpy

# Up to these sizes an extra copy through pinned memory costs less than what it saves: an upload need not wait for the
# stream, and a download avoids the driver's own staging. Larger transfers go straight from and to the user's memory.
cdef size_t STAGED_UPLOAD_BYTES = 1 << 20
cdef size_t STAGED_DOWNLOAD_BYTES = 1 << 16


@cython.final
cdef class HostElements:
    """The address and layout of a NumPy array's elements, held for as long as this object lives."""

    cdef Py_buffer view
    cdef const int64_t* extents
    cdef const int64_t* steps

    def __cinit__(self, host, bint write):
        PyObject_GetBuffer(host, &self.view, PyBUF_STRIDES | (PyBUF_WRITABLE if write else 0))
        self.extents = <const int64_t*>self.view.shape
        self.steps = <const int64_t*>self.view.strides

    def __dealloc__(self):
        PyBuffer_Release(&self.view)

    cdef bint laid_out_as(self, Strided array) noexcept:
        cdef int axis
        for axis in range(array.rank):
            if array.extents[axis] > 1 and array.steps[axis] != self.steps[axis]:
                return False
        return True


@cython.final
cdef class BufferBytes:
    """The whole buffer of an array on the CPU, as bytes that keep the array alive."""

    cdef Strided array

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(
            view, self, self.array.buffer.pointer, self.array.buffer.nbytes, not self.array.writeable, flags
        )


cdef object view_over(object memory, int64_t offset, Strided array):
    """A NumPy array with `array`'s type and layout, `offset` bytes into `memory`."""
    shape, strides = as_tuple(array.extents, array.rank), as_tuple(array.steps, array.rank)
    return numpy.ndarray(shape, dtype_of(array.code), memory, offset, strides)


cdef object host_view(Strided array):
    """A NumPy view of an array on the CPU, whose buffer the caller has borrowed."""
    if array.count == 0:
        return numpy.empty(as_tuple(array.extents, array.rank), dtype_of(array.code))
    cdef BufferBytes memory = BufferBytes.__new__(BufferBytes)
    memory.array = array
    return view_over(memory, array.offset, array)


cdef int settle(Strided array, bint write) except -1:
    """Finish the work on an array on the CPU, so that the host may use its memory."""
    cdef Stream stream = current_stream(array.buffer.device)
    array.buffer.borrow(stream, write, "read")
    return stream.wait("reading an array")


cpdef object share_with_numpy(Strided array):
    """Export an array on the CPU as a NumPy view."""
    settle(array, True)
    array.buffer.export()
    return host_view(array)


cdef bint is_pinned(object host) except -1:
    while isinstance(host, numpy.ndarray):
        host = host.base
    return isinstance(host, PinnedMemory)


def pinned_bytes(Device device not None, size_t nbytes):
    """Return host memory that `device` copies to and from at full speed, as an object with the buffer protocol."""
    return allocate_pinned(device, nbytes)


cpdef Strided upload(object host, Device device, bint non_blocking=False):
    """Return a new array with the values that a NumPy array has now, and with its order of axes."""
    cdef int axes[MAX_DIMS]
    cdef int code = type_code(host.dtype)
    if not host.dtype.isnative:
        host = host.astype(dtype_of(code))
    cdef HostElements elements = HostElements(host, False)
    cdef int rank = elements.view.ndim
    cdef Strided array = new_array(device, code, rank, elements.extents, stride_order(elements.steps, rank, axes))
    if array.count == 0:
        return array
    if not elements.laid_out_as(array):
        packed = view_over(numpy.empty(array.buffer.nbytes, numpy.uint8), 0, array)
        packed[...] = host
        host, elements = packed, HostElements(packed, False)

    cdef Stream stream = current_stream(device)
    cdef size_t nbytes = array.buffer.nbytes
    cdef char* to = array.buffer.borrow(stream, True, "upload")
    cdef PinnedMemory staging
    if device.is_host or stream.capture is not None:  # either way the values are taken at once
        copy_bytes(stream, to, elements.view.buf, nbytes, HOST_TO_DEVICE, None)
    elif non_blocking and is_pinned(host):
        copy_bytes(stream, to, elements.view.buf, nbytes, HOST_TO_DEVICE, elements)
    elif non_blocking or nbytes <= STAGED_UPLOAD_BYTES:
        staging = allocate_pinned(device, nbytes)
        if nbytes <= STAGED_UPLOAD_BYTES:
            memcpy(staging.pointer, elements.view.buf, nbytes)
        else:
            with nogil:
                memcpy(staging.pointer, elements.view.buf, nbytes)
        copy_bytes(stream, to, staging.pointer, nbytes, HOST_TO_DEVICE, staging)
    else:
        copy_bytes(stream, to, elements.view.buf, nbytes, HOST_TO_DEVICE, elements)
        stream.wait("an upload")
    return array


cdef int read_bytes(Strided array, int64_t offset, size_t nbytes, void* to, object keep) except -1:
    """Copy part of `array`'s buffer to the host, and wait for it. `keep` owns `to`, if that is large."""
    cdef Device device = array.buffer.device
    cdef Stream stream = current_stream(device)
    cdef char* source
    cdef PinnedMemory staging
    if nbytes <= STAGED_DOWNLOAD_BYTES and not device.is_host:
        staging = allocate_pinned(device, nbytes)
        if not fetch_from_origin(array, stream, staging):
            source = array.buffer.borrow(stream, False, "read") + offset
            copy_bytes(stream, staging.pointer, source, nbytes, DEVICE_TO_HOST, staging)
        stream.wait("reading an array")
        memcpy(to, staging.pointer, nbytes)
        return 0
    source = array.buffer.borrow(stream, False, "read") + offset
    stream.wait("reading an array")  # a GPU's copy would wait too, where Ctrl-C cannot end it
    if nbytes > STAGED_DOWNLOAD_BYTES or tracing():
        copy_bytes(stream, to, source, nbytes, DEVICE_TO_HOST, keep)
        return stream.wait("reading an array")
    memcpy(to, source, nbytes)
    return 0


cdef int read_element(Strided array, Constant* value) except -1:
    value.words[0] = value.words[1] = 0
    return read_bytes(array, array.offset, item_size(array.code), value, None)


cdef int64_t span(Strided array, int64_t* lowest) noexcept:
    """The bytes from the start of the lowest element to the end of the highest, and where they begin."""
    cdef int64_t reach, nbytes = item_size(array.code)
    cdef int axis
    lowest[0] = array.offset
    for axis in range(array.rank):
        reach = (array.extents[axis] - 1) * array.steps[axis]
        nbytes += abs(reach)
        lowest[0] += min(reach, 0)
    return nbytes


cdef Strided packed_if_room(Strided array, const int* order):
    """A copy without gaps, or else `array` itself: results can be fetched from a device that is full."""
    cdef Device device = array.buffer.device
    try:
        packed = new_array(device, array.code, array.rank, array.extents, order)
        packed.buffer.allocate(current_stream(device))
    except MemoryError:
        return array
    record_copy(packed, array)
    return packed


cpdef int download_into(Strided array, object out) except -1:
    """Fill a NumPy array of the same shape and any layout. Another dtype is cast unchecked."""
    cdef int axes[MAX_DIMS]
    cdef int64_t lowest
    cdef Device device = array.buffer.device
    if out.shape != as_tuple(array.extents, array.rank):
        raise ValueError(f"out has shape {out.shape}, but the array has shape {as_tuple(array.extents, array.rank)}")
    cdef HostElements elements = HostElements(out, True)
    if array.count == 0:
        return 0
    cdef bint same_type = out.dtype == dtype_of(array.code)
    cdef bint same_layout = is_dense(array) and elements.laid_out_as(array)
    if device.is_host and (array.buffer.escaped or not (same_type and same_layout)):  # if escaped, they may overlap
        settle(array, False)
        numpy.copyto(out, host_view(array), "unsafe")
        return 0

    # Reorder and pack on the device. For a few bytes, fetching the gaps too is quicker than a kernel.
    if not same_layout and <size_t>span(array, &lowest) > STAGED_DOWNLOAD_BYTES:
        array = packed_if_room(array, stride_order(elements.steps, array.rank, axes))
        same_layout = is_dense(array) and elements.laid_out_as(array)
    cdef size_t nbytes = span(array, &lowest)
    if same_type and same_layout:
        return read_bytes(array, lowest, nbytes, elements.view.buf, elements)
    mirror = numpy.empty(nbytes, numpy.uint8)
    elements = HostElements(mirror, True)
    read_bytes(array, lowest, nbytes, elements.view.buf, elements)
    numpy.copyto(out, view_over(mirror, array.offset - lowest, array), "unsafe")
    return 0


cpdef object download(Strided array, object order="K"):
    """Return a new NumPy array, laid out as `array.copy(order)` would be."""
    cdef int axes[MAX_DIMS]
    cdef int64_t steps[MAX_DIMS]
    cdef int64_t step = item_size(array.code)
    cdef int position
    strides = None
    if copy_order(parse_order(order, b"K"), array, axes) != NULL and array.count:
        for position in range(array.rank - 1, -1, -1):
            steps[axes[position]] = step
            step *= array.extents[axes[position]]
        strides = as_tuple(steps, array.rank)
    out = numpy.ndarray(as_tuple(array.extents, array.rank), dtype_of(array.code), None, 0, strides)
    download_into(array, out)
    return out


cdef Strided move_across(Strided array, Device device):
    """Return a copy on another GPU of the same kind."""
    cdef int axes[MAX_DIMS]
    cdef Device home = array.buffer.device
    cdef const int* order = copy_order(b"K", array, axes)
    cdef Strided packed, result = new_array(device, array.code, array.rank, array.extents, order)
    refuse_capture(home, "copying to another device")
    refuse_capture(device, "copying from another device")
    if array.count == 0:
        return result
    if any([array.extents[axis] > 1 and array.steps[axis] != result.steps[axis] for axis in range(array.rank)]):
        packed = packed_if_room(array, order)
        if packed is array:
            return upload(download(array), device, False)
        array = packed
    cdef Stream sender = current_stream(home), receiver = current_stream(device)
    cdef char* to = result.buffer.borrow(receiver, True, "copy between devices")
    cdef char* source = array.buffer.borrow(sender, False, "copy between devices") + array.offset
    copy_across(receiver, to, sender, source, result.buffer.nbytes)
    return result


cpdef Strided move(Strided array, Device device, bint non_blocking=False):
    """Return a copy on another device. Between GPUs of two makers it passes through the host."""
    cdef int axes[MAX_DIMS]
    cdef Strided result
    if array.buffer.device.is_host:
        settle(array, False)
        return upload(host_view(array), device, non_blocking)
    if device.driver is array.buffer.device.driver:
        return move_across(array, device)
    if not device.is_host:
        return upload(download(array), device, non_blocking)
    result = new_array(device, array.code, array.rank, array.extents, copy_order(b"K", array, axes))
    settle(result, True)
    download_into(array, host_view(result))
    return result
