"""What a translation has read from outside its function, so that it is reused only while all of that is unchanged."""

from collections.abc import Callable, Hashable, Mapping
from types import BuiltinMethodType, MethodType, NoneType
from typing import Any, Generic, NamedTuple, TypeVar

import numpy

from rocarray._core.user_kernels.python.refusal import USER_ERRORS, Refusal
from rocarray._core.user_kernels.python.values import Number, Value, lift, scalar_type

Result = TypeVar("Result")

_PLAIN = (NoneType, bool, int, float, complex, str, range)


def is_immutable(value: object) -> bool:
    if type(value) is tuple:
        return all(map(is_immutable, value))
    return type(value) in _PLAIN or isinstance(value, numpy.number | numpy.bool | numpy.dtype)


def same(one: Any, other: Any) -> bool:
    if one is other or type(one) is not type(other):
        return one is other
    if type(one) is tuple:
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, numpy.number):
        return one.tobytes() == other.tobytes()
    if type(one) in (float, complex):
        return repr(one) == repr(other)  # it tells the zeros apart, and takes NaN for NaN
    return (is_immutable(one) or isinstance(one, MethodType | BuiltinMethodType)) and one == other


def _passable_type(value: Any) -> Number | None:
    return None if isinstance(value, int) and not -(2**63) <= value < 2**63 else scalar_type(value)


class Reading(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    result: Any

    def key(self) -> Hashable:
        return self.function, *(each if is_immutable(each) else id(each) for each in self.arguments)

    def again(self) -> Any:
        try:
            return self.function(*self.arguments)
        except USER_ERRORS as error:  # the next translation reports it, at its line
            return error


class Captures:
    """A number whose reading is in `changing` is passed to the code at each call, and not compiled into it."""

    def __init__(self, changing: Mapping[Hashable, Reading]) -> None:
        self._changing = changing
        self._fixed: dict[Hashable, Reading] = {}
        self._passed: dict[Hashable, Reading] = {}
        self.parameters: dict[Hashable, Number] = {}

    def read(self, function: Callable[..., Any], *arguments: Any) -> Value:
        """Call a function that has no side effects, now and before each reuse."""
        reading = Reading(function, arguments, function(*arguments))
        if not all(map(is_immutable, arguments)):
            key = reading.key()
            if key in self._changing and (kind := _passable_type(reading.result)):
                self._passed[key] = reading
                return self.parameters.setdefault(key, Number(f"outer{len(self.parameters)}", kind.char, kind.weak))
            self._fixed[key] = reading
        return lift(reading.result)

    def changed(self) -> dict[Hashable, Reading]:
        return {key: reading for key, reading in self._fixed.items() if not same(reading.again(), reading.result)}

    def arguments(self) -> list[Any] | None:
        """The present values of the parameters, or None if the translation is out of date."""
        for function, arguments, result in self._fixed.values():
            try:
                now = function(*arguments)
            except USER_ERRORS:
                return None
            if now is not result and not same(now, result):
                return None
        values = []
        for reading in self._passed.values():
            values.append(reading.again())
            if _passable_type(values[-1]) != _passable_type(reading.result):
                return None
        return values


class Translations(Generic[Result]):
    """One function's translations, by the types of its arguments.

    With `adapts`, a number that has once changed becomes a parameter, so that a sweep over it compiles only twice.
    """

    def __init__(self, translate: Callable[[Any, Captures], Result], *, adapts: bool = False) -> None:
        self._translate, self._adapts = translate, adapts
        self._changing: dict[Hashable, Reading] = {}  # each reading keeps alive the objects that its key counts on
        self.entries: dict[Hashable, tuple[Result, Captures]] = {}

    def get(self, key: Hashable) -> tuple[Result, list[Any]]:
        """The translation, and the values for its captured parameters."""
        if entry := self.entries.get(key):
            if (values := entry[1].arguments()) is not None:
                return entry[0], values
            if self._adapts:
                self._changing |= {key: read for key, read in entry[1].changed().items() if scalar_type(read.result)}
        captures = Captures(self._changing)
        try:
            result = self._translate(key, captures)
        except Refusal:
            if not captures.parameters:
                raise
            captures = Captures({})  # one of them is needed as a constant, or there are too many
            result = self._translate(key, captures)
        self.entries[key] = result, captures
        return result, [reading.result for reading in captures._passed.values()]
