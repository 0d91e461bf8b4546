"""Arrays and numbers as text, written by NumPy."""

from typing import Any

import numpy

from rocarray._routines.arguments import on_host

__all__ = [
    "array2string",
    "array_repr",
    "array_str",
    "base_repr",
    "binary_repr",
    "format_float_positional",
    "format_float_scientific",
]


def array2string(a: Any, *args: Any, **kwargs: Any) -> str:
    """Return the elements as text. It takes all the arguments of `numpy.array2string`."""
    return numpy.array2string(on_host(a), *args, **kwargs)


def array_repr(
    arr: Any, max_line_width: int | None = None, precision: int | None = None, suppress_small: bool | None = None
) -> str:
    """Return `repr(arr)`, with some of the printing options changed."""
    return numpy.array_repr(on_host(arr), max_line_width, precision, suppress_small)


def array_str(
    a: Any, max_line_width: int | None = None, precision: int | None = None, suppress_small: bool | None = None
) -> str:
    """Return `str(a)`, with some of the printing options changed."""
    return numpy.array_str(on_host(a), max_line_width, precision, suppress_small)


def _number(value: Any) -> Any:
    value = on_host(value)
    return value[()] if isinstance(value, numpy.ndarray) else value


def format_float_positional(x: Any, *args: Any, **kwargs: Any) -> str:
    """Return a number as text without an exponent. It takes all the arguments of NumPy's function."""
    return numpy.format_float_positional(_number(x), *args, **kwargs)


def format_float_scientific(x: Any, *args: Any, **kwargs: Any) -> str:
    """Return a number as text with an exponent. It takes all the arguments of NumPy's function."""
    return numpy.format_float_scientific(_number(x), *args, **kwargs)


def binary_repr(num: Any, width: int | None = None) -> str:
    """Return an integer in binary. With a `width`, a negative one is in two's complement."""
    return numpy.binary_repr(_number(num), width)


def base_repr(number: Any, base: int = 2, padding: int = 0) -> str:
    """Return an integer in a base from 2 to 36, after `padding` zeros."""
    return numpy.base_repr(_number(number), base, padding)
