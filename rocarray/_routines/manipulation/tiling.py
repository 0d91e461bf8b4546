"""Larger arrays made of copies and blocks of smaller ones."""

import math
from typing import Any, SupportsIndex

import numpy

from rocarray._core import storage, upcalls
from rocarray._core.construction import blank, is_scalar, zeros
from rocarray._core.conversion import as_operand, find_device
from rocarray._core.hints import ShapeLike
from rocarray._core.joining import concatenate
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array
from rocarray._core.primitives.gather import gather
from rocarray._core.primitives.places import Index, as_int64, axes_of
from rocarray._core.primitives.scatter import scatter
from rocarray._core.runtime.device import Device
from rocarray._core.subclassing import has_gradient
from rocarray._core.upcalls import ROUTINES
from rocarray._core.wrapping import also_a_method, keeps_type
from rocarray._routines.arguments import integer_tuple, with_axis
from rocarray._routines.indexing.masks import flatnonzero
from rocarray._routines.indexing.taking import integers

__all__ = ["block", "repeat", "resize", "tile"]


def _counts(name: str, given: Any) -> tuple[int, ...]:
    counts = integer_tuple(given)
    if any(count < 0 for count in counts):
        raise ValueError(f"{name} must not be negative, but is {counts}")
    return counts


def _with_rank(array: ndarray, rank: int) -> ndarray:
    return array if array.ndim >= rank else array[(None,) * (rank - array.ndim)]


@keeps_type("A")
def tile(A: Any, reps: ShapeLike) -> ndarray:
    """Repeat the whole array `reps[i]` times along axis `i`. The shorter of the two gets leading ones."""
    counts = _counts("tile: reps", reps)
    array = _with_rank(as_operand(A), len(counts))
    if all(count == 1 for count in counts):
        return array.copy("K")
    pairs = list(zip((1,) * (array.ndim - len(counts)) + counts, array.shape, strict=True))
    if has_gradient(array):
        return ROUTINES["tensor.tile"](array, pairs)
    result = blank([count * length for count, length in pairs], array.dtype, None, array.device)
    if result.size:  # each axis as two, which copy and where in it, leaving out those of extent 1
        axes = [axis for count, length in pairs for axis in ((count, 1), (length, length)) if axis[0] > 1]
        result.reshape([extent for extent, _ in axes])[...] = array.reshape([extent for _, extent in axes])
    return result


@also_a_method
@keeps_type("a")
def repeat(a: Any, repeats: Any, axis: SupportsIndex | None = None) -> ndarray:
    """Return the slices along an axis, or the flattened elements, each as many times as `repeats` says."""
    a = as_array(a, repeats)
    counts = integers("repeat", repeats, a)
    a, axis = with_axis(a, axis, scalar_is_vector=True)
    before, extent, after = a.shape[:axis], a.shape[axis], a.shape[axis + 1 :]
    if counts.ndim > 1 or counts.size not in (1, extent):
        raise ValueError(f"repeat: counts of shape {counts.shape} do not suit an axis of size {extent}")
    if has_gradient(a):
        return ROUTINES["tensor.repeat"](a, counts, axis)
    if counts.size == 1:
        count = int(counts.item())
        if count < 0 and extent:
            raise ValueError("repeats may not contain negative values.")
        result = blank((*before, extent * count, *after), a.dtype, None, a.device)
        if result.size:
            before, after = (tuple(n for n in part if n != 1) for part in (before, after))  # room for one more axis
            result.reshape(*before, extent, count, *after)[...] = a.reshape(*before, extent, 1, *after)
        return result
    counts = as_int64(as_operand(counts, a.device))
    negative, total = (counts < 0).any(), counts.sum(dtype=float)
    if negative:
        raise ValueError("repeats may not contain negative values.")
    if total >= 2.0**62:
        raise ValueError(f"repeat: an axis of {float(total):.3g} elements is too large")
    # Mark where each slice's copies start with the distance from the last slice that has any, and sum the marks.
    used = flatnonzero(counts)
    marks = zeros(int(counts.sum()), numpy.int64, device=a.device)
    if used.size:
        starts = gather(counts.cumsum() - counts, [Index(used, extent, 8, None)])
        distances = concatenate([used[:1], used[1:] - used[:-1]])
        scatter(marks, [Index(starts, marks.size, 8, None)], distances, distinct=True)
    axes = axes_of(a)
    return gather(a, [Index(marks.cumsum(), *axes[axis], None)], axes[:axis], axes[axis + 1 :])


@keeps_type("a")
def resize(a: Any, new_shape: ShapeLike) -> ndarray:
    """Return an array of any shape, filled in C order with the elements of `a`, over and over."""
    shape, flat = _counts("resize: new_shape", new_shape), as_operand(a).reshape(-1)
    size = math.prod(shape)
    if flat.size == 0 or size == 0:
        return zeros(shape, flat.dtype, device=flat.device)
    if has_gradient(flat):
        return tile(flat, -(-size // flat.size))[:size].reshape(shape)
    result = blank(shape, flat.dtype, None, flat.device)
    target, rest = result.reshape(-1), size % flat.size
    target[: size - rest].reshape(-1, flat.size)[...] = flat
    target[size - rest :] = flat[:rest]
    return result


def _resize_in_place(array: ndarray, *new_shape: Any, refcheck: bool = True) -> None:
    """Do what `ndarray.resize` does: keep the elements in their order in memory, and add zeros."""
    if not new_shape or new_shape[0] is None or is_scalar(array):
        return
    shape = _counts("resize: the new shape", new_shape[0] if len(new_shape) == 1 else new_shape)
    if not array.flags.forc:
        raise ValueError("resize only works on contiguous arrays: use rocarray.resize, which returns a new one")
    order = "F" if array.flags.fnc else "C"
    if math.prod(shape) == array.size:
        storage.become(array, array.ravel(order).reshape(shape, order=order))
        return
    if not array.flags.owndata:
        raise ValueError("cannot resize this array: it does not own its data")
    if storage.is_exported(array):
        raise ValueError("cannot resize an array whose address has been given out: use rocarray.resize")
    if refcheck and storage.has_other_views(array):
        raise ValueError("cannot resize an array that has views: use rocarray.resize, or refcheck=False")
    resized = zeros(shape, array.dtype, order, device=array.device)
    kept = min(resized.size, array.size)
    resized.ravel(order)[:kept] = array.ravel(order)[:kept]
    storage.become(array, resized)


upcalls.ROUTINES["ndarray.resize"] = _resize_in_place


def _survey(blocks: Any, path: str, device: Device | None) -> tuple[Any, int, int]:
    """The nested lists with arrays as their leaves, the depth of the nesting, and the highest rank of a leaf."""
    if isinstance(blocks, tuple):
        raise TypeError(f"block: {path} is a tuple, but only lists can arrange blocks")
    if not isinstance(blocks, list):
        leaf = as_operand(blocks, device)
        return leaf, 0, leaf.ndim
    if not blocks:
        raise ValueError(f"block: the list at {path} cannot be empty")
    surveys = [_survey(part, f"{path}[{index}]", device) for index, part in enumerate(blocks)]
    parts, depths, ranks = zip(*surveys, strict=True)
    if len(set(depths)) > 1:
        raise ValueError(f"block: list depths are mismatched: the items of {path} have the depths {depths}")
    return parts, depths[0] + 1, max(ranks)


def _join(blocks: Any, depth: int, rank: int) -> ndarray:
    if depth == 0:
        return _with_rank(blocks, rank)
    return concatenate([_join(part, depth - 1, rank) for part in blocks], -depth)


def block(arrays: Any) -> ndarray:
    """Put an array together from nested lists of blocks. The innermost lists run along the last axis."""
    blocks, depth, rank = _survey(arrays, "arrays", find_device(arrays))
    return _join(blocks, depth, max(depth, rank)) if depth else blocks.copy()
