"""NumPy for AMD GPUs: `import rocarray as np`, and arrays live on the best device present."""

# ruff: noqa: F403

import functools as _functools
import importlib as _importlib
import sys as _sys
import typing as _typing

import numpy as _numpy

from rocarray import _interop
from rocarray import rocm as rocm
from rocarray._core import dtypes as _dtypes
from rocarray._core import upcalls as _upcalls
from rocarray._core.ndarray import ndarray as ndarray
from rocarray._core.pickling import _unpickle_array as _unpickle_array  # the names that pickles hold
from rocarray._core.pickling import _unpickle_subclass as _unpickle_subclass
from rocarray._core.publishing import _unpickle_object as _unpickle_object
from rocarray._core.publishing import publish as _publish
from rocarray._core.runtime.device import Device as Device
from rocarray._routines.arithmetic.elementwise import *
from rocarray._routines.arithmetic.float_errors import *
from rocarray._routines.arithmetic.ufuncs import *
from rocarray._routines.array_api import *
from rocarray._routines.creation.basic import *
from rocarray._routines.creation.matrices import *
from rocarray._routines.creation.ranges import *
from rocarray._routines.devices import *
from rocarray._routines.manipulation.joining import *
from rocarray._routines.manipulation.shape import *
from rocarray._routines.products.matrix import *
from rocarray._routines.statistics.reductions import *
from rocarray._routines.types import *

__version__ = "0.1.0"

# These and the further routines load at first use. Type checkers see them through the imports below.
_SUBMODULES = ("cuda", "emath", "fft", "lib", "linalg", "polynomial", "random", "testing")
# These are not NumPy's, so `import *` leaves them out, and unloaded.
_PACKAGES = ("amp", "backends", "distributed", "nn", "optim", "parallel", "scipy")
_SHORTCUTS = ("batch_norm", "randn", "relu")  # into `nn`, and left out likewise


def _public(namespace: dict[str, _typing.Any]) -> dict[str, _typing.Any]:
    return {name: value for name, value in list(namespace.items()) if not name.startswith("_")}


@_functools.cache
def _load_part(part: str) -> None:
    module = _importlib.import_module(f"rocarray._routines.{part}")
    names = _public(vars(module))
    _upcalls.register(names)
    globals().update(names)
    _publish(globals(), *getattr(module, "_RESULTS", ()))


def _load_further(wanted: str | None = None) -> None:
    """Load routines until `wanted` is among them, or else all."""
    for part in ("further", "last"):
        _load_part(part)
        if wanted in globals() or wanted in _upcalls.ROUTINES:
            return
    _upcalls.ROUTINES.load_rest = None
    # Importing any other submodule binds its name here, which must not change what `import *` gives.
    names = (name for name in _public(globals()) if f"rocarray.{name}" not in _sys.modules)
    globals()["__all__"] = sorted({*names, "rocm", *_SUBMODULES})


def _load_submodule(name: str) -> _typing.Any:
    known = (*_SUBMODULES, *_PACKAGES, "cuda_compat", "scipy.special")
    return _importlib.import_module(f"rocarray.{name}") if name in known else None


@_functools.cache
def _shortcut(name: str) -> _typing.Any:
    return getattr(_importlib.import_module("rocarray.nn._shortcuts"), name)


if _typing.TYPE_CHECKING:
    from ml_dtypes import bfloat16 as bfloat16

    from rocarray import amp as amp
    from rocarray import backends as backends
    from rocarray import cuda as cuda
    from rocarray import distributed as distributed
    from rocarray import emath as emath
    from rocarray import fft as fft
    from rocarray import lib as lib
    from rocarray import linalg as linalg
    from rocarray import nn as nn
    from rocarray import optim as optim
    from rocarray import parallel as parallel
    from rocarray import polynomial as polynomial
    from rocarray import random as random
    from rocarray import scipy as scipy
    from rocarray import testing as testing
    from rocarray._routines.further import *
    from rocarray._routines.last import *
    from rocarray.nn._shortcuts import *
else:  # hidden from type checkers, to which `__getattr__` would make every misspelling look valid

    def __dir__() -> list[str]:
        _load_further()
        return sorted({*globals(), *_SUBMODULES})

    def __getattr__(name: str) -> _typing.Any:
        if name in _SUBMODULES or name in _PACKAGES:
            return _load_submodule(name)
        if name in _SHORTCUTS:
            return _shortcut(name)
        if name == "special":  # where SciPy looks, in an Array API namespace, for special functions
            return _importlib.import_module("rocarray.scipy.special")
        if name == "bfloat16":  # it needs an extra, so it is not in `__all__`
            try:
                return _dtypes.device_dtype(name).type
            except TypeError as error:
                raise AttributeError(str(error), name=name, obj=_sys.modules[__name__]) from error
        if "__all__" not in globals() and (name.startswith(("__all__", "_Unique")) or not name.startswith("_")):
            _load_further(None if name == "__all__" else name)
        if name in globals():
            return globals()[name]
        message = f"module 'rocarray' has no attribute {name!r}"
        if not name.startswith("_") and name in dir(_numpy):
            message += f": NumPy has it, but rocarray does not. Use numpy.{name}, and give it array.get() for an array"
        raise AttributeError(message, name=name, obj=_sys.modules[__name__])


_publish(globals())
_upcalls.register(globals())
_upcalls.ROUTINES.load_rest = _load_further
_upcalls.ROUTINES.load_submodule = _load_submodule
_interop.install()
