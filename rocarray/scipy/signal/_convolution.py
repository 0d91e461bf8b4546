"""Convolution, by sums of products or by Fourier transforms."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
from numpy.typing import ArrayLike

from rocarray import fft
from rocarray._core.construction import blank
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.places import with_plain_bools
from rocarray._routines.arguments import integer_tuple, on_host, operands
from rocarray._routines.products import convolution
from rocarray.scipy.fft import next_fast_len
from rocarray.scipy.ndimage._arguments import Edge
from rocarray.scipy.ndimage._windows import Window, weighted_sums

_BOUNDARIES = {
    **dict.fromkeys(("fill", "pad"), Edge.FILLED),
    **dict.fromkeys(("wrap", "circular"), Edge.PERIODIC),
    **dict.fromkeys(("symm", "symmetric"), Edge.REFLECT),
}
_MOST_EXACT = 2**44  # transforms in float64 get sums of integers up to this size to well within a half


class _Costs(NamedTuple):
    """Rough costs, in the time of one product of the direct method."""

    butterfly: int  # of the three transforms, for each element and each halving of the size
    setup: int  # of their launches
    least_results: int  # the direct method is no sooner for fewer


_HOST_COSTS, _GPU_COSTS = _Costs(20, 10**6, 32), _Costs(8, 3 * 10**8, 10**5)


class _Part(NamedTuple):
    """The box of the full convolution that is wanted."""

    starts: list[int]
    shape: list[int]


def _same_rank(in1: ArrayLike, in2: ArrayLike) -> list[ndarray]:
    first, second = arrays = operands(in1, in2)
    if first.ndim != second.ndim:
        raise ValueError(f"in1 has {first.ndim} dimensions and in2 has {second.ndim}, but they need the same number")
    return arrays


def _covers(first: ndarray, second: ndarray, axes: Sequence[int]) -> bool:
    return all(first.shape[axis] >= second.shape[axis] for axis in axes)


def _part(first: ndarray, second: ndarray, mode: str, axes: Sequence[int]) -> _Part:
    """What a mode asks for. Along axes other than `axes`, the arrays are broadcast."""
    pairs = list(enumerate(zip(first.shape, second.shape, strict=True)))
    shape = full = [sum(pair) - 1 if axis in axes else max(pair) for axis, pair in pairs]
    if mode == "same":
        shape = list(first.shape)
    elif mode == "valid":
        if not (_covers(first, second, axes) or _covers(second, first, axes)):
            raise ValueError(f"'valid' needs one shape to cover the other, unlike {first.shape} and {second.shape}")
        shape = [abs(a - b) + 1 if axis in axes else max(a, b) for axis, (a, b) in pairs]
    elif mode != "full":
        raise ValueError(f"there is no mode {mode!r}: choose 'full', 'same' or 'valid'")
    return _Part([(whole - length) // 2 for whole, length in zip(full, shape, strict=True)], shape)


def _reversed(array: ndarray) -> ndarray:
    return array[(slice(None, None, -1),) * array.ndim + (...,)]


def _summed_type(dtype: numpy.dtype) -> numpy.dtype:
    return numpy.dtype(numpy.float32) if dtype_kind(dtype) == "f" and dtype.itemsize == 2 else dtype


def _by_sums(signal: ndarray, taps: ndarray, part: _Part, edge: Edge = Edge.FILLED, fill: Any = 0) -> ndarray:
    dtype = numpy.promote_types(signal.dtype, taps.dtype)
    before = [size - 1 - start for size, start in zip(taps.shape, part.starts, strict=True)]
    weights = with_plain_bools(_reversed(taps)).astype(_summed_type(dtype), order="C")
    out = blank(part.shape, dtype, "C", signal.device)
    return weighted_sums(signal, Window(taps.shape, before, edge, fill), weights, out, sparse=False)


def _by_transforms(first: ndarray, second: ndarray, part: _Part, axes: Sequence[int]) -> ndarray:
    box = tuple(slice(start, start + length) for start, length in zip(*part, strict=True))
    if not axes:
        return (first * second)[box].copy()
    types = [_summed_type(x.dtype) if dtype_kind(x.dtype) in "fc" else numpy.dtype(float) for x in (first, second)]
    dtype = numpy.result_type(*types)
    real = dtype.kind == "f"
    # The transforms' convolution is circular, and may wrap around as long as it spares the part that is wanted.
    lengths = [next_fast_len(first.shape[axis] + second.shape[axis] - 1 - part.starts[axis], real) for axis in axes]
    forward, backward = (fft.rfftn, fft.irfftn) if real else (fft.fftn, fft.ifftn)
    spectra = [forward(array.astype(dtype, copy=False), lengths, axes) for array in (first, second)]
    return backward(spectra[0] * spectra[1], lengths, axes)[box].copy()


def _long_axes(first: ndarray, second: ndarray, axes: Sequence[int]) -> list[int]:
    """Along the others, convolving is broadcasting."""
    return [axis for axis in axes if first.shape[axis] != 1 and second.shape[axis] != 1]


def fftconvolve(in1: ArrayLike, in2: ArrayLike, mode: str = "full", axes: int | Sequence[int] | None = None) -> ndarray:
    """Return the convolution along some axes, by Fourier transforms. The modes are as for `convolve`."""
    first, second = _same_rank(in1, in2)
    if not first.ndim:
        return first * second
    if not (first.size and second.size):
        return blank(0, numpy.float64, None, first.device)
    try:
        given = range(first.ndim) if axes is None else integer_tuple(axes)
    except TypeError:
        raise ValueError(f"axes takes one integer or several, not {axes!r}") from None
    if not given:
        raise ValueError("axes is empty: name at least one, or give None for all")
    if not all(-first.ndim <= axis < first.ndim for axis in given):
        raise ValueError(f"the axes {given} are not all among the arrays' {first.ndim}")
    chosen = sorted({axis % first.ndim for axis in given})
    if len(chosen) < len(given):
        raise ValueError(f"an axis is repeated in {given}")
    others = _long_axes(first, second, [axis for axis in range(first.ndim) if axis not in chosen])
    if any(first.shape[axis] != second.shape[axis] for axis in others):
        raise ValueError(f"the shapes {first.shape} and {second.shape} do not broadcast outside `axes`")
    chosen = _long_axes(first, second, chosen)
    return _by_transforms(first, second, _part(first, second, mode, chosen), chosen)


def _prefers_transforms(first: ndarray, second: ndarray, part: _Part) -> bool:
    costs, taps = _HOST_COSTS if first.device.kind == "cpu" else _GPU_COSTS, min(first.size, second.size)
    size = math.prod(a + b - 1 for a, b in zip(first.shape, second.shape, strict=True))
    if max(math.prod(part.shape), costs.least_results) * taps < costs.setup + costs.butterfly * size * math.log2(size):
        return False
    kind = numpy.promote_types(first.dtype, second.dtype).kind
    if kind not in "iu":
        return kind != "b"
    return bool(abs(first.astype(float)).max() * abs(second.astype(float)).max() * taps < _MOST_EXACT)


def convolve(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> ndarray:
    """Return the convolution of two arrays.

    "full" has every shift at which they overlap, "valid" those at which one covers the other, and "same" the middle
    ones, in the shape of `in1`. The method is "direct", "fft", or "auto" for the one that is likely to be sooner.
    """
    first, second = _same_rank(in1, in2)
    if not first.ndim:
        return first * second
    part = _part(first, second, mode, range(first.ndim))
    if method not in ("auto", "direct", "fft"):
        raise ValueError(f"there is no method {method!r}: choose 'direct', 'fft' or 'auto'")
    if not (first.size and second.size):
        raise ValueError(f"a convolution needs arrays that are not empty, but has {first.shape} and {second.shape}")
    if method == "fft" or (method == "auto" and _prefers_transforms(first, second, part)):
        dtype = numpy.promote_types(first.dtype, second.dtype)
        result = _by_transforms(first, second, part, _long_axes(first, second, range(first.ndim)))
        whole = dtype.kind in "biu" and result.dtype.kind == "f"
        return (result.round().astype(numpy.int64) if whole else result).astype(dtype, copy=False)
    if first.ndim == 1 and (mode != "same" or first.size >= second.size):
        return convolution.convolve(first, second, mode)
    return _by_sums(first, second, part) if first.size >= second.size else _by_sums(second, first, part)


def correlate(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> ndarray:
    """Return the sums of `in1[k + i] * conj(in2[i])` over `i`, for each shift `k`. The options are `convolve`'s."""
    first, second = operands(in1, in2)
    return convolve(first, _reversed(second).conj(), mode, method)


def _fill_value(given: Any, dtype: numpy.dtype) -> numpy.ndarray:
    value = numpy.asarray(on_host(given))
    if value.size != 1:
        raise ValueError(f"fillvalue is one number, but this has the shape {value.shape}")
    if value.dtype.kind == "c" and dtype.kind != "c":
        raise ValueError(f"a complex fillvalue does not fit a result of {dtype}")
    return value.reshape(())


def _in_plane(first: ndarray, second: ndarray, mode: str, boundary: str, fillvalue: Any, *, late: bool) -> ndarray:
    """The convolution with a boundary. If `late`, the middle of an even side is the later of its two elements."""
    if not first.ndim == second.ndim == 2:
        raise ValueError(f"this takes two matrices, but was given the shapes {first.shape} and {second.shape}")
    part = _part(first, second, mode, (0, 1))
    if boundary not in _BOUNDARIES:
        raise ValueError(f"there is no boundary {boundary!r}: choose among {', '.join(_BOUNDARIES)}")
    if not (first.size and second.size):
        raise ValueError(f"a convolution needs arrays that are not empty, but has {first.shape} and {second.shape}")
    edge = _BOUNDARIES[boundary]
    fill = _fill_value(fillvalue, numpy.promote_types(first.dtype, second.dtype)) if edge == Edge.FILLED else 0
    if mode == "valid" and not _covers(first, second, (0, 1)):
        first, second = second, first
    if late and mode == "same":
        part = part._replace(starts=[size // 2 for size in second.shape])
    return _by_sums(first, second, part, edge, fill)


def convolve2d(
    in1: ArrayLike, in2: ArrayLike, mode: str = "full", boundary: str = "fill", fillvalue: complex = 0
) -> ndarray:
    """Return the convolution of two matrices. Beyond `in1` is `fillvalue`, or with "wrap" or "symm", itself again."""
    first, second = operands(in1, in2)
    return _in_plane(first, second, mode, boundary, fillvalue, late=False)


def correlate2d(
    in1: ArrayLike, in2: ArrayLike, mode: str = "full", boundary: str = "fill", fillvalue: complex = 0
) -> ndarray:
    """Return the correlation of two matrices. The options are `convolve2d`'s."""
    first, second = operands(in1, in2)
    result = _in_plane(first, _reversed(second).conj(), mode, boundary, fillvalue, late=True)
    # Unlike `correlate`, SciPy's routine conjugates the smaller array in this mode, whichever that is.
    return result.conj() if mode == "valid" and not _covers(first, second, (0, 1)) else result
