"""Comparator networks that find a median, as source for image_ranks.h."""

import functools
from collections.abc import Iterator

# Each size is a kernel. Among them are the squares and cubes with an odd side, which then waste no comparison.
_SIZES = (3, 5, 7, 9, 15, 25, 27, 37, 49, 65, 81, 125)
_MOST_BYTES = 4 * 125  # of keys, which a GPU's thread has to keep in registers


def wires_for(count: int, rank: int, itemsize: int) -> int | None:
    """Return the size of the least network whose median can be made the element of this rank, if there is one."""
    needed = 2 * max(rank, count - 1 - rank) + 1
    return next((size for size in _SIZES if needed <= size <= _MOST_BYTES // max(itemsize, 4)), None)


def _merge(first: list[int], second: list[int]) -> Iterator[tuple[int, int]]:
    """Batcher's odd-even merge of two sorted runs, which leaves the wires of `first + second` in order."""
    if len(first) == len(second) == 1:
        yield first[0], second[0]
    elif first and second:
        yield from _merge(first[::2], second[::2])
        yield from _merge(first[1::2], second[1::2])
        evens, odds = first[::2] + second[::2], first[1::2] + second[1::2]
        yield from ((min(pair), max(pair)) for pair in zip(odds, evens[1:], strict=False))


def _sort(wires: list[int]) -> Iterator[tuple[int, int]]:
    if len(wires) > 1:
        half = 1 << (len(wires) - 1).bit_length() - 1
        yield from _sort(wires[:half])
        yield from _sort(wires[half:])
        yield from _merge(wires[:half], wires[half:])


def comparators(wires: int) -> list[tuple[int, int]]:
    """Return the pairs to put in order, so that the median ends on the middle wire."""
    needed, kept = {wires // 2}, []
    for pair in reversed(list(_sort(list(range(wires))))):
        if needed.intersection(pair):
            needed.update(pair)
            kept.append(pair)
    return kept[::-1]


@functools.cache
def network_source(wires: int) -> str:
    """Return the definitions of WIRES and NETWORK."""
    inputs = "".join(f"WIRE({wire})" for wire in range(wires))
    steps = "".join(f"ORDER({low},{high})" for low, high in comparators(wires))
    return f"constexpr int WIRES = {wires};\n#define NETWORK {inputs}{steps}RESULT({wires // 2})\n"
