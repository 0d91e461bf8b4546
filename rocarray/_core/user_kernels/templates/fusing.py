"""Make an ElementwiseKernel's body an operation that the window can record, where that is safe."""

import hashlib
import itertools
import re
import time
from collections.abc import Sequence

from rocarray._core.codegen.definitions import Loop, UserFunction
from rocarray._core.codegen.types import TYPE_CHARS
from rocarray._core.drivers.compiler import Compiler
from rocarray._core.drivers.errors import CompileError
from rocarray._core.drivers.target import Target
from rocarray._core.runtime import settings, trace
from rocarray._core.runtime.disk_cache import DiskCache
from rocarray._core.runtime.kernel_cache import cache_key
from rocarray._core.user_kernels import dialect
from rocarray._core.user_kernels.dialect import options as dialect_options
from rocarray._core.user_kernels.dialect.lexer import Edit, Token, edited, text_at, tokenize
from rocarray._core.user_kernels.dialect.prelude import offers
from rocarray._core.user_kernels.templates import purity, sources

_MOST_OPERANDS = 8  # of an operation in the window
_CALL_COST = 8


def as_loop(kernel: sources.Elementwise, nin: int, codes: bytes, options: Sequence[str]) -> Loop | None:
    """The loop takes the inputs, then what the outputs held, then `i` if the body may use it."""
    preamble, operation = tokenize(kernel.preamble), tokenize(kernel.operation)
    macros = [name.text for word, name in itertools.pairwise(preamble + operation) if word.text == "#define"]
    names = {token.text for token in preamble + operation}
    indexed = "i" in (names if macros else {token.text for token in operation})
    chars = "".join(TYPE_CHARS[code] for code in codes)
    inputs, outputs = chars + "l" * indexed, chars[nin:]
    if (
        not 1 <= len(outputs) <= 2
        or len(inputs + outputs) > _MOST_OPERANDS
        or any(each.raw or each.is_const != (number < nin) for number, each in enumerate(kernel.parameters))
        or (kernel.loop_prep + kernel.after_loop).strip()
        or dialect_options.read(options) != dialect_options.Options()
        or not purity.is_pure(preamble, operation, [each.name for each in kernel.parameters])
    ):
        return None

    text = sources.aliases(kernel.parameters, codes, names) + sources.own_lines("preamble", kernel.preamble)
    text += _function(kernel, nin, indexed)
    space = f"__ra_user_{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:16]}"
    text = f"{sources.includes(names, codes)}namespace {space} {{\n{_unhide(preamble)}{text}}}\n"
    text += "".join(f"#undef {name}\n" for name in macros)
    cost = 1 + sum(
        _CALL_COST if first.kind == "name" and second.text == "(" else first.text in "+-*/%<>?"
        for first, second in itertools.pairwise(preamble + operation)
    )
    return Loop(kernel.name, inputs, outputs, "", cost, UserFunction(f"{space}::__ra_run", text, translate))


def _function(kernel: sources.Elementwise, nin: int, indexed: bool) -> str:
    count = len(kernel.parameters)
    values = [
        f"{'const ' * each.is_const}auto {each.name} = __ra_load<__ra_type_{number}>(__ra_places[{number}]);"
        for number, each in enumerate(kernel.parameters)
    ]
    stores = [
        f"__ra_store(__ra_places[{count + indexed + number}], {each.name});"
        for number, each in enumerate(kernel.parameters[nin:])
    ]
    index = f"ptrdiff_t i = __ra_load<ptrdiff_t>(__ra_places[{count}]);" * indexed
    return (
        f"__RA_INLINE void __ra_run(void* const* __ra_places) {{ {' '.join(values)}\n"
        f"[&]() -> void {{ {index} do {{{sources.own_lines('operation', kernel.operation)}; }} while (false); }}();\n"
        f"{' '.join(stores)} }}\n"
    )


def _unhide(preamble: Sequence[Token]) -> str:
    """Inside a namespace, a function of the preamble's would hide the library's of the same name, not overload it."""
    depth, names = 0, []
    for token, following in itertools.pairwise(preamble):
        depth += (token.text in ("{", "(")) - (token.text in ("}", ")"))
        if depth == 0 and token.kind == "name" and following.text == "(":
            names.append(token.text)
    return "".join(f"using ::{name};\n" for name in dict.fromkeys(names) if offers(name))


def translate(text: str, target: Target) -> str:
    return dialect.prepare(sources.header("values.h") + text, (), target).source


def _probed(text: str) -> str:
    """The text with divisions.h's probe in each division by anything but a literal."""
    tokens = tokenize(text)
    edits = []
    for at, token in enumerate(tokens):
        if token.text == "/" and not purity.divides_by_literal(tokens, at):
            assigns = text_at(tokens, at + 1) == "="
            end = tokens[at + assigns].end
            edits.append(Edit(end, end, f" __ra_probe() {'=' if assigns else '/'} "))
    return edited(text, edits)


def can_run(loop: Loop, compiler: Compiler, target: Target, place: str = "") -> bool:
    """Whether a loop compiles as part of a built-in kernel, redefines no macro of ours, and cannot divide by 0.

    An integer division by 0 would stop the process on the CPU, and let a GPU's compiler drop the tests of bounds.
    """
    assert loop.user is not None
    trial = f'extern "C" __global__ void __ra_trial(void* const* __ra_places) {{ {loop.user.name}(__ra_places); }}\n'
    source = translate(sources.header("divisions.h") + _probed(loop.user.text) + trial, target)
    ours = source.partition(f'#line 1 "{dialect.SOURCE_NAME}"')[0]
    if set(re.findall(r"#define (\w+)", ours)) & set(re.findall(r"#undef (\w+)", loop.user.text)):
        return False
    folder, key = settings.cache_folder(), cache_key(source, f"{compiler.identity} trial", target)
    if folder is not None and (stored := DiskCache(folder).read(key)) is not None:
        return stored == b"yes"
    start = time.perf_counter()
    try:
        verdict = bool(compiler.compile(source, target))
    except CompileError:  # the kernel's own compile will say why, if it fails too
        verdict = False
    trace.note_compile(place, start, time.perf_counter())
    if folder is not None:
        DiskCache(folder).write(key, b"yes" if verdict else b"no")
    return verdict
