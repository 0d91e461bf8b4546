"""When an operation belongs to another library's type or to a subclass, by NumPy's rules (NEP 13)."""

from collections.abc import Iterable
from numbers import Number
from typing import Any

import numpy

from rocarray._core.strided import Strided

_PLAIN = numpy.ndarray.__array_ufunc__
OUR_UFUNCS: dict[numpy.ufunc, Any] = {}  # by NumPy's
_inherited: Any = None


def register_handler(handler: Any) -> None:
    """Name the `__array_ufunc__` of `ndarray`. A subclass that has another claims its calls."""
    global _inherited
    _inherited = handler


def _handler(operand: object) -> Any:
    handler = getattr(type(operand), "__array_ufunc__", _PLAIN)
    return _PLAIN if handler is _inherited else handler


def claimants(operands: Iterable[object]) -> list[Any]:
    """One operand of each type that has its own `__array_ufunc__`, subclasses before their bases."""
    found: list[Any] = []
    for operand in operands:
        if _handler(operand) is not _PLAIN and not any(type(other) is type(operand) for other in found):
            bases = (place for place, other in enumerate(found) if isinstance(operand, type(other)))
            found.insert(next(bases, len(found)), operand)
    return found


def delegate(owners: list[Any], ufunc: numpy.ufunc, method: str, inputs: Iterable[object], keywords: dict) -> Any:
    """Offer a call to each of the `claimants`. Each gets the ufunc that it knows: NumPy's, or ours if a subclass."""
    for owner in owners:
        if _handler(owner) is None:
            raise TypeError(
                f"{ufunc.__name__}: {type(owner).__name__!r} does not support ufuncs (__array_ufunc__=None)"
            )
    for owner in owners:
        gets_ours = isinstance(owner, Strided) or not isinstance(ufunc, numpy.ufunc)  # NumPy may have none
        recognized = OUR_UFUNCS.get(ufunc, ufunc) if gets_ours else ufunc
        result = _handler(owner)(owner, recognized, method, *inputs, **keywords)
        if result is not NotImplemented:
            return result
    names = ", ".join(repr(type(owner).__name__) for owner in owners)
    raise TypeError(f"{ufunc.__name__}: every operand returned NotImplemented from __array_ufunc__: {names}")


def outranks(operand: object, in_place: bool) -> bool:
    """Whether an operator should leave the work to the reflected method of its right operand."""
    if in_place and hasattr(type(operand), "__array_ufunc__"):
        return False
    handler = _handler(operand)
    if isinstance(operand, Strided):
        return handler is None
    return handler is None or (handler is _PLAIN and getattr(operand, "__array_priority__", 0) > 0)


def is_opaque(operand: object) -> bool:
    """Whether an operand is no number and no collection of them, so that only its own methods could use it."""
    if isinstance(operand, str | bytes):
        return True
    if isinstance(operand, Strided | numpy.ndarray | numpy.generic | Number | list | tuple):
        return False
    if _handler(operand) is not _PLAIN or hasattr(operand, "__array__") or hasattr(operand, "__cuda_array_interface__"):
        return False
    return numpy.asarray(operand).dtype.kind in "OSU"


def equals_no_number(operand: object) -> bool:
    """Whether an operand is sure to differ from every element: None, text, or an object compared by identity."""
    return isinstance(operand, str | bytes) or type(operand).__eq__ in (object.__eq__, type(None).__eq__)
