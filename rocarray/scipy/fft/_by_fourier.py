"""Each cosine and sine transform as one Fourier transform, between steps that fuse.

The functions read `x` and fill `y`, real arrays of one shape, along the last axis, and multiply by `scale`.
Those of types 2 to 4 reorder the signal as Makhoul does (IEEE Trans. ASSP 28, 1980), so the length stays the same.
"""

import math

import rocarray as xp
from rocarray._core.ndarray import ndarray
from rocarray.fft import fft, irfft, rfft

_ROOT_2 = math.sqrt(2)


def _turns(x: ndarray, count: int, step: float, start: float = 0) -> ndarray:
    """Return exp(i (start + k step)) for each k below `count`, in the precision of `x`."""
    return xp.exp((xp.arange(count, dtype=x.dtype, device=x.device) * step + start) * 1j)


def _joined(*pieces: ndarray) -> ndarray:
    """Concatenate along the last axis, into an array that the libraries take as it is."""
    first = pieces[0]
    shape = (*first.shape[:-1], sum(piece.shape[-1] for piece in pieces))
    return xp.concatenate(pieces, -1, out=xp.empty(shape, first.dtype, device=first.device))


def _reordered(x: ndarray, sign: int) -> ndarray:
    """Return the even places, and then the odd ones backward and times `sign`."""
    odd = x[..., 1::2][..., ::-1]
    return _joined(x[..., ::2], odd if sign > 0 else -odd)


def first(x: ndarray, y: ndarray, sine: bool, scale: float, orthogonal: bool) -> None:
    n = x.shape[-1]
    if sine:
        zero = xp.zeros_like(x[..., :1])
        xp.multiply(rfft(_joined(zero, x, zero, -x[..., ::-1]))[..., 1:-1].imag, -scale, out=y)
        return
    extended = _joined(x, x[..., -2:0:-1])
    if orthogonal:
        extended[..., : n : n - 1] *= _ROOT_2
    xp.multiply(rfft(extended).real, scale, out=y)
    if orthogonal:
        y[..., :: n - 1] /= _ROOT_2


def second(x: ndarray, y: ndarray, sine: bool, scale: float, orthogonal: bool) -> None:
    n, half = x.shape[-1], x.shape[-1] // 2 + 1
    y = y[..., ::-1] if sine else y
    turns = _turns(x, half, -math.pi / (2 * n)) * (2 * scale)
    if orthogonal:
        turns[:1] /= _ROOT_2
    spectrum = rfft(_reordered(x, -1 if sine else 1))
    real, imaginary, cosines, sines = spectrum.real, spectrum.imag, turns.real, turns.imag
    xp.subtract(real * cosines, imaginary * sines, out=y[..., :half])
    inner = slice(1, n - half + 1)
    xp.subtract(-real[..., inner] * sines[inner], imaginary[..., inner] * cosines[inner], out=y[..., : half - 1 : -1])


def third(x: ndarray, y: ndarray, sine: bool, scale: float, orthogonal: bool) -> None:
    n, half = x.shape[-1], x.shape[-1] // 2 + 1
    x = x[..., ::-1] if sine else x
    turns = _turns(x, half, math.pi / (2 * n)) * scale
    spectrum = xp.empty((*x.shape[:-1], half), turns.dtype, device=x.device)
    spectrum[..., :1] = x[..., :1] * (scale * _ROOT_2 if orthogonal else scale)
    spectrum[..., 1:] = (x[..., 1:half] - 1j * x[..., : n - half : -1]) * turns[1:]
    reordered = irfft(spectrum, n, norm="forward")
    y[..., ::2] = reordered[..., : (n + 1) // 2]
    odd = reordered[..., : (n - 1) // 2 : -1]
    y[..., 1::2] = -odd if sine else odd


def fourth(x: ndarray, y: ndarray, sine: bool, scale: float, orthogonal: bool) -> None:
    n = x.shape[-1]
    y = y[..., ::-1] if sine else y
    spectrum = fft(_reordered(x, 1 if sine else -1) * _turns(x, n, -math.pi / n))
    turns = _turns(x, n, -math.pi / (2 * n), -math.pi / (4 * n)) * (2 * scale)
    xp.subtract(spectrum.real * turns.real, spectrum.imag * turns.imag, out=y)


BY_TYPE = {1: first, 2: second, 3: third, 4: fourth}
