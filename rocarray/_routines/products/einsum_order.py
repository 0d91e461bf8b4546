"""The order in which einsum contracts its operands, and the order of its result's axes in memory."""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy

from rocarray._routines.products.contraction import among, without
from rocarray._routines.products.einsum_subscripts import Equation


class Step(NamedTuple):
    """Contract two terms. The operands are numbered first, then the results of the steps."""

    first: int
    second: int
    kept: str


def numpy_path(subscripts: str, shapes: Iterable[tuple[int, ...]], optimize: Any) -> tuple[list[Any], str]:
    """Ask NumPy's optimizer, which needs no values."""
    optimize = list(optimize) if isinstance(optimize, tuple) else optimize
    return numpy.einsum_path(subscripts, *(numpy.broadcast_to(False, shape) for shape in shapes), optimize=optimize)


def pair_steps(equation: Equation, shapes: Sequence[tuple[int, ...]], path: Iterable[Sequence[int]]) -> list[Step]:
    """Follow a path in NumPy's form, and choose pairs within each of its entries that has more than two operands."""
    live = {
        number: "".join({label: None for label, extent in zip(labels, shape, strict=True) if extent != 1})
        for number, (labels, shape) in enumerate(zip(equation.inputs, shapes, strict=True))
    }

    def size(labels: Iterable[str]) -> int:
        return math.prod(equation.extents[label] for label in labels)

    def step(first: int, second: int) -> Step:
        needed = equation.output + "".join(labels for number, labels in live.items() if number not in (first, second))
        return Step(first, second, among(dict.fromkeys(live[first] + live[second]), needed))

    def drawbacks(candidate: Step) -> tuple[bool, int, int]:
        left, right = live[candidate.first], live[candidate.second]
        is_outer = bool(left and right and not among(left, right))
        return is_outer, size(candidate.kept) - size(left) - size(right), size({*left, *right})

    steps: list[Step] = []
    for positions in path:
        numbers = list(live)
        group = [numbers[position] for position in positions]
        while len(group) > 1:
            best = min(itertools.starmap(step, itertools.combinations(group, 2)), key=drawbacks)
            result = len(shapes) + len(steps)
            steps.append(best)
            del live[best.first], live[best.second]
            live[result] = best.kept
            group = [number for number in group if number in live] + [result]
        live[group[0]] = live.pop(group[0])  # NumPy appends each entry's result, even that of a single operand
    return steps


@functools.lru_cache(1024)
def memory_order(output: str, layouts: tuple[tuple[tuple[str, int], ...], ...]) -> str:
    """The result's labels from the slowest to the fastest, as NumPy lays them out in the order "K".

    Each operand's layout lists its labels with their steps. A label moves inward past those that the operands agree
    are slower. Where they disagree, C order stands.
    """
    steps = [dict(layout) for layout in layouts]
    fastest_first: list[str] = []
    for label in reversed(output + without(sorted(set().union(*steps)), output)):
        place = len(fastest_first)
        for position in reversed(range(place)):
            pairs = [(operand.get(label), operand.get(fastest_first[position])) for operand in steps]
            votes = [abs(own) < abs(other) for own, other in pairs if own and other]
            if not all(votes):
                break
            if votes:
                place = position
        fastest_first.insert(place, label)
    return among(reversed(fastest_first), output)
