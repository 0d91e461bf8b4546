"""The order in which einsum contracts its operands, and the order of its result's axes in memory."""

import collections
import functools
import heapq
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

    uses = collections.Counter(equation.output + "".join(live.values()))

    def candidate(first: int, second: int) -> tuple[bool, int, int, int, int, Step]:
        """A step, after its drawbacks. They stay as they are while other terms are contracted."""
        left, right = live[first], live[second]
        kept = "".join(label for label in dict.fromkeys(left + right) if uses[label] > (left + right).count(label))
        is_outer, growth = bool(left and right and not among(left, right)), size(kept) - size(left) - size(right)
        return is_outer, growth, size({*left, *right}), group[first], group[second], Step(first, second, kept)

    steps: list[Step] = []
    for positions in path:
        numbers, places = list(live), itertools.count()
        group = {numbers[position]: next(places) for position in positions}  # the earliest of equal steps is taken
        candidates = sorted(itertools.starmap(candidate, itertools.combinations(group, 2)))
        while len(group) > 1:
            best = heapq.heappop(candidates)[-1]
            if best.first not in group or best.second not in group:
                continue
            result = len(shapes) + len(steps)
            steps.append(best)
            uses.subtract(live.pop(best.first) + live.pop(best.second))
            uses.update(best.kept)
            del group[best.first], group[best.second]
            live[result], group[result] = best.kept, next(places)
            for other in group.keys() - {result}:
                heapq.heappush(candidates, candidate(other, result))
        [last] = group
        live[last] = live.pop(last)  # NumPy appends each entry's result, even that of a single operand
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
