"""The functions of Python, `math` and NumPy that translated code can call."""

import cmath
import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy

from rocarray._core.codegen.op import Op
from rocarray._core.codegen.ops import OPS
from rocarray._core.codegen.types import COMPLEX, INTEGERS
from rocarray._core.dtypes import type_char
from rocarray._core.ufuncs.ufunc import UFUNCS
from rocarray._core.user_kernels.python.arithmetic import convert, operate, part, truth, ufunc
from rocarray._core.user_kernels.python.arrays import items_of
from rocarray._core.user_kernels.python.iteration import ZERO, enumerated, range_of
from rocarray._core.user_kernels.python.joins import choose
from rocarray._core.user_kernels.python.values import (
    Array,
    Constant,
    Number,
    Tuple,
    Value,
    describe,
    known,
    require_integer,
    type_of,
)
from rocarray._core.user_kernels.python.writer import Writer

Handler = Callable[..., Value | None]
NONE = Constant(None)

# The functions of `math`, by their row in the ufuncs' table.
_MATH = {
    **{name: OPS[name] for name in ("sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "hypot")},
    **{name: OPS[name] for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "degrees", "radians", "fabs", "fmod")},
    **{name: OPS[name] for name in ("copysign", "isnan", "isinf", "isfinite", "nextafter")},
    **{f"a{name}": OPS[f"arc{name}"] for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    **{name: Op(name, "d->d", f"special::{name}(a)", cost=60) for name in ("erf", "erfc", "lgamma")},
    "gamma": Op("gamma", "d->d", "special::tgamma(a)", cost=100),
    "pow": OPS["power"],
}
_NEVER_RAISE = frozenset(
    ("cbrt", "tanh", "fabs", "copysign", "isnan", "isinf", "isfinite", "atan", "atan2", "asinh", "erf", "erfc")
) | {"degrees", "radians", "nextafter"}


def _cast(char: str, weak: bool, writer: Writer, value: Value) -> Number:
    return dataclasses.replace(convert(writer, value, char, weak), mixed=False)


def _math(name: str, writer: Writer, *arguments: Value) -> Value:
    op = _MATH[name]
    if name == "log" and len(arguments) == 2:
        return operate(writer, "divide", *(_math(name, writer, argument) for argument in arguments))
    if len(arguments) != op.nin:
        raise TypeError(f"math.{name} takes {op.nin} argument(s) here, and was given {len(arguments)}")
    inputs = [_cast("d", True, writer, argument) for argument in arguments]
    [result] = writer.apply(op.loop("d" * op.nin), inputs, True)
    writer.headers.add("real_math.h" if op.name in OPS else "special_math.h")
    if name not in _NEVER_RAISE:
        nan = " | ".join(f"math::is_nan({each.code})" for each in inputs)
        finite = " & ".join(f"math::is_finite({each.code})" for each in inputs)
        writer.fault(f"(math::is_nan({result.code}) & !({nan})) | (math::is_inf({result.code}) & {finite})")
    return result


def _complex_math(name: str, writer: Writer, value: Value) -> Value:
    [result] = writer.apply(OPS[name].loop("D"), [_cast("D", True, writer, value)], True)
    writer.fault(f"!math::is_finite({result.code})")
    return result


def _rounded(name: str, writer: Writer, value: Value) -> Value:
    if type_of(value).char not in "?" + INTEGERS:
        [value] = writer.apply(OPS[name].loop("d"), [convert(writer, value, "d")])
    return _cast("l", True, writer, value)


def _gcd(writer: Writer, one: Value, other: Value) -> Value:
    for value in (one, other):
        require_integer(value, "each argument of gcd")
    [result] = writer.apply(OPS["gcd"].loop("ll"), [_cast("l", True, writer, each) for each in (one, other)], True)
    writer.fault(f"{result.code} < 0")
    return result


def _complex(writer: Writer, real: Value, imag: Value | None = None) -> Value:
    if imag is None:
        return _cast("D", True, writer, real)
    return writer.define("D", f"c128{{{convert(writer, real, 'd').code}, {convert(writer, imag, 'd').code}}}", True)


def _extreme(beats: str, writer: Writer, *values: Value) -> Value:
    """As in Python, a later value wins only if it beats the best so far, which decides what becomes of NaN."""

    def better(best: Value, value: Value) -> Value:
        return choose(writer, truth(writer, operate(writer, beats, value, best)), lambda: value, lambda: best)

    return functools.reduce(better, items_of(writer, values[0]) if len(values) == 1 else values)


def _sum(writer: Writer, values: Value) -> Value:
    if writer.rules.exact:
        raise TypeError("how sum rounds depends on the version of Python: write the additions out")
    return functools.reduce(functools.partial(operate, writer, "add"), (ZERO, *items_of(writer, values)))


def _length(writer: Writer, value: Value) -> Value:
    if isinstance(value, Array) and value.shape:
        return value.shape[0]
    if not isinstance(value, Tuple):
        raise TypeError(f"{describe(value)} has no len()")
    return Constant(len(value.items))


def _ufunc(name: str, writer: Writer, *operands: Value, dtype: Value = NONE) -> Value:
    return ufunc(writer, name, operands, known(dtype, "dtype"))


def _part(name: str, writer: Writer, value: Value) -> Value:
    kind = type_of(value)
    return part(writer, convert(writer, value, kind.char, kind.weak), name)


def conjugate(number: Number, writer: Writer) -> Value:
    if number.char not in COMPLEX:
        return part(writer, number, "real")
    return writer.apply(OPS["conjugate"].loop(number.char), [number], number.weak)[0]


_HANDLERS: dict[Any, Handler] = {
    **{getattr(math, name): functools.partial(_math, name) for name in _MATH},
    **{getattr(math, name): functools.partial(_rounded, name) for name in ("floor", "ceil", "trunc")},
    **{getattr(cmath, name): functools.partial(_complex_math, name) for name in ("exp", "log", "sqrt", "sin", "cos")},
    math.gcd: _gcd,
    round: functools.partial(_rounded, "rint"),
    bool: lambda writer, value: truth(writer, value),
    int: functools.partial(_cast, "l", True),
    float: functools.partial(_cast, "d", True),
    complex: _complex,
    abs: lambda writer, value: operate(writer, "absolute", value),
    pow: lambda writer, base, exp: operate(writer, "power", base, exp),
    divmod: lambda writer, one, other: operate(writer, "divmod", one, other),
    min: functools.partial(_extreme, "less"),
    max: functools.partial(_extreme, "greater"),
    sum: _sum,
    len: _length,
    enumerate: enumerated,
    range: lambda writer, *bounds: Constant(range_of(*bounds)),
    **{function: functools.partial(_ufunc, name) for name, function in UFUNCS.items()},
    **{getattr(numpy, name): functools.partial(_ufunc, name) for name in UFUNCS},
}
# Functions that NumPy and rocarray both have under these names.
_ROUTINES: dict[str, Handler] = {
    "where": functools.partial(_ufunc, "_where"),
    "clip": functools.partial(_ufunc, "_clip"),
    "real": functools.partial(_part, "real"),
    "imag": functools.partial(_part, "imag"),
}
_ABOUT_TYPES = ("dtype", "finfo", "iinfo", "result_type", "promote_types", "issubdtype")
_BY_IDENTITY = {id(function): handler for function, handler in _HANDLERS.items()}  # a callable need not be hashable


def name_in_numpy(function: object) -> str | None:
    module = str(getattr(function, "__module__", ""))  # the self-test's functions stand for a user's
    is_ours = module.partition(".")[0] in ("numpy", "rocarray") and not module.startswith("rocarray._cli.")
    return getattr(function, "__name__", None) if is_ours else None


def _is_scalar_type(function: object) -> bool:
    return isinstance(function, type) and issubclass(function, numpy.generic)


def handler_of(function: Any) -> Handler | None:
    if _is_scalar_type(function):
        return functools.partial(_cast, type_char(function), False)
    return _BY_IDENTITY.get(id(function)) or _ROUTINES.get(name_in_numpy(function) or "")


def runs_on_constants(function: Any) -> bool:
    """Whether a call with constant arguments is made during the translation."""
    if isinstance(function, numpy.ufunc) or _is_scalar_type(function) or name_in_numpy(function) in _ABOUT_TYPES:
        return True
    module = None if function is enumerate else getattr(function, "__module__", None)  # its result can be used up
    return module in ("math", "cmath") or (module == "builtins" and id(function) in _BY_IDENTITY)
