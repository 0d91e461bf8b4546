"""Counts items, or sums their weights, by bin."""

import functools
from typing import NamedTuple

import numpy

from rocarray._core.codegen.ops import OPS
from rocarray._core.codegen.types import C_TYPES
from rocarray._core.construction import blank, zeros
from rocarray._core.dtypes import type_char
from rocarray._core.primitives.blocks import parts_of
from rocarray._core.primitives.kernel import Kernel, Written, compute_units, kernels
from rocarray._core.primitives.places import Index, with_plain_bools
from rocarray._core.primitives.update import update
from rocarray._core.strided import Strided, positions

_THREADS = 256  # these four are as in tally.h
_BATCH = 4096
_FEW_EDGES = 2049
_SHARED_BINS = 8192
_BLOCKS_PER_UNIT = {False: 6, True: 8}  # by whether there are few edges, which leaves more shared memory
_LEAST_SHARE = 16384  # each share has a table to clear and to add up
_MOST_SHARE = 1 << 31
_SERIAL_ADDITIONS = 256  # about how many weights one thread of a GPU sums


class Bins(NamedTuple):
    """Intervals between rising edges, which are not float16 or complex. Without edges, items are bins' numbers."""

    size: int
    edges: Strided | None = None
    scale: float = 0.0  # bins per unit, if the edges are floats and evenly spaced


@functools.cache
def tally_source(item: str, edge: str | None, few_edges: bool = False) -> str:
    """The kernels `tally` and `find_bins`, for items and edges of the types with these characters."""
    types = f"using Item = {C_TYPES[item]};\nusing Edge = {C_TYPES[edge or item]};\n"
    return f'{types}#define HAS_EDGES {edge is not None:d}\n#define FEW_EDGES {few_edges:d}\n#include "tally.h"\n'


def _kernel(items: Strided, bins: Bins, entry: str) -> Kernel:
    edge = None if bins.edges is None else type_char(bins.edges.dtype)
    few_edges = edge is not None and bins.size < _FEW_EDGES and items.device.kind != "cpu"
    return kernels(items.device, tally_source(type_char(items.dtype), edge, few_edges), entry)[0]


def find_bins(items: Strided, bins: Bins) -> Strided:
    """The number of each item's bin, in C order, or `bins.size` if it has none."""
    if items.size == 0 or bins.size == 0:
        return zeros(items.size, numpy.int64, device=items.device)
    out = blank(items.size, numpy.int64, None, items.device)
    _kernel(items, bins, "find_bins").for_each(items.size, *bins, with_plain_bools(items.ravel()), Written(out), cost=8)
    return out


def _count(items: Strided, bins: Bins, find_largest: bool) -> tuple[Strided, int]:
    device, size = items.device, items.size
    on_cpu = device.kind == "cpu"
    per_unit = 1 if on_cpu else _BLOCKS_PER_UNIT[bins.edges is not None and bins.size < _FEW_EDGES]
    share = max(_BATCH * parts_of(size, _BATCH * compute_units(device) * per_unit), _LEAST_SHARE)
    share = max(share, 4 * bins.size) if on_cpu else min(share, _MOST_SHARE)
    parts = parts_of(size, share)
    rows = (parts,) if on_cpu and parts > 1 else ()
    counts = zeros((*rows, bins.size), numpy.int64, device=device)
    largest = zeros(rows, numpy.uint64, device=device) if find_largest else None
    outputs = Written(counts), None if largest is None else Written(largest)
    _kernel(items, bins, "tally").launch(parts, _THREADS, *bins, with_plain_bools(items.ravel()), size, share, *outputs)
    if rows:
        counts, largest = counts.sum(axis=0), None if largest is None else largest.max()
    return counts, 0 if largest is None else largest.item()


def tally(items: Strided, bins: Bins) -> Strided:
    """How many of the items are in each bin."""
    if items.size == 0 or bins.size == 0:
        return zeros(bins.size, numpy.int64, device=items.device)
    return _count(items, bins, False)[0]


def survey(numbers: Strided) -> tuple[Strided, int]:
    """The counts of the first few thousand values among some unsigned numbers, and the largest, for which this waits.

    Both come from one pass, and often no other is needed.
    """
    return _count(numbers, Bins(_SHARED_BINS), True)


def total_weights(numbers: Strided, weights: Strided, size: int) -> Strided:
    """The sum of a vector of weights in each of `size` bins. A bin's number may also be `size`, for none."""
    device, char = weights.device, type_char(weights.dtype)
    # On a GPU one thread sums each total, so a bin that has many weights gets several.
    parts = 1 if device.kind == "cpu" else max(1, weights.size // ((size + 1) * _SERIAL_ADDITIONS))
    totals = zeros((size + 1, parts), weights.dtype, device=device)
    indices = [Index(numbers, size + 1, totals.strides[0], None)]
    if parts > 1:
        indices.append(Index(positions(device, weights.shape, (1,)) % parts, parts, totals.itemsize, None))
    update(OPS["add"].loop(char * 2), totals, indices, weights)
    return totals[:size].sum(axis=1, dtype=weights.dtype)
