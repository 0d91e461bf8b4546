"""Names for annotations."""

from typing import Any, TypeVar

from numpy import dtype, generic
from numpy.typing import ArrayLike, DTypeLike, NBitBase

from rocarray._core.ndarray import ndarray
from rocarray._core.publishing import publish as _publish

__all__ = ["ArrayLike", "DTypeLike", "NBitBase", "NDArray"]

_Scalar = TypeVar("_Scalar", bound=generic)
NDArray = ndarray.__class_getitem__((Any, dtype.__class_getitem__(_Scalar)))


_publish(globals())
