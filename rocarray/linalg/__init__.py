"""NumPy's linear algebra, on the device that holds the arrays."""

# ruff: noqa: F403

from numpy.linalg import LinAlgError as LinAlgError

from rocarray._core import upcalls as _upcalls
from rocarray._core.publishing import publish as _publish
from rocarray.linalg import _decompositions
from rocarray.linalg._decompositions import *
from rocarray.linalg._equations import *
from rocarray.linalg._norms import *
from rocarray.linalg._products import *

__all__ = sorted(name for name in globals() if not name.startswith("_"))

_upcalls.register(globals(), "linalg.")


_publish(globals(), *_decompositions.RESULTS)
