"""Where paths meet. What they disagree on moves to a new variable, of a type that holds what each of them brings."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy

from rocarray._core.codegen.types import C_TYPES, INTEGERS
from rocarray._core.dtypes import device_dtype, type_char
from rocarray._core.user_kernels.python.arithmetic import as_float, convert
from rocarray._core.user_kernels.python.captures import same
from rocarray._core.user_kernels.python.values import (
    PYTHON_TYPES,
    Array,
    Constant,
    Number,
    Tuple,
    Unusable,
    Value,
    describe,
    is_inexact,
    is_number,
    type_of,
)
from rocarray._core.user_kernels.python.writer import Lines, Writer

Variables = dict[str, Value]


class Edge(NamedTuple):
    """The end of one path."""

    slot: Lines
    variables: Variables


def identical(one: Value, other: Value) -> bool:
    if isinstance(one, Constant) and isinstance(other, Constant):
        return same(one.value, other.value)
    if isinstance(one, Tuple) and isinstance(other, Tuple):
        return len(one.items) == len(other.items) and all(map(identical, one.items, other.items))
    return one == other


def common(writer: Writer, values: Sequence[Value], renew: bool = False) -> Value:
    """What can stand for each of the values. Its new variables have no code yet. With `renew`, all are new."""
    first = values[0]
    if not renew and all(identical(first, value) for value in values):
        return first
    if all(map(is_number, values)):
        return _common_number(writer, values)
    tuples = [value.items for value in values if isinstance(value, Tuple)]
    if len(tuples) == len(values) and len(set(map(len, tuples))) == 1:
        return Tuple(tuple(common(writer, items, renew) for items in zip(*tuples, strict=True)))
    arrays = [value for value in values if isinstance(value, Array)]
    if len(arrays) == len(values) and len({(array.char, len(array.shape)) for array in arrays}) == 1:
        sizes = (Number("", "l", True),) * len(arrays[0].shape)
        sources = frozenset().union(*(array.sources for array in arrays))
        return Array("", arrays[0].char, sizes, sizes, sources, all(array.writeable for array in arrays))
    if all(identical(first, value) for value in values):
        return first
    return next((value for value in values if isinstance(value, Unusable)), None) or _disagreement(values)


def _disagreement(values: Sequence[Value]) -> Unusable:
    kinds = list(dict.fromkeys(map(describe, values)))
    return Unusable(f"is {kinds[0]} on one path and {kinds[1] if kinds[1:] else 'a different one'} on another")


def _is_small(value: Value) -> bool:
    return value.value in range(128) if isinstance(value, Constant) else type_of(value).small


def _common_number(writer: Writer, values: Sequence[Value]) -> Value:
    types = [type_of(value) for value in values]
    mixed = any(each.mixed for each in types) or len({(each.char, each.weak) for each in types}) > 1
    if all(each.weak for each in types) or (writer.rules.exact and mixed):
        if not all(each.char in PYTHON_TYPES for each in types):
            return _disagreement(values)
        char = max((each.char for each in types), key="?ldD".index)
        small = char == "l" and all(map(_is_small, values))
        # Among Python's own numbers, the exact code keeps track of all that the type could change.
        mixed = mixed and not (writer.rules.exact and all(each.weak and not each.mixed for each in types))
        maybe_int = writer.rules.exact and char == "d" and any(each.char != "d" or each.maybe_int for each in types)
        return Number("", char, True, mixed, maybe_int, small)
    dtype = numpy.result_type(*(PYTHON_TYPES[each.char]() if each.weak else device_dtype(each.char) for each in types))
    if dtype.char in INTEGERS and dtype.itemsize < 8:
        for value, each in zip(values, types, strict=True):
            limits = numpy.iinfo(dtype)
            fits = limits.min <= value.value <= limits.max if isinstance(value, Constant) else each.small
            if each.weak and each.char == "l" and not fits:
                return Number("", "l", False, mixed)
    return Number("", type_char(dtype), False, mixed)


def allocate(writer: Writer, model: Value) -> Value:
    """Give a result of `common` its variables."""
    match model:
        case Number(code=""):
            return dataclasses.replace(model, code=writer.define(model.char, None).code)
        case Tuple(items):
            return Tuple(tuple(allocate(writer, item) for item in items))
        case Array(pointer=""):
            shape, strides = (tuple(allocate(writer, each) for each in sizes) for sizes in (model.shape, model.strides))
            return dataclasses.replace(model, pointer=writer.variable("u8*"), shape=shape, strides=strides)
    return model


def _moves(writer: Writer, target: Value, value: Value) -> Iterator[tuple[str, str, str]]:
    """The C++ type, the variable and the value of each assignment."""
    if identical(target, value):
        return
    if isinstance(target, Number):
        widens = target.weak and is_inexact(target.char)
        code = (as_float if widens else convert)(writer, value, target.char).code
        yield C_TYPES[target.char], target.code, code
    elif isinstance(target, Tuple) and isinstance(value, Tuple):
        for pair in zip(target.items, value.items, strict=True):
            yield from _moves(writer, *pair)
    elif isinstance(target, Array) and isinstance(value, Array):
        yield "u8*", target.pointer, value.pointer
        yield from _moves(writer, Tuple(target.shape + target.strides), Tuple(value.shape + value.strides))


def assign(writer: Writer, targets: Variables, variables: Variables, at_once: bool = False) -> None:
    """Fill the targets' variables. `at_once` is for values that may be among them, as after `a, b = b, a`."""
    moves = [move for name in targets if name in variables for move in _moves(writer, targets[name], variables[name])]
    if at_once:
        moves = [(c_type, target, writer.variable(c_type, code)) for c_type, target, code in moves]
    writer.emit(*(f"{target} = {code};" for _, target, code in moves))


def meet(writer: Writer, edges: Sequence[Edge], jump: bool = False) -> Variables | None:
    """The variables where these paths meet, which is here, or None if there are no paths."""
    if not edges:
        return None
    merged: Variables = {}
    for name in dict.fromkeys(name for edge in edges for name in edge.variables):
        values = [edge.variables[name] for edge in edges if name in edge.variables]
        merged[name] = allocate(writer, common(writer, values))
    label = writer.name("to") if jump else ""
    for edge in edges:
        with writer.into(edge.slot):
            assign(writer, merged, edge.variables)
            writer.emit(*[f"goto {label};"] * jump)
    writer.emit(*[f"{label}:;"] * jump)
    return merged


def choose(
    writer: Writer, condition: Constant | Number, if_true: Callable[[], Value], if_false: Callable[[], Value]
) -> Value:
    """A conditional expression. Each branch is translated only if it can be reached."""
    if isinstance(condition, Constant):
        return if_true() if condition.value else if_false()
    edges = []
    for opening, branch in ((f"if ({condition.code}) {{", if_true), ("} else {", if_false)):
        writer.emit(opening)
        value = branch()
        edges.append(Edge(writer.slot(), {"": value}))
    writer.emit("}")
    return (meet(writer, edges) or {})[""]
