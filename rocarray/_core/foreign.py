"""When an operation belongs to another library's type, by NumPy's rules (NEP 13)."""

from collections.abc import Iterable
from numbers import Number
from typing import Any

import numpy

from rocarray._core.strided import Strided

_PLAIN = numpy.ndarray.__array_ufunc__


def _handler(operand: object) -> Any:
    return _PLAIN if isinstance(operand, Strided) else getattr(type(operand), "__array_ufunc__", _PLAIN)


def claimants(operands: Iterable[object]) -> list[Any]:
    """One operand of each type that has its own `__array_ufunc__`, subclasses before their bases."""
    found: list[Any] = []
    for operand in operands:
        if _handler(operand) is not _PLAIN and not any(type(other) is type(operand) for other in found):
            bases = (place for place, other in enumerate(found) if isinstance(operand, type(other)))
            found.insert(next(bases, len(found)), operand)
    return found


def delegate(owners: list[Any], ufunc: numpy.ufunc, method: str, inputs: Iterable[object], keywords: dict) -> Any:
    """Offer a call to each of the `claimants`. They get NumPy's ufunc, which is the one that they recognize."""
    for owner in owners:
        if _handler(owner) is None:
            raise TypeError(
                f"{ufunc.__name__}: {type(owner).__name__!r} does not support ufuncs (__array_ufunc__=None)"
            )
    for owner in owners:
        result = _handler(owner)(owner, ufunc, method, *inputs, **keywords)
        if result is not NotImplemented:
            return result
    names = ", ".join(repr(type(owner).__name__) for owner in owners)
    raise TypeError(f"{ufunc.__name__}: every operand returned NotImplemented from __array_ufunc__: {names}")


def outranks(operand: object, in_place: bool) -> bool:
    """Whether an operator should leave the work to the reflected method of its right operand."""
    if in_place and hasattr(type(operand), "__array_ufunc__"):
        return False
    handler = _handler(operand)
    return handler is None or (handler is _PLAIN and getattr(operand, "__array_priority__", 0) > 0)


def is_opaque(operand: object) -> bool:
    """Whether an operand is no number and no collection of them, so that only its own methods could use it."""
    if isinstance(operand, str | bytes):
        return True
    if isinstance(operand, Strided | numpy.ndarray | numpy.generic | Number | list | tuple):
        return False
    if _handler(operand) is not _PLAIN or hasattr(operand, "__array__"):
        return False
    return numpy.asarray(operand).dtype.kind in "OSU"


def equals_no_number(operand: object) -> bool:
    """Whether an operand is sure to differ from every element: None, text, or an object compared by identity."""
    return isinstance(operand, str | bytes) or type(operand).__eq__ in (object.__eq__, type(None).__eq__)
