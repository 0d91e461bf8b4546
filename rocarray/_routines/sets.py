"""Distinct elements, and arrays as sets. All but `isin` wait for the device, to learn the size of the result."""

import math
from typing import Any, NamedTuple

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import blank, ones, zeros
from rocarray._core.dtypes import dtype_kind
from rocarray._core.layout import normalize_axis
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import as_array
from rocarray._core.primitives.gather import compact
from rocarray._core.primitives.presence import distinct_integers
from rocarray._core.primitives.sort import pick, search, sorted_copy, sorting_indices
from rocarray._core.ufuncs.ufunc import UFUNCS
from rocarray._routines.arguments import operands
from rocarray._routines.indexing.taking import put, take
from rocarray._routines.manipulation.joining import concatenate
from rocarray._routines.sorting import lexsort

__all__ = [
    "intersect1d",
    "isin",
    "setdiff1d",
    "setxor1d",
    "union1d",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]


class UniqueAllResult(NamedTuple):
    """What `unique_all` returns."""

    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class UniqueCountsResult(NamedTuple):
    """What `unique_counts` returns."""

    values: ndarray
    counts: ndarray


class UniqueInverseResult(NamedTuple):
    """What `unique_inverse` returns."""

    values: ndarray
    inverse_indices: ndarray


RESULTS = (UniqueAllResult, UniqueCountsResult, UniqueInverseResult)


def _run_starts(ordered: ndarray, equal_nan: bool) -> ndarray:
    """Which elements of a sorted vector, or rows of a sorted matrix, differ from the one before."""
    differs = ordered[1:] != ordered[:-1]
    if ordered.ndim > 1:
        differs = differs.any(axis=1)
    elif equal_nan and dtype_kind(ordered.dtype) in "fc":
        differs &= ordered[:-1] == ordered[:-1]  # only NaN follows a NaN
    starts = ones(len(ordered), bool, device=ordered.device)
    starts[1:] = differs
    return starts


def _sorted_rows(array: ndarray, axis: int) -> tuple[ndarray, ndarray, tuple[int, ...]]:
    """The slices along an axis as the sorted rows of a matrix, where each came from, and the shape of one."""
    moved = array.transpose([axis, *(each for each in range(array.ndim) if each != axis)])
    rows = moved.reshape(len(moved), math.prod(moved.shape[1:]))
    order = lexsort(rows.T[::-1] if rows.shape[1] else zeros((1, len(rows)), bool, device=rows.device))
    return take(rows, order, 0, mode="clip"), order, moved.shape[1:]


def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """Return the distinct elements in order, or the distinct slices along an axis.

    The `return_` arguments add, in a tuple, where each first occurs, the indices that rebuild the array from them, and
    how often each occurs. With `equal_nan`, the NaNs among single elements count as one. The result is always `sorted`.
    """
    array = as_array(ar)
    if axis is not None:
        axis = normalize_axis(axis, array.ndim)
    if axis is not None and array.ndim > 1:
        ordered, order, slice_shape = _sorted_rows(array, axis)
        starts = _run_starts(ordered, equal_nan)
        values = take(ordered, compact(starts), 0, mode="clip")
        values = values.reshape(len(values), *slice_shape)
        values = values.transpose([*range(1, axis + 1), 0, *range(axis + 1, array.ndim)])
    else:
        flat = array.reshape(-1)
        if return_index or return_inverse:
            order = sorting_indices(flat, 0, stable=return_index)
            ordered = pick(flat, order, 0)
        elif not return_counts and (distinct := distinct_integers(flat)) is not None:
            return distinct
        else:
            ordered = sorted_copy(flat, 0)
        starts = _run_starts(ordered, equal_nan)
        values = compact(starts, ordered)

    results = [values]
    if return_index:
        results.append(compact(starts, order))
    if return_inverse:
        inverse = blank(starts.size, "l", device=array.device)
        if starts.size:
            put(inverse, order, starts.cumsum() - 1, mode="clip")
        results.append(inverse.reshape(array.shape) if axis is None else inverse)
    if return_counts:
        first = compact(starts)
        counts = blank(first.size, "l", device=array.device)
        counts[:-1] = first[1:] - first[:-1]
        counts[-1:] = starts.size - first[-1:]
        results.append(counts)
    return tuple(results) if results[1:] else values


def unique_values(x: ArrayLike) -> ndarray:
    """Return the distinct elements in order. Every NaN is distinct."""
    return unique(x, equal_nan=False)


def unique_counts(x: ArrayLike) -> UniqueCountsResult:
    """Return the distinct elements, and how often each occurs. Every NaN is distinct."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: ArrayLike) -> UniqueInverseResult:
    """Return the distinct elements, and the indices that rebuild the array from them. Every NaN is distinct."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_all(x: ArrayLike) -> UniqueAllResult:
    """Return all four results of `unique`. Every NaN is distinct."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def isin(
    element: ArrayLike,
    test_elements: ArrayLike,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> ndarray:
    """Return whether each element equals one of `test_elements`, or with `invert` whether it equals none.

    Every `kind` sorts and searches, and `assume_unique` has no effect.
    """
    values, members = operands(element, test_elements)
    integers = values.dtype.kind in "biu" and members.dtype.kind in "biu"
    if kind not in (None, "sort", "table"):
        raise ValueError(f"isin: kind must be None, 'sort' or 'table', not {kind!r}")
    if kind == "table" and not integers:
        raise ValueError("isin: the kind 'table' is only for booleans and integers")
    if members.size == 0:
        return (ones if invert else zeros)(values.shape, bool, device=values.device)
    common = numpy.promote_types(values.dtype, members.dtype)
    if integers and common.kind == "f":
        # float64 cannot hold both int64 and uint64. What they share is the values whose top bit is clear.
        found = _is_member(values.astype("l"), members.astype("l")) & (values.astype("l") >= 0)
    else:
        found = _is_member(values.astype(common, copy=False), members.astype(common, copy=False))
    return UFUNCS["not_equal"](found, bool(invert), out=...)


def _is_member(values: ndarray, members: ndarray) -> ndarray:
    ordered = sorted_copy(members.reshape(-1), 0)
    return take(ordered, search(ordered, values, False), mode="clip") == values


def union1d(ar1: ArrayLike, ar2: ArrayLike) -> ndarray:
    """Return, in order, the distinct elements that are in either array."""
    return unique(concatenate(operands(ar1, ar2), axis=None))


def _as_set(array: ndarray, assume_unique: bool) -> ndarray:
    return array.reshape(-1) if assume_unique else unique(array)


def intersect1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False) -> Any:
    """Return, in order, the distinct elements that are in both arrays, and if asked where each first occurs in them."""
    first, second = operands(ar1, ar2)
    if not return_indices:
        ordered = sorted_copy(concatenate([_as_set(first, assume_unique), _as_set(second, assume_unique)]), 0)
        return compact(ordered[1:] == ordered[:-1], ordered[:-1])
    (first, first_places), (second, second_places) = (unique(array, return_index=True) for array in (first, second))
    joined = concatenate([first, second])
    order = sorting_indices(joined, 0)
    ordered, places = pick(joined, order, 0), pick(concatenate([first_places, second_places]), order, 0)
    shared = ordered[1:] == ordered[:-1]
    return compact(shared, ordered[:-1]), compact(shared, places[:-1]), compact(shared, places[1:])


def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    """Return, in order, the distinct elements that are in just one of the arrays."""
    ordered = sorted_copy(concatenate([_as_set(array, assume_unique) for array in operands(ar1, ar2)]), 0)
    alone = _run_starts(ordered, False)
    alone[:-1] &= alone[1:]
    return compact(alone, ordered)


def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    """Return the distinct elements of `ar1` that are not in `ar2`: in order, or with `assume_unique` as they come."""
    first, second = operands(ar1, ar2)
    first = _as_set(first, assume_unique)
    return compact(isin(first, second, invert=True), first)
