"""Convolution and correlation in any number of dimensions, as in scipy.signal."""

import typing as _typing

from rocarray._core.publishing import publish as _publish
from rocarray.scipy import ndimage as _ndimage  # noqa: F401 - before its modules, or threads can deadlock
from rocarray.scipy._namespace import attributes as _attributes
from rocarray.scipy.signal._convolution import convolve, convolve2d, correlate, correlate2d, fftconvolve

__all__ = ["convolve", "convolve2d", "correlate", "correlate2d", "fftconvolve"]

if not _typing.TYPE_CHECKING:
    __getattr__ = _attributes(__name__)


_publish(globals())
