"""The part of a kernel that GPUs and the CPU share: what is computed at one point."""

from collections.abc import Sequence

from rocarray._core.codegen import scalar
from rocarray._core.codegen.definitions import Fold, Loop
from rocarray._core.codegen.description import Apply, Cast, Description, Lift, Literal, Load, Select, Step, Store, Total
from rocarray._core.codegen.types import C_TYPES
from rocarray._core.drivers.target import Target


def memory_type(char: str) -> str:
    """The C++ type of an element in memory. A view of bytes as bool may hold any value, which C++'s bool must not."""
    return "u8" if char == "?" else C_TYPES[char]


def reads(step: Step) -> tuple[int, ...]:
    """The values that a step uses."""
    match step:
        case Apply(inputs=inputs) | Lift(inputs=inputs):
            return inputs
        case Cast(value=value) | Store(value=value):
            return (value,)
        case Select(inside=inside, outside=outside):
            return inside, outside
    return ()


class Body:
    """Names and types for the values of a description, and the C++ that computes them.

    Value k is the variable `vk`, operand k is `mk`, the constant for value k is `ck`, and fold k is the struct `foldk`.
    """

    def __init__(self, description: Description) -> None:
        self.operands = description.operands
        self.steps = description.steps
        self.chars: list[str] = []  # of each value
        self.results: list[range] = []  # the values that each step defines
        self.functions: dict[Loop, str] = {}
        self.folds: list[Fold] = []
        self.fold_of: dict[int, int] = {}  # by the position of its step
        for position, step in enumerate(self.steps):
            first = len(self.chars)
            self.chars.extend(self._result_chars(step))
            self.results.append(range(first, len(self.chars)))
            if isinstance(step, Lift):
                self.fold_of[position] = len(self.folds)
                self.folds.append(step.fold)

    def _result_chars(self, step: Step) -> str:
        match step:
            case Load(operand):
                return self.operands[operand].char
            case Literal(char) | Cast(char):
                return char
            case Apply(loop):
                return loop.outputs
            case Select(inside=inside):
                return self.chars[inside]
            case Total(fold):
                return self.folds[fold].outputs
        return ""

    def type_of(self, value: int) -> str:
        return C_TYPES[self.chars[value]]

    def converted(self, value: int, char: str) -> str:
        return f"v{value}" if self.chars[value] == char else f"cast<{C_TYPES[char]}>(v{value})"

    def arguments(self, values: Sequence[int], chars: str) -> str:
        return ", ".join(self.converted(value, char) for value, char in zip(values, chars, strict=True))

    def define(self, value: int, expression: str) -> str:
        return f"const {self.type_of(value)} v{value} = {expression};"

    def constants(self) -> list[str]:
        """The members of a struct that holds the constants as the window packs them."""
        values = [self.results[position][0] for position, step in enumerate(self.steps) if isinstance(step, Literal)]
        return [f"alignas(8) {memory_type(self.chars[value])} c{value};" for value in values]

    def compute(self, position: int, inside: str, valid: str = "true") -> str:
        """The statement for an Apply, a Cast or a Select.

        `inside` is the test of a point against box `{}`, and `valid` of whether it is in the arrays at all.
        """
        step, results = self.steps[position], self.results[position]
        match step:
            case Apply(loop, inputs):
                function = self.functions.setdefault(loop, f"loop{len(self.functions)}")
                start, guard = ("{}", f"if ({valid}) ") if loop.may_not_end else ("", "")
                declarations = " ".join(f"{self.type_of(value)} v{value}{start};" for value in results)
                outputs = ", ".join(f"v{value}" for value in results)
                return f"{declarations} {guard}{function}({self.arguments(inputs, loop.inputs)}, {outputs});"
            case Cast(char, value):
                return self.define(results[0], self.converted(value, char))
            case Select(box, new, old):
                return self.define(results[0], f"math::select({inside.format(box)}, v{new}, v{old})")
        raise TypeError(f"{step} is not a computation")

    def lift(self, position: int, step: Lift) -> str:
        return f"fold{self.fold_of[position]}::lift({self.arguments(step.inputs, step.fold.inputs)})"

    def definitions(self) -> list[str]:
        """The headers, functions and folds that the statements asked for so far rely on."""
        chars = {*self.chars, *(fold.outputs for fold in self.folds)}
        return [
            *(f'#include "{header}"' for header in scalar.headers([*self.functions, *self.folds], chars)),
            *(['#include "basic_math.h"'] if any(isinstance(step, Select) for step in self.steps) else []),
            *dict.fromkeys(loop.preamble for loop in self.functions if loop.preamble),
            *(scalar.loop_function(loop, name) for loop, name in self.functions.items()),
            *(scalar.fold_struct(fold, f"fold{index}") for index, fold in enumerate(self.folds)),
        ]

    def with_users(self, source: str, target: Target) -> str:
        """A whole kernel, followed by the users' functions that it calls. Neither side sees the other's names."""
        users = {name: loop.user for loop, name in self.functions.items() if loop.user}
        if not users:
            return source
        translate = next(iter(users.values())).translate
        texts = translate("".join(dict.fromkeys(user.text for user in users.values())), target)
        calls = (f"RA_INLINE void user_{name}(void* const* p) {{ {user.name}(p); }}\n" for name, user in users.items())
        return f"namespace __ra_built_in {{\n{source}}}\n{texts}namespace __ra_built_in {{\n{''.join(calls)}}}\n"


def block(opening: str, lines: Sequence[str], closing: str = "}") -> list[str]:
    """Lines of C++ in braces, indented."""
    return [f"{opening} {{", *(f"    {line}" for line in lines), closing]
