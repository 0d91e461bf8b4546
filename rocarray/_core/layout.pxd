"""Shapes, axes and memory order: the rules, with NumPy's errors. Nothing here touches an element."""

from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint64_t

from rocarray._core.strided cimport Strided

# `extents` and `axes` that a function fills have room for MAX_DIMS entries.
# `arrays` are Strided that the caller keeps alive; NULL entries (constants) are passed over.

cdef tuple as_tuple(const int64_t* values, int count)
cdef str shape_text(const int64_t* extents, int rank)  # "(2,3)", as NumPy's messages have it
cdef int parse_shape(object shape, int64_t* extents) except -1  # an integer or a sequence of them; returns the rank
cdef char parse_order(object order, char default) except 0  # b"C", b"F", b"A" or b"K"; None is `default`

cpdef int normalize_axis(object axis, int rank) except -1  # AxisError
cpdef tuple normalize_axes(object axes, int rank)  # one or a sequence, in the order given; ValueError for a repeat
cdef uint64_t axis_mask(object axis, int rank) except? 0  # a reduction's `axis`: None, an integer or a tuple

cdef int broadcast_extents(PyObject** arrays, int count, int64_t* extents) except -1  # returns the rank
cdef bint broadcasts_to(Strided array, int rank, const int64_t* extents) noexcept
cdef bint has_shape(Strided array, int rank, const int64_t* extents) noexcept
cdef bint same_view(Strided first, Strided second) noexcept

cdef bint is_c_contiguous(Strided array) noexcept
cdef bint is_f_contiguous(Strided array) noexcept
cdef bint is_dense(Strided array) noexcept  # contiguous once its axes are put in order

# These two fill `axes` from slowest to fastest and return it, or return NULL for C order: pass that to `new_array`.
# The layout that a ufunc gives its result, of `rank` axes, when its operands are broadcast.
cdef const int* result_order(char order, PyObject** arrays, int count, int rank, int* axes) noexcept
# The layout that `array.copy(order)` and `empty_like` give.
cdef const int* copy_order(char order, Strided array, int* axes) noexcept
cdef const int* stride_order(const int64_t* steps, int rank, int* axes) noexcept  # longest step first; never NULL
