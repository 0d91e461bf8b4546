"""Sorting, partitioning and searching. NaN comes after every number, and the two zeros are equal."""

import operator
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import blank_like, to_scalar, zeros
from rocarray._core.conversion import as_operand
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array, device_for
from rocarray._core.primitives.sort import pick, search, sorted_copy, sorting_indices
from rocarray._core.subclassing import as_type_of
from rocarray._core.wrapping import also_a_method, keeps_type
from rocarray._routines.arguments import with_axis

__all__ = ["argpartition", "argsort", "digitize", "lexsort", "partition", "searchsorted", "sort", "sort_complex"]


def _refuse_fields(order: Any) -> None:
    if order is not None:
        raise ValueError("order= names the fields of a structured array, and this array has none")


def _is_stable(kind: Any, order: Any, stable: Any) -> bool:
    """Whether these arguments ask for a stable sort. NumPy reads only the first letter of `kind`."""
    _refuse_fields(order)
    if kind is None:
        return bool(stable)
    if not isinstance(kind, str):
        raise TypeError(f"sort kind must be str, not {type(kind).__name__}")
    if stable is not None:
        raise ValueError("kind and stable cannot be given at the same time: use only one of them")
    if kind[:1].lower() not in ("q", "h", "m", "s"):
        raise ValueError(f"sort kind must be 'quicksort', 'heapsort', 'mergesort' or 'stable', not {kind!r}")
    return kind[0].lower() in "ms"


def _mirrored(array: ndarray) -> ndarray:
    """Elements whose order is the reverse, but for NaN, which stays last. Doing this twice restores them."""
    return ~array if array.dtype.kind in "biu" else -array


def _laid_out_like(array: ndarray, result: ndarray) -> ndarray:
    copy = as_type_of(blank_like(array, None, "K", None, array.device), array)
    if copy.strides == result.strides and result.base is None:
        return result
    copy[...] = result
    return copy


@keeps_type("a")
def sort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> ndarray:
    """Return a copy that is sorted along an axis, or flattened and sorted. On a GPU every `kind` is stable."""
    array, axis = with_axis(as_array(a), axis)
    keep_ties = _is_stable(kind, order, stable)
    if descending:
        return _laid_out_like(array, _mirrored(sorted_copy(_mirrored(array), axis, keep_ties)))
    return _laid_out_like(array, sorted_copy(array, axis, keep_ties))


@also_a_method
@keeps_type("a")
def argsort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> ndarray:
    """Return the indices that sort an array along an axis, or flattened. On a GPU every `kind` is stable."""
    array, axis = with_axis(as_array(a), axis, scalar_is_vector=True)
    return sorting_indices(_mirrored(array) if descending else array, axis, _is_stable(kind, order, stable))


def sort_complex(a: ArrayLike) -> ndarray:
    """Return a complex copy that is sorted along the last axis, by real part and then by imaginary part."""
    result = sort(a)
    if result.dtype.kind == "c":
        return result
    return result.astype("F" if result.dtype.char in "bhBH" else "D")


def lexsort(keys: Any, axis: int = -1) -> ndarray:
    """Return the indices that sort by the last of `keys`, breaking ties by the one before it, and so on."""
    if not hasattr(keys, "__getitem__") or len(keys) == 0:
        raise TypeError("lexsort needs a sequence of at least one key")
    listed = list(keys)
    device = device_for(*listed)
    first, *others = (as_operand(key, device) for key in listed)
    if any(key.shape != first.shape for key in others):
        raise ValueError(f"lexsort: all keys need the same shape, not {[key.shape for key in (first, *others)]}")
    if first.ndim == 0 and operator.index(axis) in (0, -1):
        return to_scalar(zeros((), "l", device=device))
    axis = normalize_axis(axis, first.ndim)
    indices = sorting_indices(first, axis)
    for key in others:
        indices = pick(indices, sorting_indices(pick(key, indices, axis), axis), axis)
    return indices


def _places(kth: Any, array: ndarray, axis: int, kind: Any, order: Any) -> tuple[int, ...]:
    """The checked places at which to partition. They steer the work, so they are read on the host."""
    _refuse_fields(order)
    if not isinstance(kind, str):
        raise TypeError(f"select kind must be str, not {type(kind).__name__}")
    if kind != "introselect":
        raise ValueError(f"select kind must be 'introselect', not {kind!r}")
    places = kth.get() if isinstance(kth, ndarray) else numpy.asarray(kth)
    if places.dtype.kind == "b" or places.ndim > 1:
        raise ValueError("kth must be an integer or a sequence of integers, and not boolean")
    if places.dtype.kind not in "iu":
        raise TypeError(f"kth must be of an integer type, not {places.dtype}")
    length, listed = array.shape[axis], tuple(places.ravel().tolist())
    for place in listed:
        if array.size and not -length <= place < length:
            raise ValueError(f"kth(={place}) out of bounds ({length})")
    return listed


@keeps_type("a")
def partition(a: ArrayLike, kth: Any, axis: int | None = -1, kind: str = "introselect", order: None = None) -> ndarray:
    """Return a copy whose `kth` elements are where sorting would put them, with no larger one before each."""
    array, axis = with_axis(as_array(a), axis)
    return _laid_out_like(array, sorted_copy(array, axis, kth=_places(kth, array, axis, kind, order)))


@also_a_method
@keeps_type("a")
def argpartition(
    a: ArrayLike, kth: Any, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> ndarray:
    """Return the indices that partition an array as `partition` does."""
    array, axis = with_axis(as_array(a), axis, scalar_is_vector=True)
    return sorting_indices(array, axis, kth=_places(kth, array, axis, kind, order))


def _arranged(array: ndarray, sorter: ndarray) -> ndarray:
    if sorter.dtype.kind not in "iu" or sorter.ndim != 1:
        raise TypeError(f"sorter must be a vector of integers, not {sorter.dtype} of shape {sorter.shape}")
    if sorter.size != array.size:
        raise ValueError(f"sorter has {sorter.size} elements, but the array has {array.size}")
    if ((sorter < 0) | (sorter >= array.size)).any():
        raise ValueError("sorter has an index that is out of range")
    return pick(array, sorter, 0)


@also_a_method
def searchsorted(a: ArrayLike, v: ArrayLike, side: str = "left", sorter: ArrayLike | None = None) -> ndarray:
    """Return where each of `v` goes in the sorted vector `a`: before its equals, or on the "right" side after them.

    `sorter` holds the indices that sort `a`, if it is not in order.
    """
    if not isinstance(side, str):
        raise TypeError(f"search side must be str, not {type(side).__name__}")
    if side not in ("left", "right"):
        raise ValueError(f"search side must be 'left' or 'right', not {side!r}")
    device = device_for(a, v, sorter)
    array, values = as_operand(a, device), as_operand(v, device)
    if array.ndim != 1:
        raise ValueError(f"searchsorted needs a sorted array of one dimension, not {array.ndim}")
    if sorter is not None:
        array = _arranged(array, as_operand(sorter, device))
    common = numpy.promote_types(array.dtype, values.dtype)
    return to_scalar(search(array.astype(common, copy=False), values.astype(common, copy=False), side == "right"))


def _is_descending(edges: Any) -> bool:
    """Whether the edges, on the host or a device, fall. NaN counts as the largest."""
    earlier, later = edges[:-1], edges[1:]
    if not ((later < earlier) | ((earlier != earlier) & (later == later))).any():
        return False
    if ((later > earlier) | ((later != later) & (earlier == earlier))).any():
        raise ValueError("bins must be monotonically increasing or decreasing")
    return True


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> ndarray:
    """Return the bin of each value, among edges that rise or fall. With `right`, a bin includes its larger edge."""
    device = device_for(x, bins)
    values, edges = as_operand(x, device), as_operand(bins, device)
    if "c" in (values.dtype.kind, edges.dtype.kind):
        raise TypeError("digitize: neither x nor bins may be complex")
    if edges.ndim != 1:
        raise ValueError(f"digitize: bins must have one dimension, not {edges.ndim}")
    side = "left" if right else "right"
    if _is_descending(bins if isinstance(bins, numpy.ndarray) else edges):
        return edges.size - searchsorted(edges[::-1], values, side)
    return searchsorted(edges, values, side)
