"""Compile a user's source, or fetch what an earlier process made of it. This needs a compiler and no device."""

import json
import time
from collections.abc import Sequence
from typing import NamedTuple

from rocarray._core.drivers.compiler import Compiled, Compiler
from rocarray._core.drivers.errors import CompileError
from rocarray._core.drivers.target import Target
from rocarray._core.runtime import settings, trace
from rocarray._core.runtime.disk_cache import DiskCache
from rocarray._core.runtime.kernel_cache import cache_key
from rocarray._core.user_kernels import dialect, kernel_names, signatures
from rocarray._core.user_kernels.signatures import Parameter


class Entry(NamedTuple):
    symbol: str  # of the kernel on a GPU, and of its entry on the CPU
    parameters: tuple[Parameter, ...]


class Program(NamedTuple):
    code: bytes
    entries: dict[str, Entry]  # by name expression and by plain name; those that `kernel_names` missed are not here
    log: str


def build(
    source: str, options: Sequence[str], expressions: Sequence[str], compiler: Compiler, target: Target, place: str = ""
) -> Program:
    """Compile `source` with the kernels that `expressions` name. `place` names the device to the profiler."""
    prepared = dialect.prepare(source, options, target, expressions)
    names = kernel_names.guess(source) | {expression: expression for expression in expressions}
    hoped = list(dict.fromkeys(names.values()))
    text = signatures.with_questions(prepared.source, hoped, target)
    key = cache_key(text, f"{compiler.identity} {(prepared.options, tuple(expressions))!a}", target)
    if not (result := _recall(key)):
        start = time.perf_counter()
        result = _compile(prepared, hoped, expressions, compiler, target)
        trace.note_compile(place, start, time.perf_counter())
        _remember(key, *result)

    compiled, asked = result
    entries = {}
    for number, (expression, parameters) in enumerate(zip(asked, signatures.read(compiled.code, asked), strict=True)):
        symbol = signatures.host_entry(number) if target.dialect == "host" else compiled.symbols[expression]
        entries[expression] = Entry(symbol, parameters)
    entries |= {name: entries[expression] for name, expression in names.items() if expression in entries}
    return Program(compiled.code, entries, compiled.log)


def _compile(
    prepared: dialect.Prepared, asked: list[str], needed: Sequence[str], compiler: Compiler, target: Target
) -> tuple[Compiled, list[str]]:
    """Also return the expressions that were compiled: `asked`, less the guesses that turned out to be wrong."""
    while True:
        try:
            text = signatures.with_questions(prepared.source, asked, target)
            compiled = compiler.compile_with(text, target, prepared.options, asked)
            signatures.read(compiled.code, asked)  # so that nothing unreadable is cached
            return compiled, asked
        except CompileError as error:
            failure = error
        # Compiled alone, a faulty source gets errors that are all about its own lines.
        compiler.compile_with(prepared.source, target, prepared.options)
        guesses = set(asked) - set(needed)
        if not guesses:
            raise failure
        wrong = guesses & signatures.blamed(str(failure), asked) or guesses
        asked = [expression for expression in asked if expression not in wrong]


def _recall(key: bytes) -> tuple[Compiled, list[str]] | None:
    folder = settings.cache_folder()
    if folder is None or (stored := DiskCache(folder).read(key)) is None:
        return None
    notes, _, code = stored.partition(b"\n")
    symbols, log, asked = json.loads(notes)
    return Compiled(code, symbols, log), asked


def _remember(key: bytes, compiled: Compiled, asked: list[str]) -> None:
    if (folder := settings.cache_folder()) is not None:
        notes = json.dumps([compiled.symbols, compiled.log, asked])
        DiskCache(folder).write(key, notes.encode() + b"\n" + compiled.code)
