"""Gives one of our functions CuPy's names for its parameters, or CuPy's order of them."""

import functools
import sys
from collections.abc import Callable
from typing import Any


def renamed(function: Callable[..., Any], **ours: str) -> Callable[..., Any]:
    """Return a function that also takes each of these keywords, for the parameter that it is set to."""

    @functools.wraps(function, assigned=("__name__", "__qualname__", "__doc__"))
    def call(*args: Any, **keywords: Any) -> Any:
        for name in ours.keys() & keywords.keys() if keywords else ():
            if ours[name] in keywords:
                raise TypeError(f"{function.__name__}: {name} and {ours[name]} are one argument, and both were given")
            keywords[ours[name]] = keywords.pop(name)
        return function(*args, **keywords)

    call.__module__ = sys._getframe(1).f_globals["__name__"]  # where pickle will look for it
    return call
