"""How routines read their arguments."""

import functools
from typing import Any

from rocarray._core.caller import warn
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.ndarray import ndarray


def operands(*values: Any) -> list[ndarray]:
    """Return the values as arrays on one device."""
    device = find_device(values)
    return [as_operand(value, device) for value in values]


def on_host(value: Any) -> Any:
    """Return a value that decides a shape, or is to be written out, as something that NumPy takes."""
    return value if find_device(value) is None else as_operand(value).get()


def along(axis: int, key: Any) -> tuple[Any, ...]:
    """Return the index that applies `key` to one axis, which is not negative."""
    return (slice(None),) * axis + (key,)


@functools.cache
def warn_once(message: str) -> None:
    """Tell the user, once in a process, that a call takes a slow path."""
    warn(message, RuntimeWarning)
