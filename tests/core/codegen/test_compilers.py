"""Real compilers accept every loop, cast and fold, for processors that need not be present."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from core.codegen.catalogue import CASTS, FOLDS, LOOPS
from core.codegen.programs import HOST, assert_has_every_kernel, program
from support import nvrtc
from support.gpu_code import TARGETS, amd_code
from support.tiers import tiers

import rocarray
from rocarray._core.codegen import scalar
from rocarray._core.codegen.source import assemble
from rocarray._core.drivers.target import Target

EVERYTHING = [*LOOPS, *CASTS, *FOLDS]
MI300 = TARGETS["gfx942"]


def program_named(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.mark.parametrize(
    ("version", "architecture"), tiers([(v, a) for v in ("7", "6.3") for a in ("gfx942", "gfx1100")])
)
def test_hiprtc_compiles_everything(version, architecture):
    target = TARGETS[architecture]
    assert_has_every_kernel(amd_code(version, target, program(target, EVERYTHING)), EVERYTHING)


@pytest.mark.exhaustive
def test_rocm_5_compiles_a_sample_beside_its_own_headers():
    target, sample = Target("hip", "gfx90a", 64), [*{(d.name, d.outputs == "D"): d for d in EVERYTHING}.values()]
    sample += [loop for loop in CASTS if "e" in loop.inputs + loop.outputs]
    assert_has_every_kernel(amd_code("5.7", target, program(target, sample)), sample)


@pytest.mark.exhaustive
def test_nvrtc_compiles_everything():
    assert_has_every_kernel(nvrtc.build(program(nvrtc.TARGET, EVERYTHING)), EVERYTHING)


@pytest.mark.parametrize("version", ["6.3", "7"])
def test_a_product_is_rounded_before_it_is_narrowed_on_amd(version):
    """v_fma_mixlo_f16 would round once. The second kernel shows that the compiler does use it when it may."""
    kernel = "RA_KERNEL(64) kernel(f32* a, f16* out) {{ const f32 x = a[thread_index()] * a[64]; *out = {}; }}"

    def uses_fma_mix(narrowed):
        code = amd_code(version, MI300, assemble(MI300, kernel.format(narrowed)))
        return any(code[i + 2 : i + 4] == b"\xa1\xd3" for i in range(0, len(code), 4))  # its opcode on gfx9

    assert not uses_fma_mix("cast<f16>(x)")
    assert uses_fma_mix("bit_cast<f16>(_Float16(x))")


@pytest.mark.exhaustive
@pytest.mark.parametrize("compiler", ["clang++", "aarch64-linux-gnu-g++"])
def test_other_host_compilers_accept_everything(compiler):
    command = [program_named(compiler), "-std=c++17", "-c", "-o", os.devnull, "-x", "c++", "-"]
    dispatch = Path(rocarray.__file__).with_name("_core") / "block_math" / "dispatch.h"
    for source in (program(HOST, EVERYTHING), f'#include "{dispatch}"'):
        result = subprocess.run(command, input=source, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr


def test_each_definition_compiles_with_only_the_headers_that_it_asks_for():
    groups = {}
    for definition in EVERYTHING:
        groups.setdefault(tuple(scalar.headers([definition], definition.outputs)), []).append(definition)
    for definitions in groups.values():
        command = [program_named("g++"), "-std=c++17", "-fsyntax-only", "-x", "c++", "-"]
        result = subprocess.run(command, input=program(HOST, definitions), capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
