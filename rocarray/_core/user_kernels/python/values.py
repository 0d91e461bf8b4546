"""What a Python expression stands for while its function is translated."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy

from rocarray._core.codegen.types import COMPLEX, FLOATS, INTEGERS
from rocarray._core.dtypes import device_dtype, type_char
from rocarray._core.publishing import Transient

PYTHON_CHARS: dict[type, str] = {bool: "?", int: "l", float: "d", complex: "D"}
PYTHON_TYPES = {char: kind for kind, char in PYTHON_CHARS.items()}


@dataclass(frozen=True, eq=False)
class Constant:
    """An object that is known before the code runs."""

    value: Any


@dataclass(frozen=True)
class Number:
    """A number that only the running code knows."""

    code: str  # a C++ variable or literal
    char: str
    weak: bool = False  # it is one of Python's numbers, not one of NumPy's
    mixed: bool = False  # in Python its type would depend on the path taken
    maybe_int: bool = False  # it is held as a float, and on some paths Python has an int
    small: bool = False  # it is one of several constants that fit every integer type


@dataclass(frozen=True)
class Tuple:
    items: tuple["Value", ...]


@dataclass(frozen=True)
class Array:
    pointer: str  # a C++ variable of the type u8*
    char: str
    shape: tuple["Value", ...]
    strides: tuple["Value", ...]
    sources: frozenset[int] = frozenset()  # the kernel's arguments that it may be a view of
    writeable: bool = True


@dataclass(frozen=True)
class Unusable:
    """What paths that disagree have left behind. That is an error only if it is used."""

    reason: str


Value = Constant | Number | Tuple | Array | Unusable


class Intrinsic(Transient):
    """A function that only translated code can call. `translate` takes the Writer, then the arguments' values."""

    def __init__(self, translate: Callable[..., Value | None], name: str = "", doc: str = "") -> None:
        self._translate = translate
        self.__name__ = name or translate.__name__
        self.__doc__ = doc or translate.__doc__

    def __repr__(self) -> str:
        return f"<device function {self.__name__}>"

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        raise RuntimeError(f"{self.__name__} can be called only by a kernel, on a device")


class Register(Intrinsic):
    """An intrinsic that is read like a variable, without a call."""


def lift(value: object) -> Value:
    return Tuple(tuple(map(lift, value))) if type(value) is tuple else Constant(value)


def is_known(value: Value) -> bool:
    return all(map(is_known, value.items)) if isinstance(value, Tuple) else isinstance(value, Constant)


def known(value: Value, what: str) -> Any:
    """The Python object for a value that must be known before the code runs."""
    if isinstance(value, Tuple):
        return tuple(known(item, what) for item in value.items)
    if not isinstance(value, Constant):
        raise TypeError(f"{what} must be a constant, and this is {describe(value)} that is known only as the code runs")
    return value.value


def scalar_type(value: object) -> Number | None:
    """The type of a Python or NumPy number, as a Number without code."""
    if isinstance(value, numpy.generic):
        try:
            return Number("", type_char(value.dtype))
        except TypeError:
            return None
    return next((Number("", char, True) for kind, char in PYTHON_CHARS.items() if isinstance(value, kind)), None)


def is_number(value: Value) -> bool:
    return isinstance(value, Number) or (isinstance(value, Constant) and scalar_type(value.value) is not None)


def type_of(value: Value) -> Number:
    """The type of a value that must be a number."""
    found = scalar_type(value.value) if isinstance(value, Constant) else value
    if isinstance(found, Number):
        return found
    advice = ""
    if isinstance(value, Array):
        advice = ". A kernel works on one element at a time: index the array"
    elif isinstance(value, Constant) and hasattr(value.value, "__array__"):
        advice = ". An array must be passed as an argument"
    raise TypeError(f"a number is needed here, not {describe(value)}{advice}")


def require_integer(value: Value, what: str) -> None:
    if not is_number(value) or type_of(value).char not in INTEGERS:
        raise TypeError(f"{what} must be an integer, not {describe(value)}")


def is_inexact(char: str) -> bool:
    return char in FLOATS + COMPLEX


def describe(value: Value) -> str:
    match value:
        case Number(char=char, weak=weak):
            return f"a Python {PYTHON_TYPES[char].__name__}" if weak else f"a numpy.{device_dtype(char)}"
        case Tuple(items):
            return f"a tuple of length {len(items)}"
        case Array(char=char, shape=shape):
            return f"a {len(shape)}-d array of {device_dtype(char)}"
        case Unusable(reason):
            return f"a value that {reason}"
    if number := scalar_type(value.value):
        return describe(number)
    return "None" if value.value is None else f"an object of type {type(value.value).__name__}"
