"""Writes to the elements that index arrays pick, with the result of doing so one index after another."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy

from rocarray._core import attributes
from rocarray._core.construction import zeros
from rocarray._core.primitives.gather import RANDOM_ACCESS_COST
from rocarray._core.primitives.kernel import Written, kernel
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
from rocarray._core.views import broadcast_to

IN_ORDER = 0  # as a cost, this leaves all the work to one task of the CPU
_CONTENDED_BYTES = 1 << 20  # in a smaller target, threads would keep taking the same cache lines from each other


def scatter_source(item: str, index: str = "i64") -> str:
    """The kernel `scatter`, for these C++ types."""
    return f'using Item = {item};\nusing Index = {index};\n#include "scatter.h"\n'


def repeats_source(slot: str) -> str:
    """The GPU kernel `mark_repeats`, for this C++ type."""
    return f'using Slot = {slot};\n#include "gpu_repeats.h"\n'


class Offsets(NamedTuple):
    """The members of `struct Offsets`."""

    indices: Strided
    extent: int = 0
    step: int = 1

    @property
    def index_type(self) -> str:
        """In C++."""
        return f"i{8 * self.indices.itemsize}"


def _may_overlap(first: Strided, second: Strided) -> bool:
    return attributes.locate(first)[0] is attributes.locate(second)[0]


def locate(target: Strided, indices: Sequence[Index], before: Axes, after: Axes) -> tuple[Places, Offsets | None]:
    """Check the indices. Returns the places, and the offsets of their rows unless there are no elements."""
    places = Places(before, shape := common_shape(*(index.values.shape for index in indices)), after)
    if 0 in shape:
        return places, None
    first, *others = indices
    if target.device.kind == "cpu" and not (others or places.is_spread or _may_overlap(target, first.values)):
        check(indices)
        offsets = Offsets(places.spread(as_readable(first.values)), first.extent, first.step)
        return places, offsets if places.size else None
    total = offsets_of(indices)
    return places, Offsets(places.spread(total)) if places.size else None


def stage(values: Strided, places: Places, dtype: numpy.dtype, target: Strided) -> tuple[Strided, int, int, int]:
    """The members of `struct Values`. They are a copy if the values may overlap the target."""
    values = broadcast_to(values, places.shape)
    key: list[slice] = []
    sizes = []
    for group in (*places.groups, slice(places.groups[1].stop, None)):
        extents = values.shape[group]
        varies = any(step and extent > 1 for extent, step in zip(extents, values.strides[group], strict=True))
        key += [slice(None if varies else 1)] * len(extents)
        sizes.append(math.prod(extents) if varies else 1)
    steps = [math.prod(sizes[group + 1 :]) if sizes[group] > 1 else 0 for group in range(3)]
    return values[(*key, ...)].astype(dtype, "C", copy=_may_overlap(target, values)), steps[0], steps[1], steps[2]


def _superseded(offsets: Strided) -> Strided:
    """Whether each offset occurs again later."""
    count, device = offsets.size, offsets.device
    bits = (2 * count - 1).bit_length()
    table = zeros(1 << bits, numpy.uint32 if count < 2**32 else numpy.uint64, device=device)
    marks = zeros(count, bool, device=device)
    mark = kernel(device, repeats_source(item_type(table.dtype)), "mark_repeats")
    mark.for_each(count, offsets, Written(table), bits, Written(marks))
    return marks


def scatter(
    target: Strided,
    indices: Sequence[Index],
    values: Strided,
    before: Axes = (),
    after: Axes = (),
    distinct: bool = False,
) -> None:
    """Store `values`, broadcast and cast, in the elements that `gather` would read. Of repeated ones, the last wins.

    `distinct` promises that there are no repeats. If an index is out of range, nothing is written.
    """
    places, offsets = locate(target, indices, before, after)
    if offsets is None:
        return
    staged = stage(values, places, target.dtype, target)
    ordered = not distinct and staged[2] != 0
    superseded = _superseded(offsets.indices) if ordered and target.device.kind != "cpu" else None
    runs, length = places.runs(target)
    kernel(target.device, scatter_source(item_type(target.dtype), offsets.index_type), "scatter").for_each(
        runs,
        *places.arguments(),
        *(Written(target), *offsets, *staged, superseded),
        cost=IN_ORDER if ordered or target.nbytes <= _CONTENDED_BYTES else RANDOM_ACCESS_COST + length,
    )
