"""Real hipRTC and NVRTC compile the sparse kernels, on AMD without scratch memory."""

import numpy
import pytest
from support.gpu_code import assert_no_scratch, assert_nvrtc_compiles
from support.tiers import tiers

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
    assert_no_scratch(version, architecture, [(SOURCES[name], None)])


@pytest.mark.exhaustive
@pytest.mark.parametrize(("name", "entry"), [("int32 indices", "merge_lines"), ("complex128", "multiply_lines")])
def test_nvrtc_compiles_them(name, entry):
    assert_nvrtc_compiles([(SOURCES[name], [entry])])
