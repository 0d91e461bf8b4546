"""Indexing of arrays and tuples, and an array's attributes."""

import dataclasses
import functools
import math
import operator
from collections.abc import Sequence

import numpy

from rocarray._core.codegen.body import memory_type
from rocarray._core.codegen.types import C_TYPES, ITEM_SIZES
from rocarray._core.dtypes import device_dtype
from rocarray._core.user_kernels.python.arithmetic import convert, operate
from rocarray._core.user_kernels.python.joins import Edge, meet
from rocarray._core.user_kernels.python.values import (
    Array,
    Constant,
    Number,
    Tuple,
    Value,
    describe,
    is_known,
    known,
    require_integer,
)
from rocarray._core.user_kernels.python.writer import Writer

LONGEST_TABLE = 256  # each item is a branch, or a copy of a loop's body


def whole(writer: Writer, value: Value, what: str) -> str:
    """C++ for an integer, as an i64."""
    require_integer(value, what)
    return convert(writer, value, "l").code


def items_of(writer: Writer, value: Value) -> tuple[Value, ...]:
    """The items of a tuple, or of a list or a NumPy array from outside the function."""
    if isinstance(value, Constant) and isinstance(value.value, tuple | list | numpy.ndarray | range):
        if len(value.value) > LONGEST_TABLE:
            raise ValueError(f"a sequence of more than {LONGEST_TABLE} items must be passed as an array argument")
        value = writer.captures.read(tuple, value.value)
    if not isinstance(value, Tuple):
        raise ValueError(f"a tuple is needed here, not {describe(value)}")
    return value.items


def _position(writer: Writer, index: Value, extent: Value) -> str:
    """An index that may count from the end, as one that counts from the start."""
    at, size = whole(writer, index, "an index"), whole(writer, extent, "an extent")
    if isinstance(index, Constant) and isinstance(extent, Constant):
        if not -extent.value <= index.value < extent.value:
            raise IndexError(f"index {index.value} is out of bounds for a length of {extent.value}")
        return f"{int(index.value) % extent.value}ll"
    position = writer.variable("i64", f"{at} < 0 ? {at} + {size} : {at}")
    writer.check(f"u64({position}) >= u64({size})", "an index is out of bounds")
    return position


def item(writer: Writer, sequence: Value, index: Value) -> Value:
    """`sequence[index]`, for anything but an array."""
    if isinstance(sequence, Constant) and is_known(index):
        return writer.captures.read(operator.getitem, sequence.value, known(index, "an index"))
    if not isinstance(sequence, Tuple | Constant):
        raise TypeError(f"{describe(sequence)} cannot be indexed")
    if isinstance(sequence, Constant) and not isinstance(sequence.value, tuple | list | numpy.ndarray | range):
        raise TypeError(f"{describe(sequence)} takes only a constant index. An array must be passed as an argument")
    items = items_of(writer, sequence)
    if isinstance(index, Constant):
        found = items[index.value]
        return Tuple(found) if isinstance(found, tuple) else found
    if isinstance(index, Slice):
        raise TypeError("the bounds of a tuple's slice must be constants")
    if not items:
        raise IndexError("the sequence is empty")
    position, edges = _position(writer, index, Constant(len(items))), []
    for number, value in enumerate(items):
        writer.emit(f"if ({position} == {number}) {{")
        edges.append(Edge(writer.slot(), {"": value}))
        writer.emit("}")
    return (meet(writer, edges) or {})[""]


class Slice(Tuple):
    """The start, stop and step of a slice that is not all constants."""


def _slice(writer: Writer, parts: Sequence[Value], extent: Value, stride: Value) -> tuple[str, Value, Value]:
    """The first position, the extent and the stride of a slice of one axis."""
    step = known(parts[2], "a slice's step")
    step = 1 if step is None else operator.index(step)
    if step == 0:
        raise ValueError("a slice's step cannot be zero")
    size = whole(writer, extent, "an extent")
    low, high = ("0", size) if step > 0 else ("-1", f"{size} - 1")
    ends = []
    for bound, default in zip(parts, (low, high) if step > 0 else (high, low), strict=False):
        if isinstance(bound, Constant) and bound.value is None:
            ends.append(writer.variable("i64", default))
        else:
            at = whole(writer, bound, "a slice's bound")
            ends.append(writer.variable("i64", f"math::clip<i64>({at} < 0 ? {at} + {size} : {at}, {low}, {high})"))
    span = " - ".join(reversed(ends) if step > 0 else ends)
    length = writer.define("l", f"math::maximum<i64>(0, ({span} + {abs(step) - 1}ll) / {abs(step)}ll)", True)
    return ends[0], length, operate(writer, "multiply", stride, Constant(step))


def view(writer: Writer, array: Array, key: Value) -> Array:
    """`array[key]`, which has no axes if it is one element."""
    keys = key.items if type(key) is Tuple else (key,)
    if len(keys) > len(array.shape):
        raise IndexError(f"too many indices: the array has {len(array.shape)} axes, and {len(keys)} are indexed")
    address, shape, strides = array.pointer, [], []
    for index, extent, stride in zip(keys, array.shape, array.strides, strict=False):
        if isinstance(index, Constant) and isinstance(index.value, slice):
            index = Slice(tuple(map(Constant, (index.value.start, index.value.stop, index.value.step))))
        if isinstance(index, Slice):
            position, length, step = _slice(writer, index.items, extent, stride)
            shape.append(length)
            strides.append(step)
        else:
            position = _position(writer, index, extent)
        address += f" + {position} * {whole(writer, stride, 'a stride')}"
    return dataclasses.replace(
        array,
        pointer=writer.variable("u8*", address),
        shape=(*shape, *array.shape[len(keys) :]),
        strides=(*strides, *array.strides[len(keys) :]),
    )


def load(writer: Writer, element: Array) -> Number:
    return writer.define(element.char, f"{C_TYPES[element.char]}(*({memory_type(element.char)}*){element.pointer})")


def get(writer: Writer, array: Array, key: Value) -> Value:
    found = view(writer, array, key)
    return found if found.shape else load(writer, found)


def place_to_write(writer: Writer, array: Value, key: Value) -> Array:
    """The one element that `array[key]` must be."""
    if not isinstance(array, Array):
        raise TypeError(f"only an array's elements can be written to, and this is {describe(array)}")
    if not array.writeable:
        raise ValueError("the array is read-only")
    element = view(writer, array, key)
    if element.shape:
        raise IndexError(f"a kernel writes one element at a time: give an integer for each of {len(array.shape)} axes")
    writer.written |= array.sources
    return element


def store(writer: Writer, element: Array, value: Value) -> None:
    writer.emit(f"*({memory_type(element.char)}*){element.pointer} = {convert(writer, value, element.char).code};")


def attribute(writer: Writer, array: Array, name: str) -> Value:
    match name:
        case "shape" | "strides":
            return Tuple(getattr(array, name))
        case "ndim":
            return Constant(len(array.shape))
        case "dtype":
            return Constant(device_dtype(array.char))
        case "itemsize":
            return Constant(ITEM_SIZES[array.char])
        case "size":
            return functools.reduce(functools.partial(operate, writer, "multiply"), array.shape or (Constant(1),))
        case "T":
            return dataclasses.replace(array, shape=array.shape[::-1], strides=array.strides[::-1])
    raise AttributeError(f"in a kernel an array has shape, strides, ndim, size, dtype, itemsize and T, and no {name}")


def declare(writer: Writer, shape: Value, char: str, qualifier: str, alignment: int = 16) -> Array:
    """A new array of a constant shape, in C order."""
    given = known(shape, "an array's shape")
    extents = tuple(map(operator.index, given if isinstance(given, tuple) else (given,)))
    if min(extents, default=1) < 1:
        raise ValueError(f"an array's extents must be positive, and these are {extents}")
    if math.prod(extents) * ITEM_SIZES[char] > 2**16:
        raise ValueError(f"an array of shape {extents} and type {device_dtype(char)} is over the limit of 64 KiB")
    name = writer.name("memory")
    writer.declare(f"{qualifier}__align__({alignment}) {memory_type(char)} {name}[{math.prod(extents)}];")
    strides = (ITEM_SIZES[char] * math.prod(extents[axis + 1 :]) for axis in range(len(extents)))
    return Array(writer.variable("u8*", f"(u8*){name}"), char, (*map(Constant, extents),), (*map(Constant, strides),))
