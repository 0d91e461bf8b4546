"""Instances of subclasses of `ndarray`. Nothing beneath its methods sees one: each is traded for a plain view."""

from cpython.object cimport Py_TYPE, PyTypeObject

from rocarray._core.strided cimport Strided


cdef inline bint is_plain(Strided array) noexcept:
    return Py_TYPE(array).tp_base == <PyTypeObject*>Strided


cdef inline bint is_derived(object value) noexcept:
    return Py_TYPE(value).tp_base != <PyTypeObject*>Strided and isinstance(value, Strided)


cdef bint is_tensor(object value) noexcept  # whether it is an `nn.Tensor`
cdef Strided unplaced(type kind)  # an instance of a subclass, for `attach` to complete
# The array itself if it is an `ndarray` or a tensor whose gradient is being recorded, or else a view that is plain.
cpdef Strided plain(Strided array)
# An instance of a subclass that takes the place of the new array `array`. Its `__array_finalize__` is given `parent`.
cpdef Strided as_type(Strided array, type kind, object parent)
cpdef object as_type_of(object result, object parent)
cdef int finalize(Strided instance, object parent) except -1  # calls `__array_finalize__`


cdef inline bint is_sealed(Strided array) noexcept:
    # A tensor that requires a gradient has a buffer that fails on any use. An operation that has a derivative passes
    # such a tensor to ROUTINES["tensor.<operation>"]. The others need do nothing, and raise.
    return array.buffer.failure is not None and is_tensor(array)


cdef inline object like(Strided parent, object result):
    # A view or copy of `parent` gets its type, unless it is a scalar.
    return result if is_plain(parent) else as_type_of(result, parent)
