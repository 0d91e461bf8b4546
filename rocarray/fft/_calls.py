"""NumPy's rules for the arguments and results of a transform: lengths, axes, `norm`, types, layout and `out`."""

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias

import numpy

from rocarray._core.caller import warn
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_target, deliver
from rocarray._core.vendor.fft.interface import REAL_KINDS, Kind
from rocarray._routines.arguments import delivered, on_host
from rocarray.fft import _operands
from rocarray.fft._execution import transform
from rocarray.fft._passes import Stage

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Length: TypeAlias = SupportsIndex | None
Lengths: TypeAlias = Iterable[Length] | None
Axes: TypeAlias = Iterable[SupportsIndex] | None

_FORWARD_DAMPING = {None: 0, "backward": 0, "ortho": 0.5, "forward": 1}


class _Request(NamedTuple):
    stages: list[Stage]
    double: bool
    dtype: numpy.dtype[Any]  # of the result, as is the shape
    shape: tuple[int, ...]


def along_one(name: str, kind: Kind, a: Any, n: Length, axis: SupportsIndex, norm: Norm, out: Any) -> Any:
    """Do what the function `name` of one axis does."""
    array = _operand(a, out)
    return _evaluate(name, kind, array, (normalize_axis(axis, array.ndim),), (_length(name, n),), norm, out)


def along_many(name: str, kind: Kind, a: Any, s: Lengths, axes: Axes, norm: Norm, out: Any) -> Any:
    """Do what the function `name` of several axes does."""
    array = _operand(a, out)
    shape = array.shape
    lengths = None if s is None else [_length(name, n) for n in _listed(name, "s", s)]
    if axes is None:
        if lengths is not None:
            warn(f"{name}: giving `s` without `axes` is deprecated, as it is in NumPy 2", DeprecationWarning)
        axes = range(-len(shape if lengths is None else lengths), 0)
    chosen = tuple([normalize_axis(axis, len(shape)) for axis in _listed(name, "axes", axes)])
    if lengths is None:
        lengths = [shape[axis] for axis in chosen]
        if chosen and kind is Kind.REAL_INVERSE:
            lengths[-1] = 2 * (shape[chosen[-1]] - 1)
    elif len(lengths) != len(chosen):
        raise ValueError(f"{name}: s has {len(lengths)} lengths, but there are {len(chosen)} axes")
    else:
        if None in lengths:
            warn(f"{name}: None in `s` is deprecated, as it is in NumPy 2. Give the length, or -1", DeprecationWarning)
        lengths = [shape[axis] if n == -1 else n for axis, n in zip(chosen, lengths, strict=True)]
    if chosen:
        return _evaluate(name, kind, array, chosen, tuple(lengths), norm, out)
    if kind in REAL_KINDS:
        raise IndexError(f"{name} needs at least one axis")
    return array if out is None else delivered(array, out)


def damping_of(name: str, norm: Norm) -> float:
    """Return the power of its length by which a transform is divided. The name of an inverse begins with "i"."""
    if not (norm is None or isinstance(norm, str)) or norm not in _FORWARD_DAMPING:
        raise ValueError(f"{name}: norm must be 'backward', 'ortho' or 'forward', not {norm!r}")
    return 1 - _FORWARD_DAMPING[norm] if name[0] == "i" else _FORWARD_DAMPING[norm]


def _operand(a: Any, out: Any) -> ndarray:
    return as_operand(a, None if out is None else find_device((a, out)))


def _listed(name: str, parameter: str, given: Any) -> Sequence[Any]:
    try:
        return given if type(given) in (tuple, range) else list(on_host(given))
    except TypeError:
        raise TypeError(f"{name}: {parameter} must be a sequence of integers, not {given!r}") from None


def _length(name: str, n: Length) -> int | None:
    try:
        return None if n is None else operator.index(n)
    except TypeError:
        raise TypeError(f"{name}: the number of points must be an integer, not {n!r}") from None


def _is_double(dtype: numpy.dtype[Any]) -> bool:
    return dtype.kind in "biu" or dtype.char in "dD"


@functools.lru_cache(maxsize=256)
def _request(
    name: str, kind: Kind, given: Any, extents: tuple[int, ...], axes: tuple[int, ...], lengths: tuple[int | None, ...]
) -> _Request:
    """Take the axes in NumPy's order. One that comes again starts a new stage."""
    if kind is Kind.REAL_FORWARD and given.kind == "c":
        raise TypeError(f"{name} takes real input, not {given}. Pass its real part, or use the complex transform")
    plain = Kind.INVERSE if kind in (Kind.INVERSE, Kind.REAL_INVERSE) else Kind.FORWARD
    steps = list(zip([plain] * (len(axes) - 1) + [kind], axes, lengths, strict=True))
    shape = list(extents)
    stages: list[Stage] = []
    for own_kind, axis, n in steps if kind is Kind.REAL_INVERSE else reversed(steps):
        if n is None:
            n = 2 * (shape[axis] - 1) if own_kind is Kind.REAL_INVERSE else shape[axis]
        if n < 1:
            raise ValueError(f"{name}: a transform needs at least one point, but axis {axis} would have {n}")
        shape[axis] = n // 2 + 1 if own_kind is Kind.REAL_FORWARD else n
        if not stages or axis in stages[-1].axes:
            stages.append(Stage(own_kind, (axis,), (n,)))
        elif own_kind is Kind.REAL_INVERSE:
            stages[-1] = Stage(own_kind, (*stages[-1].axes, axis), (*stages[-1].lengths, n))
        else:
            stages[-1] = Stage(stages[-1].kind, (axis, *stages[-1].axes), (n, *stages[-1].lengths))
    double = _is_double(given)
    dtype = numpy.dtype("D" if double else "F")
    if kind is Kind.REAL_INVERSE:  # a short float keeps its type, unless it goes through a complex transform first
        dtype = given if given.itemsize == 2 and not double and len(axes) == 1 else numpy.finfo(dtype).dtype
    return _Request(stages, double, dtype, tuple(shape))


def _checked_target(name: str, out: Any, array: ndarray, axes: tuple[int, ...], request: _Request) -> ndarray:
    target: ndarray = as_target(out, array.device)
    if target.ndim != array.ndim or any(
        ours != theirs and (ours != 1 or axis in axes)
        for axis, (ours, theirs) in enumerate(zip(request.shape, target.shape, strict=True))
    ):
        raise ValueError(f"{name}: out= has the shape {target.shape}, but the result has the shape {request.shape}")
    if not numpy.can_cast(request.dtype, target.dtype, "same_kind"):
        raise TypeError(f"{name}: a result of {request.dtype} cannot be stored in an out= of {target.dtype}")
    if not target.flags.writeable:
        raise ValueError(f"{name}: out= is read-only")
    return target


def _evaluate(
    name: str, kind: Kind, array: ndarray, axes: tuple[int, ...], lengths: tuple[int | None, ...], norm: Norm, out: Any
) -> Any:
    """`hfft` and `ihfft` are the real transforms of the opposite direction, with their complex side conjugated."""
    damping = damping_of(name, norm)
    stages, double, dtype, shape = request = _request(name, kind, array.dtype, array.shape, axes, lengths)
    target = None if out is None else _checked_target(name, out, array, axes, request)
    order = _operands.axis_order(array)
    if array.size == 0:
        values = _operands.blank_in_order(array, dtype, shape, order)
        values.fill(0)
    else:
        values = array.conj() if name == "hfft" and array.dtype.kind == "c" else array
        double = double or (target is not None and _is_double(target.dtype))
        for stage in stages:
            values = transform(values, stage, double, damping, target if stage is stages[-1] else None)
        if name == "ihfft":
            values = values.conj()
    if target is None:
        if _operands.is_operand(values, dtype, shape, order):
            return values
        target = out = _operands.blank_in_order(array, dtype, shape, order)
    if values is not target:
        target[...] = values
    return deliver(target, out)
