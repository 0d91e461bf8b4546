"""Element types and constants, which are NumPy's own, and the functions about types, which also take our arrays."""

import builtins
import importlib
from typing import Any

import numpy
from numpy import (
    False_,
    True_,
    bool,
    bool_,
    byte,
    bytes_,
    cdouble,
    clongdouble,
    complex64,
    complex128,
    complexfloating,
    csingle,
    datetime64,
    double,
    dtype,
    dtypes,
    e,
    euler_gamma,
    exceptions,
    float16,
    float32,
    float64,
    floating,
    generic,
    get_printoptions,
    half,
    index_exp,
    inexact,
    inf,
    int8,
    int16,
    int32,
    int64,
    int_,
    intc,
    integer,
    intp,
    isdtype,
    issubdtype,
    little_endian,
    long,
    longdouble,
    longlong,
    nan,
    ndindex,
    newaxis,
    number,
    object_,
    pi,
    printoptions,
    promote_types,
    s_,
    set_printoptions,
    short,
    signedinteger,
    single,
    str_,
    timedelta64,
    ubyte,
    uint,
    uint8,
    uint16,
    uint32,
    uint64,
    uintc,
    uintp,
    ulong,
    ulonglong,
    unsignedinteger,
    ushort,
    void,
)

from rocarray._core.conversion import as_operand, find_device
from rocarray._core.dtypes import device_dtype
from rocarray._core.ndarray import ndarray
from rocarray._routines.arguments import adopted

__all__ = [
    "False_",
    "True_",
    "bool",
    "bool_",
    "byte",
    "bytes_",
    "can_cast",
    "cdouble",
    "clongdouble",
    "complex64",
    "complex128",
    "complexfloating",
    "csingle",
    "datetime64",
    "double",
    "dtype",
    "dtypes",
    "e",
    "euler_gamma",
    "exceptions",
    "finfo",
    "float16",
    "float32",
    "float64",
    "floating",
    "generic",
    "get_printoptions",
    "half",
    "iinfo",
    "index_exp",
    "inexact",
    "inf",
    "int8",
    "int16",
    "int32",
    "int64",
    "int_",
    "intc",
    "integer",
    "intp",
    "iscomplexobj",
    "isdtype",
    "isrealobj",
    "issubdtype",
    "little_endian",
    "long",
    "longdouble",
    "longlong",
    "nan",
    "ndindex",
    "newaxis",
    "number",
    "object_",
    "pi",
    "printoptions",
    "promote_types",
    "result_type",
    "s_",
    "set_printoptions",
    "short",
    "signedinteger",
    "single",
    "str_",
    "timedelta64",
    "ubyte",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintc",
    "uintp",
    "ulong",
    "ulonglong",
    "unsignedinteger",
    "ushort",
    "void",
]


def _type_of(value: Any) -> Any:
    return value.dtype if isinstance(value, ndarray | numpy.ndarray) else value


def result_type(*arrays_and_dtypes: Any) -> numpy.dtype:
    """Return the type that an operation on the arguments would give. Python's numbers adapt to the others."""
    return numpy.result_type(*map(_type_of, arrays_and_dtypes))


def can_cast(from_: Any, to: Any, casting: Any = "safe") -> builtins.bool:
    """Return whether the casting rule allows a cast from one type, or an array's, to another."""
    return numpy.can_cast(_type_of(from_), to, casting)


def finfo(dtype: Any) -> numpy.finfo:
    """Return the limits of a floating-point type, or of an array's."""
    given = _type_of(dtype)
    names = (given, getattr(given, "__name__", None), getattr(given, "name", None))
    if any(isinstance(name, str) and name == "bfloat16" for name in names):  # NumPy knows it only from some releases on
        given = device_dtype(given)
        return importlib.import_module("ml_dtypes").finfo(given)
    return numpy.finfo(given)


def iinfo(int_type: Any) -> numpy.iinfo:
    """Return the limits of an integer type, or of an array's."""
    return numpy.iinfo(_type_of(int_type))


def iscomplexobj(x: Any) -> builtins.bool:
    """Return whether the type of the elements is complex."""
    x = adopted(x)
    return numpy.iscomplexobj(x) if find_device(x) is None else as_operand(x).dtype.kind == "c"


def isrealobj(x: Any) -> builtins.bool:
    """Return whether the type of the elements is not complex."""
    return not iscomplexobj(x)
