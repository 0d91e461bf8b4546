"""Real hipRTC and NVRTC compile the scans, sorts, selections and searches, on AMD without scratch memory."""

import numpy
import pytest
from support.gpu_code import assert_no_scratch, assert_nvrtc_compiles
from support.tiers import tiers

from rocarray._core.primitives import merge_sort, radix_sort, scan, select, sort

SCANS = {"scan_elements", "scan_totals", "total_chunks"}
SORTS = {"sort_tiles", "split_merges", "merge_tiles"}
SHORT, LONG = {"sort_short_rows"}, {"count_digits", "sum_shares", "move_keys"}
SELECT_SHORT, SELECT_LONG = {"select_in_short_rows"}, {"count_matches", "choose_digit"}


def radix(header, char, tiling, index_size, pivots=0):
    return radix_sort.radix_source(header, numpy.dtype(char), tiling, index_size, pivots)


COMMON = [
    (radix("radix_long.h", "f", radix_sort.long_tiling(4, 4, 64), 4), LONG),
    (radix("radix_short.h", "f", radix_sort.SHORT_TILINGS[-1], 0), SHORT),
    (select.select_source(numpy.dtype("f"), 32), SELECT_SHORT),
    (select.select_source(numpy.dtype("d"), None), SELECT_LONG),
    (scan.source("scan_columns.h", "add", "f", "f"), SCANS),
    (scan.source("scan_blocks.h", "add", "f", "f"), SCANS | {"scan_by_waves"}),
    (scan.source("scan_threads.h", "add", "?", "l"), SCANS),
    (scan.source("segments.h", "subtract", "e", "e"), {"fold_segments", "total_chunks"}),
    (merge_sort.merge_source("f", "I"), SORTS),
    (sort.search_source("d"), {"search_sorted"}),
]
EXTREME = [
    (radix("radix_long.h", "d", radix_sort.long_tiling(8, 4, 64), 4), LONG),
    (radix("radix_long.h", "d", radix_sort.WIDE_TILING, 4, pivots=3), LONG),
    *((radix("radix_long.h", char, radix_sort.KEYS_TILING, 0), LONG) for char in "bef"),
    *((radix("radix_long.h", char, radix_sort.INDICES_TILING, 4), LONG) for char in "bfi"),
    *((radix("radix_long.h", char, radix_sort.WIDE_TILING, size), LONG) for char in "dl" for size in (0, 4, 8)),
    *((radix("radix_short.h", char, tiling, 4), SHORT) for char in "?ef" for tiling in radix_sort.SHORT_TILINGS),
    *((select.select_source(numpy.dtype(char), items), SELECT_SHORT) for char, items in [("e", 64), ("d", 32)]),
    (select.select_source(numpy.dtype("b"), None), SELECT_LONG),
    (scan.source("scan_columns.h", "multiply", "D", "D"), SCANS),
    (scan.source("scan_columns.h", "logical_or", "?", "?"), SCANS),
    (scan.source("scan_blocks.h", "maximum", "e", "e"), SCANS | {"scan_by_waves"}),
    (scan.source("scan_blocks.h", "multiply", "D", "D"), SCANS | {"scan_by_waves"}),
    (scan.source("scan_threads.h", "maximum", "F", "F"), SCANS),
    (merge_sort.merge_source("D", "l"), SORTS),
    (merge_sort.merge_source("e", None), SORTS),
    (merge_sort.merge_source("?", None), SORTS),
]
LOADS_IN_FLIGHT = {"sort_tiles": 8, "merge_tiles": 8, "scan_by_waves": 16, "sort_short_rows": 16}
SOURCES = {"common": COMMON, "extreme": EXTREME}
CASES = [("7", "gfx942", "common"), ("6.3", "gfx1100", "extreme"), ("5.7", "gfx90a", "common")]


@pytest.mark.parametrize(("version", "architecture", "group"), tiers(CASES))
def test_hiprtc_compiles_them_without_scratch(version, architecture, group):
    kernels = assert_no_scratch(version, architecture, SOURCES[group])
    for name, code in kernels if architecture == "gfx942" else ():
        assert code.shared_bytes <= 32768, name  # so that two blocks fit on a compute unit
        assert code.in_flight("load") >= LOADS_IN_FLIGHT.get(name, 1), name


@pytest.mark.exhaustive
@pytest.mark.parametrize("group", SOURCES)
def test_nvrtc_compiles_them(group):
    assert_nvrtc_compiles(SOURCES[group])
