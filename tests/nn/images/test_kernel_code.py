"""Real hipRTC and NVRTC compile the kernels of pooling and of convolution by columns, on AMD without scratch memory."""

import pytest
from support.gpu_code import assert_no_scratch, assert_nvrtc_compiles
from support.tiers import tiers

from rocarray._core.dnn import columns, pooling

CASES = [
    ("7", "gfx942", ("e", 2, False, True)),
    ("6.3", "gfx1100", ("E", 3, False, True)),
    ("5.7", "gfx90a", ("d", 2, True, False)),
]
KERNELS = ["max_pool", "max_pool_backward", "average_pool", "average_pool_backward"]


def sources(form, summed):
    return [(pooling.source(*form), KERNELS), (columns.source(summed, 1), ["sum_columns"])]


@pytest.mark.parametrize(("version", "architecture", "form"), tiers(CASES))
def test_hiprtc_compiles_them_without_scratch(version, architecture, form):
    assert_no_scratch(version, architecture, sources(form, "d" if "d" in form else "f"))


@pytest.mark.exhaustive
def test_nvrtc_compiles_them():
    assert_nvrtc_compiles(sources(CASES[0][2], "d"))
