"""Interpolation on a rectilinear grid, as in scipy.interpolate."""

import typing as _typing

from rocarray._core.publishing import publish as _publish
from rocarray.scipy._namespace import attributes as _attributes
from rocarray.scipy.interpolate._grids import interpn

__all__ = ["interpn"]

if not _typing.TYPE_CHECKING:
    __getattr__ = _attributes(__name__)


_publish(globals())
