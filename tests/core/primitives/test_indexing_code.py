"""Real hipRTC and NVRTC compile the gathers, scatters and tallies, on AMD without scratch memory."""

import numpy
import pytest
from core.window.test_amd_code import TARGETS, tiers, with_real_rocm
from support import nvrtc

from rocarray._core.codegen.ops import OPS
from rocarray._core.codegen.source import assemble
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
SOURCES = {"common": COMMON, "extreme": EXTREME}
CASES = [(*pair, group) for pair in [("7", "gfx942"), ("6.3", "gfx1100"), ("5.7", "gfx90a")] for group in SOURCES]


@pytest.mark.parametrize(("version", "architecture", "group"), tiers(CASES, first=CASES[:1]))
def test_hiprtc_compiles_them_without_scratch(version, architecture, group):
    sources = [assemble(TARGETS[architecture], text) for text, _ in SOURCES[group]]
    compiled = with_real_rocm(version, "inspect_sources", sources, architecture)
    for (text, names), kernels in zip(SOURCES[group], compiled, strict=True):
        assert {name: code.scratch_bytes for name, code in kernels.items()} == dict.fromkeys(names, 0), text


@pytest.mark.parametrize("group", ["common", pytest.param("extreme", marks=pytest.mark.exhaustive)])
def test_nvrtc_compiles_them(group):
    for text, names in SOURCES[group]:
        code = nvrtc.build(assemble(nvrtc.TARGET, text))
        assert all(f"{name}\0".encode() in code for name in names)
