"""The inverse of a Hermitian matrix."""

from typing import Any

import rocarray
from rocarray._core.publishing import publish as _publish
from rocarray.cuda_compat._names import missing_attributes

__all__ = ["invh"]


def invh(a: Any) -> rocarray.ndarray:
    """Return the inverse of a positive definite Hermitian matrix. Any other raises LinAlgError."""
    root = rocarray.linalg.inv(rocarray.linalg.cholesky(a))
    return root.conj().mT @ root


__getattr__ = missing_attributes(__name__)


_publish(globals())
