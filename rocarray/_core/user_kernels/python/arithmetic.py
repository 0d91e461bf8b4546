"""Conversions and operators. NumPy's numbers follow NEP 50 and the ufuncs' loops, and Python's follow Python."""

import dataclasses
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy

from rocarray._core.codegen.definitions import Loop
from rocarray._core.codegen.ops import CONSTANT_POWERS, OPS
from rocarray._core.codegen.types import C_TYPES, COMPLEX, FLOATS, INTEGERS, SIGNED, TYPE_CHARS
from rocarray._core.dtypes import device_dtype
from rocarray._core.ufuncs import promotion
from rocarray._core.user_kernels.python.values import (
    Constant,
    Number,
    Tuple,
    Value,
    describe,
    is_inexact,
    is_known,
    known,
    type_of,
)
from rocarray._core.user_kernels.python.writer import Writer, literal

# Python's operator for each ufunc.
OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "divmod": divmod,
    "power": operator.pow,
    "left_shift": operator.lshift,
    "right_shift": operator.rshift,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "invert": operator.invert,
    "negative": operator.neg,
    "positive": operator.pos,
    "absolute": abs,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}
_BITWISE = ("bitwise_and", "bitwise_or", "bitwise_xor")
_DIVISIONS = ("divide", "floor_divide", "remainder", "divmod")
_KINDS = "?ldD"  # Python's types, from the narrowest

# When Python's unbounded int may not be the result r of 64-bit arithmetic on a and b.
_LEAST = literal(-(2**63), "l")
_INTEGER_FAULTS = {
    "add": "(({a} ^ {r}) & ({b} ^ {r})) < 0",
    "subtract": "(({a} ^ {b}) & ({a} ^ {r})) < 0",
    "multiply": "math::fabs(f64({a}) * f64({b})) > 9.2e18",
    "power": "math::pow(math::fabs(f64({a})), f64({b})) > 9.2e18",
    "left_shift": "({b} < 0) | (math::right_shift({r}, {b}) != {a})",
    "right_shift": "{b} < 0",
    **dict.fromkeys(("negative", "absolute", "floor_divide", "divmod"), f"{{a}} == {_LEAST}"),
}


def convert(writer: Writer, value: Value, char: str, weak: bool = False) -> Number:
    """A number as another type. A constant that does not fit is an error, and anything else is cast."""
    source = type_of(value)
    if source.char in COMPLEX and char not in COMPLEX + "?":
        raise TypeError(f"{describe(value)} cannot be converted to {device_dtype(char)}: take its .real")
    if isinstance(value, Constant):
        number = value.value
        if writer.rules.like_cupy and source.char in INTEGERS and char in INTEGERS:
            number = numpy.uint64(int(number) % 2**64)
        elif writer.rules.exact and char in INTEGERS:
            number = int(number)  # NumPy's own scalars would wrap
        return Number(literal(number, char), char, weak)
    if source.char == char:
        return Number(source.code, char, weak, source.mixed)
    result = writer.define(char, f"cast<{C_TYPES[char]}>({source.code})", weak, source.mixed)
    if char in INTEGERS and not numpy.can_cast(device_dtype(source.char), char):
        if source.char in FLOATS:
            limits, wide = numpy.iinfo(char), f"cast<f64>({source.code})"
            writer.fault(f"!(({wide} > {literal(limits.min - 1, 'd')}) & ({wide} < {literal(limits.max + 1, 'd')}))")
        else:
            back = f"{C_TYPES[source.char]}({result.code})"
            writer.fault(f"({back} != {source.code}) | (({result.code} < 0) != ({source.code} < 0))")
    return result


def as_float(writer: Writer, value: Value, char: str = "d") -> Number:
    """A Python number as a float or a complex, where Python would keep all the digits of an int."""
    if type_of(value).char == "l" and not (isinstance(value, Constant) and abs(value.value) <= 2**53):
        whole = convert(writer, value, "l").code
        writer.fault(f"u64({whole}) + (1ull << 53) > (1ull << 54)")
    return convert(writer, value, char, True)


def truth(writer: Writer, value: Value) -> Constant | Number:
    if isinstance(value, Tuple):
        return Constant(bool(value.items))
    result = writer.captures.read(bool, value.value) if isinstance(value, Constant) else value
    if isinstance(result, Constant):
        return result
    return dataclasses.replace(convert(writer, result, "?", True), mixed=False)


def _pack(results: Sequence[Number]) -> Value:
    return results[0] if len(results) == 1 else Tuple(tuple(results))


def _run(writer: Writer, loop: Loop, operands: Sequence[Value], inputs: list[Number], weak: bool) -> list[Number]:
    if loop.name == "power":
        exponent = operands[1].value if isinstance(operands[1], Constant) else None
        if loop.inputs[1] in SIGNED and (exponent is None or exponent < 0):
            writer.check(f"{inputs[1].code} < 0", "an integer is raised to a negative power")
        # The other shortcuts may differ from `pow` in the last place.
        if exponent in CONSTANT_POWERS and (exponent == 2 or not writer.rules.exact):
            for cheaper in CONSTANT_POWERS[exponent].loops():
                if cheaper.inputs == loop.inputs[0]:
                    return writer.apply(cheaper, inputs[:1], weak)
    return writer.apply(loop, inputs, weak)


def _kind(number: Number) -> int:
    """The operand's kind, as `promotion` numbers them."""
    if number.weak and number.char != "?":
        return len(TYPE_CHARS) + "ldD".index(number.char)
    return TYPE_CHARS.index(number.char)


def ufunc(writer: Writer, name: str, operands: Sequence[Value], dtype: Any = None) -> Value:
    op = OPS[name]
    if len(operands) != op.nin:
        raise TypeError(f"{name.strip('_')} takes {op.nin} argument(s) here, and was given {len(operands)}")
    types = [type_of(operand) for operand in operands]
    chars = {each.char for each in types}
    if writer.rules.exact and any(each.mixed for each in types) and not chars <= set(_KINDS):
        raise TypeError("the type of the result would differ from element to element")
    if chars <= set("?" + INTEGERS) and (name in promotion.COMPARISONS or op.nin == 1):
        # A Python int is compared by its value, whatever the other type can hold.
        for position, operand in enumerate(operands):
            if types[position].weak and types[position].char == "l":
                types[position] = Number("", "L" if isinstance(operand, Constant) and operand.value >= 2**63 else "l")
    elif writer.rules.c_promotion and op.nin == 2 and name in OPERATORS and not any(each.weak for each in types):
        types = [Number("", max(chars, key=TYPE_CHARS.index))] * 2
    signature = None if dtype is None else (None,) * op.nin + (device_dtype(dtype),) * op.nout
    loop = promotion.resolve(name, tuple(map(_kind, types)), (), signature).definition
    assert isinstance(loop, Loop)
    inputs = [convert(writer, operand, char) for operand, char in zip(operands, loop.inputs, strict=True)]
    return _pack(_run(writer, loop, operands, inputs, False))


def operate(writer: Writer, name: str, *operands: Value) -> Value:
    """The Python operator that goes with the named ufunc."""
    if all(map(is_known, operands)):
        return writer.captures.read(OPERATORS[name], *(known(operand, name) for operand in operands))
    if name == "add" and isinstance(operands[0], Tuple) and isinstance(operands[1], Tuple):
        return Tuple(operands[0].items + operands[1].items)
    types = [type_of(operand) for operand in operands]
    if writer.rules.exact and any(each.mixed and each.char == "?" for each in types) and name not in _BITWISE:
        raise TypeError("this may be Python's bool or NumPy's, whose arithmetic differs")
    if all(each.weak for each in types):
        return _python_operator(writer, name, operands, max((each.char for each in types), key=_KINDS.index))
    return ufunc(writer, name, operands)


def _python_operator(writer: Writer, name: str, operands: Sequence[Value], char: str) -> Value:
    last = operands[-1].value if isinstance(operands[-1], Constant) else None
    compares, types = name in promotion.COMPARISONS, [type_of(operand) for operand in operands]
    if char == "?" and name not in _BITWISE:
        char = "l"
    if char == "l" and (name == "divide" or (name == "power" and last is not None and last < 0)):
        char = "d"
        inputs = [as_float(writer, operand) for operand in operands]
    elif compares and is_inexact(char):
        inputs = [as_float(writer, operand, char) for operand in operands]
    else:
        inputs = [convert(writer, operand, char, True) for operand in operands]
    is_ordering = compares and name not in ("equal", "not_equal")
    if (char == "D" and is_ordering) or not any(each.startswith(char * len(inputs)) for each in OPS[name].types):
        raise TypeError(f"{OPERATORS[name].__name__} is not defined for {' and '.join(map(describe, operands))}")
    results = _run(writer, OPS[name].loop(char * len(inputs)), operands, inputs, True)

    if writer.rules.exact and not compares:
        is_whole = all(each.char != "d" or each.maybe_int for each in types)
        if name in _DIVISIONS and not last:
            writer.fault(f"!cast<bool>({inputs[1].code})")
        if char == "d" and name != "divide" and any(each.maybe_int for each in types) and is_whole:
            results = [dataclasses.replace(result, maybe_int=True) for result in results]
            writer.headers.add("real_math.h")
            sizes = (f"(math::fabs({each.code}) >= 0x1p53)" for each in (*inputs, *results))
            writer.fault(" | ".join(sizes))
        if char == "l" and name in _INTEGER_FAULTS:
            writer.headers |= {"integer_math.h", "real_math.h"}
            writer.fault(_INTEGER_FAULTS[name].format(a=inputs[0].code, b=inputs[-1].code, r=results[0].code))
        elif (char == "d" and name == "power") or (char == "D" and name in ("multiply", "divide", "power", "absolute")):
            writer.headers.add("real_math.h")
            finite = " & ".join(f"math::is_finite({each.code})" for each in inputs) if char == "d" else "true"
            writer.fault(f"!math::is_finite({results[0].code}) & {finite}")
    return _pack(results)


def part(writer: Writer, number: Number, name: str) -> Value:
    """`number.real` or `number.imag`."""
    if number.char in COMPLEX:
        return Number(f"{number.code}.{name[:2]}", number.char.lower(), number.weak, number.mixed)
    char = "l" if number.weak and number.char == "?" else number.char
    result = convert(writer, number if name == "real" else Constant(0), char, number.weak)
    return dataclasses.replace(result, mixed=number.mixed)
