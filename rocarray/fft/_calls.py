"""NumPy's rules for the arguments and results of a transform: lengths, axes, `norm`, types, layout and `out`."""

import operator
from collections.abc import Iterable
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy

from rocarray._core import fourier
from rocarray._core.caller import warn
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.ufunc_calls import as_target, deliver
from rocarray._core.vendor.fft import Kind
from rocarray._routines.arguments import on_host
from rocarray.fft._passes import transform

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Length: TypeAlias = SupportsIndex | None
Lengths: TypeAlias = Iterable[Length] | None
Axes: TypeAlias = Iterable[SupportsIndex] | None

_Stage: TypeAlias = tuple[Kind, dict[int, int]]  # with the length for each axis

_FORWARD_DAMPING = {None: 0, "backward": 0, "ortho": 0.5, "forward": 1}
_INVERSE_KINDS = (Kind.INVERSE, Kind.REAL_INVERSE)


def along_one(name: str, kind: Kind, a: Any, n: Length, axis: SupportsIndex, norm: Norm, out: Any) -> Any:
    """Do what the function `name` of one axis does."""
    return _evaluate(name, kind, _operand(a, out), [(axis, n)], norm, out)


def along_many(name: str, kind: Kind, a: Any, s: Lengths, axes: Axes, norm: Norm, out: Any) -> Any:
    """Do what the function `name` of several axes does."""
    array = _operand(a, out)
    shape = array.shape
    lengths = None if s is None else _listed(name, "s", s)
    if axes is None:
        if lengths is not None:
            warn(f"{name}: giving `s` without `axes` is deprecated, as it is in NumPy 2", DeprecationWarning)
        axes = range(-len(shape if lengths is None else lengths), 0)
    chosen = [normalize_axis(axis, len(shape)) for axis in _listed(name, "axes", axes)]
    if lengths is None:
        lengths = [shape[axis] for axis in chosen]
        if chosen and kind is Kind.REAL_INVERSE:
            lengths[-1] = 2 * (lengths[-1] - 1)
    elif len(lengths) != len(chosen):
        raise ValueError(f"{name}: s has {len(lengths)} lengths, but there are {len(chosen)} axes")
    elif any(n is None for n in lengths):
        warn(f"{name}: None in `s` is deprecated, as it is in NumPy 2. Give the length, or -1", DeprecationWarning)
    if not chosen:
        if kind in (Kind.FORWARD, Kind.INVERSE):
            return array
        raise IndexError(f"{name} needs at least one axis")
    steps = [(axis, shape[axis] if n == -1 else n) for axis, n in zip(chosen, lengths, strict=True)]
    return _evaluate(name, kind, array, steps, norm, out)


def _operand(a: Any, out: Any) -> ndarray:
    return as_operand(a, None if out is None else find_device((a, out)))


def _listed(name: str, parameter: str, given: Any) -> list[Any]:
    try:
        return list(given if type(given) in (tuple, range) else on_host(given))
    except TypeError:
        raise TypeError(f"{name}: {parameter} must be a sequence of integers, not {given!r}") from None


def _stages(name: str, kind: Kind, shape: list[int], steps: list[Any]) -> list[_Stage]:
    """Check each (axis, length), and change `shape` into the result's. An axis that comes again starts a new stage."""
    plain = Kind.INVERSE if kind in _INVERSE_KINDS else Kind.FORWARD
    kinds = [plain] * (len(steps) - 1) + [kind]
    ordered = list(zip(kinds, steps, strict=True))
    stages: list[_Stage] = []
    for own_kind, (given_axis, n) in ordered if kind is Kind.REAL_INVERSE else reversed(ordered):
        axis = normalize_axis(given_axis, len(shape))
        if n is None:
            n = 2 * (shape[axis] - 1) if own_kind is Kind.REAL_INVERSE else shape[axis]
        try:
            length = operator.index(n)
        except TypeError:
            raise TypeError(f"{name}: the number of points must be an integer, not {n!r}") from None
        if length < 1:
            raise ValueError(f"{name}: a transform needs at least one point, but axis {axis} would have {length}")
        shape[axis] = length // 2 + 1 if own_kind is Kind.REAL_FORWARD else length
        if not stages or axis in stages[-1][1]:
            stages.append((own_kind, {axis: length}))
        elif own_kind is Kind.REAL_INVERSE:
            stages[-1] = (own_kind, {**stages[-1][1], axis: length})
        else:
            stages[-1] = (stages[-1][0], {axis: length, **stages[-1][1]})
    return stages


def _is_double(dtype: numpy.dtype[Any]) -> bool:
    return dtype.kind in "biu" or dtype.char in "dD"


def _checked_target(name: str, out: Any, array: ndarray, dtype: Any, shape: list[int], stages: list[_Stage]) -> ndarray:
    target: ndarray = as_target(out, array.device)
    if target.ndim != len(shape) or any(
        ours != theirs and (ours != 1 or any(axis in lengths for _, lengths in stages))
        for axis, (ours, theirs) in enumerate(zip(shape, target.shape, strict=True))
    ):
        raise ValueError(f"{name}: out= has the shape {target.shape}, but the result has the shape {tuple(shape)}")
    if not numpy.can_cast(dtype, target.dtype, "same_kind"):
        raise TypeError(f"{name}: a result of {numpy.dtype(dtype)} cannot be stored in an out= of {target.dtype}")
    if not target.flags.writeable:
        raise ValueError(f"{name}: out= is read-only")
    return target


def _evaluate(name: str, kind: Kind, array: ndarray, steps: list[Any], norm: Norm, out: Any) -> Any:
    """The Hermitian pair are the real transforms in the opposite direction: conjugated, and with `norm` reversed."""
    if not (norm is None or isinstance(norm, str)) or norm not in _FORWARD_DAMPING:
        raise ValueError(f"{name}: norm must be 'backward', 'ortho' or 'forward', not {norm!r}")
    damping = 1 - _FORWARD_DAMPING[norm] if name.startswith("i") else _FORWARD_DAMPING[norm]
    shape, given = list(array.shape), array.dtype
    stages = _stages(name, kind, shape, steps)
    if kind is Kind.REAL_FORWARD and given.kind == "c":
        raise TypeError(f"{name} takes real input, not {given}. Pass its real part, or use the complex transform")
    double = _is_double(given)
    dtype: Any = "D" if double else "F"
    if kind is Kind.REAL_INVERSE:
        dtype = given if given.itemsize == 2 and not double and len(steps) == 1 else dtype.lower()
    target = None if out is None else _checked_target(name, out, array, dtype, shape, stages)
    order = fourier.axis_order(array)
    if array.size == 0:
        values = fourier.blank_in_order(array, dtype, shape, order)
        values.fill(0)
    else:
        values = array.conj() if name == "hfft" and given.kind == "c" else array
        double = double or (target is not None and _is_double(target.dtype))
        for stage in stages:
            values = transform(values, *stage, double, damping, target if stage is stages[-1] else None)
        if name == "ihfft":
            values = values.conj()
    if target is None:
        if fourier.is_operand(values, dtype, shape, order):
            return values
        target = out = fourier.blank_in_order(array, dtype, shape, order)
    if values is not target:
        target[...] = values
    return deliver(target, out)
