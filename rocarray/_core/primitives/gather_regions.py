"""A GPU's gather of many single elements from a large source, one region of it at a time."""

from rocarray._core.construction import blank
from rocarray._core.primitives.blocks import launch_blocks, parts_of
from rocarray._core.primitives.kernel import Written, kernels
from rocarray._core.strided import Strided

_THREADS = 512  # these four are as in gather_regions.h
_TILE_BYTES = 32768
_TEAMS = 32
_MOST_REGIONS = 256
_REGION_BYTES = 1 << 22
_SPANS = range(1 << 27, (1 << 32) + 1)  # in bytes: the cache holds much of a smaller source, and no region of a larger
_MOST_SPAN_PER_INDEX = 32  # with fewer indices, few share a line of memory


def regions_source(item_size: int, index_size: int) -> str:
    """The three kernels, for elements and indices of these sizes."""
    return f'using Item = u{8 * item_size};\nusing Index = i{8 * index_size};\n#include "gather_regions.h"\n'


def pays_by_regions(out: Strided, extent: int, step: int) -> bool:
    """Whether `gather_by_regions` can fill `out` from an axis of this extent and step, and is likely to be faster."""
    span = extent * abs(step)
    return (
        span in _SPANS
        and span <= out.size * _MOST_SPAN_PER_INDEX
        and out.device.kind != "cpu"
        and out.itemsize in (4, 8)
        and out.dtype.kind != "c"
        and extent < 1 << 32
    )


def gather_by_regions(
    source: Strided, indices: Strided, extent: int, step: int, out: Strided, flag: Written | None
) -> None:
    """Fill `out` from dense int32 or int64 indices along one axis, and set `flag` if one is out of range."""
    device, tiles = out.device, parts_of(out.nbytes, _TILE_BYTES)
    bits = max((_REGION_BYTES // abs(step)).bit_length() - 1, ((extent - 1) // _MOST_REGIONS).bit_length(), 2)
    regions = parts_of(extent, 1 << bits)
    places, ends = (Written(blank(size, "H", device=device)) for size in (out.size, regions * tiles))
    arguments = (source, indices, out.size, extent, step, Written(out), flag, places, ends, tiles, regions, bits)
    text = regions_source(out.itemsize, indices.itemsize)
    grids = {"group_indices": tiles, "fetch_regions": regions * parts_of(tiles, _TEAMS), "restore_order": tiles}
    for entry, blocks in zip(kernels(device, text, *grids), grids.values(), strict=True):
        launch_blocks(entry, blocks, _THREADS, *arguments)
