"""Ask the compiler for the parameters of kernels, and on the CPU for an entry to each.

The answers are constants in the compiled code. So they are the same on every device, and reading them needs none.
"""

import functools
import re
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rocarray._core.drivers.errors import CompileError
from rocarray._core.drivers.target import Target

UNKNOWN = "?"  # the kind of a precompiled kernel's parameters
HOST_ENTER = "__ra_enter"

_MARK = struct.pack("<3I", 0x9D2C5680, 0x61636F72, 0x79617272)
_END = 0xFFFFFFFF
_PTX_BYTES = re.compile(rb"__ra_signature_\d+\[\d+\] = \{([\d, ]+)\}")


class Parameter(NamedTuple):
    kind: str  # as in signatures.h: "p" pointer, "c" pointer to const, "i" integer, "f" real, "o" other; or UNKNOWN
    size: int


@functools.cache
def _header(name: str) -> str:
    return f'#line 1 "rocarray/{name}"\n' + Path(__file__).with_name(name).read_text(encoding="utf-8")


def host_entry(number: int) -> str:
    """The symbol that runs one GPU thread of a kernel on the CPU."""
    return f"__ra_entry_{number}"


def with_questions(source: str, expressions: Sequence[str], target: Target) -> str:
    """Prepared source, with what makes the compiler describe the kernel that each expression names."""
    on_host = target.dialect == "host"
    before = f"#define __RA_ON_DEVICE {'' if on_host else '__attribute__((device))'}\n" + _header("signatures.h")
    after = "\n"
    if on_host:
        before += _header("host_entry.h")
        after += f'extern "C" void {HOST_ENTER}(__ra_running* __running) {{ __ra::enter(__running); }}\n'
    for number, expression in enumerate(expressions):
        after += f'#line {number + 1} "name_expressions"\nextern "C" {{ __RA_ON_DEVICE '
        after += f"decltype(__ra_signature_of<{number}>({expression})) __ra_signature_{number} = {{}}; "
        if on_host:
            after += f"void {host_entry(number)}(const void* __call) {{ __ra_call_kernel({expression}, __call); }} "
        after += "}\n"
    return before + source + after


def blamed(log: str, expressions: Sequence[str]) -> set[str]:
    """The expressions whose lines a compiler's messages point at."""
    lines = set(map(int, re.findall(r"name_expressions[:(](\d+)", log)))
    return {expression for line, expression in enumerate(expressions, 1) if line in lines}


def read(code: bytes, expressions: Sequence[str]) -> list[tuple[Parameter, ...]]:
    """The parameters of each expression's kernel, from the code that `with_questions` led to."""
    if not code.startswith(b"\x7fELF"):
        code = b"".join(bytes(map(int, numbers.split(b","))) for numbers in _PTX_BYTES.findall(code))
    found = {}
    for mark in re.finditer(re.escape(_MARK), code):
        words = (int.from_bytes(code[at : at + 4], "little") for at in range(mark.end(), len(code), 4))
        number = next(words)
        found[number] = tuple(Parameter(chr(word & 255), word >> 8) for word in iter(words.__next__, _END))
    if len(found) != len(expressions):
        raise CompileError(
            "the compiler left the kernels' signatures out of the code. "
            "Remove options that put off code generation or that drop unused variables"
        )
    return [found[number] for number in range(len(expressions))]
