"""`rocarray.scipy`, with what CuPy adds to SciPy. Where it adds nothing, the submodule is rocarray's own."""

import importlib as _importlib
import types as _types
import typing as _typing

from rocarray import scipy as _scipy
from rocarray._core.ndarray import ndarray as _ndarray
from rocarray.cuda_compat._names import missing_attributes as _missing_attributes

_find = _missing_attributes(__name__, _scipy)


def get_array_module(*args: object) -> _types.ModuleType:
    """Return this module if any argument is an array or a sparse matrix on a device, and otherwise SciPy."""
    kinds = _ndarray, _scipy.sparse.sparray, _scipy.sparse.spmatrix
    return _importlib.import_module(__name__ if any(isinstance(each, kinds) for each in args) else "scipy")


def __getattr__(name: str) -> _typing.Any:
    if name in ("fft", "fftpack", "linalg", "sparse"):
        return _importlib.import_module(f"{__name__}.{name}")
    return _find(name)
