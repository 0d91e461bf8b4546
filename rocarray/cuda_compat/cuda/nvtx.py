"""Named ranges, for rocprof and for rocarray's own profiles. Colours are not kept."""

import contextlib
import threading

from rocarray._core.publishing import publish as _publish
from rocarray.cuda_compat._names import missing_attributes
from rocarray.rocm.profiler import named_range

__all__ = ["Mark", "MarkC", "RangePop", "RangePush", "RangePushC", "available"]

available = True


class _Open(threading.local):
    def __init__(self) -> None:
        self.ranges: list[contextlib.AbstractContextManager[None]] = []


_open = _Open()


def RangePush(message: str, id_color: int = -1) -> None:
    """Begin a range."""
    opened = named_range(message)
    opened.__enter__()
    _open.ranges.append(opened)


def RangePushC(message: str, color: int = 0) -> None:
    """Begin a range."""
    RangePush(message)


def RangePop() -> None:
    """End the calling thread's innermost range, if it has one."""
    if _open.ranges:
        _open.ranges.pop().__exit__(None, None, None)


def Mark(message: str, id_color: int = -1) -> None:
    """Name a moment."""
    with named_range(message):
        pass


def MarkC(message: str, color: int = 0) -> None:
    """Name a moment."""
    Mark(message)


__getattr__ = missing_attributes(__name__)


_publish(globals())
