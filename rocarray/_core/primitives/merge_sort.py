"""A GPU's stable merge sort of the rows of a dense array, for keys of any type."""

import functools
from typing import Any

from rocarray._core.codegen.body import memory_type
from rocarray._core.codegen.types import C_TYPES
from rocarray._core.construction import blank
from rocarray._core.dtypes import type_char
from rocarray._core.primitives.blocks import launch_blocks, parts_of
from rocarray._core.primitives.kernel import Written, compute_units, kernels
from rocarray._core.strided import Strided

_THREADS = 256  # these three are as in merge_sort.h
_ITEMS = 8
TILE = _THREADS * _ITEMS


@functools.cache
def merge_source(key: str, index: str | None) -> str:
    """The text of the sort for keys of one type, with indices of another or with none."""
    types = f"using Key = {memory_type(key)};\nusing Index = {C_TYPES[index or 'l']};\n"
    return f'{types}constexpr bool INDEXED = {str(index is not None).lower()};\n#include "merge_sort.h"\n'


def merge_sort(rows: Strided, indexed: bool) -> Strided:
    """The sorted keys of an array in C order that is not empty, or else the indices that sort them, of some type."""
    device, length = rows.device, rows.shape[-1]
    # Narrow indices save memory traffic in every pass, but take one more launch to widen.
    is_narrow = TILE < length <= 1 << 32 and rows.size > compute_units(device) * TILE
    index_char = None if not indexed else "I" if is_narrow else "l"
    text = merge_source(type_char(rows.dtype), index_char)

    def new_buffers() -> tuple[Strided, Any]:
        keys = blank(rows.shape, rows.dtype, device=device)
        return keys, blank(rows.shape, index_char, device=device) if indexed else None

    def written(keys: Strided, indices: Any) -> tuple[Written, Written | None]:
        return Written(keys), Written(indices) if indexed else None

    current, count = new_buffers(), rows.size // length
    run_bits = (min(max(length, _ITEMS), TILE) - 1).bit_length()
    tiles = parts_of(count, TILE >> run_bits) * parts_of(length, TILE)
    sort_tiles, *merging = kernels(device, text, "sort_tiles", *("split_merges", "merge_tiles") * (length > TILE))
    launch_blocks(sort_tiles, tiles, _THREADS, rows, *written(*current), count, length, run_bits)
    if merging:
        split_merges, merge_tiles = merging
        spare, splits, width = new_buffers(), blank(tiles, "l", device=device), TILE
        while width < length:
            arguments = (*current, *written(*spare), Written(splits), length, width)
            split_merges.for_each(tiles, *arguments)
            launch_blocks(merge_tiles, tiles, _THREADS, *arguments)
            current, spare, width = spare, current, 2 * width
    return current[1] if indexed else current[0]
