"""Runs the passes of a transform.

All that is not the library's own work (casts, padding, changes of layout, scaling) is recorded, and so fuses with the
operations before and after the transform.
"""

import math

import numpy

from rocarray._core.axes import along
from rocarray._core.ndarray import ndarray
from rocarray._core.storage import announce_pieces
from rocarray._core.vendor.fft.interface import Kind
from rocarray._core.vendor.providers import FFT
from rocarray._routines.manipulation.joining import roll
from rocarray.fft import _operands
from rocarray.fft._passes import Form, Stage, schedule


def transform(array: ndarray, stage: Stage, double: bool, damping: float, spare: ndarray | None = None) -> ndarray:
    """Return the transform of an array that is not empty, divided by the power `damping` of the lengths' product.

    The result is new, in any layout, or else it is `spare`, an array of the same rank that may be written.
    """
    provider, order = FFT[array.device], _operands.axis_order(array)
    passes = schedule(provider, stage, array.shape, order, double, damping if provider.damps else 0)
    factor = 1 if provider.damps or not damping else math.prod(stage.lengths) ** -damping
    values = array
    if not passes:
        shape = tuple(1 if axis in stage.axes else extent for axis, extent in enumerate(array.shape))
        values = _padded_copy(array, Form(numpy.dtype("D" if double else "F"), shape, order))
    for step in passes:
        kind = step.transform.kind
        if (values is array and kind in provider.overwritten) or not _operands.is_operand(values, *step.source):
            values = _padded_copy(values, step.source)
        if kind is Kind.REAL_INVERSE and provider.needs_symmetry:
            _symmetrize(values, step.axes, stage.lengths[-1])
        if (
            spare is not None
            and step is passes[-1]
            and factor == 1
            and _operands.is_operand(spare, *step.target)
            and _operands.are_apart(spare, values)
        ):
            target = spare
        else:
            target = _operands.blank_in_order(array, *step.target)
        _operands.execute(provider, step.transform, values, target)
        values = target
    if stage.kind is Kind.REAL_INVERSE and stage.lengths[-1] == 1:
        values = values.real.copy("K")
    return values if factor == 1 else values * factor


def _padded_copy(array: ndarray, form: Form) -> ndarray:
    """Return a copy with each axis cut, or extended with zeros."""
    result, shape = _operands.blank_in_order(array, *form), form.shape
    if shape == array.shape:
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
