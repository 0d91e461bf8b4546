"""`rocarray.linalg`, with CuPy's names for parameters."""

from rocarray import linalg as _linalg
from rocarray.cuda_compat._names import missing_attributes as _missing_attributes
from rocarray.cuda_compat._renaming import renamed as _renamed
from rocarray.linalg import *  # noqa: F403

matrix_power = _renamed(_linalg.matrix_power, M="a")
matrix_rank = _renamed(_linalg.matrix_rank, M="A")

__getattr__ = _missing_attributes(__name__, _linalg)
