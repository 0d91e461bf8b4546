"""Read a list of parameters such as "raw T x, float32 y", and decide the types of a call."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy

from rocarray._core.codegen.types import TYPE_CHARS
from rocarray._core.dtypes import device_dtype, type_code
from rocarray._core.user_kernels.checks import check_parameter_bytes

_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_C_NAMES = (
    *("bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned int"),
    *("long long", "unsigned long long", "float16", "__nv_bfloat16", "float", "double"),
    *("complex<float>", "complex<double>"),
)
_BFLOAT16 = TYPE_CHARS.index("E")
_LEAST_BYTES = 16  # of an argument, which is what a number takes


class Parameter(NamedTuple):
    name: str
    dtype: numpy.dtype | None  # None for a placeholder
    ctype: str  # the placeholder, or the type's name in C++
    raw: bool
    is_const: bool


def c_name(code: int) -> str:
    return _C_NAMES[code]


def dtype_name(code: int) -> str:
    return "bfloat16" if code == _BFLOAT16 else numpy.dtype(TYPE_CHARS[code]).name


def check_name(name: str) -> str:
    if not _IDENTIFIER.fullmatch(name):
        raise ValueError(f"Invalid kernel name {name!r}: use ASCII letters, digits and _, and no digit first")
    return name


def parse(kernel: str, inputs: str, outputs: str, taken: Sequence[str]) -> tuple[tuple[Parameter, ...], ...]:
    """The inputs and the outputs. `taken` are the names that the kernel's loop defines."""
    parsed = tuple(
        tuple(_parameter(kernel, part, is_const) for part in text.split(",")) if text.strip() else ()
        for text, is_const in ((inputs, True), (outputs, False))
    )
    everything = parsed[0] + parsed[1]
    check_parameter_bytes(kernel, _LEAST_BYTES * len(everything))
    names = [parameter.name for parameter in everything]
    for name in names:
        if name in taken or name.startswith("__ra"):
            raise ValueError(f"{kernel}: no parameter may be named {name!r}, which the kernel's loop defines")
        if names.count(name) > 1:
            raise ValueError(f"{kernel}: two parameters are named {name!r}")
    return parsed


def _parameter(kernel: str, text: str, is_const: bool) -> Parameter:
    words = text.split()
    if len(words) < 2 or not all(map(_IDENTIFIER.fullmatch, words)) or not {*words[:-2]} <= {"raw", "_non_const"}:
        raise ValueError(f"{kernel}: {text.strip()!r} is not a parameter, such as 'T x', 'float32 x' or 'raw T x'")
    *qualifiers, kind, name = words
    dtype = None
    if len(kind) > 1:
        try:
            dtype = device_dtype(kind)
        except TypeError:
            raise TypeError(
                f"{kernel}: the type of {name!r} must be a dtype that devices hold, such as float32, or a placeholder "
                f"of one letter, not {kind!r}"
            ) from None
        kind = c_name(type_code(dtype))
    return Parameter(name, dtype, kind, "raw" in qualifiers, is_const and "_non_const" not in qualifiers)


def decide_types(kernel: str, parameters: Sequence[Parameter], kinds: bytes) -> bytes:
    """The type code of each parameter. `kinds` are the arguments' codes, plus the number of types for a scalar."""
    chosen: dict[str, tuple[int, str]] = {}
    given = list(zip(parameters, kinds, strict=False))
    for parameter, code in given:
        if code >= len(TYPE_CHARS):
            continue
        if parameter.dtype is None:
            wanted, first = chosen.setdefault(parameter.ctype, (code, parameter.name))
            reason = f"{first!r} makes {parameter.ctype}"
        else:
            wanted, reason = type_code(parameter.dtype), "it is declared"
        if code != wanted:
            raise TypeError(
                f"{kernel}: the array for {parameter.name!r} is {dtype_name(code)}, but {reason} {dtype_name(wanted)}. "
                "Arrays are not converted: use `astype`"
            )
    for parameter, kind in given:  # a number decides only what no array does
        chosen.setdefault(parameter.ctype, (kind % len(TYPE_CHARS), parameter.name))
    for parameter in parameters:
        if parameter.dtype is None and parameter.ctype not in chosen:
            raise TypeError(f"{kernel}: no input decides {parameter.ctype}, so pass an array for {parameter.name!r}")
    return bytes(chosen[each.ctype][0] if each.dtype is None else type_code(each.dtype) for each in parameters)
