"""Source for a CPU kernel: loops over one span of points, for the compiler to vectorize.

Math functions are precompiled routines that take whole arrays (see block_math). So the body is cut into stages: each
is a loop that ends by filling the inputs of some routines, which run before the next one.
"""

from rocarray._core import block_math
from rocarray._core.codegen import scalar
from rocarray._core.codegen.body import Body, block, memory_type, reads
from rocarray._core.codegen.description import Apply, Description, Lift, Literal, Load, Stepping, Store
from rocarray._core.codegen.source import assemble
from rocarray._core.codegen.types import C_TYPES, computed
from rocarray._core.drivers.target import Target


def entry_points(description: Description) -> list[str]:
    folds = sum(isinstance(step, Lift) for step in description.steps)
    return ["kernel", *(f"{entry}_fold{index}" for index in range(folds) for entry in ("merge", "finish"))]


def generate(description: Description, target: Target) -> str:
    body = Body(description)
    stages = _Stages(body)
    if stages.routines:
        block_math.load()
    function = [
        "const Constants constants = *(const Constants*)span->constants;" if body.constants() else "",
        "const long rows = span->rows, length = span->length;",
        "const bool merging = span->merging;" if body.folds else "",
        *(f"const bool box{index} = span->inside >> {index} & 1;" for index in range(len(description.boxes))),
        *stages.lines(),
    ]
    lines = [
        *body.definitions(),
        '#include "host_loops.h"',
        '#include "host_fold.h"' if body.folds else "",
        *sorted(stages.declarations),
        *block("struct Constants", body.constants(), "};"),
        *block("RA_EXPORT kernel(const Span* span)", function),
        *(f"RA_FOLD_ENTRIES(fold{index}, {C_TYPES[fold.outputs]})" for index, fold in enumerate(body.folds)),
    ]
    return body.with_users(assemble(target, "\n".join(lines) + "\n"), target)


class _Stages:
    """Assigns each step to a stage. A value that a later stage needs is kept in the array `tk`."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.routines = {
            position: routine
            for position, step in enumerate(body.steps)
            if isinstance(step, Apply) and (routine := scalar.block_routine(step.loop))
        }
        self.source = {value: position for position, values in enumerate(body.results) for value in values}
        self.arrays: list[str] = []
        self.declarations: set[str] = set()

        # Routines run as early as they can, so that there are few stages.
        ready: list[int] = []
        for position, step in enumerate(body.steps):
            earliest = max((ready[self.source[value]] for value in reads(step)), default=0)
            ready.append(earliest + (position in self.routines))
        self.last = max(ready)

        # All else runs as late as it can, so that few values are kept. Stores are last: they may alias loads.
        self.stage = [self.last] * len(body.steps)
        self.users: list[set[int]] = [set() for _ in body.chars]
        for position in reversed(range(len(body.steps))):
            if position in self.routines:
                self.stage[position] = ready[position] - 1
            else:
                wanted = (stage for value in body.results[position] for stage in self.users[value])
                self.stage[position] = min(wanted, default=self.last)
            for value in reads(body.steps[position]):
                self.users[value].add(self.stage[position])

    def lines(self) -> list[str]:
        stages = [line for stage in range(self.last + 1) for line in self._stage(stage)]
        return [*self.arrays, *stages]

    def _array(self, name: str, char: str) -> str:
        self.arrays.append(f"alignas(64) {memory_type(char)} {name}[BLOCK];")
        return name

    def _stage(self, stage: int) -> list[str]:
        body = self.body
        row: dict[str, None] = {}  # statements before the inner loop, in order and once each
        point, calls = [], []
        for position, step in enumerate(body.steps):
            results = body.results[position]
            used = [value for value in results if stage in self.users[value]]
            if isinstance(step, Load | Literal):  # cheaper to read again than to keep
                point += [body.define(value, self._read(position, row)) for value in used]
            elif self.stage[position] < stage:
                point += [body.define(value, f"cast<{body.type_of(value)}>(t{value}[j])") for value in used]
            elif self.stage[position] > stage:
                continue
            elif isinstance(step, Store):
                point.append(f"put({self._element(step.operand, row)}, v{step.value});")
            elif isinstance(step, Lift):
                k = body.fold_of[position]
                row[f"auto* const s{k} = (fold{k}::State*)span->states[{k}] + row * span->pitch;"] = None
                point.append(f"put_state<fold{k}>(s{k}[i], {body.lift(position, step)}, merging);")
            elif isinstance(step, Apply) and position in self.routines:
                calls.append(self._call(position, step, point))
            else:
                point.append(body.compute(position, "box{}"))
                for value in results:
                    if max(self.users[value], default=stage) > stage:
                        point.append(f"put({self._array(f't{value}', body.chars[value])}[j], v{value});")
        # A counter is stepped, since few processors multiply vectors of 64-bit integers.
        counters = [index for index, operand in enumerate(body.operands) if operand.is_counter]
        stepped = "".join(f", m{k} += step{k}" for k in counters if _strided_start(k) in row)
        point.insert(0, "const long j = row * length + i;")
        inner = block(f"RA_INDEPENDENT for (long i = 0; i < length; ++i{stepped})", point)
        return [*block("for (long row = 0; row < rows; ++row)", [*row, *inner]), *calls]

    def _call(self, position: int, step: Apply, point: list[str]) -> str:
        """Add the statements that fill a routine's inputs, and return its call."""
        result, char = self.body.results[position][0], computed(step.loop.outputs)
        arrays = [self._array(f"a{result}_{index}", char) for index in range(len(step.inputs))]
        for array, value, loop_char in zip(arrays, step.inputs, step.loop.inputs, strict=True):
            point.append(f"{array}[j] = cast<{C_TYPES[char]}>({self.body.converted(value, loop_char)});")
        routine, name = self.routines[position], C_TYPES[char]
        self.declarations.add(f'extern "C" void {routine}({f"const {name}*, " * len(arrays)}{name}*, long);')
        return f"{routine}({', '.join(arrays)}, {self._array(f't{result}', char)}, rows * length);"

    def _read(self, position: int, row: dict[str, None]) -> str:
        step = self.body.steps[position]
        if isinstance(step, Load):
            return self._element(step.operand, row)
        return f"constants.c{self.body.results[position][0]}"

    def _element(self, index: int, row: dict[str, None]) -> str:
        """An operand at point `i`. Adds what that needs to the statements of the row."""
        operand = self.body.operands[index]
        name = memory_type(operand.char)
        start = _row_start(index)
        if operand.stepping == Stepping.ADJACENT:
            row[f"{name}* const m{index} = ({name}*)({start});"] = None
            return f"m{index}[i]"
        if operand.stepping == Stepping.UNIFORM and not any(
            isinstance(step, Store) and step.operand == index for step in self.body.steps
        ):
            row[f"const {name} m{index} = *({name}*)({start});"] = None
            return f"m{index}"
        row[_strided_start(index)] = None
        return f"m{index}" if operand.is_counter else f"*({name}*)(m{index} + i * step{index})"


def _row_start(index: int) -> str:
    return f"span->pointers[{index}] + row * span->row_steps[{index}]"


def _strided_start(index: int) -> str:
    return f"long m{index} = (long){_row_start(index)}, step{index} = span->steps[{index}];"
