"""Real hipRTC and NVRTC compile the sparse kernels, on AMD without scratch memory."""

import numpy
import pytest
from core.window.test_amd_code import TARGETS, tiers, with_real_rocm
from support import nvrtc

from rocarray._core.codegen.source import assemble
from rocarray.scipy.sparse._kernels import pattern_source, values_source

SOURCES = {
    "int32 indices": pattern_source(4),
    "int64 indices": pattern_source(8),
    "bool": values_source(numpy.dtype("?"), 4),
    "complex128": values_source(numpy.dtype("D"), 8),
}
CASES = [
    ("7", "gfx942", "int32 indices"),
    ("7", "gfx1100", "complex128"),
    ("6.3", "gfx1100", "int64 indices"),
    ("5.7", "gfx90a", "bool"),
]


@pytest.mark.parametrize(("version", "architecture", "name"), tiers(CASES, first=CASES[:2]))
def test_hiprtc_compiles_them_without_scratch(version, architecture, name):
    kernels = with_real_rocm(version, "inspect_source", assemble(TARGETS[architecture], SOURCES[name]), architecture)
    assert {code.scratch_bytes for code in kernels.values()} == {0}


@pytest.mark.parametrize(("name", "entry"), [("int32 indices", b"merge_lines\0"), ("complex128", b"multiply_lines\0")])
def test_nvrtc_compiles_them(name, entry):
    assert entry in nvrtc.build(assemble(nvrtc.TARGET, SOURCES[name]))
