"""Real hipRTC and NVRTC compile every sampler, and on AMD none needs scratch memory."""

import pytest
from support.gpu_code import assert_no_scratch, assert_nvrtc_compiles

from rocarray._core.codegen import scalar
from rocarray._core.codegen.types import C_TYPES
from rocarray.random._draws import sampler
from rocarray.random._parameters import LAWS

SAMPLERS = [
    *((name, law.types, law.result) for name, law in LAWS.items()),
    *((f"{name}<{C_TYPES[c]}>", "", c) for name in ("random", "standard_normal", "standard_exponential") for c in "fd"),
    ("raw", "", "L"),
    ("integers", "LL", "L"),
    ("scaled_log_gamma", "dd", "d"),
]


def source():
    lines = ['#include "random.h"']
    for index, loop in enumerate(sampler(*each).definition for each in SAMPLERS):
        values = ", ".join(f"bit_cast<{C_TYPES[char]}>(p[{place}])" for place, char in enumerate(loop.inputs))
        lines += [
            scalar.loop_function(loop, f"loop{index}"),
            f"RA_KERNEL(256) sampler{index}(const u64* inputs, {C_TYPES[loop.outputs]}* out) {{",
            f"    const u64* p = inputs + 8 * thread_index(); loop{index}({values}, out[thread_index()]);\n}}",
        ]
    return "\n".join(lines), [f"sampler{index}" for index in range(len(SAMPLERS))]


@pytest.mark.parametrize(
    ("version", "architecture"),
    [
        ("7", "gfx942"),
        pytest.param("6.3", "gfx1100", marks=pytest.mark.exhaustive),
        pytest.param("5.7", "gfx90a", marks=pytest.mark.exhaustive),
    ],
)
def test_every_sampler_compiles_for_amd_without_scratch(version, architecture):
    assert_no_scratch(version, architecture, [source()])


@pytest.mark.exhaustive
def test_nvrtc_compiles_every_sampler():
    assert_nvrtc_compiles([source()])
