"""Distances between points, as in scipy.spatial.distance."""

import typing as _typing

from rocarray.scipy._namespace import attributes as _attributes
from rocarray.scipy.spatial._metrics import cdist

__all__ = ["cdist"]

if not _typing.TYPE_CHECKING:
    __getattr__ = _attributes(__name__)
