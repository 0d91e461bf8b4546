"""The derivatives of the routines that pick, repeat and pad elements."""

from collections.abc import Sequence
from typing import Any

from rocarray._core import views
from rocarray._core.axes import along
from rocarray._core.construction import zeros
from rocarray._core.primitives import sort
from rocarray._routines.arguments import delivered, with_axis
from rocarray._routines.arithmetic import ufuncs as u
from rocarray._routines.creation import matrices
from rocarray._routines.creation.ranges import arange
from rocarray._routines.indexing import taking
from rocarray._routines.manipulation import padding, rearranging, strides, tiling
from rocarray._routines.manipulation.shape import moveaxis
from rocarray.nn._autograd import errors
from rocarray.nn._autograd.tracking import track, values
from rocarray.nn._autograd.writing import scatter

_Shape = tuple[int, ...]


def _places(tensor: Any, axis: int) -> Any:
    """A routine that is applied to these says which slice along the axis it would put where."""
    return arange(tensor.shape[axis], device=tensor.device)


def take(tensor: Any, indices: Any, axis: Any, out: Any, mode: str) -> Any:
    tensor, axis = with_axis(tensor, axis, scalar_is_vector=True)
    result = taking.take(values(tensor), values(indices), axis, None, mode)
    places = taking.take(_places(tensor, axis), values(indices), 0, None, "wrap" if mode == "raise" else mode)
    return delivered(track(result, "take", (tensor,), (scatter,), (tensor.shape, *along(axis, places))), out)


def pick(tensor: Any, indices: Any, axis: int) -> Any:
    indices, rank = values(indices), tensor.ndim
    key = [_places(tensor, other).reshape(-1, *[1] * (rank - other - 1)) for other in range(rank) if tensor.size]
    key[axis : axis + 1] = [indices]
    result = sort.pick(values(tensor), indices, axis)
    return track(result, "sort", (tensor,), (scatter,), (tensor.shape, *(key if tensor.size else [...])))


def repeat(tensor: Any, counts: Any, axis: int) -> Any:
    if counts.size > 1 or counts.item() < 0:
        return take(tensor, tiling.repeat(_places(tensor, axis), counts), axis, None, "wrap")
    before, extent, after, count = tensor.shape[:axis], tensor.shape[axis], tensor.shape[axis + 1 :], int(counts.item())
    spread = views.broadcast_to(views.expand_dims(tensor, axis + 1), (*before, extent, count, *after))
    return spread.copy().reshape(*before, extent * count, *after)


def tile(tensor: Any, pairs: Sequence[tuple[int, int]]) -> Any:
    """Each pair is an axis's count of copies and its length."""
    single = tensor.reshape([extent for _, length in pairs for extent in (1, length)])
    spread = views.broadcast_to(single, [extent for pair in pairs for extent in pair])
    return spread.copy().reshape([count * length for count, length in pairs])


def _on_diagonal(g: Any, shape: _Shape, offset: int, first: int, second: int) -> Any:
    total = zeros(shape, g.dtype, device=g.device)
    line = rearranging.diagonal(total, offset, first, second)
    line.setflags(write=True)
    line[...] = g
    return total


def diagonal(tensor: Any, *place: int) -> Any:
    result = rearranging.diagonal(values(tensor), *place)
    return track(result, "diagonal", (tensor,), (_on_diagonal,), (tensor.shape, *place))


def diag(tensor: Any, k: int) -> Any:
    if tensor.ndim == 2:
        return diagonal(tensor, k, 0, 1)
    return track(matrices.diag(values(tensor), k), "diag", (tensor,), (rearranging.diagonal,), (k,))


def _overlap_windows(g: Any, axes: _Shape) -> Any:
    for axis in reversed(axes):  # the last axis of `g` runs within a window along this one
        windows = moveaxis(g, (axis, -1), (0, 1))
        count, width = windows.shape[:2]
        total = zeros((count + width - 1, *windows.shape[2:]), g.dtype, device=g.device)
        u.add.at(total, arange(count, device=g.device)[:, None] + arange(width, device=g.device), windows)
        g = moveaxis(total, 0, axis)
    return g


def sliding_windows(tensor: Any, window: _Shape, axes: _Shape) -> Any:
    result = strides.sliding_window_view(values(tensor), window, axes)
    return track(result, "sliding_window_view", (tensor,), (_overlap_windows,), (axes,))


def _middle(g: Any, widths: Sequence[tuple[int, int]]) -> Any:
    return g[tuple(slice(before, extent - after) for (before, after), extent in zip(widths, g.shape, strict=True))]


def pad(tensor: Any, widths: Sequence[tuple[int, int]], mode: Any, options: dict[str, Any]) -> Any:
    if mode in ("constant", "empty") or tensor.size == 0 or tensor.ndim == 0:
        return track(padding.pad(values(tensor), widths or 0, mode, **options), "pad", (tensor,), (_middle,), (widths,))
    if mode not in ("edge", "wrap", "reflect", "symmetric") or options.get("reflect_type") == "odd":
        raise errors.no_derivative(f"pad in the mode {mode!r}" + " with odd reflection" * ("reflect_type" in options))
    result = tensor
    for axis, width in enumerate(widths):
        if any(width):
            result = take(result, padding.pad(_places(tensor, axis), width, mode, **options), axis, None, "wrap")
    return tensor.clone() if result is tensor else result


RULES = (diag, diagonal, pad, pick, repeat, sliding_windows, take, tile)
