"""CuPy's namespace: `import rocarray.cuda_compat as cp`. After `install()`, `import cupy` gives it too."""

# ruff: noqa: F403

import importlib as _importlib
import typing as _typing

from numpy.exceptions import AxisError as AxisError
from numpy.exceptions import ComplexWarning as ComplexWarning
from numpy.exceptions import ModuleDeprecationWarning as ModuleDeprecationWarning
from numpy.exceptions import RankWarning as RankWarning
from numpy.exceptions import TooHardError as TooHardError
from numpy.exceptions import VisibleDeprecationWarning as VisibleDeprecationWarning

import rocarray as _rocarray
from rocarray._core.publishing import publish as _publish
from rocarray.cuda_compat import _former, _functions, _methods, _names, _signatures  # noqa: F401
from rocarray.cuda_compat import cuda as cuda
from rocarray.cuda_compat._former import *
from rocarray.cuda_compat._functions import *
from rocarray.cuda_compat._importing import install as install
from rocarray.cuda_compat._raw import RawModule as RawModule
from rocarray.cuda_compat._signatures import *

__version__ = "14.2.0"  # of the CuPy whose API this is

disable_experimental_feature_warning = False

_SUBMODULES = ("cublas", "cupyx", "exceptions", "fft", "linalg", "random", "testing", "typing")
_find = _names.missing_attributes(_names.PACKAGE, _rocarray)


def __dir__() -> list[str]:
    own = {name for name in list(globals()) if not name.startswith("_")}
    return sorted({*own, *_rocarray.__all__, *_SUBMODULES} - {"cupyx"})  # type: ignore[attr-defined]


def __getattr__(name: str) -> _typing.Any:
    if name in _SUBMODULES:
        return _importlib.import_module(f"{_names.PACKAGE}.{name}")
    if name == "__all__":
        return [name for name in __dir__() if name not in ("install", "testing", "typing")]
    return _find(name)


_publish(globals())
