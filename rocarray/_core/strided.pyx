"""The data of an array, without its methods: a typed, strided view of a buffer."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject, PyTypeObject

from rocarray._core.dtypes cimport INT64, item_size
from rocarray._core.runtime.buffer cimport new_buffer


cdef extern from *:
    bint multiply_overflows "__builtin_mul_overflow"(int64_t first, int64_t second, int64_t* product) noexcept


# `ndarray` adds no field, so it shares this free list. Arrays refer only to their buffer and their base, which
# cannot lead back to them: the cycle collector need not know them. A Python subclass is collected as usual.
@cython.no_gc
@cython.freelist(256)
cdef class Strided:
    """A typed, strided view of a buffer: all that the layers beneath `ndarray` know of an array."""

    def __dealloc__(self):
        detach(self)


cdef inline void detach(Strided array) noexcept:
    if array.buffer is not None:
        array.buffer.arrays -= 1
    if array.rank > INLINE_DIMS:
        PyMem_Free(array.extents)


cdef type ARRAY_TYPE = Strided
cdef tuple NO_ARGUMENTS = ()


cdef int register_array_type(type array_type) except -1:
    global ARRAY_TYPE
    ARRAY_TYPE = array_type
    return 0


cdef inline Strided blank_array():
    # `ndarray.__new__` is the public constructor, which parses arguments and allocates.
    return <Strided>(<PyTypeObject*>Strided).tp_new(ARRAY_TYPE, <PyObject*>NO_ARGUMENTS, NULL)


cdef inline int reserve_axes(Strided array, int rank) except -1:
    """Make room for a layout. If that succeeds, the array has left the place that it had before, if any."""
    cdef int64_t* layout = array.inline_layout
    if rank > MAX_DIMS:
        raise ValueError(f"maximum supported dimension for an ndarray is currently {MAX_DIMS}, found {rank}")
    if rank > INLINE_DIMS:
        layout = <int64_t*>PyMem_Malloc(2 * rank * sizeof(int64_t))
        if layout == NULL:
            raise MemoryError
    detach(array)
    array.extents, array.steps, array.rank = layout, layout + rank, rank
    return 0


cdef inline int64_t count_elements(int code, int rank, const int64_t* extents) except -1:
    """Refuse a shape whose bytes cannot be counted. As in NumPy, an extent of 0 does not excuse the others."""
    cdef int64_t count = 1, nbytes = item_size(code)
    cdef int axis
    for axis in range(rank):
        if extents[axis] < 0:
            raise ValueError("negative dimensions are not allowed")
        if extents[axis] and multiply_overflows(nbytes, extents[axis], &nbytes):
            raise ValueError(
                "array is too big; `arr.size * arr.dtype.itemsize` is larger than the maximum possible size."
            )
        count *= extents[axis]
    return count


cdef int attach(
    Strided array, Buffer buffer, int code, int rank, const int64_t* extents, const int64_t* steps, int64_t offset
) except -1:
    """An array that already has a place moves: that is how `array.shape = ...` works."""
    cdef int axis
    array.count = count_elements(code, rank, extents)
    reserve_axes(array, rank)
    for axis in range(rank):
        array.extents[axis] = extents[axis]
        array.steps[axis] = steps[axis]
    array.code = code
    array.offset = offset
    array.writeable = True
    array.buffer = buffer
    buffer.arrays += 1
    return 0


cdef Strided new_array(Device device, int code, int rank, const int64_t* extents, const int* order):
    cdef int64_t count = count_elements(code, rank, extents)
    cdef int64_t step = item_size(code) if count else 0
    cdef int position, axis
    cdef Strided array = blank_array()
    reserve_axes(array, rank)
    for position in range(rank - 1, -1, -1):
        axis = position if order == NULL else order[position]
        array.extents[axis] = extents[axis]
        array.steps[axis] = step
        step *= extents[axis]
    array.count = count
    array.code = code
    array.writeable = True
    array.buffer = new_buffer(device, count * item_size(code))
    array.buffer.arrays += 1
    return array


cdef Strided new_view(Strided source, int code, int rank, const int64_t* extents, const int64_t* steps, int64_t offset):
    cdef Strided view = blank_array()
    attach(view, source.buffer, code, rank, extents, steps, offset)
    view.writeable = source.writeable
    view.owner = source if source.owner is None else source.owner
    return view


cpdef Strided positions(Device device, tuple shape, tuple steps, int64_t start=0):
    """Return an int64 operand that takes no memory: element i has the value start + sum(i * steps)."""
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t increments[MAX_DIMS]
    cdef int axis, rank = len(shape)
    if rank > MAX_DIMS:
        raise ValueError(f"maximum supported dimension for an ndarray is currently {MAX_DIMS}, found {rank}")
    for axis in range(rank):
        extents[axis] = shape[axis]
        increments[axis] = steps[axis]
    cdef Buffer buffer = new_buffer(device, 0)
    buffer.counts = True
    cdef Strided array = blank_array()
    attach(array, buffer, INT64, rank, extents, increments, start)
    array.writeable = False
    return array
