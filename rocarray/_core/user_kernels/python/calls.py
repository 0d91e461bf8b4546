"""Decides what a call is: one that is made now, one of the library's, or one of the user's functions to inline."""

import functools
import inspect
from collections.abc import Callable, Sequence
from types import FunctionType, MethodType
from typing import Any

from rocarray._core.user_kernels.python import library
from rocarray._core.user_kernels.python.captures import is_immutable
from rocarray._core.user_kernels.python.values import Constant, Intrinsic, Value, is_known, known, lift
from rocarray._core.user_kernels.python.writer import Writer

Inliner = Callable[[FunctionType, Sequence[Value], dict[str, Value]], Value]


class DeviceFunction:
    """A wrapper that translated code sees through, to call `_function`."""

    def __init__(self, function: FunctionType) -> None:
        self._function = function


def call(
    writer: Writer, function: Any, arguments: Sequence[Value], keywords: dict[str, Value], inline: Inliner
) -> Value:
    name = getattr(function, "__name__", type(function).__name__)
    if isinstance(function, DeviceFunction):
        return inline(function._function, arguments, keywords)
    handler = function._translate if isinstance(function, Intrinsic) else library.handler_of(function)
    if all(map(is_known, (*arguments, *keywords.values()))):
        plain = [known(argument, name) for argument in arguments]
        named = {key: known(value, name) for key, value in keywords.items()}
        if library.runs_on_constants(function):
            if all(is_immutable(each) or isinstance(each, type) for each in plain):
                return lift(function(*plain, **named))
            return writer.captures.read(functools.partial(function, **named) if named else function, *plain)
        if writer.rules.like_cupy and not handler:
            return lift(function(*plain, **named))
    if handler:
        try:
            inspect.signature(handler).bind(writer, *arguments, **keywords)
        except TypeError as error:
            raise TypeError(f"{name}, on a device: {error}") from None
        return handler(writer, *arguments, **keywords) or library.NONE
    if isinstance(function, MethodType):
        return call(writer, function.__func__, [Constant(function.__self__), *arguments], keywords, inline)
    if type(function) is functools.partial:
        held = {key: lift(value) for key, value in function.keywords.items()}
        return call(writer, function.func, [*map(lift, function.args), *arguments], held | keywords, inline)
    if isinstance(function, FunctionType) and not library.name_in_numpy(function):
        return inline(function, arguments, keywords)
    raise TypeError(f"{name} cannot be called on a device")
