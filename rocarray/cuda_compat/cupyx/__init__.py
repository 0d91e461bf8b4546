"""CuPy's extras: scatters, pinned arrays and profiling."""

import importlib as _importlib
import typing as _typing

from rocarray._core.publishing import publish as _publish
from rocarray.cuda_compat._names import missing_attributes as _missing_attributes
from rocarray.cuda_compat.cupyx._helpers import *  # noqa: F403

_find = _missing_attributes(__name__)


def __getattr__(name: str) -> _typing.Any:
    if name in ("jit", "linalg", "profiler", "scipy", "time"):
        return _importlib.import_module(f"{__name__}.{name}")
    return _find(name)


_publish(globals())
