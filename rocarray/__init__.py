"""NumPy for AMD GPUs: `import rocarray as np`, and arrays live on the best device present."""

# ruff: noqa: F403

import sys as _sys
import typing as _typing

import numpy as _numpy

from rocarray import rocm as rocm
from rocarray._core import upcalls as _upcalls
from rocarray._core.ndarray import ndarray as ndarray
from rocarray._core.pickling import _unpickle_array as _unpickle_array  # the name that pickles hold
from rocarray._core.runtime.device import Device as Device
from rocarray._routines.creation import *
from rocarray._routines.devices import *
from rocarray._routines.elementwise import *
from rocarray._routines.float_errors import *
from rocarray._routines.joining import *
from rocarray._routines.matrices import *
from rocarray._routines.products import *
from rocarray._routines.ranges import *
from rocarray._routines.reductions import *
from rocarray._routines.shape import *
from rocarray._routines.types import *
from rocarray._routines.ufuncs import *

__version__ = "0.1.0"

# Type checkers see the imports above. This part would hide them, and make every misspelling look valid.
if not _typing.TYPE_CHECKING:
    __all__ = sorted(name for name in globals() if not name.startswith("_"))

    def __getattr__(name: str) -> _typing.NoReturn:
        message = f"module 'rocarray' has no attribute {name!r}"
        if not name.startswith("_") and name in dir(_numpy):
            message += f": NumPy has it, but rocarray does not. Use numpy.{name}, and give it array.get() for an array"
        raise AttributeError(message, name=name, obj=_sys.modules[__name__])


_upcalls.register(globals())
