"""Real hipRTC and NVRTC compile the kernels of pooling and of convolution by columns, on AMD without scratch memory."""

import pytest
from core.window.test_amd_code import TARGETS, with_real_rocm
from support import nvrtc
from support.image_layers import tiers

from rocarray._core.codegen.source import assemble
from rocarray._core.dnn import columns, pooling

CASES = [
    ("7", "gfx942", ("e", 2, False, True)),
    ("6.3", "gfx1100", ("E", 3, False, True)),
    ("5.7", "gfx90a", ("d", 2, True, False)),
]
KERNELS = ["max_pool", "max_pool_backward", "average_pool", "average_pool_backward", "sum_columns"]


@pytest.mark.parametrize(("version", "architecture", "form"), tiers(CASES, 0))
def test_hiprtc_compiles_them_without_scratch(version, architecture, form):
    found = {}
    for text in (pooling.source(*form), columns.source("d" if "d" in form else "f", 1)):
        found |= with_real_rocm(version, "inspect_source", assemble(TARGETS[architecture], text), architecture)
    assert {name: code.scratch_bytes for name, code in found.items()} == dict.fromkeys(KERNELS, 0)


def test_nvrtc_compiles_them():
    assert b"max_pool_backward\0" in nvrtc.build(assemble(nvrtc.TARGET, pooling.source("e", 2, False, True)))
    assert b"sum_columns\0" in nvrtc.build(assemble(nvrtc.TARGET, columns.source("d", 1)))
