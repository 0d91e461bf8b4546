"""Cuts a transform along any axes of any array into passes that a provider takes.

All that is not the library's own work (casts, padding, changes of layout, scaling) is recorded, and so fuses with the
operations before and after the transform.
"""

import math
from typing import NamedTuple

from rocarray._core import fourier
from rocarray._core.ndarray import ndarray
from rocarray._core.storage import announce_pieces
from rocarray._core.vendor.fft import MAX_AXES, REAL_KINDS, Fft, Kind, Transform
from rocarray._core.vendor.providers import FFT
from rocarray._routines.arguments import along
from rocarray._routines.joining import roll

_COMPLEX_KINDS = {Kind.REAL_FORWARD: Kind.FORWARD, Kind.REAL_INVERSE: Kind.INVERSE}


class _Pass(NamedTuple):
    kind: Kind
    axes: list[int]  # from the slowest; a real transform's halved axis is the last


def transform(
    array: ndarray, kind: Kind, lengths: dict[int, int], double: bool, damping: float, spare: ndarray | None = None
) -> ndarray:
    """Return the transform of an array that is not empty, cut or padded to the length given for each axis.

    A real transform halves the last axis in `lengths`. The result is divided by the power `damping` of the lengths'
    product. It is new, in any layout, or else it is `spare`, an array of the same rank that may be written.
    """
    provider, order, halved = FFT[array.device], fourier.axis_order(array), next(reversed(lengths))
    shape = [lengths.get(axis, extent) for axis, extent in enumerate(array.shape)]
    if kind is Kind.REAL_INVERSE:
        shape[halved] = shape[halved] // 2 + 1
    passes = _choose_passes(provider, kind, lengths, shape, order)
    factor = 1 if provider.damps else math.prod(lengths.values()) ** -damping
    real, complex_ = "dD" if double else "fF"
    values = array if passes else _padded_copy(array, complex_, shape, order)
    for step in passes:
        arranged, outer, inner = _arrange(provider, step, shape, order)
        source_type = real if step.kind is Kind.REAL_FORWARD else complex_
        is_exposed = values is array and step.kind in provider.overwritten
        if is_exposed or not fourier.is_operand(values, source_type, shape, arranged):
            values = _padded_copy(values, source_type, shape, arranged)
        if step.kind is Kind.REAL_FORWARD:
            shape[halved] = lengths[halved] // 2 + 1
        elif step.kind is Kind.REAL_INVERSE:
            shape[halved] = lengths[halved]
            if provider.needs_symmetry:
                _symmetrize(values, step.axes, lengths[halved])
        target_type = real if step.kind is Kind.REAL_INVERSE else complex_
        if (
            spare is not None
            and step is passes[-1]
            and factor == 1
            and fourier.is_operand(spare, target_type, shape, arranged)
            and fourier.are_apart(spare, values)
        ):
            target = spare
        else:
            target = fourier.blank_in_order(array, target_type, shape, arranged)
        extents = tuple([lengths[axis] for axis in step.axes])
        described = Transform(step.kind, double, outer, extents, inner, damping if provider.damps else 0)
        fourier.execute(provider, described, values, target)
        values = target
    if kind is Kind.REAL_INVERSE and lengths[halved] == 1:
        values = values.real.copy("K")
    return values if factor == 1 else values * factor


def _choose_passes(
    provider: Fft, kind: Kind, lengths: dict[int, int], shape: list[int], order: list[int]
) -> list[_Pass]:
    """Group the axes, the fastest together. Those of length 1 need no pass."""
    halved = next(reversed(lengths))
    axes = [axis for axis in order if lengths.get(axis, 1) > 1]
    complex_kind = _COMPLEX_KINDS.get(kind, kind)
    if kind not in REAL_KINDS or lengths[halved] == 1:
        return _complex_passes(complex_kind, axes)
    axes.remove(halved)
    joined, rest = axes[1 - MAX_AXES :], axes[: 1 - MAX_AXES]
    if kind is Kind.REAL_FORWARD:
        return [_Pass(kind, [*joined, halved]), *_complex_passes(complex_kind, rest)]
    if joined and _batch(provider, _Pass(complex_kind, joined), shape, order):
        # A pass of their own replaces the copy that would keep the input from being overwritten.
        return [*_complex_passes(complex_kind, rest), _Pass(complex_kind, joined), _Pass(kind, [halved])]
    return [*_complex_passes(complex_kind, rest), _Pass(kind, [*joined, halved])]


def _complex_passes(kind: Kind, axes: list[int]) -> list[_Pass]:
    return [_Pass(kind, axes[max(end - MAX_AXES, 0) : end]) for end in range(len(axes), 0, -MAX_AXES)]


def _batch(provider: Fft, step: _Pass, shape: list[int], order: list[int]) -> tuple[int, int] | None:
    """Return the outer and inner counts of a pass, if the provider can make it in this order."""
    axes = [axis for axis in order if shape[axis] > 1]
    start = axes.index(step.axes[0])
    end = start + len(step.axes)
    if axes[start:end] != step.axes:
        return None
    outer, inner = math.prod([shape[axis] for axis in axes[:start]]), math.prod([shape[axis] for axis in axes[end:]])
    return (outer, inner) if inner == 1 or provider.interleaves(step.kind, outer, math.prod(shape)) else None


def _arrange(provider: Fft, step: _Pass, shape: list[int], order: list[int]) -> tuple[list[int], int, int]:
    """Return the order in which a pass is made, which is the given one if possible, and its outer and inner counts."""
    if counts := _batch(provider, step, shape, order):
        return order, *counts
    others = [axis for axis in order if axis not in step.axes]
    return others + step.axes, math.prod([shape[axis] for axis in others]), 1


def _padded_copy(array: ndarray, dtype: str, shape: list[int], order: list[int]) -> ndarray:
    """Return a copy with each axis cut, or extended with zeros."""
    result = fourier.blank_in_order(array, dtype, shape, order)
    if result.shape == array.shape:
        result[...] = array
        return result
    kept = tuple(slice(min(extents)) for extents in zip(array.shape, shape, strict=True))
    padded = [axis for axis, extent in enumerate(array.shape) if extent < shape[axis]]
    if padded:
        announce_pieces(result, len(padded) + 1)
    result[kept] = array[kept]
    for axis in padded:
        result[(*kept[:axis], slice(array.shape[axis], None))] = 0
    return result


def _symmetrize(spectrum: ndarray, axes: list[int], length: int) -> None:
    """Remove from half a spectrum the part that no real signal has, which NumPy ignores and the libraries do not.

    Only the planes at frequency 0 and at the Nyquist frequency of the halved axis hold their own mirror images.
    """
    *others, halved = axes
    planes = spectrum[along(halved, slice(1) if length % 2 else slice(None, None, length // 2))]
    if not others:
        planes.imag[...] = 0
        return
    backward = tuple(slice(None, None, -1 if axis in others else 1) for axis in range(planes.ndim))
    planes[...] = 0.5 * planes + 0.5 * roll(planes[backward], 1, others).conj()
