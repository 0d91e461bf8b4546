"""Shares out the steps of a kernel among its passes over a row."""

from collections.abc import Iterable

from rocarray._core.codegen.body import Body, reads
from rocarray._core.codegen.description import Store, Total


def passes(body: Body) -> tuple[list[list[int]], list[int]]:
    """The positions of the steps in each pass, and of those that run once for each row after the last.

    A fold runs as early as the results that it uses allow. Stores run last, since they may change what a pass loads.
    """
    source = {value: position for position, values in enumerate(body.results) for value in values}
    lifts = list(body.fold_of)
    earliest: list[int] = []
    for step in body.steps:
        if isinstance(step, Total):
            earliest.append(earliest[lifts[step.fold]] + 1)
        else:
            earliest.append(max((earliest[source[value]] for value in reads(step)), default=0))

    def with_inputs(wanted: Iterable[int]) -> list[int]:
        needed = set(wanted)
        for position in reversed(range(len(body.steps))):
            if position in needed:
                needed.update(source[value] for value in reads(body.steps[position]))
        return sorted(needed)

    stores = {position: step.per_row for position, step in enumerate(body.steps) if isinstance(step, Store)}
    at_points = [position for position, per_row in stores.items() if not per_row]
    count = 1 + max(earliest[position] for position in (*lifts, *at_points))
    goals = [[position for position in lifts if earliest[position] == number] for number in range(count)]
    goals[-1] += at_points
    return list(map(with_inputs, goals)), with_inputs(position for position, per_row in stores.items() if per_row)
