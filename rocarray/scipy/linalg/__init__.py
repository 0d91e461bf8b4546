"""Factorizations, the matrix exponential and special matrices, as in scipy.linalg. All take stacks of matrices."""

import typing as _typing

from numpy.linalg import LinAlgError

from rocarray._core.publishing import publish as _publish
from rocarray.scipy._namespace import attributes as _attributes
from rocarray.scipy.linalg._exponential import expm
from rocarray.scipy.linalg._factors import (
    LinAlgWarning,
    cho_factor,
    cho_solve,
    cholesky,
    lu,
    lu_factor,
    lu_solve,
    solve_triangular,
)
from rocarray.scipy.linalg._matrices import block_diag, toeplitz

__all__ = [
    "LinAlgError",
    "LinAlgWarning",
    "block_diag",
    "cho_factor",
    "cho_solve",
    "cholesky",
    "expm",
    "lu",
    "lu_factor",
    "lu_solve",
    "solve_triangular",
    "toeplitz",
]

if not _typing.TYPE_CHECKING:
    __getattr__ = _attributes(__name__)


_publish(globals())
