"""The data of an array, without its methods: a typed, strided view of a buffer."""

cimport cython
from libc.stdint cimport int64_t

from rocarray._core.runtime.buffer cimport Buffer
from rocarray._core.runtime.device cimport Device

cdef enum:
    MAX_DIMS = 64
    INLINE_DIMS = 4


@cython.no_gc
cdef class Strided:
    cdef Buffer buffer  # counts this array in `buffer.arrays` for as long as it lives
    cdef int64_t offset  # in bytes, as are the steps; both are multiples of the type's alignment
    cdef int64_t count  # of elements
    cdef int code
    cdef int rank
    cdef int64_t* extents
    cdef int64_t* steps
    cdef bint writeable
    cdef bint is_scalar  # a 0-d array that stands for a NumPy scalar
    cdef bint is_element  # a scalar that was copied out of an array, which a write to it would not reach
    cdef Strided owner  # `ndarray.base`
    cdef int64_t inline_layout[2 * INLINE_DIMS]
    cdef object __weakref__


# These make instances of `ndarray`, the subclass that registers itself here.

# A dense array on a new, unallocated buffer. `order` lists the axes from slowest to fastest; NULL is C order.
# Refuses negative extents and sizes that overflow.
cdef Strided new_array(Device device, int code, int rank, const int64_t* extents, const int* order)
# Another view of `source`'s buffer, as writeable as `source`. `offset` is from the buffer's start.
cdef Strided new_view(Strided source, int code, int rank, const int64_t* extents, const int64_t* steps, int64_t offset)
# A read-only int64 operand that takes no memory: element i has the value start + sum(i * steps).
# It is for recording only, and never reaches a user.
cpdef Strided positions(Device device, tuple shape, tuple steps, int64_t start=*)
# Give `array`, fresh from `__new__`, a place in `buffer`. `new_array` and `new_view` do this themselves.
cdef int attach(
    Strided array, Buffer buffer, int code, int rank, const int64_t* extents, const int64_t* steps, int64_t offset
) except -1
cdef int register_array_type(type array_type) except -1


cdef inline Strided as_scalar(Strided array):
    # Make a new 0-d array stand for a NumPy scalar. Do this after recording the work that fills it.
    array.is_scalar = True
    array.writeable = False
    return array
