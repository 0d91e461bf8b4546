"""Runs a Python function of numbers on the device, as recorded loops, with the results of `numpy.vectorize`.

NumPy takes the result's types from a first call, with the first elements as NumPy scalars. Then it calls the function
with Python's numbers. The device cannot raise and has no unbounded int, so its code reports a fault instead.
"""

import dataclasses
import hashlib
from collections.abc import Callable, Collection, Sequence
from types import FunctionType
from typing import Any, NamedTuple

import numpy

from rocarray._core.codegen.definitions import Loop
from rocarray._core.codegen.types import C_TYPES, COMPLEX, FLOATS, INTEGERS
from rocarray._core.construction import is_scalar
from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import type_char
from rocarray._core.ndarray import ndarray
from rocarray._core.runtime.device import Device
from rocarray._core.ufuncs.elementwise import apply_loop
from rocarray._core.user_kernels.python import calls
from rocarray._core.user_kernels.python.arithmetic import convert
from rocarray._core.user_kernels.python.captures import Captures, Translations, is_immutable
from rocarray._core.user_kernels.python.joins import Edge
from rocarray._core.user_kernels.python.refusal import USER_ERRORS, Refusal
from rocarray._core.user_kernels.python.statements import returns_of
from rocarray._core.user_kernels.python.values import (
    Constant,
    Number,
    Tuple,
    Value,
    describe,
    is_number,
    lift,
    scalar_type,
    type_of,
)
from rocarray._core.user_kernels.python.writer import Rules, Writer
from rocarray._core.window.operation import Operation, operation

_INPUTS = "abcdefg"  # as scalar.loop_function names them
_MOST_OPERANDS = 8
_INLINED = Constant(None)


class _Elements(NamedTuple):
    """The type of an argument that the function is mapped over."""

    char: str
    is_scalar: bool  # NumPy passes its own scalars on as they are, and an array's elements as Python's numbers


@dataclasses.dataclass(frozen=True)
class _Fixed:
    """An excluded argument that is no number."""

    identity: object
    value: Any = dataclasses.field(compare=False)


class _Call(NamedTuple):
    kinds: tuple[_Elements | Number | _Fixed, ...]
    names: tuple[str, ...]  # of the last arguments
    outputs: str | None = None


class _Code(NamedTuple):
    operations: list[Operation]
    can_fault: bool  # then the last output says where


def _refuse(reason: str) -> Refusal:
    return Refusal(TypeError(reason), [])


def _python_char(char: str) -> str:
    return "l" if char in INTEGERS else "d" if char in FLOATS else "D" if char in COMPLEX else char


def _results(value: Value) -> Sequence[Value]:
    return value.items if isinstance(value, Tuple) else (value,)


class Vectorized:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._codes = Translations(self._translate, adapts=True)
        self._first_types = Translations(self._infer, adapts=True)

    def run(
        self, given: dict[int | str, Any], excluded: Collection[int | str], otypes: Any, device: Device
    ) -> ndarray | tuple[ndarray, ...]:
        """`given` has the arguments by position, then by name. Raises Refusal if only Python can get the result."""
        try:
            kinds, operands = self._arguments(given, excluded, device)
            outputs = None if otypes is None else "".join(map(type_char, otypes))
        except (TypeError, OverflowError) as error:
            raise Refusal(error, []) from None
        call = _Call(kinds, tuple(key for key in given if isinstance(key, str)))
        try:
            outputs = outputs or self._output_types(call, given, operands)
            code, captured = self._codes.get(call._replace(outputs=outputs))
        finally:
            if any(isinstance(kind, _Fixed) and not is_immutable(kind.value) for kind in kinds):
                self._codes.entries.clear()  # or they would keep every such argument alive
                self._first_types.entries.clear()
        inputs = (*operands.values(), *captured)
        results = [result for each in code.operations for result in apply_loop(each, inputs, device)]
        if code.can_fault and results.pop().any():
            raise _refuse("an element raises an exception, or needs integers of more than 64 bits")
        return results[0] if len(results) == 1 else tuple(results)

    def _arguments(
        self, given: dict[int | str, Any], excluded: Collection[int | str], device: Device
    ) -> tuple[tuple[_Elements | Number | _Fixed, ...], dict[int | str, Any]]:
        kinds: list[_Elements | Number | _Fixed] = []
        operands = {}
        for key, value in given.items():
            number = scalar_type(value)
            if key not in excluded:
                operand = numpy.asarray(value) if number else as_operand(value, device)
                stays = not number.weak if number else isinstance(value, ndarray) and is_scalar(value)
                kinds.append(_Elements(type_char(operand.dtype), stays))
                operands[key] = operand[()] if number else operand
            elif number and not (isinstance(value, int) and abs(value) >= 2**63):
                operands[key] = value
                kinds.append(number)
            else:
                kinds.append(_Fixed(repr(value) if is_immutable(value) else id(value), value))
        if not any(isinstance(kind, _Elements) for kind in kinds):
            raise TypeError("it has no argument to map over")
        if _Elements("E", False) in kinds:
            raise TypeError("Python has no number for a bfloat16")
        return tuple(kinds), operands

    def _output_types(self, call: _Call, given: dict[int | str, Any], operands: dict[int | str, Any]) -> str:
        mapped = [key for key, kind in zip(given, call.kinds, strict=True) if isinstance(kind, _Elements)]
        if any(operands[key].size == 0 for key in mapped):
            raise ValueError("vectorize needs `otypes` for an empty array, which has no first element to try")
        if certain := self._first_types.get(call)[0]:
            return certain
        self._codes.get(call)  # what can be translated has no side effects, so one more call does no harm
        first: dict[Any, Any] = {**given}
        for key in mapped:
            operand = operands[key]
            first[key] = operand[(0,) * operand.ndim].get()[()] if isinstance(operand, ndarray) else operand
        positional = [first.pop(key) for key in given if isinstance(key, int)]
        result = self._function(*positional, **first)
        results = result if isinstance(result, tuple) else (result,)
        try:
            return "".join(type_char(numpy.asarray(each).dtype) for each in results)
        except TypeError as error:
            raise Refusal(error, []) from None

    def _returns(self, writer: Writer, call: _Call) -> tuple[list[Edge], list[Number]]:
        """Translate the function. Return its ends and the code's inputs."""
        inputs: list[Number] = []
        values: list[Value] = []
        for kind in call.kinds:
            if isinstance(kind, _Fixed):
                values.append(lift(kind.value))
                continue
            inputs.append(Number(f"in{len(inputs)}", kind.char, isinstance(kind, Number) and kind.weak))
            as_python = writer.rules.exact and isinstance(kind, _Elements) and not kind.is_scalar
            values.append(convert(writer, inputs[-1], _python_char(kind.char), True) if as_python else inputs[-1])
        count = len(values) - len(call.names)
        arguments, keywords = values[:count], dict(zip(call.names, values[count:], strict=True))
        returns: list[Edge] = []

        def inline(function: FunctionType, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value:
            returns.extend(returns_of(writer, function, arguments, keywords))
            return _INLINED  # each path converts its own result, so they need no common type

        result = calls.call(writer, self._function, arguments, keywords, inline)
        if result is not _INLINED:
            returns.append(Edge(writer.slot(), {"": result}))
        return returns, [*inputs, *writer.captures.parameters.values()]

    def _infer(self, call: _Call, captures: Captures) -> str | None:
        """The types that the first call returns, if they do not depend on the elements."""
        writer = Writer(Rules(in_kernel=False), captures)
        try:
            returns, _ = self._returns(writer, call)
        except (Refusal, *USER_ERRORS):
            return None
        if writer.can_fault:  # NumPy's scalars raise in places where Python's numbers do not
            return None
        found = set()
        for edge in returns:
            results = _results(edge.variables[""])
            if not all(is_number(each) and not type_of(each).mixed for each in results):
                return None
            found.add("".join(type_of(each).char for each in results))
        return found.pop() if len(found) == 1 else None

    def _translate(self, call: _Call, captures: Captures) -> _Code:
        writer = Writer(Rules(in_kernel=False, exact=True), captures)
        try:
            returns, inputs = self._returns(writer, call)
            for edge in returns:
                with writer.into(edge.slot):
                    _give(writer, edge.variables[""], call.outputs)
        except USER_ERRORS as error:
            raise Refusal(error, []) from None
        if len(inputs) > len(_INPUTS):
            raise _refuse(f"it takes more than {len(_INPUTS)} numbers")
        loops = _loops(writer, inputs, call.outputs) if call.outputs else []
        return _Code([operation(loop) for loop in loops], writer.can_fault)


def _give(writer: Writer, value: Value, outputs: str | None) -> None:
    """Store what one path returns. Without `outputs`, only check that it is made of numbers."""
    results = _results(value)
    if isinstance(value, Tuple) and len(results) < 2:
        raise TypeError("it returns a tuple that is too short")
    if not all(map(is_number, results)):
        raise TypeError(f"it can return {next(describe(each) for each in results if not is_number(each))}")
    if outputs is None:
        return
    if len(results) != len(outputs):
        raise TypeError(f"it can return {len(results)} value(s) where {len(outputs)} are expected")
    for index, (result, char) in enumerate(zip(results, outputs, strict=True)):
        kind = type_of(result)
        if isinstance(result, Constant) and char in INTEGERS:  # if it does not fit, that matters only on this path
            try:
                convert(writer, result, char)
            except (OverflowError, ValueError):
                writer.fault("true")
                continue
        if kind.char == "l" and kind.weak and char in "efF":  # NumPy rounds it twice
            result = convert(writer, result, "d")
        writer.emit(f"out{index} = {convert(writer, result, char).code};")
    writer.emit("return;")


def _loops(writer: Writer, inputs: list[Number], outputs: str) -> list[Loop]:
    """A loop has two outputs at most, so there may be several. Each runs the function and keeps its share."""
    chars = "".join(each.char for each in inputs)
    names = [*(f"out{index}" for index in range(len(outputs))), "fault"]
    types = [C_TYPES[char] for char in outputs + "?"]
    parameters = ", ".join(f"{C_TYPES[each.char]} {each.code}" for each in inputs)
    references = ", ".join(f"{c_type}& {name}" for c_type, name in zip(types, names, strict=True))
    text = f"{writer.functions()}RA_INLINE void run({parameters}, {references}) {{\n{writer.body()}}}\n"
    declarations = " ".join(f"{c_type} {name} = {{}};" for c_type, name in zip(types, names, strict=True))
    call = f"run({', '.join([*(each.code for each in inputs), *names])});"

    kept, width = outputs + "?" * writer.can_fault, min(2, _MOST_OPERANDS - len(inputs))
    shares = [range(len(kept))[start : start + width] for start in range(0, len(kept), width)]
    for number, share in enumerate(shares):
        held = ", ".join(types[index] for index in share)
        result = f"math::Pair<{held}>" if len(share) == 2 else held
        values = ", ".join(names[index] for index in share)
        text += f"RA_INLINE {result} share{number}({parameters}) {{ {declarations} {call} return {{{values}}}; }}\n"
    space = f"python_{hashlib.sha256(text.encode()).hexdigest()[:24]}"
    preamble = f"{writer.includes()}namespace {space} {{\n{text}}}\n"
    stored = ", ".join(f"stored_{name}" for name in _INPUTS[: len(inputs)])
    return [
        Loop(
            "vectorize",
            chars,
            "".join(kept[index] for index in share),
            f"{space}::share{number}({stored})",
            min(max(writer.cost, 1), 100_000),
            preamble=preamble,
            may_not_end=writer.may_not_end,
        )
        for number, share in enumerate(shares)
    ]
