"""Convolution and correlation of vectors."""

from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.sliding import sliding_products
from rocarray._routines.arguments import operands

__all__ = ["convolve", "correlate"]


def _slide(signal: ndarray, taps: ndarray, mode: Any) -> ndarray:
    """The sums of `signal[k + i] * taps[i]`. `taps` is the shorter."""
    width = len(taps)
    overhangs = {"valid": (0, 0), "same": (width // 2, (width - 1) // 2), "full": (width - 1, width - 1)}
    if isinstance(mode, bool) or not isinstance(mode, str | int | numpy.integer):
        raise TypeError(f"mode must be 'valid', 'same' or 'full', not a {type(mode).__name__}")
    if mode not in (*overhangs, 0, 1, 2):
        raise ValueError(f"mode must be one of 'valid', 'same', or 'full', not {mode!r}")
    before, after = overhangs[mode] if isinstance(mode, str) else list(overhangs.values())[mode]
    return sliding_products(signal, taps, before, after)


def _require_vectors(name: str, a: ndarray, v: ndarray) -> None:
    if a.ndim != 1 or v.ndim != 1 or a.size == 0 or v.size == 0:
        raise ValueError(f"{name} needs two vectors that are not empty, but the shapes are {a.shape} and {v.shape}")


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> ndarray:
    """Return the sums of `a[k + i] * conj(v[i])` over `i`, for each shift `k`. The modes are as for `convolve`."""
    first, second = operands(a, v)
    _require_vectors("correlate", first, second)
    if second.dtype.kind == "c":
        second = second.conj()
    return _slide(first, second, mode) if len(first) >= len(second) else _slide(second, first, mode)[::-1].copy()


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> ndarray:
    """Return the discrete convolution of two vectors.

    "full" has every shift at which they overlap, "valid" those at which one covers the other, and "same" the middle
    ones, as many as the longer has elements.
    """
    first, second = (vector if vector.ndim else vector[None] for vector in operands(a, v))
    _require_vectors("convolve", first, second)
    signal, taps = (first, second) if len(first) >= len(second) else (second, first)
    return _slide(signal, taps[::-1], mode)
