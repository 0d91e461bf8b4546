"""Real hipRTC and NVRTC compile the scans, the sort and the search, on AMD without scratch memory."""

import pytest
from core.window.test_amd_code import TARGETS, tiers, with_real_rocm
from support import nvrtc

from rocarray._core.codegen.source import assemble
from rocarray._core.primitives import scan, sort

SCANS = {"scan_elements", "scan_totals", "total_chunks"}
SORTS = {"sort_tiles", "split_merges", "merge_tiles"}
COMMON = [
    (scan.source("scan_blocks.h", "add", "f", "f"), SCANS),
    (scan.source("scan_threads.h", "add", "?", "l"), SCANS),
    (scan.source("segments.h", "subtract", "e", "e"), {"fold_segments", "total_chunks"}),
    (sort.sort_source("f", "I"), SORTS),
    (sort.search_source("d"), {"search_sorted"}),
]
EXTREME = [
    (scan.source("scan_blocks.h", "multiply", "D", "D"), SCANS),
    (scan.source("scan_threads.h", "maximum", "F", "F"), SCANS),
    (sort.sort_source("D", "l"), SORTS),
    (sort.sort_source("e", None), SORTS),
    (sort.sort_source("?", None), SORTS),
]
SOURCES = {"common": COMMON, "extreme": EXTREME}
CASES = [("7", "gfx942", "common"), ("6.3", "gfx1100", "extreme"), ("5.7", "gfx90a", "common")]


@pytest.mark.parametrize(("version", "architecture", "group"), tiers(CASES, first=CASES[:1]))
def test_hiprtc_compiles_them_without_scratch(version, architecture, group):
    for text, names in SOURCES[group]:
        kernels = with_real_rocm(version, "inspect_source", assemble(TARGETS[architecture], text), architecture)
        assert {name: code.scratch_bytes for name, code in kernels.items()} == dict.fromkeys(names, 0), text


@pytest.mark.parametrize("group", ["common", pytest.param("extreme", marks=pytest.mark.exhaustive)])
def test_nvrtc_compiles_them(group):
    for text, names in SOURCES[group]:
        code = nvrtc.build(assemble(nvrtc.TARGET, text))
        assert all(f"{name}\0".encode() in code for name in names)
