"""NumPy for AMD GPUs: `import rocarray as np`, and arrays live on the best device present."""

# ruff: noqa: F403

import importlib as _importlib
import sys as _sys
import typing as _typing

import numpy as _numpy

from rocarray import rocm as rocm
from rocarray._core import upcalls as _upcalls
from rocarray._core.ndarray import ndarray as ndarray
from rocarray._core.pickling import _unpickle_array as _unpickle_array  # the name that pickles hold
from rocarray._core.runtime.device import Device as Device
from rocarray._routines import complex_domain as _complex_domain  # noqa: F401 - NumPy hands calls to these two
from rocarray._routines import strides as _strides  # noqa: F401
from rocarray._routines.bits import *
from rocarray._routines.calculus import *
from rocarray._routines.convolution import *
from rocarray._routines.creation import *
from rocarray._routines.devices import *
from rocarray._routines.editing import *
from rocarray._routines.elementwise import *
from rocarray._routines.files import *
from rocarray._routines.flat import *
from rocarray._routines.float_errors import *
from rocarray._routines.formatting import *
from rocarray._routines.functional import *
from rocarray._routines.histograms import *
from rocarray._routines.index_tricks import *
from rocarray._routines.inspection import *
from rocarray._routines.interpolation import *
from rocarray._routines.joining import *
from rocarray._routines.matrices import *
from rocarray._routines.nan_reductions import *
from rocarray._routines.padding import *
from rocarray._routines.polynomials import *
from rocarray._routines.products import *
from rocarray._routines.quantiles import *
from rocarray._routines.ranges import *
from rocarray._routines.rearranging import *
from rocarray._routines.reductions import *
from rocarray._routines.scans import *
from rocarray._routines.selection import *
from rocarray._routines.sets import *
from rocarray._routines.shape import *
from rocarray._routines.slice_notation import *
from rocarray._routines.sorting import *
from rocarray._routines.splitting import *
from rocarray._routines.statistics import *
from rocarray._routines.tiling import *
from rocarray._routines.types import *
from rocarray._routines.ufunc_at import *
from rocarray._routines.ufuncs import *
from rocarray._routines.windows import *

__version__ = "0.1.0"

# These load at first use, which keeps `import rocarray` fast. Each is also imported for type checkers below.
_SUBMODULES = ("emath", "lib", "random", "testing")

if _typing.TYPE_CHECKING:
    from rocarray import emath as emath
    from rocarray import lib as lib
    from rocarray import random as random
    from rocarray import testing as testing
else:  # hidden from type checkers, to which `__getattr__` would make every misspelling look valid
    __all__ = sorted({name for name in globals() if not name.startswith("_")} | set(_SUBMODULES))

    def __dir__() -> list[str]:
        return sorted({*globals(), *_SUBMODULES})

    def __getattr__(name: str) -> _typing.Any:
        if name in _SUBMODULES:
            return _importlib.import_module(f"rocarray.{name}")
        message = f"module 'rocarray' has no attribute {name!r}"
        if not name.startswith("_") and name in dir(_numpy):
            message += f": NumPy has it, but rocarray does not. Use numpy.{name}, and give it array.get() for an array"
        raise AttributeError(message, name=name, obj=_sys.modules[__name__])


_upcalls.register(globals())
