"""Discrete Fourier transforms on the device, as in numpy.fft."""

from rocarray._core import upcalls as _upcalls
from rocarray._core.publishing import publish as _publish
from rocarray.fft._frequencies import fftfreq, fftshift, ifftshift, rfftfreq
from rocarray.fft._transforms import (
    fft,
    fft2,
    fftn,
    hfft,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

_upcalls.register(globals(), "fft.")


_publish(globals())
