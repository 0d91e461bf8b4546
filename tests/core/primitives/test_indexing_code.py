"""Real hipRTC and NVRTC compile the gathers, scatters and tallies, on AMD without scratch memory."""

import numpy
import pytest
from support.gpu_code import assert_no_scratch, assert_nvrtc_compiles
from support.tiers import tiers

from rocarray._core.codegen.ops import OPS
from rocarray._core.primitives import gather, gather_regions, presence, scatter, tally, update

COMPACTION, TALLIES = {"count_true", "compact"}, {"tally", "find_bins"}
REGIONS, MARKS = {"group_indices", "fetch_regions", "restore_order"}, {"mark_keys", "read_marks"}
COMMON = [
    (gather_regions.regions_source(4, 8), REGIONS),
    (presence.presence_source(numpy.dtype("i")), MARKS),
    (gather.gather_source("u32", "i64"), {"gather"}),
    (gather.compact_source("u32"), COMPACTION),
    (scatter.scatter_source("u64"), {"scatter"}),
    (scatter.repeats_source("u32"), {"mark_repeats"}),
    (update.update_source(OPS["add"].loop("dd"), "f"), {"update"}),
    (update.add_at_source("u64"), {"add_at"}),
    (tally.tally_source("f", "f", few_edges=True), TALLIES),
]
EXTREME = [
    (gather_regions.regions_source(8, 4), REGIONS),
    (presence.presence_source(numpy.dtype("L")), MARKS),
    (tally.tally_source("d", "d", few_edges=True), TALLIES),
    (gather.gather_source("c128", "i32"), {"gather"}),
    (gather.compact_source(None), COMPACTION),
    (gather.compact_source("c64"), COMPACTION),
    (scatter.scatter_source("u8"), {"scatter"}),
    (scatter.repeats_source("u64"), {"mark_repeats"}),
    (update.update_source(OPS["multiply"].loop("DD"), "F"), {"update"}),
    (update.update_source(OPS["sqrt"].loop("e"), "b"), {"update"}),
    (update.add_at_source("u32"), {"add_at"}),
    (tally.tally_source("B", None), TALLIES),
    (tally.tally_source("e", "d"), TALLIES),
    (tally.tally_source("h", "l"), TALLIES),
]
IN_FLIGHT = {"fetch_regions": 8, "compact": 8}  # loads, and stores
SOURCES = {"common": COMMON, "extreme": EXTREME}
CASES = [(*pair, group) for pair in [("7", "gfx942"), ("6.3", "gfx1100"), ("5.7", "gfx90a")] for group in SOURCES]


@pytest.mark.parametrize(("version", "architecture", "group"), tiers(CASES))
def test_hiprtc_compiles_them_without_scratch(version, architecture, group):
    kernels = assert_no_scratch(version, architecture, SOURCES[group])
    for name, code in kernels if (architecture, group) == ("gfx942", "common") else ():
        assert code.shared_bytes <= 32768, name  # so that two blocks fit on a compute unit
        assert min(code.in_flight("load"), code.in_flight("store")) >= IN_FLIGHT.get(name, 0), name


@pytest.mark.exhaustive
@pytest.mark.parametrize("group", SOURCES)
def test_nvrtc_compiles_them(group):
    assert_nvrtc_compiles(SOURCES[group])
