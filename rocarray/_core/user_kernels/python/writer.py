"""Collects the C++ of one translation. All variables are declared first, so that any jump is legal."""

import contextlib
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy

from rocarray._core.codegen import scalar
from rocarray._core.codegen.definitions import Loop
from rocarray._core.codegen.types import C_TYPES, COMPLEX, HALVES, INTEGERS, real_part
from rocarray._core.dtypes import device_dtype
from rocarray._core.user_kernels.python.captures import Captures
from rocarray._core.user_kernels.python.refusal import Place
from rocarray._core.user_kernels.python.values import Number

Lines = list["str | Lines"]


class Rules(NamedTuple):
    in_kernel: bool  # or else it is a function of numbers, which has no threads and no arrays
    exact: bool = False  # wherever Python would raise or would get another value, the code sets `fault`
    like_cupy: bool = False  # integer constants wrap, and any function of constants is run during the translation
    c_promotion: bool = False  # an operator on two sized numbers works in the later type, not in one that holds both


class Mark(NamedTuple):
    lines: int
    declarations: int
    names: int


class Writer:
    def __init__(self, rules: Rules, captures: Captures) -> None:
        self.rules, self.captures = rules, captures
        self.place: Place | None = None  # of the statement at hand
        self.headers: set[str] = set()  # from kernels/
        self.written: set[int] = set()  # the arguments that a kernel stores to
        self.cost = 0
        self.can_fault = self.may_not_end = False
        self._lines: Lines = []
        self._declarations: list[str] = []
        self._functions: dict[Loop, str] = {}
        self._chars: set[str] = set()
        self._names = 0

    def name(self, stem: str) -> str:
        """A new name. None comes from the user, so none can clash with C++'s."""
        self._names += 1
        return f"{stem}{self._names}"

    def emit(self, *lines: str) -> None:
        self._lines += lines

    def declare(self, declaration: str) -> None:
        self._declarations.append(declaration)

    def variable(self, c_type: str, expression: str | None = None) -> str:
        name = self.name("v")
        self.declare(f"{c_type} {name} = {{}};")
        if expression is not None:
            self.emit(f"{name} = {expression};")
        return name

    def define(self, char: str, expression: str | None, weak: bool = False, mixed: bool = False) -> Number:
        self._chars.add(char)
        return Number(self.variable(C_TYPES[char], expression), char, weak, mixed)

    def apply(self, loop: Loop, inputs: Sequence[Number], weak: bool = False) -> list[Number]:
        """Run a loop of the ufuncs' table on inputs that have its types."""
        function = self._functions.setdefault(loop, f"{re.sub('[^a-z]', '', loop.name)}_{len(self._functions)}")
        outputs = [self.define(char, None, weak, any(each.mixed for each in inputs)) for char in loop.outputs]
        self.emit(f"{function}({', '.join(each.code for each in (*inputs, *outputs))});")
        self.cost += loop.cost
        return outputs

    def fault(self, condition: str) -> None:
        """Note where Python might raise or get another value. To note too much costs only time."""
        if self.rules.exact:
            self.can_fault = True
            self.emit(f"fault |= {condition};")

    def check(self, condition: str, complaint: str) -> None:
        """The same for a mistake that also ends a kernel on the CPU."""
        self.fault(condition)
        self.can_fault = True
        if self.rules.in_kernel:
            self.emit(f"if (!ON_GPU && ({condition})) fail({string_literal(f'{complaint} ({self.place})')});")

    def slot(self) -> Lines:
        """A place for lines that can be written only later."""
        lines: Lines = []
        self._lines.append(lines)
        return lines

    @contextlib.contextmanager
    def into(self, slot: Lines) -> Iterator[None]:
        outer, self._lines = self._lines, slot
        try:
            yield
        finally:
            self._lines = outer

    def mark(self) -> Mark:
        return Mark(len(self._lines), len(self._declarations), self._names)

    def roll_back(self, mark: Mark) -> None:
        del self._lines[mark.lines :], self._declarations[mark.declarations :]
        self._names = mark.names

    def includes(self) -> str:
        headers = {*self.headers, *scalar.headers(self._functions, self._chars), "basic_math.h"}
        return "".join(f'#include "{header}"\n' for header in sorted(headers))

    def functions(self) -> str:
        return "".join(scalar.loop_function(loop, name) for loop, name in self._functions.items())

    def body(self) -> str:
        text, depth = "", 1
        for line in _flattened([*self._declarations, *self._lines]):
            depth -= line.startswith("}")
            text += f"{'    ' * depth}{line}\n"
            depth += line.endswith("{")
        return text


def _flattened(lines: Lines) -> Iterator[str]:
    for line in lines:
        yield from (line,) if isinstance(line, str) else _flattened(line)


def string_literal(text: str) -> str:
    plain = b" ,.:()/_-%"
    data = text.encode("utf-8", "backslashreplace")
    return '"' + "".join(chr(c) if bytes([c]).isalnum() or c in plain else f"\\{c:03o}" for c in data) + '"'


def literal(value: Any, char: str) -> str:
    """C++ for a number, converted as NumPy converts what is stored in an array of this type."""
    with numpy.errstate(all="ignore"):
        if isinstance(value, numpy.generic):
            held = numpy.asarray(value).astype(device_dtype(char))
        else:
            held = numpy.asarray(value, device_dtype(char))
    if char == "?":
        return "true" if held else "false"
    if char in INTEGERS:
        whole = held.item()
        return f"{C_TYPES[char]}({whole}ll)" if abs(whole) < 2**63 else f"{C_TYPES[char]}({whole % 2**64}ull)"
    if char in COMPLEX:
        parts = (literal(part[()], real_part(char)) for part in (held.real, held.imag))
        return f"({C_TYPES[char]}{{{', '.join(parts)}}})"
    bits = held.view(f"u{held.itemsize}").item()
    if char in HALVES:
        return f"{C_TYPES[char]}{{{bits}}}"
    if math.isfinite(held.item()):
        return f"{C_TYPES[char]}({held.item().hex()})"
    return f"bit_cast<{C_TYPES[char]}>(u{8 * held.itemsize}({bits}ull))"
