"""Convolution and correlation of vectors: sums of products over a sliding view, with no temporary."""

import functools
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core import folding
from rocarray._core.codegen.folds import sum_of_products
from rocarray._core.construction import blank
from rocarray._core.ndarray import ndarray
from rocarray._core.strided import positions
from rocarray._core.views import restride
from rocarray._core.window.operation import Operation, operation
from rocarray._routines.arguments import operands
from rocarray._routines.padding import pad

__all__ = ["convolve", "correlate"]

_WITHIN_A_WINDOW = 0b10  # the mask of the folded axis


@functools.cache
def _folds(char: str) -> tuple[Operation, Operation]:
    """The sum of products, and the same over the places where a third input is not negative."""
    whole = sum_of_products(char)
    lift = f"c < 0 ? start() : cast<State>({whole.lift})"
    return operation(whole), operation(whole._replace(name="partial_products", inputs=whole.inputs + "l", lift=lift))


def _windows(vector: ndarray, width: int) -> ndarray:
    return restride(vector, (len(vector) - width + 1, width), vector.strides * 2)


def _slide(signal: ndarray, taps: ndarray, mode: Any, *, backwards: bool = False) -> ndarray:
    """The sums of `signal[k + i] * taps[i]`. `taps` is the shorter. With `backwards`, in the order of falling `k`."""
    width = len(taps)
    overhangs = {"valid": (0, 0), "same": (width // 2, (width - 1) // 2), "full": (width - 1, width - 1)}
    if isinstance(mode, bool) or not isinstance(mode, str | int | numpy.integer):
        raise TypeError(f"mode must be 'valid', 'same' or 'full', not a {type(mode).__name__}")
    if mode not in (*overhangs, 0, 1, 2):
        raise ValueError(f"mode must be one of 'valid', 'same', or 'full', not {mode!r}")
    before, after = overhangs[mode] if isinstance(mode, str) else list(overhangs.values())[mode]
    dtype, inside = numpy.promote_types(signal.dtype, taps.dtype), len(signal) - width + 1
    result = blank(before + inside + after, dtype, None, signal.device)
    target = result[::-1] if backwards else result
    whole, partial = _folds(dtype.char)
    folding.fold(whole, _windows(signal, width), taps, _WITHIN_A_WINDOW, 1, target[before : before + inside])
    # Where the taps overhang, the padding is skipped and not multiplied: zero times an infinite tap would be NaN.
    if before:
        windows = _windows(pad(signal[: width - 1], (before, 0)), width)
        depth = positions(signal.device, windows.shape, (1, 1), -before)
        folding.fold_three(partial, windows, taps, depth, _WITHIN_A_WINDOW, target[:before])
    if after:
        windows = _windows(pad(signal[inside:], (0, after)), width)
        depth = positions(signal.device, windows.shape, (-1, -1), width - 2)
        folding.fold_three(partial, windows, taps, depth, _WITHIN_A_WINDOW, target[before + inside :])
    return result


def _require_vectors(name: str, a: ndarray, v: ndarray) -> None:
    if a.ndim != 1 or v.ndim != 1 or a.size == 0 or v.size == 0:
        raise ValueError(f"{name} needs two vectors that are not empty, but the shapes are {a.shape} and {v.shape}")


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> ndarray:
    """Return the sums of `a[k + i] * conj(v[i])` over `i`, for each shift `k`. The modes are as for `convolve`."""
    first, second = operands(a, v)
    _require_vectors("correlate", first, second)
    if second.dtype.kind == "c":
        second = second.conj()
    return _slide(first, second, mode) if len(first) >= len(second) else _slide(second, first, mode, backwards=True)


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> ndarray:
    """Return the discrete convolution of two vectors.

    "full" has every shift at which they overlap, "valid" those at which one covers the other, and "same" the middle
    ones, as many as the longer has elements.
    """
    first, second = (vector if vector.ndim else vector[None] for vector in operands(a, v))
    _require_vectors("convolve", first, second)
    signal, taps = (first, second) if len(first) >= len(second) else (second, first)
    return _slide(signal, taps[::-1], mode)
