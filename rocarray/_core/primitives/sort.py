"""Sorting along an axis, and searching what is sorted. Axes are not negative here.

A GPU has a radix sort and a merge sort, both stable. The CPU uses NumPy's algorithms on its own memory.
"""

import functools

from rocarray._core.codegen.body import memory_type
from rocarray._core.construction import asarray, blank
from rocarray._core.dtypes import is_bfloat16, type_char
from rocarray._core.primitives import host_sort
from rocarray._core.primitives.blocks import key_source, parts_of
from rocarray._core.primitives.gather import gather
from rocarray._core.primitives.kernel import Written, call_on_views, compute_units, kernel
from rocarray._core.primitives.merge_sort import TILE, merge_sort
from rocarray._core.primitives.places import Index
from rocarray._core.primitives.radix_sort import SHORT_TILINGS, partition_around, radix_sort
from rocarray._core.primitives.select import select
from rocarray._core.strided import Strided, positions
from rocarray._core.subclassing import has_gradient, without_gradient
from rocarray._core.upcalls import ROUTINES

_LEAST_WIDE_RADIX = 1 << 19  # in shorter rows of 64-bit keys, merging takes fewer passes
_MERGED_PER_UNIT = 1024  # with no more keys, launches take most of the time, and merging has fewer
_LEAST_PARTITIONED = 8193  # shorter rows are sorted as soon
_MOST_PIVOTS = 3
_PACKED_LENGTHS = range(1024, 1 << 32)
_PACKED_SHARE = 1 << 18


@functools.cache
def search_source(key: str) -> str:
    """The text of the search for keys of one type."""
    return f'using Key = {memory_type(key)};\n#include "search.h"\n'


def _partition(rows: Strided, kth: tuple[int, ...], indexed: bool) -> Strided:
    matrix = rows.reshape(-1, rows.shape[-1])
    pivots = blank((len(matrix), len(kth)), rows.dtype, device=rows.device)
    for column, place in enumerate(kth):
        pivots[:, column] = select(matrix, place % rows.shape[-1])[:, 0]
    return partition_around(rows, pivots, indexed)


def _suits_radix(rows: Strided) -> bool:
    length = rows.shape[-1]
    if rows.itemsize > 4:
        return length > _LEAST_WIDE_RADIX
    if length <= SHORT_TILINGS[-1].size or rows.itemsize < 4:
        return length > TILE
    return rows.size > compute_units(rows.device) * _MERGED_PER_UNIT


def _sort_on_gpu(array: Strided, axis: int, indexed: bool, kth: tuple[int, ...] | None) -> Strided:
    """The sorted or partitioned keys, or else their indices in some integer type. That axis is the fastest."""
    if array.size == 0:
        return blank(array.shape, "l" if indexed else array.dtype, device=array.device)
    rows, length = asarray(array.swapaxes(axis, -1), order="C"), array.shape[axis]
    is_real = rows.dtype.kind != "c"
    if is_real and kth and len(kth) <= _MOST_PIVOTS and rows.itemsize >= 4 and length >= _LEAST_PARTITIONED:
        result = _partition(rows, kth, indexed)
    elif is_real and _suits_radix(rows):
        result = radix_sort(rows, indexed)
    else:
        result = merge_sort(rows, indexed)
    return result if axis == array.ndim - 1 else result.swapaxes(axis, -1)


def sorted_copy(array: Strided, axis: int, stable: bool = False, kth: tuple[int, ...] | None = None) -> Strided:
    """A new array, in any layout, that is sorted along an axis, or at least partitioned at each of `kth`."""
    if has_gradient(array):
        return pick(array, sorting_indices(array, axis, True, kth), axis)
    if array.device.kind != "cpu":
        return _sort_on_gpu(array, axis, False, kth)
    if is_bfloat16(array.dtype):  # NumPy sorts it slowly, and leaves its NaNs anywhere
        return sorted_copy(array.astype("f"), axis, stable, kth).astype(array.dtype)
    result = array.copy("K")
    if result.size:
        call_on_views("sort", host_sort.sort, Written(result), axis, stable, kth, compute_units(array.device))
    return result


def _indices_by_packing(array: Strided, axis: int) -> Strided:
    """The CPU's stable order of 32-bit keys. NumPy's vectorized sort is many times as fast as its stable one."""
    rows, device = asarray(array.swapaxes(axis, -1), order="C"), array.device
    packed = blank(rows.shape, "L", device=device)
    pack = kernel(device, f'{key_source(rows.dtype)}#include "pack_keys.h"\n', "pack_keys")
    pack.launch(parts_of(rows.size, _PACKED_SHARE), 1, rows, Written(packed), rows.size, rows.shape[-1], _PACKED_SHARE)
    call_on_views("argsort", host_sort.sort, Written(packed), rows.ndim - 1, False, None, compute_units(device))
    return (packed.view("l").swapaxes(axis, -1) & 0xFFFFFFFF).astype("l", order="C", copy=False)


def sorting_indices(array: Strided, axis: int, stable: bool = True, kth: tuple[int, ...] | None = None) -> Strided:
    """The int64 indices, in C order, that sort `array` along an axis, or at least partition it at each of `kth`."""
    array = without_gradient(array)
    if array.device.kind != "cpu":
        return _sort_on_gpu(array, axis, True, kth).astype("l", order="C", copy=False)
    array = array.astype("f") if is_bfloat16(array.dtype) else array
    if array.itemsize == 4 and array.shape[axis] in _PACKED_LENGTHS and array.size >= _PACKED_SHARE and not kth:
        return _indices_by_packing(array, axis)
    indices = blank(array.shape, "l", device=array.device)
    if indices.size:
        threads = compute_units(array.device)
        call_on_views("argsort", host_sort.argsort, array, Written(indices), axis, stable, kth, threads)
    return indices


def pick(array: Strided, indices: Strided, axis: int) -> Strided:
    """What `take_along_axis` gives for indices that are known to be in range, so that nothing waits for the device."""
    if has_gradient(array):
        return ROUTINES["tensor.pick"](array, indices, axis)
    chosen = [Index(indices, array.shape[axis], array.strides[axis], None)]
    for other, (extent, step) in enumerate(zip(array.shape, array.strides, strict=True)):
        if other != axis:
            shape = tuple(extent if each == other else 1 for each in range(array.ndim))
            chosen.append(Index(positions(array.device, shape, (1,) * array.ndim).astype("l"), extent, step, None))
    return gather(array, chosen)


def search(ordered: Strided, values: Strided, after_equals: bool) -> Strided:
    """Where each of `values` goes in `ordered`, of the same dtype: a sorted vector, or one for each row of values."""
    ordered, values = without_gradient(ordered), without_gradient(values)
    places = blank(values.shape, "l", device=values.device)
    if places.size:
        found = kernel(values.device, search_source(type_char(values.dtype)), "search_sorted")
        arrays = (asarray(ordered, order="C"), asarray(values, order="C"), Written(places))
        length, per_row = ordered.shape[-1], values.shape[-1] if ordered.ndim > 1 else 0
        found.for_each(places.size, *arrays, length, after_equals, per_row, cost=8 * (1 + length.bit_length()))
    return places
