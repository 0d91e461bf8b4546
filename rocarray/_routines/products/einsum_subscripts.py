"""Reads einsum's subscripts, in either form, as one label for each axis."""

import collections
import operator
import string
from collections.abc import Sequence
from typing import Any, NamedTuple

_LETTERS = string.ascii_uppercase + string.ascii_lowercase  # by their numbers in the sublist form
_FIRST_BROADCAST_LABEL = 256  # the axes under an ellipsis get characters from here on, counted from the last axis


class Equation(NamedTuple):
    inputs: tuple[str, ...]
    output: str
    extents: dict[str, int]


def _spelled(sublist: Any) -> str:
    if not isinstance(sublist, list | tuple) and getattr(sublist, "ndim", 0) != 1:
        raise TypeError(f"einsum: the subscripts of an operand must be a list or a tuple, not {type(sublist).__name__}")
    text = ""
    for entry in sublist:
        if entry is Ellipsis:
            text += "..."
            continue
        if not hasattr(entry, "__index__"):
            raise TypeError(f"einsum: each subscript must be an integer or an ellipsis, not {entry!r}")
        if not 0 <= (number := operator.index(entry)) < len(_LETTERS):
            raise ValueError(f"einsum: the subscript {number} is not within the valid range [0, {len(_LETTERS)})")
        text += _LETTERS[number]
    return text


def split_arguments(arguments: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """Return the subscripts as text, and the operands."""
    if len(arguments) < 2:
        raise ValueError("einsum needs subscripts and at least one operand")
    first = arguments[0]
    if isinstance(first, str | bytes):
        return first if isinstance(first, str) else first.decode("latin-1"), arguments[1:]
    text = ",".join(map(_spelled, arguments[1::2]))
    if len(arguments) % 2:
        return f"{text}->{_spelled(arguments[-1])}", arguments[:-1:2]
    return text, arguments[::2]


def _letters(term: str, owner: str) -> str:
    """Check a term, and return it without its ellipsis."""
    letters = term.replace("...", "", 1).replace(" ", "")
    for character in letters:
        if character == ".":
            raise ValueError(f"einsum: {owner} has a '.' that is not part of its one ellipsis ('...')")
        if character not in _LETTERS:
            raise ValueError(f"einsum: invalid subscript {character!r} for {owner}: subscripts must be letters")
    return letters


def _expanded(term: str, broadcast_rank: int) -> str:
    labels = "".join(chr(_FIRST_BROADCAST_LABEL + place) for place in reversed(range(broadcast_rank)))
    return term.replace("...", labels).replace(" ", "")


def _extents(inputs: Sequence[str], shapes: Sequence[tuple[int, ...]]) -> dict[str, int]:
    extents: dict[str, int] = {}
    for position, (labels, shape) in enumerate(zip(inputs, shapes, strict=True)):
        own: dict[str, int] = {}
        for label, extent in zip(labels, shape, strict=True):
            if own.setdefault(label, extent) != extent:
                raise ValueError(
                    f"einsum: the axes {label!r} of operand {position} have no diagonal: "
                    f"their sizes don't match ({own[label]} != {extent})"
                )
            if extents.get(label, 1) == 1:
                extents[label] = extent
            elif extent not in (1, extents[label]):
                raise ValueError(
                    f"einsum: operands could not be broadcast together: {label if label in _LETTERS else '...'!r} "
                    f"has the size {extent} in operand {position}, of shape {shape}, and {extents[label]} before it"
                )
    return extents


def parse(subscripts: str, shapes: Sequence[tuple[int, ...]], may_sum_ellipsis: bool) -> Equation:
    """Label the axes of operands of these shapes, and those of the result."""
    given, arrow, output = subscripts.partition("->")
    terms = given.split(",")
    if len(terms) != len(shapes):
        raise ValueError(f"einsum: the subscripts {subscripts!r} are for {len(terms)} operands, not {len(shapes)}")
    inputs, uses, broadcast_rank = [], collections.Counter[str](), 0
    for position, (term, shape) in enumerate(zip(terms, shapes, strict=True)):
        letters = _letters(term, f"operand {position}")
        spare = len(shape) - len(letters)
        if spare < 0 or (spare and "..." not in term):
            raise ValueError(f"einsum: the subscripts {term!r} do not fit operand {position}, of shape {shape}")
        inputs.append(_expanded(term, spare))
        uses.update(letters)
        broadcast_rank = max(broadcast_rank, spare)
    if not arrow:
        output = "..." + "".join(sorted(letter for letter, count in uses.items() if count == 1))
    for letter in _letters(output, "the output"):
        if letter not in uses:
            raise ValueError(f"einsum: the output subscript {letter!r} never appeared in an input")
        if output.count(letter) > 1:
            raise ValueError(f"einsum: the output has the subscript {letter!r} multiple times")
    if broadcast_rank and "..." not in output and not may_sum_ellipsis:
        raise ValueError("einsum: the operands have axes under '...', so the output needs an ellipsis too")
    return Equation(tuple(inputs), _expanded(output, broadcast_rank), _extents(inputs, shapes))
