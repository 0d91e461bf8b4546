"""The element types that devices hold, as small integer codes."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport PyObject
from libc.float cimport FLT_MAX
from libc.math cimport fabs
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

import importlib

import numpy

from rocarray._core.codegen.types import NUMPY_CHARS, TYPE_CHARS


cdef extern from "Python.h":
    double PyFloat_Unpack2(const char* bytes, int little_endian) except? -1
    PyObject* PyDict_GetItem(object mapping, object key)  # NULL, with no exception, for a key that cannot be hashed


cdef object NOT_LOADED = object()  # bfloat16 comes from ml_dtypes, which is imported when that type is first met
cdef list DTYPES = [numpy.dtype(character) if character in NUMPY_CHARS else NOT_LOADED for character in TYPE_CHARS]
cdef dict NUMPY_DTYPES = {code: dtype for code, dtype in enumerate(DTYPES) if dtype is not NOT_LOADED}
cdef dict CODES_BY_KIND = {(dtype.kind, dtype.itemsize): code for code, dtype in NUMPY_DTYPES.items()}
cdef dict CODES_BY_SCALAR_TYPE = {
    dtype.type: CODES_BY_KIND[dtype.kind, dtype.itemsize] for dtype in map(numpy.dtype, NUMPY_CHARS + "qQ")
}
# The usual spellings, which then need no call to `numpy.dtype`.
cdef dict CODES_BY_NAME = {None: FLOAT64, bool: BOOL, int: INT64, float: FLOAT64, complex: COMPLEX128}
CODES_BY_NAME.update(CODES_BY_SCALAR_TYPE)
CODES_BY_NAME.update({dtype.name: code for code, dtype in NUMPY_DTYPES.items()})

cdef dict UNSUPPORTED_KINDS = {
    "S": "strings",
    "U": "strings",
    "T": "strings",
    "O": "Python objects",
    "M": "dates and times",
    "m": "time differences",
    "V": "records or raw bytes",
    "f": "extended precision",
    "c": "extended precision",
}

cdef signed char PROMOTIONS[<int>TYPE_COUNT][<int>TYPE_COUNT]


cdef int tabulate_promotions() except -1:
    cdef int first, second
    for first in NUMPY_DTYPES:
        for second in NUMPY_DTYPES:
            PROMOTIONS[first][second] = type_code(numpy.promote_types(DTYPES[first], DTYPES[second]))
    return 0


tabulate_promotions()


cdef int load_bfloat16() except -1:
    cdef int other
    try:
        dtype = numpy.dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError as error:
        raise TypeError("bfloat16 needs the package ml_dtypes: run `pip install rocarray[bfloat16]`") from error
    # Older releases of ml_dtypes leave `promote_types` undefined for pairs that they do add.
    for other in NUMPY_DTYPES:
        common = numpy.add.resolve_dtypes((dtype, DTYPES[other], None))[2]
        PROMOTIONS[<int>BFLOAT16][other] = BFLOAT16 if common == dtype else type_code(common)
        PROMOTIONS[other][<int>BFLOAT16] = PROMOTIONS[<int>BFLOAT16][other]
    PROMOTIONS[<int>BFLOAT16][<int>BFLOAT16] = BFLOAT16
    DTYPES[BFLOAT16] = dtype
    CODES_BY_SCALAR_TYPE[dtype.type] = BFLOAT16
    CODES_BY_NAME.update(dict.fromkeys((dtype.type, dtype.name, dtype.char), BFLOAT16))
    return 0


def is_bfloat16(dtype):
    """Return whether a NumPy dtype is the bfloat16 of ml_dtypes."""
    return dtype.char == "E" and dtype.type.__name__ == "bfloat16"


def dtype_kind(dtype):
    """Return `dtype.kind`, but "f" for bfloat16, which NumPy files under "V" with records and raw bytes."""
    kind = dtype.kind
    return "f" if kind == "V" and is_bfloat16(dtype) else kind


def device_dtype(dtype):
    """Return the dtype that a device holds for `dtype`. Unlike `numpy.dtype`, it takes every type's character."""
    return dtype_of(type_code(dtype))


cpdef int type_code(object dtype) except -1:
    """Return the code of anything that `numpy.dtype` takes. Byte order is ignored: devices hold their own."""
    cdef int code
    for code in range(TYPE_COUNT):
        if dtype is DTYPES[code]:
            return code
    cdef PyObject* known = PyDict_GetItem(CODES_BY_NAME, dtype)
    if known != NULL:
        return <object>known
    dtype = dtype_of(BFLOAT16) if isinstance(dtype, str) and dtype in ("bfloat16", "E") else numpy.dtype(dtype)
    if is_bfloat16(dtype):
        dtype_of(BFLOAT16)
        return BFLOAT16
    found = CODES_BY_KIND.get((dtype.kind, dtype.itemsize))
    if found is None or dtype.names is not None or not issubclass(dtype.type, (numpy.number, numpy.bool)):
        raise TypeError(
            f"dtype {dtype} is not supported: a device cannot hold {UNSUPPORTED_KINDS.get(dtype.kind, 'this type')}. "
            "Use bool, an integer type, float16, bfloat16, float32, float64, complex64 or complex128, "
            "or keep this data in NumPy."
        )
    return found


def type_char(dtype):
    """Return the character that stands for a dtype in the descriptions of kernels."""
    return TYPE_CHARS[type_code(dtype)]


cdef object dtype_of(int code):
    if DTYPES[code] is NOT_LOADED:
        load_bfloat16()
    return DTYPES[code]


cdef int scalar_code(object value) noexcept:
    cdef PyObject* known = PyDict_GetItem(CODES_BY_SCALAR_TYPE, type(value))
    return -1 if known == NULL else <int><object>known


cdef int promote(int first, int second) noexcept:
    return PROMOTIONS[first][second]


cdef inline bint store_real(double value, int code, Constant* constant) noexcept:
    """Store a number in a float or complex type, unless NumPy must round it or warn of an overflow."""
    cdef float single
    if code == FLOAT64 or code == COMPLEX128:
        memcpy(constant, &value, sizeof(value))
        return True
    if (code == FLOAT32 or code == COMPLEX64) and fabs(value) <= FLT_MAX:
        single = <float>value
        memcpy(constant, &single, sizeof(single))
        return True
    return False


cdef inline bint store_integer(int64_t value, int code, Constant* constant) noexcept:
    """Store an integer, unless it is out of the type's range."""
    cdef int spare = 64 - 8 * item_size(code)
    cdef uint64_t bits
    if code == BOOL:
        constant.words[0] = value != 0
        return True
    if code >= FLOAT16:
        return -(1LL << 53) <= value <= 1LL << 53 and store_real(<double>value, code, constant)
    bits = <uint64_t>value << spare
    if code == INT8 or code == INT16 or code == INT32 or code == INT64:
        if <int64_t>bits >> spare != value:
            return False
    elif value < 0 or bits >> spare != <uint64_t>value:
        return False
    constant.words[0] = <int64_t>(bits >> spare)
    return True


cdef int to_constant(object value, int code, Constant* constant) except -1:
    cdef int overflow = 0
    cdef int64_t integer
    cdef Py_buffer view
    constant.words[0] = constant.words[1] = 0
    if isinstance(value, float):  # numpy.float64 is one too
        if store_real(PyFloat_AS_DOUBLE(value), code, constant):
            return 0
    elif isinstance(value, int):
        integer = PyLong_AsLongLongAndOverflow(value, &overflow)
        if not overflow and store_integer(integer, code, constant):
            return 0
    if scalar_code(value) != code:
        value = numpy.asarray(value, dtype_of(code))
        if value.ndim:
            raise ValueError("setting an array element with a sequence.")
    PyObject_GetBuffer(value, &view, PyBUF_SIMPLE)
    memcpy(constant, view.buf, item_size(code))
    PyBuffer_Release(&view)
    return 0


cdef object from_constant(const Constant* constant, int code):
    cdef float singles[2]
    cdef double doubles[2]
    cdef int64_t word = constant.words[0]
    cdef uint32_t widened = <uint32_t>word << 16
    if code == BFLOAT16:
        memcpy(singles, &widened, sizeof(widened))
        return singles[0]
    if code == FLOAT32 or code == COMPLEX64:
        memcpy(singles, constant, sizeof(singles))
        return singles[0] if code == FLOAT32 else complex(singles[0], singles[1])
    if code == FLOAT64 or code == COMPLEX128:
        memcpy(doubles, constant, sizeof(doubles))
        return doubles[0] if code == FLOAT64 else complex(doubles[0], doubles[1])
    if code == FLOAT16:
        return PyFloat_Unpack2(<const char*>constant, True)
    if code == BOOL:
        return <uint8_t>word != 0
    if code == INT8:
        return <int8_t>word
    if code == INT16:
        return <int16_t>word
    if code == INT32:
        return <int32_t>word
    if code == INT64:
        return word
    return <uint64_t>word
