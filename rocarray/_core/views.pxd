"""Other views of the same elements, and copies in a chosen layout."""

from libc.stdint cimport int64_t

from rocarray._core.strided cimport Strided


# `new_view` for a view that a user will hold. A scalar has no views: it gives a scalar, or a copy if `rank` is not 0.
cdef Strided user_view(Strided array, int code, int rank, const int64_t* extents, const int64_t* steps, int64_t offset)

cpdef Strided broadcast_to(Strided array, object shape)  # read-only
cpdef Strided transpose(Strided array, object axes=*)
cpdef Strided swap_axes(Strided array, object first, object second)
cpdef Strided squeeze(Strided array, object axis=*)
cpdef Strided expand_dims(Strided array, object axis)
cpdef Strided complex_part(Strided array, bint imaginary)  # `array` is complex
cpdef Strided reinterpret(Strided array, int code)  # `ndarray.view(dtype)`
# Any view: `offset` is in bytes from `array`'s first element. The caller answers for staying inside the buffer.
cpdef Strided restride(Strided array, tuple shape, tuple strides, int64_t offset=*)

cpdef Strided reshape(Strided array, object shape, object order=*, object copy=*)  # copies only if it must
cpdef Strided ravel(Strided array, object order=*, bint copy=*)  # contiguous; copies only if it must

cdef Strided new_like(Strided array, int code, char order)  # unallocated
cdef Strided copy_as(Strided array, int code, char order)  # recorded, cast unchecked, and never a scalar
cdef int warn_of_lost_imaginary(int source, int target) except -1  # NumPy's ComplexWarning, if this cast deserves it
