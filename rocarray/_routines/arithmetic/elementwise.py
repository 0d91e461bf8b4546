"""Routines that are a few ufunc calls each, and so fuse with their neighbours."""

import math
import operator
from typing import Any, cast

import numpy
from numpy.typing import ArrayLike

from rocarray._core import foreign
from rocarray._core.axes import along
from rocarray._core.construction import blank_like, is_scalar, to_scalar
from rocarray._core.conversion import as_operand
from rocarray._core.dtypes import dtype_kind
from rocarray._core.joining import concatenate
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import ABSENT, as_any_array, as_array, as_input, as_target, deliver, device_for
from rocarray._core.subclassing import as_type_of
from rocarray._core.ufuncs.ufunc import CLIP, where
from rocarray._core.upcalls import ROUTINES
from rocarray._core.views import broadcast_to
from rocarray._core.wrapping import also_a_method, keeps_type
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.types import finfo

__all__ = [
    "allclose",
    "angle",
    "around",
    "array_equal",
    "clip",
    "diff",
    "isclose",
    "isneginf",
    "isposinf",
    "nan_to_num",
    "outer",
    "round",
    "sinc",
    "where",
]


def clip(
    a: ArrayLike,
    a_min: ArrayLike | None = ABSENT,
    a_max: ArrayLike | None = ABSENT,
    out: Any = None,
    *,
    min: ArrayLike | None = ABSENT,
    max: ArrayLike | None = ABSENT,
    **keywords: Any,
) -> ndarray:
    """Raise the elements below one bound to it, then lower those above the other. None is no bound.

    `min` and `max` are other names for `a_min` and `a_max`. Further keywords are those of a ufunc.
    """
    if a_min is ABSENT and a_max is ABSENT:
        low, high = (None if bound is ABSENT else bound for bound in (min, max))
    elif a_min is ABSENT or a_max is ABSENT:
        raise TypeError("clip() needs both a_min and a_max: pass None for no bound")
    elif min is not ABSENT or max is not ABSENT:
        raise ValueError("clip() takes either a_min and a_max, or min and max")
    else:
        low, high = a_min, a_max
    return as_any_array(a, low, high, out).clip(low, high, out=out, **keywords)


def _clip(array: ndarray, low: Any, high: Any, out: Any, keywords: dict[str, Any]) -> ndarray:
    if array.dtype.kind in "iu":  # a Python integer that no element can pass is no bound, though it may not fit
        limits = numpy.iinfo(array.dtype)
        low = None if type(low) is int and low <= limits.min else low
        high = None if type(high) is int and high >= limits.max else high
    if low is None and high is None:
        return ufuncs.positive(array, out=out, **keywords)
    if low is None:
        return ufuncs.minimum(array, high, out=out, **keywords)
    if high is None:
        return ufuncs.maximum(array, low, out=out, **keywords)
    return CLIP(array, low, high, out=out, **keywords)


@also_a_method
@keeps_type("a", scalars=True)
def round(a: ArrayLike, decimals: int = 0, out: Any = None) -> ndarray:
    """Round to a number of decimal places, which may be negative. Halves go to the even neighbour."""
    array, decimals = as_array(a, out), operator.index(decimals)
    if out is None and decimals == 0 and dtype_kind(array.dtype) in "bf":
        return ufuncs.rint(array)
    if out is None:
        copied = array.dtype.kind == "c" or (array.dtype.kind in "iu" and decimals >= 0)
        target = blank_like(array, None, "K" if copied else "A", None, None)
    else:
        target = as_target(out, array.device)
        if target.shape != array.shape:
            raise ValueError(f"round: out= has the shape {target.shape}, not {array.shape}")
    if array.dtype.kind == "c":
        if target.dtype.kind != "c":
            raise TypeError(f"round: complex results do not fit in an out= of type {target.dtype}")
        _round_into(target.real, array.real, decimals)
        _round_into(target.imag, array.imag, decimals)
    else:
        _round_into(target, array, decimals)
    return to_scalar(target) if out is None else deliver(target, out)


def _round_into(target: ndarray, array: ndarray, decimals: int) -> None:
    if array.dtype.kind in "iu" and decimals >= 0:
        target[...] = array
    elif decimals == 0:
        ufuncs.rint(array, out=target)
    else:
        # Built up by tens, as NumPy's is: past 1e22 that differs from the nearest float.
        scale = math.prod([10.0] * min(abs(decimals), 309))
        there, back = (ufuncs.multiply, ufuncs.divide) if decimals > 0 else (ufuncs.divide, ufuncs.multiply)
        if array.dtype.kind in "iu":
            target[...] = back(ufuncs.rint(there(array, scale)), scale)
        else:
            back(ufuncs.rint(there(array, scale, out=target), out=target), scale, out=target)


around = round


@keeps_type("a", "b", scalars=True)
def isclose(
    a: ArrayLike, b: ArrayLike, rtol: ArrayLike = 1e-5, atol: ArrayLike = 1e-8, equal_nan: bool = False
) -> ndarray:
    """Return where `a` equals `b`, or is no further from it than `atol + rtol * abs(b)`."""
    device = device_for(a, b, rtol, atol)
    value, reference, relative, absolute = (as_input(given, device) for given in (a, b, rtol, atol))
    if not isinstance(value, ndarray) and not isinstance(reference, ndarray):
        value = as_operand(value, device)
    if type(reference) in (bool, int):
        reference = float(reference)
    elif hasattr(reference, "dtype") and reference.dtype.kind in "biu":  # a difference of integers could wrap
        reference = reference.astype(float)
    size = abs(reference)
    near = abs(value - reference) <= absolute + relative * size
    close = near & _test("isfinite", reference) | (value == reference)
    return close | _test("isnan", value) & _test("isnan", reference) if equal_nan else close


def _test(name: str, value: Any) -> Any:
    """Classify an array on its device, or a host scalar on the host, so that it stays a kernel argument."""
    return getattr(ufuncs if isinstance(value, ndarray) else numpy, name)(value)


def allclose(
    a: ArrayLike, b: ArrayLike, rtol: ArrayLike = 1e-5, atol: ArrayLike = 1e-8, equal_nan: bool = False
) -> bool:
    """Return whether `isclose` holds everywhere. This waits for the device."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    """Return whether two arrays have the same shape and equal elements. This waits for the device."""
    if foreign.is_opaque(a1) != foreign.is_opaque(a2):
        return False
    device = device_for(a1, a2)
    first, second = as_operand(a1, device), as_operand(a2, device)
    if first.shape != second.shape:
        return False
    same = first == second
    if equal_nan:
        same = same | ufuncs.isnan(first) & ufuncs.isnan(second)
    return bool(same.all())


@keeps_type("x")
def nan_to_num(
    x: ArrayLike,
    copy: bool | None = True,
    nan: ArrayLike = 0.0,
    posinf: ArrayLike | None = None,
    neginf: ArrayLike | None = None,
) -> ndarray:
    """Replace NaNs and infinities, by default with zero and the type's extremes. `copy=False` changes `x` itself."""
    array = as_array(x, nan, posinf, neginf)
    in_place = not copy and isinstance(x, ndarray | numpy.ndarray) and not is_scalar(x)
    if dtype_kind(array.dtype) not in "fc":
        return cast(ndarray, x) if in_place else to_scalar(array.copy("K"))
    target = as_target(x, array.device) if in_place else as_type_of(blank_like(array, None, "K", None, None), array)
    limits = finfo(array.dtype)
    highest = limits.max if posinf is None else posinf
    lowest = limits.min if neginf is None else neginf
    for name in ("real", "imag") if array.dtype.kind == "c" else ("real",):
        part = getattr(array, name)
        finite = where(part == math.inf, highest, where(part == -math.inf, lowest, part))
        ufuncs.positive(where(ufuncs.isnan(part), nan, finite), out=getattr(target, name))
    return deliver(target, x) if in_place else to_scalar(target)


def _equals_infinity(name: str, x: ArrayLike, infinity: float, out: Any) -> ndarray:
    array = as_array(x, out)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is not defined for {array.dtype}: a complex infinity has no sign")
    return ufuncs.equal(array, infinity, out=out)


@keeps_type("x", scalars=True)
def isposinf(x: ArrayLike, out: Any = None) -> ndarray:
    """Return where the elements are positive infinity."""
    return _equals_infinity("isposinf", x, math.inf, out)


@keeps_type("x", scalars=True)
def isneginf(x: ArrayLike, out: Any = None) -> ndarray:
    """Return where the elements are negative infinity."""
    return _equals_infinity("isneginf", x, -math.inf, out)


@keeps_type("z", scalars=True)
def angle(z: ArrayLike, deg: bool = False) -> ndarray:
    """Return the argument of each complex number, from -pi to pi, or in degrees if `deg` is set."""
    array = as_array(z)
    radians = ufuncs.arctan2(array.imag, array.real) if array.dtype.kind == "c" else ufuncs.arctan2(0, array)
    return radians * (180 / math.pi) if deg else radians


def sinc(x: ArrayLike) -> ndarray:
    """Return sin(pi x) / (pi x), which is 1 at zero."""
    phase = as_array(x) * math.pi
    return to_scalar(where(phase == 0, 1, ufuncs.sin(phase) / phase))


@keeps_type("a")
def diff(a: ArrayLike, n: int = 1, axis: int = -1, prepend: ArrayLike = ABSENT, append: ArrayLike = ABSENT) -> ndarray:
    """Subtract each element from the next along an axis, `n` times over. Booleans give whether they differ.

    `prepend` and `append` are joined to the ends of that axis first.
    """
    if n < 0:
        raise ValueError(f"diff: the order must be non-negative, not {n!r}")
    array = as_array(a, prepend, append)
    if n == 0:
        return array
    if array.ndim == 0:
        raise ValueError("diff requires input that is at least one dimensional")
    axis = normalize_axis(axis, array.ndim)
    if prepend is not ABSENT or append is not ABSENT:
        edge = (*array.shape[:axis], 1, *array.shape[axis + 1 :])
        pieces = [as_operand(piece, array.device) for piece in (prepend, array, append) if piece is not ABSENT]
        array = concatenate([piece if piece.ndim else broadcast_to(piece, edge) for piece in pieces], axis)
    later, earlier = along(axis, slice(1, None)), along(axis, slice(-1))
    step = ufuncs.not_equal if array.dtype.kind == "b" else ufuncs.subtract
    for _ in range(min(n, array.shape[axis] + 1)):  # by then nothing is left
        array = step(array[later], array[earlier])
    return array


def outer(a: ArrayLike, b: ArrayLike, out: Any = None) -> ndarray:
    """Return the matrix of the products of every element of `a` with every element of `b`, both flattened."""
    return ufuncs.multiply(as_array(a, b, out).reshape(-1, 1), as_array(b, a, out).reshape(1, -1), out=out)


ROUTINES["ndarray.clip"] = _clip
