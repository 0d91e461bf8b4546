"""What decorators share that supply some of a test's arguments."""

import functools
import inspect
import sys
import unittest
from collections.abc import Callable
from typing import Any

Test = Callable[..., Any]
Decorator = Callable[[Test], Test]


def skips() -> tuple[type[BaseException], ...]:
    """Return the exceptions by which a test skips itself."""
    pytest = sys.modules.get("pytest")
    return (unittest.SkipTest,) if pytest is None else (unittest.SkipTest, pytest.skip.Exception)


def supplying(test: Test, *names: str) -> Decorator:
    """Like `functools.wraps`, and pytest no longer takes the named parameters for fixtures."""

    def decorate(wrapper: Any) -> Test:
        functools.update_wrapper(wrapper, test)
        signature = inspect.signature(test)
        kept = [parameter for name, parameter in signature.parameters.items() if name not in names]
        wrapper.__signature__ = signature.replace(parameters=kept)
        return wrapper

    return decorate
