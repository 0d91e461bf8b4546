"""Sorting along an axis, and searching what is sorted. Axes are not negative here.

A GPU has one algorithm, a stable merge sort, which also serves to partition. The CPU uses NumPy's on its own memory.
"""

import functools
from typing import Any

from rocarray._core.codegen.body import memory_type
from rocarray._core.codegen.types import C_TYPES, TYPE_CHARS
from rocarray._core.construction import asarray, blank
from rocarray._core.dtypes import is_bfloat16, type_code
from rocarray._core.primitives import host_sort
from rocarray._core.primitives.gather import gather
from rocarray._core.primitives.kernel import Written, call_on_views, compute_units, kernel
from rocarray._core.primitives.places import Index
from rocarray._core.strided import Strided, positions

_THREADS = 256  # these three are as in sort.h
_ITEMS = 8
_TILE = _THREADS * _ITEMS
_MOST_BLOCKS = 1 << 20


@functools.cache
def sort_source(key: str, index: str | None) -> str:
    """The text of the sort for keys of one type, with indices of another or with none."""
    types = f"using Key = {memory_type(key)};\nusing Index = {C_TYPES[index or 'l']};\n"
    return f'{types}constexpr bool INDEXED = {str(index is not None).lower()};\n#include "sort.h"\n'


@functools.cache
def search_source(key: str) -> str:
    """The text of the search for keys of one type."""
    return f'using Key = {memory_type(key)};\n#include "search.h"\n'


def _merge_sort(array: Strided, axis: int, indexed: bool) -> tuple[Strided, Any]:
    """The sorted keys and, if asked for, their indices in some integer type. The sorted axis is the fastest."""
    rows = asarray(array.swapaxes(axis, -1), order="C")
    device, length = rows.device, rows.shape[-1]
    # Narrow indices save memory traffic in every pass.
    index_char = None if not indexed else "I" if _TILE < length <= 1 << 32 else "l"
    text = sort_source(TYPE_CHARS[type_code(rows.dtype)], index_char)

    def new_buffers() -> tuple[Strided, Any]:
        keys = blank(rows.shape, rows.dtype, device=device)
        return keys, blank(rows.shape, index_char, device=device) if indexed else None

    def written(keys: Strided, indices: Any) -> tuple[Written, Written | None]:
        return Written(keys), Written(indices) if indexed else None

    current = new_buffers()
    if rows.size:
        count = rows.size // length
        run_bits = (min(max(length, _ITEMS), _TILE) - 1).bit_length()
        tiles = -(-count // (_TILE >> run_bits)) * -(-length // _TILE)
        grid = (length, tiles, min(tiles, _MOST_BLOCKS))
        kernel(device, text, "sort_tiles").launch(grid[2], _THREADS, rows, *written(*current), count, *grid, run_bits)
        if length > _TILE:
            spare, splits, width = new_buffers(), blank(tiles, "l", device=device), _TILE
            while width < length:
                arguments = (*current, *written(*spare), Written(splits), *grid, width)
                kernel(device, text, "split_merges").for_each(tiles, *arguments)
                kernel(device, text, "merge_tiles").launch(grid[2], _THREADS, *arguments)
                current, spare, width = spare, current, 2 * width
    if axis == array.ndim - 1:
        return current
    return current[0].swapaxes(axis, -1), current[1].swapaxes(axis, -1) if indexed else None


def sorted_copy(array: Strided, axis: int, stable: bool = False, kth: tuple[int, ...] | None = None) -> Strided:
    """A new array, in any layout, that is sorted along an axis, or at least partitioned at each of `kth`."""
    if array.device.kind != "cpu":
        return _merge_sort(array, axis, False)[0]
    if is_bfloat16(array.dtype):  # NumPy sorts it slowly, and leaves its NaNs anywhere
        return sorted_copy(array.astype("f"), axis, stable, kth).astype(array.dtype)
    result = array.copy("K")
    if result.size:
        call_on_views("sort", host_sort.sort, Written(result), axis, stable, kth, compute_units(array.device))
    return result


def sorting_indices(array: Strided, axis: int, stable: bool = True, kth: tuple[int, ...] | None = None) -> Strided:
    """The int64 indices, in C order, that sort `array` along an axis, or at least partition it at each of `kth`."""
    if array.device.kind != "cpu":
        return _merge_sort(array, axis, True)[1].astype("l", order="C", copy=False)
    array = array.astype("f") if is_bfloat16(array.dtype) else array
    indices = blank(array.shape, "l", device=array.device)
    if indices.size:
        threads = compute_units(array.device)
        call_on_views("argsort", host_sort.argsort, array, Written(indices), axis, stable, kth, threads)
    return indices


def pick(array: Strided, indices: Strided, axis: int) -> Strided:
    """What `take_along_axis` gives for indices that are known to be in range, so that nothing waits for the device."""
    chosen = [Index(indices, array.shape[axis], array.strides[axis], None)]
    for other, (extent, step) in enumerate(zip(array.shape, array.strides, strict=True)):
        if other != axis:
            shape = tuple(extent if each == other else 1 for each in range(array.ndim))
            chosen.append(Index(positions(array.device, shape, (1,) * array.ndim).astype("l"), extent, step, None))
    return gather(array, chosen)


def search(ordered: Strided, values: Strided, after_equals: bool) -> Strided:
    """Where each of `values` goes in `ordered`, of the same dtype: a sorted vector, or one for each row of values."""
    places = blank(values.shape, "l", device=values.device)
    if places.size:
        found = kernel(values.device, search_source(TYPE_CHARS[type_code(values.dtype)]), "search_sorted")
        arrays = (asarray(ordered, order="C"), asarray(values, order="C"), Written(places))
        length, per_row = ordered.shape[-1], values.shape[-1] if ordered.ndim > 1 else 0
        found.for_each(places.size, *arrays, length, after_equals, per_row, cost=8 * (1 + length.bit_length()))
    return places
