"""Set a user's fragments of C++ into a whole kernel.

The user's macros may have any ordinary name, so after the preamble only reserved names are used.
"""

import functools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from rocarray._core.user_kernels.dialect import options as dialect_options
from rocarray._core.user_kernels.dialect.expansion import Expansion
from rocarray._core.user_kernels.templates.parameters import Parameter, c_name

STATE_PROBE = "__ra_state"  # a kernel whose parameter is as large as a reduction's running value

_SCALAR = 255
_INCLUDES = {  # bodies may use these names without including anything
    "cupy/complex.cuh": {"complex", "thrust"},
    "cupy/float16.cuh": {"float16", "half", "half2"},
    "cuda_bf16.h": {"__nv_bfloat16", "bfloat16"},
}


class Elementwise(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    preamble: str
    loop_prep: str
    operation: str
    after_loop: str


class Reduction(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    nin: int
    preamble: str
    reduce_type: str
    identity: str
    map_expr: str
    reduce_expr: str
    post_map_expr: str


class Form(NamedTuple):
    """How an argument is passed."""

    rank: int | None  # None for a scalar
    dense: bool


def read_layout(layout: bytes) -> tuple[list[Form], int, int]:
    """The forms of the arguments, and the ranks of the loop: its own, or those of the reduced and the kept axes."""
    pairs = zip(layout[:-2:2], layout[1:-2:2], strict=True)
    return [Form(None if rank == _SCALAR else rank, dense == 1) for rank, dense in pairs], layout[-2], layout[-1]


def symbol(name: str) -> str:
    """The kernel's name in the compiled code, where the plain one could clash with a function or a keyword."""
    return f"{name}_of_rocarray"


def names_in(fragments: Iterable[str], options: Sequence[str]) -> set[str]:
    """All the names in some fragments, the headers of the user's that they include, and the options' macros."""
    chosen = dialect_options.read(options)
    expansion = Expansion(chosen.folders, nvidia=False)
    expansion.expand_options(chosen.macros, chosen.headers)
    for text in fragments:
        expansion.expand(text, "")
    return expansion.mentions.names


@functools.cache
def header(name: str) -> str:
    return f'#line 1 "rocarray/{name}"\n' + Path(__file__).with_name(name).read_text(encoding="utf-8")


def own_lines(label: str, text: str) -> str:
    """A fragment that the compiler's messages call `label`, with its first line as line 1."""
    return f'\n#line 1 "{label}"\n{text}\n\n#line 1 "after {label}"\n'


def includes(names: set[str], codes: bytes) -> str:
    names = names | {word for code in codes for word in re.findall(r"\w+", c_name(code))}
    return "".join(f"#include <{name}>\n" for name, offered in _INCLUDES.items() if names & offered)


def aliases(parameters: Sequence[Parameter], codes: bytes, names: set[str]) -> str:
    """The placeholders, and `__ra_type_0` and so on for the type of each parameter."""
    typed = list(zip(parameters, map(c_name, codes), strict=True))
    types = {f"__ra_type_{number}": name for number, (_, name) in enumerate(typed)}
    types |= {parameter.ctype: name for parameter, name in typed if parameter.dtype is None}
    types |= {"bfloat16": "__nv_bfloat16"} if "bfloat16" in names else {}
    return "".join(f"typedef {name} {alias};\n" for alias, name in types.items())


def _opening(
    kernel: Elementwise | Reduction, codes: bytes, forms: Sequence[Form], names: set[str], loops: str, members: str
) -> str:
    for number, form in enumerate(forms):
        array = f"CArray<__ra_type_{number}, {form.rank}, {str(form.dense).lower()}>"
        members += f" {'__ra::Scalar' if form.rank is None else array} __ra_{number};"
    return (
        f"{includes(names, codes)}{header('values.h')}{header('operands.h')}{header(loops)}"
        f"{aliases(kernel.parameters, codes, names)}struct __ra_arguments {{ {members} }};"
        f"{own_lines('preamble', kernel.preamble)}"
    )


def _whole_arguments(parameters: Sequence[Parameter], forms: Sequence[Form]) -> str:
    """Declare the scalars, the raw arrays, and as `_raw_x` each array `x` that is looped over."""
    lines = []
    for number, (parameter, form) in enumerate(zip(parameters, forms, strict=True)):
        name = parameter.name if parameter.raw or form.rank is None else f"_raw_{parameter.name}"
        value = f"__ra_given.__ra_{number}"
        value = f"__ra_load<__ra_type_{number}>(&{value})" if form.rank is None else value
        lines.append(f"{'const ' * parameter.is_const}auto {name} = {value};")
    return own_lines("parameters", " ".join(lines))


def _elements(parameters: Sequence[Parameter], forms: Sequence[Form], numbers: range, indexer: str) -> str:
    lines = [
        f"{'const ' * parameters[number].is_const}auto& {parameters[number].name} = "
        f"__ra_element(__ra_given.__ra_{number}, {indexer});"
        for number in numbers
        if not parameters[number].raw and forms[number].rank is not None
    ]
    return own_lines("parameters", " ".join(lines))


def elementwise(kernel: Elementwise, codes: bytes, layout: bytes, names: set[str], in_spans: bool) -> str:
    """The loop around the operation runs once, so that `continue` and `break` end an element, as `return` does."""
    forms, rank, _ = read_layout(layout)
    return (
        _opening(kernel, codes, forms, names, "elementwise.h", f"__ra::Shape<{rank}> __ra_shape;")
        + f'extern "C" __global__ void {symbol(kernel.name)}(const __ra_arguments __ra_given) {{\n'
        + f"__ra_{'in_spans' if in_spans else 'in_threads'}(__ra_given.__ra_shape, "
        + f"[&](CIndexer<{rank}> _ind, const ptrdiff_t __ra_index, bool __ra_inside) -> void {{"
        + _whole_arguments(kernel.parameters, forms)
        + own_lines("loop_prep", f"{kernel.loop_prep}\n;")
        + "for (ptrdiff_t i = __ra_index; __ra_inside; __ra_inside = false) {"
        + _elements(kernel.parameters, forms, range(len(forms)), "_ind")
        + own_lines("operation", f"{kernel.operation}\n;")
        + "}"
        + own_lines("after_loop", f"{kernel.after_loop}\n;")
        + "}); }\n"
    )


def reduction(kernel: Reduction, codes: bytes, layout: bytes, names: set[str]) -> str:
    forms, along, kept = read_layout(layout)
    members = f"__ra::Plan __ra_plan; __ra::Shape<{along}> __ra_along; __ra::Shape<{kept}> __ra_kept;"
    of_output = f"const CIndexer<{kept}>& _out_ind, const ptrdiff_t _i"
    return (
        _opening(kernel, codes, forms, names, "reduction.h", members)
        + f"typedef {own_lines('reduce_type', kernel.reduce_type)} _type_reduce;\n"
        + "typedef ptrdiff_t IndexT;\n" * ("IndexT" in names)
        + f'extern "C" __global__ void {STATE_PROBE}(__ra_bytes<_type_reduce>) {{}}\n'
        + f'extern "C" __global__ void __launch_bounds__(256) {symbol(kernel.name)}(const __ra_arguments __ra_given) {{'
        + _whole_arguments(kernel.parameters, forms)
        + f"const CIndexer<{kept}> _out_ind(__ra_given.__ra_kept);\n"
        + "const auto _in_ind = __ra_joined(__ra_given.__ra_along, 0, _out_ind);\n"
        + f"__ra_reduce<_type_reduce, {str(bool(kernel.identity)).lower()}>(\n"
        + "__ra_given.__ra_plan, __ra_given.__ra_kept,\n"
        + "[&]() -> _type_reduce {"
        + own_lines("identity", f"return _type_reduce({kernel.identity}\n);")
        + "},\n"
        + f"[&]({of_output}, const ptrdiff_t _J) -> _type_reduce {{\n"
        + "const auto _in_ind = __ra_joined(__ra_given.__ra_along, _J, _out_ind);\n"
        + "const ptrdiff_t _j = _J * _out_ind.size() + _i;" * ("_j" in names)
        + _elements(kernel.parameters, forms, range(kernel.nin), "_in_ind")
        + own_lines("map_expr", f"return static_cast<_type_reduce>({kernel.map_expr}\n);")
        + "},\n[&](_type_reduce a, _type_reduce b) -> _type_reduce {"
        + own_lines("reduce_expr", f"return ({kernel.reduce_expr}\n);")
        + f"}},\n[&]({of_output}, _type_reduce a) -> void {{"
        + _elements(kernel.parameters, forms, range(kernel.nin, len(forms)), "_out_ind")
        + own_lines("post_map_expr", f"{kernel.post_map_expr}\n;")
        + "}); }\n"
    )
