"""Arrays made from a shape, a value or existing data."""

from collections.abc import Iterable
from numbers import Number
from typing import Any

import numpy
from numpy.typing import DTypeLike

from rocarray._core.construction import (
    allocated,
    array,
    asanyarray,
    asarray,
    blank,
    blank_like,
    chosen_device,
    empty,
    is_scalar,
    ones,
    zeros,
)
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.hints import DeviceLike, Order, ShapeLike
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_mask, as_target, deliver, device_for
from rocarray._core.ufuncs.ufunc import where as select
from rocarray._core.views import broadcast_to, restride
from rocarray._core.wrapping import keeps_type
from rocarray._routines.arguments import adopted

__all__ = [
    "array",
    "asanyarray",
    "asarray",
    "ascontiguousarray",
    "asfortranarray",
    "copy",
    "copyto",
    "empty",
    "empty_like",
    "frombuffer",
    "fromiter",
    "fromstring",
    "full",
    "full_like",
    "ones",
    "ones_like",
    "zeros",
    "zeros_like",
]


_HOST_SCALARS: tuple[Any, ...] = (int, float, Number, numpy.generic, str, bytes, type(None))


def ascontiguousarray(
    a: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None, like: Any = None
) -> ndarray:
    """Return an array in C order with at least one axis, copying only if that is needed."""
    return array(a, dtype, copy=None, order="C", ndmin=1, device=device, like=like)


def asfortranarray(a: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None, like: Any = None) -> ndarray:
    """Return an array in Fortran order with at least one axis, copying only if that is needed."""
    return array(a, dtype, copy=None, order="F", ndmin=1, device=device, like=like)


def copy(a: Any, order: Order = "K", subok: bool = False, *, device: DeviceLike = None) -> ndarray:
    """Return a copy."""
    return array(a, order=order, subok=subok, device=device)


def frombuffer(
    buffer: Any,
    dtype: DTypeLike = float,
    count: int = -1,
    offset: int = 0,
    *,
    device: DeviceLike = None,
    like: Any = None,
) -> ndarray:
    """Return a copy of `count` elements, or all, from `offset` bytes into an object with the buffer protocol."""
    return asarray(numpy.frombuffer(buffer, dtype, count, offset), device=device, like=like)


def fromiter(
    iter: Iterable[Any], dtype: DTypeLike, count: int = -1, *, device: DeviceLike = None, like: Any = None
) -> ndarray:
    """Return `count` items of an iterable, or all. They are gathered on the host."""
    place = empty(0, numpy.dtype(dtype).base, device=device, like=like).device  # a refusal must not use items up
    return asarray(numpy.fromiter(iter, dtype, count), device=place)


def fromstring(
    string: str | bytes,
    dtype: DTypeLike = float,
    count: int = -1,
    *,
    sep: str,
    device: DeviceLike = None,
    like: Any = None,
) -> ndarray:
    """Return `count` numbers, or all, from a text that has `sep` between them."""
    return asarray(numpy.fromstring(string, dtype, count, sep=sep), device=device, like=like)


def _source_for(target: ndarray, value: Any, casting: Any) -> Any:
    """Check that `value` may be cast to `target`'s type, and return it in a form that assignment takes unchanged."""
    if isinstance(value, _HOST_SCALARS):
        element = numpy.empty((), target.dtype)
        numpy.copyto(element, value, casting)  # Python's numbers have rules of their own
        return element[()]
    source = as_operand(value, target.device)
    if not numpy.can_cast(source.dtype, target.dtype, casting):
        raise TypeError(
            f"Cannot cast array data from {source.dtype!r} to {target.dtype!r} according to the rule {casting!r}"
        )
    return source


def copyto(dst: Any, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    """Copy `src`, broadcast, into the array `dst` wherever `where` is true. `dst` may be a NumPy array."""
    if not isinstance(dst, ndarray | numpy.ndarray) or is_scalar(dst):
        raise TypeError(f"copyto: dst must be an array, not {'a scalar' if is_scalar(dst) else type(dst).__name__}")
    device = device_for(dst, src, where)
    target = as_target(dst, device)
    source = _source_for(target, src, casting)
    mask = as_mask(where, device)
    if mask is not None:
        source = select(broadcast_to(mask, target.shape), source.astype(target.dtype, copy=False), target)
    target[...] = source
    deliver(target, dst)


def _filled(result: ndarray, value: Any) -> ndarray:
    result[...] = _source_for(result, value, "unsafe")
    return result


def full(
    shape: ShapeLike,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: DeviceLike = None,
    like: Any = None,
) -> ndarray:
    """Return a new array filled with `fill_value`, which may be an array to broadcast."""
    device = chosen_device(device, like)
    if find_device(fill_value) is not None:
        fill_value = asarray(fill_value, device=device)
        device = fill_value.device
    if dtype is None:
        dtype = (fill_value if isinstance(fill_value, ndarray) else numpy.asarray(fill_value)).dtype
    return _filled(blank(shape, dtype, order, device), fill_value)


def _like(model: Any, dtype: DTypeLike | None, order: Order, shape: ShapeLike | None, device: DeviceLike) -> ndarray:
    model = adopted(model)
    if find_device(model) is not None:
        return blank_like(as_operand(model), dtype, order, shape, device)
    # Only the layout of host data matters, so the model is an array that is never filled, or given any memory.
    host = numpy.asarray(model)
    steps = tuple(stride // host.itemsize for stride in host.strides)
    outline = restride(blank((), numpy.uint8, None, device), host.shape, steps)
    return blank_like(outline, host.dtype if dtype is None else dtype, order, shape, device)


@keeps_type("prototype")
def empty_like(
    prototype: Any,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """Return a new array, its elements not set, with the shape, type, order and device of `prototype`."""
    return allocated(_like(prototype, dtype, order, shape, device))


@keeps_type("a")
def zeros_like(
    a: Any,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """Return a new array of zeros with the shape, type, order and device of `a`."""
    result = _like(a, dtype, order, shape, device)
    result.fill(0)
    return result


@keeps_type("a")
def ones_like(
    a: Any,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """Return a new array of ones with the shape, type, order and device of `a`."""
    result = _like(a, dtype, order, shape, device)
    result.fill(1)
    return result


@keeps_type("a")
def full_like(
    a: Any,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """Return a new array filled with `fill_value`, with the shape, type, order and device of `a`."""
    if device is not None and find_device(fill_value) is not None:
        fill_value = asarray(fill_value, device=device)
    return _filled(_like(a, dtype, order, shape, device or find_device((a, fill_value))), fill_value)
