"""Shares out the steps of a kernel among its passes over a row."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from rocarray._core.codegen.body import Body, reads
from rocarray._core.codegen.description import Load, Select, Stepping, Store, Total
from rocarray._core.codegen.types import ITEM_SIZES

_CARRIED_REGISTERS = 96  # of 32 bits, that a thread may keep from one pass to the next


class Schedule(NamedTuple):
    """What one function of a kernel does at each point."""

    positions: Sequence[int]  # of its steps
    takes: Sequence[int] = ()  # values that an earlier pass has computed
    gives: Sequence[int] = ()  # values that a later one takes

    @classmethod
    def of_all(cls, body: Body) -> "Schedule":
        return cls(range(len(body.steps)))


def schedule(body: Body, lanes: int) -> tuple[list[Schedule], Schedule]:
    """The passes, and what runs once for each row after the last.

    `lanes` is a thread's share of the row if it holds all of that at once, so that values can be carried. Otherwise 0.
    """
    source = {value: position for position, values in enumerate(body.results) for value in values}

    def with_inputs(wanted: Iterable[int], done: Container[int] = ()) -> list[int]:
        needed = set(wanted)
        for position in reversed(range(len(body.steps))):
            if position in needed:
                needed.update(source[value] for value in reads(body.steps[position]) if source[value] not in done)
        return sorted(needed)

    goals, row_stores = _goals(body, source)
    per_row = Schedule(with_inputs(row_stores))
    if lanes:
        varying, done, passes = _varying(body, source), set[int](), []
        for wanted in goals:
            positions = with_inputs(wanted, done)
            takes = {value for position in positions for value in reads(body.steps[position]) if source[value] in done}
            passes.append(Schedule(positions, sorted(takes)))
            done |= varying.intersection(positions)
        if lanes * _most_carried(body, passes) <= _CARRIED_REGISTERS:
            taken = sorted({value for each in passes for value in each.takes})
            gives = [[value for value in taken if source[value] in each.positions] for each in passes]
            return [each._replace(gives=values) for each, values in zip(passes, gives, strict=True)], per_row
    return [Schedule(with_inputs(wanted)) for wanted in goals], per_row


def _goals(body: Body, source: dict[int, int]) -> tuple[list[list[int]], list[int]]:
    """The positions of each pass's folds and stores, and of the stores for each row.

    A fold runs as early as the results that it uses allow. Stores run last, since they may change what a pass loads.
    """
    lifts = list(body.fold_of)
    earliest: list[int] = []
    for step in body.steps:
        if isinstance(step, Total):
            earliest.append(earliest[lifts[step.fold]] + 1)
        else:
            earliest.append(max((earliest[source[value]] for value in reads(step)), default=0))
    stores = {position: step.per_row for position, step in enumerate(body.steps) if isinstance(step, Store)}
    at_points = [position for position, per_row in stores.items() if not per_row]
    count = 1 + max(earliest[position] for position in (*lifts, *at_points))
    goals = [[position for position in lifts if earliest[position] == number] for number in range(count)]
    goals[-1] += at_points
    return goals, [position for position, per_row in stores.items() if per_row]


def _varying(body: Body, source: dict[int, int]) -> set[int]:
    """The positions of the steps whose values may change along a row. The others are cheap to compute again."""
    found: set[int] = set()
    for position, step in enumerate(body.steps):
        moves = isinstance(step, Load) and body.operands[step.operand].stepping != Stepping.UNIFORM
        if moves or isinstance(step, Select) or any(source[value] in found for value in reads(step)):
            found.add(position)
    return found


def _most_carried(body: Body, passes: list[Schedule]) -> int:
    """The most registers that one lane's values take between two passes."""
    most, later = 0, set[int]()
    for each in reversed(passes):
        later.difference_update(value for position in each.positions for value in body.results[position])
        later.update(each.takes)
        most = max(most, sum(max(ITEM_SIZES[body.chars[value]] // 4, 1) for value in later))
    return most
