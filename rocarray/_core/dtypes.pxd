"""The element types that devices hold, as small integer codes."""

from libc.stdint cimport int64_t

cdef enum:  # in the order of codegen.types.TYPE_CHARS
    BOOL, INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64
    FLOAT16, BFLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128
    TYPE_COUNT

cdef struct Constant:
    # One element of any type, in its memory format from the first byte on; the remaining bytes are zero.
    int64_t words[2]


cdef inline int item_size(int code) noexcept nogil:
    return (<const char*>b"\x01\x01\x01\x02\x02\x04\x04\x08\x08\x02\x02\x04\x08\x08\x10")[code]


cdef inline bint is_integer(int code) noexcept nogil:
    return INT8 <= code <= UINT64


cdef inline bint is_complex(int code) noexcept nogil:
    return code >= COMPLEX64


cdef inline int alignment(int code) noexcept nogil:
    return item_size(code) // 2 if is_complex(code) else item_size(code)


cpdef int type_code(object dtype) except -1  # of anything that numpy.dtype takes; TypeError names what is unsupported
cdef object dtype_of(int code)  # for BFLOAT16 it imports ml_dtypes, or raises TypeError
# Convert a Python or NumPy scalar as `numpy.asarray(value, dtype)` would, with the same errors.
cdef int to_constant(object value, int code, Constant* constant) except -1
cdef object from_constant(const Constant* constant, int code)  # a Python bool, int, float or complex
cdef int scalar_code(object value) noexcept  # of a NumPy scalar of a supported type; -1 for anything else
cdef int promote(int first, int second) noexcept  # numpy.promote_types
