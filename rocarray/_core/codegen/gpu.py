"""Source for a GPU kernel: the arguments and the body, set into one of the loop skeletons in kernels/gpu_*.h."""

from rocarray._core.codegen.body import Body, block, memory_type
from rocarray._core.codegen.description import Description, Lift, Literal, Load, Skeleton, Stepping, Store, Total
from rocarray._core.codegen.passes import Schedule, schedule
from rocarray._core.codegen.source import assemble
from rocarray._core.codegen.types import C_TYPES, ITEM_SIZES
from rocarray._core.drivers.target import Target

_SKELETONS = {
    Skeleton.ELEMENTS: ("gpu_elements.h", ("elements",)),
    Skeleton.TILES: ("gpu_tiles.h", ("tiles",)),
    Skeleton.ROWS: ("gpu_reduction.h", ("reduce",)),
    Skeleton.COLUMNS: ("gpu_reduction.h", ("reduce",)),
    Skeleton.PASSES: ("gpu_passes.h", ("passes",)),
}
_WITH_TOTALS = "const Arguments& arguments, Totals& totals"


def entry_points(description: Description) -> tuple[str, ...]:
    return _SKELETONS[description.skeleton][1]


def generate(description: Description, target: Target) -> str:
    body = Body(description)
    if body.folds:
        functions = _passes(description, body)
    else:
        functions = _function("auto body(const Arguments& arguments", description, body, Schedule.of_all(body))
    lines = [
        *body.definitions(),
        *_settings(description),
        *_arguments(description, body),
        *functions,
        f'#include "{_SKELETONS[description.skeleton][0]}"\n',
    ]
    return body.with_users(assemble(target, "\n".join(lines)), target)


def _settings(description: Description) -> list[str]:
    lines = [
        f"using index_t = {'u64' if description.wide else 'u32'};",
        f"constexpr int RANK = {description.rank}, RUN = {description.run}, UNROLL = {description.unroll};",
        '#include "gpu_cursor.h"',
    ]
    if description.skeleton == Skeleton.TILES:
        turned = [memory_type(operand.char) for operand in description.operands if operand.stepping == Stepping.TILED]
        lines += [
            f"constexpr int TILE_AXIS = {description.tile_axis};",
            f"union TileItem {{ {' '.join(f'{name} as_{name};' for name in sorted(set(turned)))} }};",
            '#include "gpu_tile_cursor.h"',
        ]
    elif description.skeleton == Skeleton.ELEMENTS:
        lines.append(f"constexpr bool STACKED = {description.stacked:d};")
    else:
        along_rows, scattered = description.skeleton != Skeleton.COLUMNS, description.scattered
        lines += [
            f"constexpr int KEPT_RANK = {description.kept_rank};",
            f"constexpr bool ALONG_ROWS = {along_rows:d}, SCATTERED = {scattered:d};",
            f"constexpr bool ONE_ROUND = {description.one_round:d};",
        ]
    return lines


def _arguments(description: Description, body: Body) -> list[str]:
    """The struct that window/gpu_launch.pyx fills."""
    step_sets = len({operand.step_set for operand in description.operands})
    members = [
        "Plan plan;",
        "Divisor extents[RANK];",
        *(f"Steps steps{index};" for index in range(step_sets)),
        *(f"Range box{index}[RANK];" for index in range(len(description.boxes))),
        *(f"{'i64' if operand.is_counter else 'char*'} m{index};" for index, operand in enumerate(body.operands)),
        *(f"FoldOutput out{index};" for index in range(len(body.folds))),
        *body.constants(),
    ]
    return block("struct Arguments", members, "};")


def _passes(description: Description, body: Body) -> list[str]:
    """What gpu_team.h needs, and gpu_passes.h if the kernel uses the results of its folds."""
    if description.skeleton != Skeleton.PASSES:
        return ["struct Totals {};", *_pass(0, description, body, Schedule.of_all(body))]
    over_points, per_row = schedule(body, description.run * description.unroll if description.one_round else 0)
    members = [
        *(f"{C_TYPES[fold.outputs]} t{k};" for k, fold in enumerate(body.folds)),
        *(f"{body.type_of(value)} v{value}[RUN * UNROLL];" for each in over_points for value in each.gives),
    ]
    return [
        *block("struct Totals", members, "};"),
        *(line for number, steps in enumerate(over_points) for line in _pass(number, description, body, steps)),
        f"using Passes = Sequence<{', '.join(f'Pass{number}' for number in range(len(over_points)))}>;",
        *_function(f"void finish_row({_WITH_TOTALS}", description, body, per_row),
    ]


def _pass(number: int, description: Description, body: Body, steps: Schedule) -> list[str]:
    """These steps as a body, and their folds as one, whose state has a member for each."""
    each = [body.fold_of[position] for position in steps.positions if position in body.fold_of]
    if description.skeleton == Skeleton.PASSES:
        target, places = "Totals& totals", {k: f"totals.t{k}" for k in each}
    else:
        target = "index_t at"
        places = {k: f"(({C_TYPES[body.folds[k].outputs]}*)arguments.out{k}.pointer)[at]" for k in each}
    merges = ", ".join(f"fold{k}::merge(a.s{k}, b.s{k})" for k in each)
    finishes = [f"{places[k]} = fold{k}::finish(a.s{k}, arguments.out{k}.divisor);" for k in each]
    # AMD's compiler would pass a struct of one bool through memory.
    padding = "alignas(4) " * ([body.folds[k].state for k in each] == ["bool"])
    members = [
        f"static constexpr int FOLDS = {len(each)};",
        *block(f"struct {padding}State", [f"fold{k}::State s{k};" for k in each], "};"),
        f"static RA_INLINE State start() {{ return {{{', '.join(f'fold{k}::start()' for k in each)}}}; }}",
        f"static RA_INLINE State merge(State a, State b) {{ return {{{merges}}}; }}",
        *block(f"static RA_INLINE void finish(const Arguments& arguments, State a, {target})", finishes),
        *_function(f"auto body({_WITH_TOTALS}", description, body, steps, lifts=True),
    ]
    return block(f"struct Pass{number}", members, "};")


def _function(opening: str, description: Description, body: Body, steps: Schedule, lifts: bool = False) -> list[str]:
    """These steps, for each lane of a cursor, which is the last parameter.

    All loads come first, so that they are in flight together, and all stores last, since they may alias them.
    """
    loads = [
        f"const auto box{index} = at.template inside<{axes}, {description.ragged:d}>(arguments.box{index});"
        for index, axes in enumerate(description.boxes)
    ]
    arrivals, turns, results, stores = [], [], [], []
    statements = [body.define(value, f"totals.v{value}[lane]") for value in steps.takes]
    for position in steps.positions:
        values = body.results[position]
        match step := body.steps[position]:
            case Load(index):
                operand = body.operands[index]
                loads.append(f"auto m{index} = {_load(body, index)};")
                if operand.stepping != Stepping.UNIFORM and not operand.is_counter and ITEM_SIZES[operand.char] >= 4:
                    arrivals.append(f"settle(m{index});")  # narrower elements would have to be packed for it
                if operand.stepping == Stepping.TILED:
                    turns.append(f"m{index} = at.turn(m{index});")
                statements.append(body.define(values[0], f"m{index}.of[lane]"))
            case Literal():
                statements.append(body.define(values[0], f"arguments.c{values[0]}"))
            case Total(fold):
                statements.append(body.define(values[0], f"totals.t{fold}"))
            case Store(index, value):
                operand = body.operands[index]
                results.append(f"Several<{memory_type(operand.char)}, At::LANES> r{index};")
                statements.append(f"r{index}.of[lane] = v{value};")
                stores.append(f"at.template store{_access(body, index)}, r{index});")
            case Lift():
                statements.append(f"lifted.of[lane].s{body.fold_of[position]} = {body.lift(position, step)};")
            case _:
                statements.append(body.compute(position, "At::holds(box{}, lane)", "At::holds(at.valid, lane)"))
    statements += [f"totals.v{value}[lane] = v{value};" for value in steps.gives]
    if lifts:
        results.append("Several<State, At::LANES> lifted;")
        stores.append("return lifted;")
    lanes = block("RA_UNROLL for (int lane = 0; lane < At::LANES; ++lane)", statements)
    signature = f"template <class At> static RA_INLINE {opening}, const At& at)"
    return block(signature, [*loads, *arrivals, *turns, *results, *lanes, *stores])


def _access(body: Body, index: int) -> str:
    """The template arguments and the first two arguments of a load or a store."""
    operand = body.operands[index]
    stepping = Stepping.STRIDED if operand.stepping == Stepping.TILED else operand.stepping
    return f"<{memory_type(operand.char)}, {stepping.name}>(arguments.m{index}, arguments.steps{operand.step_set}"


def _load(body: Body, index: int) -> str:
    operand = body.operands[index]
    if operand.is_counter:
        return f"at.count(arguments.m{index}, arguments.steps{operand.step_set})"
    cursor = "at.turned" if operand.stepping == Stepping.TILED else "at"
    mask = f"{cursor}.valid" if operand.box is None else f"box{operand.box}"
    return f"{cursor}.template load{_access(body, index)}, {mask})"
