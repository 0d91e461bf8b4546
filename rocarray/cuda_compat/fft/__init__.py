"""`rocarray.fft`, with CuPy's `config`."""

from rocarray import fft as _fft
from rocarray.cuda_compat._names import missing_attributes as _missing_attributes
from rocarray.cuda_compat.fft import config as config
from rocarray.fft import *  # noqa: F403

__getattr__ = _missing_attributes(__name__, _fft)
