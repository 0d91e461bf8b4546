"""Basic indexing and assignment."""

from rocarray._core.strided cimport Strided


cdef object get_item(Strided array, object key)
cdef int set_item(Strided array, object key, object value) except -1
cdef int assign(Strided target, object value) except -1  # `target[...] = value`
cdef int fill(Strided target, object value) except -1  # the same, for a value that must be one element
cdef object read_item(Strided array, tuple index)  # `array.item(*index)`
cdef object python_value(Strided array)  # of the first element
