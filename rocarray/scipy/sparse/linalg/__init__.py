"""Linear operators and iterative solvers, as in `scipy.sparse.linalg`."""

import typing as _typing

from rocarray._core.publishing import publish as _publish
from rocarray.scipy._namespace import attributes as _attributes
from rocarray.scipy.sparse._formats import matrix_power
from rocarray.scipy.sparse.linalg._eigenvalues import ArpackError, ArpackNoConvergence, eigsh
from rocarray.scipy.sparse.linalg._least_squares import lsqr
from rocarray.scipy.sparse.linalg._norms import norm
from rocarray.scipy.sparse.linalg._operators import LinearOperator, aslinearoperator
from rocarray.scipy.sparse.linalg._systems import bicgstab, cg, gmres

__all__ = [
    "ArpackError", "ArpackNoConvergence", "LinearOperator", "aslinearoperator", "bicgstab", "cg", "eigsh", "gmres",
    "lsqr", "matrix_power", "norm",
]  # fmt: skip

if not _typing.TYPE_CHECKING:
    __getattr__ = _attributes(__name__)


_publish(globals())
