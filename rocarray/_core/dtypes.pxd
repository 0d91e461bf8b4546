"""The element types that devices hold, as small integer codes."""

from libc.stdint cimport int64_t

cdef enum:  # in the order of codegen.types.TYPE_CHARS
    BOOL, INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64
    FLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128
    TYPE_COUNT

cdef struct Constant:
    # One element of any type, in its memory format from the first byte on; the remaining bytes are zero.
    int64_t words[2]


cdef inline int item_size(int code) noexcept nogil:
    return (<const char*>b"\x01\x01\x01\x02\x02\x04\x04\x08\x08\x02\x04\x08\x08\x10")[code]


cpdef int type_code(object dtype) except -1  # of anything that numpy.dtype takes; TypeError names what is unsupported
cdef object dtype_of(int code)
# Convert a Python or NumPy scalar as `numpy.asarray(value, dtype)` would, with the same errors.
cdef int to_constant(object value, int code, Constant* constant) except -1
