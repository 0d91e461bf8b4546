"""Fourier, cosine, sine and Hankel transforms, as in scipy.fft. The module is also a backend for `set_backend`."""

import typing as _typing

from rocarray._core.ndarray import ndarray as _ndarray
from rocarray._core.publishing import publish as _publish
from rocarray.fft import fftfreq, fftshift, ifftshift, rfftfreq
from rocarray.scipy._namespace import attributes as _attributes
from rocarray.scipy.fft._fourier import (
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from rocarray.scipy.fft._hankel import fht, fhtoffset, ifht
from rocarray.scipy.fft._lengths import next_fast_len, prev_fast_len
from rocarray.scipy.fft._trigonometric import dct, dctn, dst, dstn, idct, idctn, idst, idstn

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "fht",
    "fhtoffset",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ifht",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "prev_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

__ua_domain__ = "numpy.scipy.fft"


def __ua_convert__(dispatchables: _typing.Any, coerce: bool) -> _typing.Any:
    """Take the calls on our arrays and, under `coerce=True`, all others. A transform uploads its own operand."""
    values = [each.value for each in dispatchables]
    return values if coerce or all(isinstance(value, _ndarray) for value in values) else NotImplemented


def __ua_function__(method: _typing.Any, args: _typing.Any, kwargs: _typing.Any) -> _typing.Any:
    return globals()[method.__name__](*args, **kwargs) if method.__name__ in __all__ else NotImplemented


if not _typing.TYPE_CHECKING:
    __getattr__ = _attributes(__name__)


_publish(globals())
