"""Distances between points, as in scipy.spatial."""

import typing as _typing

from rocarray.scipy._namespace import attributes as _attributes
from rocarray.scipy.spatial import distance

__all__ = ["distance"]

if not _typing.TYPE_CHECKING:
    __getattr__ = _attributes(__name__)
