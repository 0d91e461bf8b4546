"""`rocarray.scipy.sparse`, whose matrices here have the short names that SciPy has dropped and CuPy keeps."""

import importlib as _importlib
import typing as _typing

from rocarray.cuda_compat._extending import extends as _extends
from rocarray.cuda_compat._names import missing_attributes as _missing_attributes
from rocarray.scipy import sparse as _sparse
from rocarray.scipy.sparse import *  # noqa: F403

_find = _missing_attributes(__name__)


@_extends(_sparse.spmatrix)
class _Attributes:
    @property
    def A(self: _typing.Any) -> _typing.Any:
        """The dense array."""
        return self.toarray()

    @property
    def H(self: _typing.Any) -> _typing.Any:
        """The conjugate transpose."""
        return self.getH()


def __getattr__(name: str) -> _typing.Any:
    return _importlib.import_module(f"{__name__}.linalg") if name == "linalg" else _find(name)
