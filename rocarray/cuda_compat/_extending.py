"""CuPy's further attributes on our own classes, which have them only in a process that imports this package."""

from collections.abc import Callable
from typing import TypeVar

from rocarray.cuda_compat._native import add_attribute

Class = TypeVar("Class", bound=type)


def extends(compiled: type) -> Callable[[Class], Class]:
    """Decorate a class whose methods and properties `compiled` is to gain, where it lacks them."""

    def decorate(source: Class) -> Class:
        for name, value in vars(source).items():
            if name not in vars(compiled) and (not name.startswith("__") or name in ("__enter__", "__exit__")):
                add_attribute(compiled, name, value)
        return source

    return decorate
