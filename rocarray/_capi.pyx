# distutils: extra_compile_args = -Irocarray/include
"""The functions behind include/rocarray.h. Built extensions hold this module's name and its capsule's."""

cimport cython
from cpython.exc cimport PyErr_Fetch, PyErr_Restore
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_New
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from rocarray cimport capi
from rocarray._core cimport dtypes
from rocarray._core.drivers.driver cimport DEVICE_TO_DEVICE, DEVICE_TO_HOST, HOST_TO_DEVICE
from rocarray._core.runtime.buffer cimport Buffer, new_buffer
from rocarray._core.runtime.copying cimport copy_bytes
from rocarray._core.runtime.device cimport Device, as_device, current_device
from rocarray._core.runtime.pinned cimport PinnedMemory, allocate_pinned
from rocarray._core.runtime.stream cimport Stream, current_stream, refuse_capture
from rocarray._core.strided cimport MAX_DIMS, Strided, new_array, new_view
from rocarray._core.subclassing cimport is_sealed, plain
from rocarray.capi cimport RocarrayDevice, RocarrayScope

from rocarray._core.construction import asarray

cdef size_t STAGED_BYTES = 1 << 20  # up to here, a copy through pinned memory costs less than a wait
cdef unsigned long ANYONE = 1  # as `Buffer.borrower`, it keeps the window from moving the buffer to other memory

cdef dict KINDS = {"cpu": capi.ROCARRAY_KIND_CPU, "rocm": capi.ROCARRAY_KIND_ROCM, "cuda": capi.ROCARRAY_KIND_CUDA}
cdef dict CODES = {
    capi.ROCARRAY_BOOL: dtypes.BOOL,
    capi.ROCARRAY_INT8: dtypes.INT8,
    capi.ROCARRAY_UINT8: dtypes.UINT8,
    capi.ROCARRAY_INT16: dtypes.INT16,
    capi.ROCARRAY_UINT16: dtypes.UINT16,
    capi.ROCARRAY_INT32: dtypes.INT32,
    capi.ROCARRAY_UINT32: dtypes.UINT32,
    capi.ROCARRAY_INT64: dtypes.INT64,
    capi.ROCARRAY_UINT64: dtypes.UINT64,
    capi.ROCARRAY_FLOAT16: dtypes.FLOAT16,
    capi.ROCARRAY_BFLOAT16: dtypes.BFLOAT16,
    capi.ROCARRAY_FLOAT32: dtypes.FLOAT32,
    capi.ROCARRAY_FLOAT64: dtypes.FLOAT64,
    capi.ROCARRAY_COMPLEX64: dtypes.COMPLEX64,
    capi.ROCARRAY_COMPLEX128: dtypes.COMPLEX128,
}
cdef dict PUBLIC_DTYPES = {code: number for number, code in CODES.items()}


@cython.final
@cython.no_gc
cdef class Scope:
    cdef Stream stream
    cdef list held


cdef Device to_device(RocarrayDevice* device):
    return current_device() if device == NULL else <Device><void*>device


cdef Strided to_array(str caller, value):
    if not isinstance(value, Strided):
        raise TypeError(f"{caller}: expected a rocarray array, not {type(value).__module__}.{type(value).__name__}")
    return plain(<Strided>value) if is_sealed(<Strided>value) else <Strided>value


cdef int to_code(str caller, int dtype) except -1:
    if dtype not in CODES:
        raise ValueError(f"{caller}: {dtype} is none of the dtypes in rocarray.h")
    cdef int code = CODES[dtype]
    dtypes.dtype_of(code)  # bfloat16 needs an extra
    return code


cdef Scope to_scope(str caller, RocarrayScope* scope):
    if scope == NULL:
        raise ValueError(f"{caller}: the scope is NULL")
    return <Scope><void*>scope


cdef RocarrayDevice* find_device(const char* name) except NULL:
    device = as_device(None if name == NULL else name.decode("utf-8", "replace"))
    return <RocarrayDevice*><void*>device


cdef int device_kind(RocarrayDevice* device) except -1:
    return KINDS[to_device(device).kind]


cdef int device_index(RocarrayDevice* device) except -1:
    return to_device(device).index


cdef int is_array(value) noexcept:
    return isinstance(value, Strided)


cdef object empty(int ndim, const int64_t* shape, int dtype, RocarrayDevice* device):
    if not 0 <= ndim <= MAX_DIMS:
        raise ValueError(f"empty: ndim must be from 0 to {MAX_DIMS}, not {ndim}")
    if ndim and shape == NULL:
        raise ValueError("empty: the shape is NULL")
    cdef Strided array = new_array(to_device(device), to_code("empty", dtype), ndim, shape, NULL)
    array.buffer.allocate(current_stream(array.buffer.device))
    return array


cdef object as_contiguous(value, int dtype):
    return asarray(value, dtypes.dtype_of(to_code("as_contiguous", dtype)), "C")


cdef RocarrayDevice* array_device(array) except NULL:
    device = to_array("array_device", array).buffer.device
    return <RocarrayDevice*><void*>device


cdef int array_dtype(array) except -1:
    return PUBLIC_DTYPES[to_array("array_dtype", array).code]


cdef int64_t array_size(array) except -1:
    return to_array("array_size", array).count


cdef int array_layout(value, int capacity, int64_t* shape, int64_t* strides) except -1:
    cdef Strided array = to_array("array_layout", value)
    if array.rank > capacity and (shape != NULL or strides != NULL):
        raise ValueError(f"array_layout: expected an array with ndim <= {capacity}, but it has {array.rank}")
    if shape != NULL:
        memcpy(shape, array.extents, array.rank * sizeof(int64_t))
    if strides != NULL:
        memcpy(strides, array.steps, array.rank * sizeof(int64_t))
    return array.rank


cdef RocarrayScope* begin(RocarrayDevice* device) except NULL:
    cdef Device chosen = to_device(device)
    refuse_capture(chosen, "an extension's work")
    cdef Scope scope = Scope.__new__(Scope)
    scope.stream, scope.held = current_stream(chosen), []
    Py_INCREF(scope)
    return <RocarrayScope*><void*>scope


cdef int borrow(RocarrayScope* handle, value, int access, void** data) except -1:
    cdef Scope scope = to_scope("borrow", handle)
    cdef Strided array = to_array("borrow", value)
    cdef bint write = access == capi.ROCARRAY_READ_WRITE
    if not write and access != capi.ROCARRAY_READ:
        raise ValueError(f"borrow: the access must be ROCARRAY_READ or ROCARRAY_READ_WRITE, not {access}")
    if write and not array.writeable:
        raise ValueError(f"borrow: the {'scalar' if array.is_scalar else 'array'} is read-only; pass a writeable copy")
    # The array itself may be given other memory, by `resize` for one. A view of our own cannot.
    cdef Strided view = new_view(array, array.code, array.rank, array.extents, array.steps, array.offset)
    scope.held.append(view)
    data[0] = view.buffer.borrow(scope.stream, write, "extension") + view.offset
    view.buffer.borrower = ANYONE  # the extension may call Python code before it uses the address
    return 0


cdef int scratch(RocarrayScope* handle, size_t nbytes, void** data) except -1:
    cdef Scope scope = to_scope("scratch", handle)
    cdef Buffer buffer = new_buffer(scope.stream.device, nbytes)
    scope.held.append(buffer)
    data[0] = buffer.borrow(scope.stream, True, "extension")
    return 0


cdef int native_stream(RocarrayScope* scope, void** handle) except -1:
    cdef Stream stream = to_scope("stream", scope).stream
    stream.device.driver.select(stream.device.index)
    handle[0] = stream.handle
    return 0


cdef int copy(RocarrayScope* scope, void* to, const void* source, size_t nbytes, int direction) except -1:
    cdef Stream stream = to_scope("copy", scope).stream
    cdef PinnedMemory staging
    if nbytes and (to == NULL or source == NULL):
        raise ValueError(f"copy: the {'destination' if to == NULL else 'source'} is NULL")
    if direction == capi.ROCARRAY_DEVICE_TO_DEVICE:
        return copy_bytes(stream, to, source, nbytes, DEVICE_TO_DEVICE, None)
    if direction == capi.ROCARRAY_DEVICE_TO_HOST:
        copy_bytes(stream, to, source, nbytes, DEVICE_TO_HOST, None)
    elif direction != capi.ROCARRAY_HOST_TO_DEVICE:
        raise ValueError(f"copy: {direction} is none of the directions in rocarray.h")
    elif 0 < nbytes <= STAGED_BYTES and not stream.device.is_host:
        staging = allocate_pinned(stream.device, nbytes)
        return copy_bytes(stream, to, memcpy(staging.pointer, source, nbytes), nbytes, HOST_TO_DEVICE, staging)
    else:
        copy_bytes(stream, to, source, nbytes, HOST_TO_DEVICE, None)
    return stream.wait("an extension's copy")


cdef int wait(RocarrayScope* scope) except -1:
    to_scope("wait", scope).stream.synchronize()
    return 0


cdef void end(RocarrayScope* scope) noexcept:
    cdef PyObject* kind
    cdef PyObject* error
    cdef PyObject* traceback
    if scope != NULL:
        PyErr_Fetch(&kind, &error, &traceback)
        Py_XDECREF(<PyObject*>scope)
        PyErr_Restore(kind, error, traceback)


cdef capi.RocarrayAPI api
api.version = capi.ROCARRAY_API_VERSION
api.find_device, api.device_kind, api.device_index = find_device, device_kind, device_index
api.is_array, api.empty, api.as_contiguous = is_array, empty, as_contiguous
api.array_device, api.array_dtype = array_device, array_dtype
api.array_size, api.array_layout = array_size, array_layout
api.begin, api.borrow, api.scratch, api.stream = begin, borrow, scratch, native_stream
api.copy, api.wait, api.end = copy, wait, end

table = PyCapsule_New(&api, b"rocarray._capi.table", NULL)
