"""The transforms of numpy.fft."""

from typing import Any, SupportsIndex

from rocarray._core.vendor.fft.interface import Kind
from rocarray.fft._calls import Axes, Length, Lengths, Norm, along_many, along_one


def fft(a: Any, n: Length = None, axis: SupportsIndex = -1, norm: Norm = None, out: Any = None) -> Any:
    """Return the discrete Fourier transform along an axis, which is first cut or padded with zeros to `n` points."""
    return along_one("fft", Kind.FORWARD, a, n, axis, norm, out)


def ifft(a: Any, n: Length = None, axis: SupportsIndex = -1, norm: Norm = None, out: Any = None) -> Any:
    """Return the inverse of `fft`."""
    return along_one("ifft", Kind.INVERSE, a, n, axis, norm, out)


def rfft(a: Any, n: Length = None, axis: SupportsIndex = -1, norm: Norm = None, out: Any = None) -> Any:
    """Return the `n // 2 + 1` terms of a real signal's transform whose frequencies are not negative."""
    return along_one("rfft", Kind.REAL_FORWARD, a, n, axis, norm, out)


def irfft(a: Any, n: Length = None, axis: SupportsIndex = -1, norm: Norm = None, out: Any = None) -> Any:
    """Return the real signal of `n` points that has this `rfft`. For `m` terms, `n` is by default `2 * (m - 1)`."""
    return along_one("irfft", Kind.REAL_INVERSE, a, n, axis, norm, out)


def hfft(a: Any, n: Length = None, axis: SupportsIndex = -1, norm: Norm = None, out: Any = None) -> Any:
    """Return the real transform, of `n` points, of a signal with Hermitian symmetry, given its first half."""
    return along_one("hfft", Kind.REAL_INVERSE, a, n, axis, norm, out)


def ihfft(a: Any, n: Length = None, axis: SupportsIndex = -1, norm: Norm = None, out: Any = None) -> Any:
    """Return the inverse of `hfft`."""
    return along_one("ihfft", Kind.REAL_FORWARD, a, n, axis, norm, out)


def fftn(a: Any, s: Lengths = None, axes: Axes = None, norm: Norm = None, out: Any = None) -> Any:
    """Return the transform along several axes, by default all. Each is first cut or padded to its length in `s`."""
    return along_many("fftn", Kind.FORWARD, a, s, axes, norm, out)


def ifftn(a: Any, s: Lengths = None, axes: Axes = None, norm: Norm = None, out: Any = None) -> Any:
    """Return the inverse of `fftn`."""
    return along_many("ifftn", Kind.INVERSE, a, s, axes, norm, out)


def rfftn(a: Any, s: Lengths = None, axes: Axes = None, norm: Norm = None, out: Any = None) -> Any:
    """Return `fftn` of a real array, without the negative frequencies along the last of `axes`."""
    return along_many("rfftn", Kind.REAL_FORWARD, a, s, axes, norm, out)


def irfftn(a: Any, s: Lengths = None, axes: Axes = None, norm: Norm = None, out: Any = None) -> Any:
    """Return the real array that has this `rfftn`. `s` gives the lengths of the result."""
    return along_many("irfftn", Kind.REAL_INVERSE, a, s, axes, norm, out)


def fft2(a: Any, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = None, out: Any = None) -> Any:
    """Return `fftn`, by default along the last two axes."""
    return along_many("fft2", Kind.FORWARD, a, s, axes, norm, out)


def ifft2(a: Any, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = None, out: Any = None) -> Any:
    """Return `ifftn`, by default along the last two axes."""
    return along_many("ifft2", Kind.INVERSE, a, s, axes, norm, out)


def rfft2(a: Any, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = None, out: Any = None) -> Any:
    """Return `rfftn`, by default along the last two axes."""
    return along_many("rfft2", Kind.REAL_FORWARD, a, s, axes, norm, out)


def irfft2(a: Any, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = None, out: Any = None) -> Any:
    """Return `irfftn`, by default along the last two axes."""
    return along_many("irfft2", Kind.REAL_INVERSE, a, s, axes, norm, out)
