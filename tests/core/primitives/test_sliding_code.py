"""Real hipRTC and NVRTC compile the kernel of `convolve`, on AMD without scratch memory."""

import pytest
from core.window.test_amd_code import TARGETS, tiers, with_real_rocm
from support import nvrtc

from rocarray._core.codegen.source import assemble
from rocarray._core.primitives import sliding

CASES = [("7", "gfx942", "f"), ("7", "gfx1100", "?"), ("6.3", "gfx1100", "e"), ("5.7", "gfx90a", "D")]


@pytest.mark.parametrize(("version", "architecture", "char"), tiers(CASES, first=CASES[:1]))
def test_hiprtc_compiles_it_without_scratch(version, architecture, char):
    text = assemble(TARGETS[architecture], sliding.source(char, 1))
    kernels = with_real_rocm(version, "inspect_source", text, architecture)
    assert {name: code.scratch_bytes for name, code in kernels.items()} == {"sliding_products": 0}


@pytest.mark.parametrize("char", "eD")
def test_nvrtc_compiles_it(char):
    assert b"sliding_products\0" in nvrtc.build(assemble(nvrtc.TARGET, sliding.source(char, 1)))
