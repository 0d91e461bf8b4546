"""Reads the elements that index arrays or a mask pick."""

from collections.abc import Sequence

import numpy

from rocarray._core.construction import blank, zeros
from rocarray._core.primitives.blocks import parts_of
from rocarray._core.primitives.gather_regions import gather_by_regions, pays_by_regions
from rocarray._core.primitives.kernel import Written, compute_units, kernel, kernels, starts_aligned
from rocarray._core.primitives.places import (
    Axes,
    Index,
    Places,
    as_readable,
    check,
    common_shape,
    item_type,
    offsets_of,
)
from rocarray._core.strided import Strided

RANDOM_ACCESS_COST = 4  # in additions
_THREADS, _TILE = 256, 4096  # as in compact.h
_PARTS_PER_UNIT = 16
_LEAST_HOST_SHARE = 16 * _TILE


def gather_source(item: str, index: str) -> str:
    """The kernel `gather`, for these C++ types."""
    return f'using Item = {item};\nusing Index = {index};\n#include "gather.h"\n'


def compact_source(item: str | None) -> str:
    """The kernels `count_true` and `compact`, for items of this C++ type or else for positions."""
    return f'using Item = {item or "i64"};\n#define POSITIONS {int(not item)}\n#include "compact.h"\n'


def gather(source: Strided, indices: Sequence[Index], before: Axes = (), after: Axes = ()) -> Strided:
    """A new array in C order, with the axes `before`, those of the indices broadcast together, and the axes `after`.

    All steps count from the first element of `source`. Raises IndexError if an index is out of range.
    """
    first, device = indices[0], source.device
    shape = common_shape(*(index.values.shape for index in indices)) if indices[1:] else first.values.shape
    places = Places(before, shape, after)
    out = blank(places.shape, source.dtype, None, device)
    if places.size == 0 or any(index.extent == 0 for index in indices):
        if 0 not in shape:
            check(indices)
        return out
    flag = None
    if len(indices) == 1 and not places.is_spread:  # the kernel checks as it goes, which saves a pass
        values = as_readable(first.values)
        extent, step = first.extent, first.step
        flag = None if first.axis is None else zeros((), numpy.uint32, device=device)
    else:
        values, extent, step = offsets_of(indices), 0, 1
    values = places.spread(values)
    written_flag = None if flag is None else Written(flag)
    if places.count == places.size and pays_by_regions(out, extent, step):
        gather_by_regions(source, values, extent, step, out, written_flag)
    else:
        runs, length = places.runs(source)
        kernel(device, gather_source(item_type(source.dtype), f"i{8 * values.itemsize}"), "gather").for_each(
            runs,
            *places.arguments(),
            *(source, values, extent, step, Written(out), written_flag),
            cost=RANDOM_ACCESS_COST + length,
        )
    if flag is not None and flag.item():
        raise first.error()
    return out


def compact(mask: Strided, source: Strided | None = None) -> Strided:
    """The elements of `source` where a boolean array of its shape is true, or else their flat positions, in C order.

    This waits for the device, to learn how many there are.
    """
    device, size = mask.device, mask.size
    dtype = numpy.dtype(numpy.int64) if source is None else source.dtype
    if size == 0:
        return blank(0, dtype, None, device)
    mask, source = mask.ravel(), None if source is None else source.ravel()
    share = parts_of(size, compute_units(device) * _PARTS_PER_UNIT * _TILE) * _TILE
    if device.kind == "cpu":
        share = max(share, _LEAST_HOST_SHARE)
    elif not starts_aligned(mask, _TILE // _THREADS):
        mask = mask.copy()
    parts = parts_of(size, share)
    counts, total = blank(parts, numpy.int64, None, device), zeros((), numpy.int64, device=device)
    text = compact_source(None if source is None else item_type(dtype))
    count_true, keep = kernels(device, text, "count_true", "compact")
    count_true.launch(parts, _THREADS, mask, size, share, Written(counts), Written(total), None, None)
    out = blank(total.item(), dtype, None, device)
    if out.size:
        keep.launch(parts, _THREADS, mask, size, share, counts, None, source, Written(out))
    return out
