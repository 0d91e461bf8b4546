"""Real hipRTC and NVRTC compile the kernel of `convolve`, on AMD without scratch memory."""

import pytest
from support.gpu_code import assert_no_scratch, assert_nvrtc_compiles
from support.tiers import tiers

from rocarray._core.primitives import sliding

CASES = [("7", "gfx942", "f"), ("7", "gfx1100", "?"), ("6.3", "gfx1100", "e"), ("5.7", "gfx90a", "D")]


@pytest.mark.parametrize(("version", "architecture", "char"), tiers(CASES))
def test_hiprtc_compiles_it_without_scratch(version, architecture, char):
    assert_no_scratch(version, architecture, [(sliding.source(char, 1), ["sliding_products"])])


@pytest.mark.exhaustive
@pytest.mark.parametrize("char", "eD")
def test_nvrtc_compiles_it(char):
    assert_nvrtc_compiles([(sliding.source(char, 1), ["sliding_products"])])
