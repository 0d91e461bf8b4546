"""The transforms of SciPy's older interface, and CuPy's plans."""

from typing import Any

import rocarray as xp
from rocarray._core.ndarray import ndarray
from rocarray._core.publishing import publish as _publish
from rocarray.cuda_compat._names import missing_attributes
from rocarray.cuda_compat.cupyx.scipy import fft as newer
from rocarray.cuda_compat.cupyx.scipy._plans import Plan, get_fft_plan
from rocarray.scipy.fft._arguments import operand

__all__ = ["fft", "fft2", "fftn", "get_fft_plan", "ifft", "ifft2", "ifftn", "irfft", "rfft"]

_newer: Any = newer  # type checkers do not see that its transforms take plans


def fft(x: Any, n: int | None = None, axis: int = -1, overwrite_x: bool = False, plan: Plan | None = None) -> ndarray:
    """Return the Fourier transform along an axis."""
    return _newer.fft(x, n, axis, plan=plan)


def ifft(x: Any, n: int | None = None, axis: int = -1, overwrite_x: bool = False, plan: Plan | None = None) -> ndarray:
    """Return the inverse of `fft`."""
    return _newer.ifft(x, n, axis, plan=plan)


def fftn(x: Any, shape: Any = None, axes: Any = None, overwrite_x: bool = False, plan: Plan | None = None) -> ndarray:
    """Return the Fourier transform along several axes, by default all."""
    return _newer.fftn(x, shape, axes, plan=plan)


def ifftn(x: Any, shape: Any = None, axes: Any = None, overwrite_x: bool = False, plan: Plan | None = None) -> ndarray:
    """Return the inverse of `fftn`."""
    return _newer.ifftn(x, shape, axes, plan=plan)


def fft2(
    x: Any, shape: Any = None, axes: Any = (-2, -1), overwrite_x: bool = False, plan: Plan | None = None
) -> ndarray:
    """Return `fftn`, by default along the last two axes."""
    return _newer.fft2(x, shape, axes, plan=plan)


def ifft2(
    x: Any, shape: Any = None, axes: Any = (-2, -1), overwrite_x: bool = False, plan: Plan | None = None
) -> ndarray:
    """Return the inverse of `fft2`."""
    return _newer.ifft2(x, shape, axes, plan=plan)


def _real_operand(name: str, x: Any) -> ndarray:
    array = operand(name, x, None, None)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} takes real input, not {array.dtype}")
    return array


def rfft(x: Any, n: int | None = None, axis: int = -1, overwrite_x: bool = False, plan: Plan | None = None) -> ndarray:
    """Return a real signal's transform as `n` real numbers: term 0, then the real and imaginary part of each other."""
    array = _real_operand("rfft", x)
    spectrum = xp.moveaxis(_newer.rfft(array, n, axis, plan=plan), axis, -1)
    n = array.shape[axis] if n is None else n
    packed = xp.empty((*spectrum.shape[:-1], n), spectrum.real.dtype, device=array.device)
    packed[..., :1] = spectrum.real[..., :1]
    packed[..., 1::2] = spectrum.real[..., 1:]
    packed[..., 2::2] = spectrum.imag[..., 1 : (n + 1) // 2]
    return xp.moveaxis(packed, -1, axis)


def irfft(x: Any, n: int | None = None, axis: int = -1, overwrite_x: bool = False) -> ndarray:
    """Return the inverse of `rfft`. The packed spectrum is first cut or padded to `n` numbers."""
    packed = xp.moveaxis(_real_operand("irfft", x), axis, -1)
    n = packed.shape[-1] if n is None else n
    if n < 1:
        raise ValueError(f"irfft: a transform needs at least one point, not {n}")
    spectrum = xp.zeros((*packed.shape[:-1], n // 2 + 1), "F" if packed.dtype == "f" else "D", device=packed.device)
    real, imaginary = packed[..., 1:n:2], packed[..., 2:n:2]
    spectrum.real[..., :1] = packed[..., :1]
    spectrum.real[..., 1 : 1 + real.shape[-1]] = real
    spectrum.imag[..., 1 : 1 + imaginary.shape[-1]] = imaginary
    return xp.moveaxis(_newer.irfft(spectrum, n), -1, axis)


__getattr__ = missing_attributes(__name__)


_publish(globals())
