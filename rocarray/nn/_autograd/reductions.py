"""The derivatives of reductions and of running sums and products. Tied extremes share a gradient equally."""

import math
from typing import Any

from rocarray._core import views
from rocarray._core.axes import along, inverse_order
from rocarray._core.construction import asarray, ones
from rocarray._core.joining import concatenate
from rocarray._core.layout import normalize_axes, normalize_axis
from rocarray._core.ufuncs.ufunc import UFUNCS, where
from rocarray._routines.arithmetic import ufuncs as u
from rocarray.nn._autograd.dispatch import autocast_widen
from rocarray.nn._autograd.tracking import needs_grad, track, untracked, values
from rocarray.nn._autograd.writing import apart_from, store

_Shape = tuple[int, ...]


def _axes(axis: Any, rank: int) -> _Shape:
    return tuple(range(rank)) if axis is None or rank == 0 else normalize_axes(axis, rank)


def _with_axes(result: Any, axes: _Shape, rank: int) -> Any:
    """Give back the axes that a reduction took away, if it did, so that its result broadcasts to its operand."""
    return result if result.ndim in (0, rank) else views.expand_dims(result, axes)


def _mask(selected: Any, array: Any) -> Any:
    return None if selected is True else asarray(values(selected), bool, device=array.device)


def _masked(mask: Any, array: Any, otherwise: float = 0) -> Any:
    return array if mask is None else where(mask, array, otherwise)


def _count(shape: _Shape, axes: _Shape, mask: Any, dtype: Any) -> Any:
    if mask is None:
        return math.prod([shape[axis] for axis in axes])
    return views.broadcast_to(mask, shape).sum(axes, keepdims=True).astype(dtype)


def _wide_type(g: Any) -> Any:
    return "float32" if g.itemsize < 8 else g.dtype


def _divided(g: Any, count: Any) -> Any:
    return g / count if g.itemsize > 2 else g.astype("float32") / count  # a count may be too large for 16 bits


def _sum(g: Any, shape: _Shape, axes: _Shape, mask: Any, *_: Any) -> Any:
    return _masked(mask, views.broadcast_to(_with_axes(g, axes, len(shape)), shape))


def _mean(g: Any, shape: _Shape, axes: _Shape, mask: Any) -> Any:
    g = _with_axes(g, axes, len(shape))
    return _sum(_divided(g, _count(shape, axes, mask, _wide_type(g))), shape, axes, mask)


def _extreme(g: Any, shape: _Shape, axes: _Shape, mask: Any, x: Any, out: Any, initial: Any) -> Any:
    g, out = _with_axes(g, axes, len(shape)), _with_axes(out, axes, len(shape))
    chosen = (x == out) | (u.isnan(x) & u.isnan(out))
    chosen = chosen if mask is None else chosen & mask
    ties = chosen.sum(axes, _wide_type(g), keepdims=True)
    return where(chosen, g / (ties if initial is None else ties + (out == initial)), 0)


def _logaddexp(g: Any, shape: _Shape, axes: _Shape, mask: Any, x: Any, out: Any, _: Any) -> Any:
    return _masked(mask, _with_axes(g, axes, len(shape)) * u.exp(x - _with_axes(out, axes, len(shape))))


def _products_before(rows: Any) -> Any:
    first = ones((*rows.shape[:-1], min(rows.shape[-1], 1)), rows.dtype, device=rows.device)
    return concatenate([first, rows[..., :-1].cumprod(-1)], -1)


def products_of_others(rows: Any) -> Any:
    """Return for each element the product of the rest of its row. Dividing would fail at a zero or an underflow."""
    return _products_before(rows) * _products_before(rows[..., ::-1])[..., ::-1]


def _prod(g: Any, shape: _Shape, axes: _Shape, mask: Any, x: Any, _: Any, initial: Any) -> Any:
    order = [axis for axis in range(len(shape)) if axis not in axes] + list(axes)
    moved = _masked(mask, x, 1).astype(g.dtype, copy=False).transpose(order)
    rows = moved.reshape(*moved.shape[: len(shape) - len(axes)], _count(shape, axes, None, None))
    others = products_of_others(rows).reshape(moved.shape).transpose(inverse_order(order))
    return _masked(mask, _with_axes(g if initial is None else g * initial, axes, len(shape)) * others)


_FOLDS = {"add": _sum, "multiply": _prod, "logaddexp": _logaddexp}
_FOLDS |= dict.fromkeys(("maximum", "minimum", "fmax", "fmin"), _extreme)
FOLDED_UFUNCS = frozenset(_FOLDS)


def reduce(name: str, tensor: Any, axis: Any, dtype: Any, out: Any, keepdims: bool, initial: Any, where: Any) -> Any:
    """Do what `reduce` does for one of `FOLDED_UFUNCS`."""
    if out is not None:
        return store(name, reduce(name, apart_from(out, tensor), axis, dtype, None, keepdims, initial, where), out)
    if name in ("add", "multiply") and dtype is None:
        tensor = autocast_widen(tensor)
    x = values(tensor)
    if name == "add":
        result = x.sum(axis, dtype, None, keepdims, initial, where)
    else:
        result = UFUNCS[name].reduce(x, axis, dtype, None, keepdims, initial, where)
    if not needs_grad(tensor):
        return untracked(result)
    saved = () if name == "add" else (x, None if name == "multiply" else result, initial)
    return track(
        result, name + ".reduce", (tensor,), (_FOLDS[name],), (x.shape, _axes(axis, x.ndim), _mask(where, x), *saved)
    )


def mean(tensor: Any, axis: Any, dtype: Any, out: Any, keepdims: bool, where: Any) -> Any:
    """Do what `mean` does."""
    x = values(tensor)
    result = x.mean(axis, dtype, None, keepdims, where=where)
    return store(
        "mean", track(result, "mean", (tensor,), (_mean,), (x.shape, _axes(axis, x.ndim), _mask(where, x))), out
    )


def _variance(g: Any, axes: _Shape, mask: Any, ddof: float, x: Any, centre: Any, root: Any) -> Any:
    wide = _wide_type(g)
    g = _with_axes(g, axes, x.ndim).astype(wide, copy=False)
    if centre is None:
        centre = x.mean(axes, wide, keepdims=True, where=True if mask is None else mask)
    if root is not None:
        root = _with_axes(root, axes, x.ndim)
        g = where(root == 0, 0, g / (2 * root))
    return _masked(mask, (x - centre) * (2 * g / (_count(x.shape, axes, mask, wide) - ddof)))


def _variance_centre(g: Any, *saved: Any) -> Any:
    return -_variance(g, *saved)


def variance(
    name: str, tensor: Any, axis: Any, dtype: Any, out: Any, ddof: float, keepdims: bool, where: Any, centre: Any
) -> Any:
    """Do what `var` or `std` does."""
    tensor = apart_from(out, tensor)
    x, known = values(tensor), None if centre is None else asarray(values(centre), device=tensor.device)
    result = getattr(x, name)(axis, dtype, None, ddof, keepdims, where=where, mean=known)
    saved = _axes(axis, x.ndim), _mask(where, x), ddof, x, known, result if name == "std" else None
    return store(name, track(result, name, (tensor, centre), (_variance, _variance_centre), saved), out)


def _sum_from_end(g: Any, axis: int) -> Any:
    backward = along(axis, slice(None, None, -1))
    return g[backward].cumsum(axis)[backward]


def _cumprod(g: Any, axis: int, x: Any, out: Any) -> Any:
    # Before a line's first zero each factor can be divided out. That zero is set to one, and the rest have no effect.
    is_zero = x == 0
    zeros_so_far = is_zero.cumsum(axis)
    first_zero = is_zero & (zeros_so_far == 1)
    at_zero = _sum_from_end(g * where(first_zero, 1, x).cumprod(axis), axis)
    return where(zeros_so_far == 0, _sum_from_end(g * out, axis) / x, where(first_zero, at_zero, 0))


def accumulate(name: str, tensor: Any, axis: Any, dtype: Any, out: Any) -> Any:
    """Do what `accumulate` does for "add" or "multiply"."""
    tensor = apart_from(out, autocast_widen(tensor) if dtype is None else tensor)
    x = values(tensor)
    result, axis = UFUNCS[name].accumulate(x, axis, dtype), normalize_axis(axis, x.ndim)
    pullback, saved = (_sum_from_end, (axis,)) if name == "add" else (_cumprod, (axis, x, result))
    return store(name, track(result, name + ".accumulate", (tensor,), (pullback,), saved), out)
