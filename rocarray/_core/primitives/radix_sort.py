"""A GPU's stable radix sort of the rows of a dense array of real keys, and the partition that one pass of it makes."""

import functools
from typing import NamedTuple

import numpy

from rocarray._core.construction import blank, zeros
from rocarray._core.primitives.blocks import constants, key_source, launch_blocks, parts_of
from rocarray._core.primitives.kernel import Written, compute_units, kernel, kernels, wave_size
from rocarray._core.strided import Strided

_RADIX = 256  # as in radix.h
_SHARES_PER_UNIT = 8
_MOST_TILES_IN_SHARE = 1 << 16  # a share's counts have 32 bits
_MOST_NARROW_INDICES = 1 << 32


class Tiling(NamedTuple):
    """How a block holds a tile of keys."""

    threads: int
    items: int  # of each thread
    resident: int  # the blocks that should fit on a multiprocessor

    @property
    def size(self) -> int:
        """The number of keys."""
        return self.threads * self.items


SHORT_TILINGS = (Tiling(256, 16, 4), Tiling(512, 16, 2))
# For long rows: the fastest of those tried on an NVIDIA H200, and one for keys or indices of 64 bits.
KEYS_TILING, INDICES_TILING, WIDE_TILING = Tiling(384, 16, 3), Tiling(512, 16, 2), Tiling(256, 16, 2)


def long_tiling(key_size: int, index_size: int, lanes: int) -> Tiling:
    """The tiling for long rows. A GPU with 64 lanes has room in shared memory for only one block of the largest."""
    if 8 in (key_size, index_size):
        return WIDE_TILING if lanes < 64 else WIDE_TILING._replace(items=12)
    return INDICES_TILING if index_size and lanes < 64 else KEYS_TILING


@functools.cache
def radix_source(header: str, dtype: numpy.dtype, tiling: Tiling, index_size: int, pivots: int = 0) -> str:
    """The text of a sort. Its result is keys if `index_size`, the bytes of an index between passes, is 0."""
    shape = constants(THREADS=tiling.threads, ITEMS=tiling.items, RESIDENT=tiling.resident)
    job = constants(INDEXED=index_size > 0, PIVOTS=pivots)
    return f'{key_source(dtype)}{shape}{job}using Index = u{8 * (index_size or 4)};\n#include "{header}"\n'


def _sort_short(rows: Strided, tiling: Tiling, indexed: bool) -> Strided:
    device, length = rows.device, rows.shape[-1]
    out = blank(rows.shape, "l" if indexed else rows.dtype, device=device)
    entry = kernel(device, radix_source("radix_short.h", rows.dtype, tiling, 4 * indexed), "sort_short_rows")
    launch_blocks(entry, rows.size // length, tiling.threads, rows, Written(out), length)
    return out


def _sort_long(rows: Strided, indexed: bool, pivots: Strided | None = None) -> Strided:
    device, length, digits = rows.device, rows.shape[-1], rows.itemsize if pivots is None else 1
    index_size = 0 if not indexed else 4 if length <= _MOST_NARROW_INDICES else 8
    tiling = long_tiling(rows.itemsize, index_size, wave_size(device))
    count, tiles = rows.size // length, parts_of(length, tiling.size)
    tiles_in_share = parts_of(count * tiles, compute_units(device) * _SHARES_PER_UNIT)
    tiles_in_share = min(tiles_in_share, tiles, _MOST_TILES_IN_SHARE)
    shares = parts_of(tiles, tiles_in_share)

    def buffer(needed: bool, dtype: numpy.dtype | str) -> Written | None:
        return Written(blank(rows.size, dtype, device=device)) if needed else None

    out = blank(rows.shape, "l" if indexed else rows.dtype, device=device)
    arguments = (
        *(rows, pivots),
        buffer(digits > 2, rows.dtype) if indexed else Written(out),
        buffer(digits > 1, rows.dtype),
        Written(out) if indexed else None,
        buffer(indexed and digits > 1, f"u{index_size}"),
        Written(zeros((), "I", device=device)),
        Written(blank((count, tiles, _RADIX), "I", device=device)),
        Written(blank((count, shares, _RADIX), "L", device=device)),
        *(length, tiles, shares, tiles_in_share),
    )
    text = radix_source("radix_long.h", rows.dtype, tiling, index_size, 0 if pivots is None else pivots.shape[1])
    count_digits, sum_shares, move_keys = kernels(device, text, "count_digits", "sum_shares", "move_keys")
    for digit in range(digits):
        launch_blocks(count_digits, count * shares, tiling.threads, digit, *arguments)
        if shares > 1:
            launch_blocks(sum_shares, count * _RADIX // 4, 256, digit, *arguments)
        launch_blocks(move_keys, count * tiles, tiling.threads, digit, *arguments)
    return out


def radix_sort(rows: Strided, indexed: bool) -> Strided:
    """The sorted keys of an array in C order that is not empty, or else the int64 indices that sort them."""
    for tiling in SHORT_TILINGS if rows.itemsize <= 4 else ():
        if rows.shape[-1] <= tiling.size:
            return _sort_short(rows, tiling, indexed)
    return _sort_long(rows, indexed)


def partition_around(rows: Strided, pivots: Strided, indexed: bool) -> Strided:
    """Like `radix_sort`, but keys are only put in order with a few for each row: the rows of `pivots`, in C order."""
    return _sort_long(rows, indexed, pivots)
