"""NumPy's floating-point error settings. They govern arithmetic on the host: devices report no such errors."""

from typing import Any

import numpy

__all__ = ["errstate", "geterr", "seterr"]


def _check(function: str, settings: dict[str, Any]) -> None:
    for kind, action in settings.items():
        if isinstance(action, str) and action in ("raise", "call", "log"):
            raise NotImplementedError(
                f"{function}({kind}={action!r}) cannot be honoured: devices do not report floating-point errors. "
                "Test the result instead, for example with isfinite(x).all()."
            )


def geterr() -> dict[str, Any]:
    """Return the current settings, which are shared with NumPy."""
    return dict(numpy.geterr())


def seterr(all: Any = None, divide: Any = None, over: Any = None, under: Any = None, invalid: Any = None) -> dict:
    """Change the settings and return the old ones. "raise", "call" and "log" are refused: no device could obey."""
    settings = {"all": all, "divide": divide, "over": over, "under": under, "invalid": invalid}
    _check("seterr", settings)
    return dict(numpy.seterr(**settings))


class errstate(numpy.errstate):
    """Apply the settings that `seterr` takes inside a `with` block or a decorated function."""

    __slots__ = ()

    def __init__(self, **settings: Any) -> None:
        _check("errstate", settings)
        super().__init__(**settings)
