"""Indexing, and the changes in place that all come down to an assignment."""

import operator
from collections.abc import Callable
from typing import Any

import numpy

from rocarray._core.construction import is_scalar, zeros
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.creation.basic import full
from rocarray._routines.creation.ranges import arange
from rocarray.nn._autograd import errors
from rocarray.nn._autograd.tracking import (
    Tracked,
    begin_change,
    excuse_view,
    finish_change,
    needs_grad,
    share_buffer,
    track,
    untracked,
    values,
    write_unrecorded,
)

_BASIC = (int, slice, type(None), type(Ellipsis))


def _kept(part: Any) -> Any:
    """A part of an index in a form that the caller cannot change unnoticed."""
    if isinstance(part, ndarray):
        return values(part)
    if isinstance(part, list | tuple) and find_device(part) is not None:
        return as_operand(part)
    if isinstance(part, list | tuple | range):
        return numpy.array(part) if numpy.size(part) else numpy.array(part, int)
    return part.copy() if isinstance(part, numpy.ndarray) else part


def _parts(key: Any) -> tuple[Any, ...]:
    return tuple(map(_kept, key)) if isinstance(key, tuple) else (_kept(key),)


def _is_basic(parts: tuple[Any, ...]) -> bool:
    return all(type(part) in _BASIC or isinstance(part, numpy.integer) for part in parts)


def scatter(g: Any, shape: tuple[int, ...], *parts: Any) -> Any:
    """The pullback of indexing an array of this shape."""
    total = zeros(shape, g.dtype, device=g.device)
    if _is_basic(parts):
        total[parts] = g
    else:
        ufuncs.add.at(total, parts, g)
    return total


def get_item(tensor: Any, key: Any) -> Any:
    """Return `tensor[key]`."""
    result = values(tensor)[key]
    if needs_grad(tensor):
        item = track(result, "indexing", (tensor,), (scatter,), (tensor.shape, *_parts(key)))
    else:
        item = untracked(result)
    item._is_element = is_scalar(result)
    return item


def changeable(array: Any) -> Any:
    """Return the target of a method that works in place, unless its caller takes it for a view and it is a copy."""
    if array._is_element if isinstance(array, Tracked) else is_scalar(array):
        raise errors.element_changed()
    return array


def _gather(g: Any, *parts: Any) -> Any:
    return g[parts]


def scatter_sum(model: Any, key: Any, value: Any) -> Any:
    """Return zeros like `model`, to whose elements at `key` the value is added once for each time they are named."""
    value, parts = as_operand(value, model.device), _parts(key)
    total = zeros(model.shape, model.dtype, device=model.device)
    ufuncs.add.at(total, parts, values(value))
    return track(total, "add.at", (value,), (_gather,), parts)


def _outside(g: Any, _: tuple[int, ...], *parts: Any) -> Any:
    g = g.clone()
    g[parts] = 0
    return g


def _inside(g: Any, shape: tuple[int, ...], *parts: Any) -> Any:
    taken = g[parts]
    if not _is_basic(parts):  # of the values that name one element, only the one that is stored counts
        numbers = arange(taken.size, device=g.device).reshape(taken.shape)
        stored = full(g.shape, -1, device=g.device)
        stored[parts] = numbers
        taken = where(stored[parts] == numbers, taken, 0)
    return taken[(None,) * (len(shape) - taken.ndim)]


def set_item(target: Any, key: Any, value: Any) -> None:
    """Do `target[key] = value`."""
    if isinstance(value, list | tuple) and find_device(value) is not None:
        value = as_operand(value)
    if not needs_grad(target) and not needs_grad(value):
        write_unrecorded(target, operator.setitem, key, values(value))
        return
    if dtype_kind(target.dtype) != "f":
        raise errors.plain_target()
    parts = _parts(key)
    if isinstance(value, Tracked) and share_buffer(target, value):
        if _is_basic(parts):
            excuse_view(target, values(target)[key], value)
        value = value.clone()  # the write is about to outdate it
    inputs, shape = (begin_change(target), value), value.shape if isinstance(value, ndarray) else ()
    result = track(values(target), "assignment", inputs, (_outside, _inside), (shape, *parts))
    values(target)[key] = values(value)
    finish_change(target, result)


def transform(target: Any, write: Callable[[Any], Any], name: str, pullback: Callable[[Any, Any], Any]) -> None:
    """Change an array by `write(values)`, with no copy: `pullback(gradient, result)` must not need what is lost."""
    if not isinstance(target, Tracked):
        write(target)
    elif not needs_grad(target):
        write_unrecorded(target, write)
    else:
        before = begin_change(target)
        write_unrecorded(before, write)
        finish_change(target, track(values(target), name, (before,), (pullback,), (values(target),)))


def store(name: str, result: Any, out: Any, casting: Any = "same_kind") -> Any:
    """Return `result`, or write it to `out` and return that."""
    if out is None:
        return result
    if needs_grad(result) and not isinstance(out, Tracked):
        raise errors.plain_target()
    if not numpy.can_cast(result.dtype, out.dtype, casting) and dtype_kind(result.dtype) != dtype_kind(out.dtype):
        raise TypeError(f"{name}: cannot cast the result from {result.dtype} to {out.dtype} by the rule {casting!r}")
    if numpy.broadcast_shapes(result.shape, out.shape) != out.shape:
        raise ValueError(f"{name}: out= has the shape {out.shape}, but the result has {result.shape}")
    out[...] = result if isinstance(out, Tracked) else values(result)
    return out


def apart_from(out: Any, value: Any) -> Any:
    """Return `value`, or a copy if a write to `out` could change it. A copy that nothing saves is never stored."""
    return value.clone() if share_buffer(out, value) else value
