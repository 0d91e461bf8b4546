"""C++ text for what a kernel computes on one element.

In an expression of a Loop or a Fold, the inputs are `a` to `g`. 16-bit floats arrive as f32, and the result is
rounded once; `stored_a` and so on are the inputs as they are in memory. `T` is the type of `a`. The result is cast to
the output's type, and two results are the members of a `math::Pair`.
"""

import re
from collections.abc import Iterable

from rocarray._core.codegen.definitions import Fold, Loop
from rocarray._core.codegen.types import C_TYPES, COMPLEX, FLOATS, computed

# What basic_math.h defines. Any other name in `math` is in the header for the kind of its arguments.
_BASIC = frozenset(("Pair", "wrapping", "is_nan", "select", "minimum", "maximum", "fmin", "fmax"))

# The routines of block_math, by the operation that they compute.
_BLOCK_ROUTINES = {
    **{name: name for name in ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt")},
    **{name: name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    "power": "pow",
    "float_power": "pow",
}


def _inputs(chars: str) -> tuple[str, str]:
    """The parameters of a function of these types, and the statements that give its expression their names."""
    typed = list(zip("abcdefg", chars, strict=False))
    parameters = ", ".join(f"{C_TYPES[char]} stored_{name}" for name, char in typed)
    values = " ".join(f"const auto {name} = cast<{C_TYPES[computed(char)]}>(stored_{name});" for name, char in typed)
    return parameters, f"using T = {C_TYPES[computed(chars[0])]}; {values}"


def loop_function(loop: Loop, name: str) -> str:
    """Define `void name(A a, B b, R& out0[, S& out1])`."""
    parameters, values = _inputs(loop.inputs)
    types = [C_TYPES[char] for char in loop.outputs]
    outputs = ", ".join(f"{type_}& out{i}" for i, type_ in enumerate(types))
    if loop.user:
        places = [*(f"&stored_{name}" for name in "abcdefg"[: len(loop.inputs)]), "&out0", "&out1"]
        return (
            f"RA_INLINE void user_{name}(void* const* places);\n"
            f"RA_INLINE void {name}({parameters}, {outputs}) {{  // {loop.name}\n"
            f"    void* const places[] = {{{', '.join(places[: len(loop.inputs + loop.outputs)])}}};\n"
            f"    user_{name}(places);\n"
            "}\n"
        )
    results = ["result"] if len(types) == 1 else ["result.first", "result.second"]
    stores = " ".join(f"out{i} = cast<{types[i]}>({result});" for i, result in enumerate(results))
    return (
        f"RA_INLINE void {name}({parameters}, {outputs}) {{  // {loop.name}\n"
        f"    {values}\n"
        f"    const auto result = {loop.body};\n"
        f"    {stores}\n"
        "}\n"
    )


def fold_struct(fold: Fold, name: str) -> str:
    """Define `struct name`, with the type `State` and the static functions `start`, `lift`, `merge` and `finish`."""
    parameters, values = _inputs(fold.inputs)
    result = C_TYPES[fold.outputs]
    return (
        f"struct {name} {{  // {fold.name}\n"
        f"    using T = {C_TYPES[computed(fold.inputs[0])]};\n"
        f"    using State = {fold.state};\n"
        f"    static_assert(sizeof(State) == {fold.state_size});\n"
        f"    static RA_INLINE State start() {{ return cast<State>({fold.start}); }}\n"
        f"    static RA_INLINE State lift({parameters}) {{ {values} return cast<State>({fold.lift}); }}\n"
        f"    static RA_INLINE State merge(State a, State b) {{ return cast<State>({fold.merge}); }}\n"
        f"    static RA_INLINE {result} finish(State a, f64 n) {{ return cast<{result}>({fold.finish}); }}\n"
        "};\n"
    )


def _math_header(definition: Loop | Fold) -> str | None:
    text = " ".join(field for field in definition if isinstance(field, str))
    if "draw::" in text:
        return "random.h"
    if family := re.search(r"special::(\w+)::", text):
        return f"special_{family[1]}.h"
    names = set(re.findall(r"math::(\w+)", text))
    if names <= _BASIC:
        return "basic_math.h" if names else None
    char = definition.inputs[0]
    return "complex_math.h" if char in COMPLEX else "real_math.h" if char in FLOATS else "integer_math.h"


def headers(definitions: Iterable[Loop | Fold], type_chars: Iterable[str]) -> list[str]:
    """The headers that a kernel needs, beyond the prelude, for these definitions and for values of these types."""
    chars = set(type_chars)
    needed = set()
    for definition in definitions:
        chars.update(definition.inputs)
        needed.add(_math_header(definition))
        if isinstance(definition, Fold) and "state::" in definition.state + definition.lift:
            needed.add("fold_states.h")
    if not chars.isdisjoint(COMPLEX):
        needed.add("complex.h")
    return sorted(header for header in needed if header)


def block_routine(loop: Loop) -> str | None:
    """The symbol in block_math that computes this loop on the CPU, if there is one. 16-bit floats get the f32 one."""
    routine = _BLOCK_ROUTINES.get(loop.name)
    if routine is None or loop.user or loop.outputs not in FLOATS:
        return None
    return f"rocarray_{routine}_{C_TYPES[computed(loop.outputs)]}"
