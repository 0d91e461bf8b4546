"""Distances between points, as in scipy.spatial.distance."""

import typing as _typing

from rocarray._core.publishing import publish as _publish
from rocarray.scipy._namespace import attributes as _attributes
from rocarray.scipy.spatial._metrics import cdist

__all__ = ["cdist"]

if not _typing.TYPE_CHECKING:
    __getattr__ = _attributes(__name__)


_publish(globals())
