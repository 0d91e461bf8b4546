"""One fold over some axes of an array: its result's shape and layout, and its recording."""

from libc.stdint cimport int64_t, uint64_t

from rocarray._core.strided cimport Strided
from rocarray._core.window.operation cimport Operation

# `axes` has a bit for each folded axis.

cpdef uint64_t folded_axes(Strided array, object axis, bint strict) except? 0
cpdef int64_t folded_count(Strided array, uint64_t axes) noexcept
cpdef Strided new_result(Strided array, uint64_t axes, bint keepdims, int code, bint c_order=*)
cpdef int check_result(Strided array, uint64_t axes, bint keepdims, Strided out) except -1
cpdef Strided fold(Operation operation, Strided array, Strided second, uint64_t axes, double divisor, Strided out)
