"""Assertions, sample arrays, and decorators that run a test under NumPy and here and compare the results."""

# ruff: noqa: F403

from rocarray import testing as _testing
from rocarray._core.publishing import publish as _publish
from rocarray.cuda_compat._names import missing_attributes as _missing_attributes
from rocarray.cuda_compat.testing._assertions import *
from rocarray.cuda_compat.testing._comparing import *
from rocarray.cuda_compat.testing._conditions import *
from rocarray.cuda_compat.testing._parameters import *
from rocarray.cuda_compat.testing._samples import *
from rocarray.cuda_compat.testing._sweeps import *

__getattr__ = _missing_attributes(__name__, _testing)


_publish(globals())
