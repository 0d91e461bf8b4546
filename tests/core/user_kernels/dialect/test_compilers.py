"""Real hipRTC and NVRTC compile every kernel that the other tests run, and AMD's code has the right instructions."""

from pathlib import Path

import pytest
from core.user_kernels.dialect import tables
from support import nvrtc
from support.gpu_code import TARGETS, amd_user_kernels
from support.tiers import tiers

from rocarray._core.codegen.source import assemble
from rocarray._core.drivers.errors import CompileError
from rocarray._core.user_kernels.dialect import known_headers, prepare

FILES = {path.stem: path.read_text() for path in Path(__file__).with_name("kernels").glob("*.cu")}
SOURCES = FILES | {name: table.source for name, table in tables.ALL.items()}
EVERY_HEADER = "".join(f"#include <{name}>\n" for name in known_headers.STANDARD | known_headers.VENDOR)


def for_nvidia(source, options=()):
    source, options = prepare(source, options, nvrtc.TARGET)
    return nvrtc.compiler().compile_with(source, nvrtc.TARGET, options).code


CASES = [("7", "gfx942"), ("7", "gfx1100"), ("6.3", "gfx906"), ("5.7", "gfx90a")]


@pytest.mark.parametrize(("version", "architecture"), tiers(CASES, first=[]))
def test_hiprtc_compiles_every_kernel(version, architecture):
    results = dict(zip(SOURCES, amd_user_kernels(version, architecture, SOURCES.values()), strict=True))
    assert {name: result for name, result in results.items() if isinstance(result, str) or not result} == {}


@pytest.mark.parametrize("name", tiers([(name,) for name in SOURCES], first=[(name,) for name in FILES]))
def test_nvrtc_compiles_every_kernel(name):
    assert for_nvidia(SOURCES[name]).startswith(b"\x7fELF")


@pytest.mark.parametrize(("version", "architecture"), tiers([CASES[0], ("6.3", "gfx90a")], first=CASES[:1]))
def test_amd_code_uses_the_hardware_and_no_scratch_memory(version, architecture):
    small = """
        extern "C" __global__ void add(float* x, double* y) { atomicAdd(x, 1); atomicAdd(y, 1); }
        extern "C" __global__ void fused(float* x) { x[0] = x[1] * x[2] + x[3]; }
        extern "C" __global__ void apart(float* x) { x[0] = __fadd_rn(__fmul_rn(x[1], x[2]), x[3]); }
    """
    warps, language, kernels = amd_user_kernels(version, architecture, [FILES["warps"], FILES["language"], small])
    assert {"library", "_Z14declared_firstIiEvPT_", "_Z14declared_firstIfEvPT_"} <= set(language), language
    assert {name: code.scratch_bytes for name, code in warps.items() if code.scratch_bytes} == {}
    assert "ds_bpermute_b32" in warps["shuffles"].mnemonics
    assert {"global_atomic_add_f32", "global_atomic_add_f64"} <= kernels["add"].mnemonics
    fuses = {name: any("fma" in mnemonic for mnemonic in kernels[name].mnemonics) for name in ("fused", "apart")}
    assert fuses == {"fused": True, "apart": False}


@pytest.mark.parametrize(("version", "architecture"), tiers(CASES))
def test_amd_code_keeps_the_branch_in_which_one_lane_sets_what_all_shuffle(version, architecture):
    source = """
        __device__ int from_first(int value) { return __shfl_sync(0xffffffff, value, 0); }
        #define CLAIM(name, broadcast) extern "C" __global__ void name(int* counts, int* out) { \\
            int base;                                                                           \\
            if (threadIdx.x % 32 == 0) base = atomicAdd(counts + threadIdx.x, 32);              \\
            out[threadIdx.x] = broadcast;                                                       \\
        }
        CLAIM(direct, __shfl_sync(0xffffffff, base, 0))
        CLAIM(wrapped, from_first(base))
    """
    [kernels] = amd_user_kernels(version, architecture, [source])
    assert not isinstance(kernels, str), kernels
    masks_lanes = {name: any("exec" in word for word in code.mnemonics) for name, code in kernels.items()}
    assert masks_lanes == {"direct": True, "wrapped": True}


RADEONS = [("7", "gfx1100"), ("7", "gfx1151"), ("7", "gfx1201"), ("6.3", "gfx1100"), ("5.7", "gfx1100")]


@pytest.mark.parametrize(("version", "architecture"), tiers([*RADEONS, ("5.7", "gfx1030")], first=RADEONS[:1]))
def test_the_clock_is_not_the_counter_of_20_bits(version, architecture):
    [kernels] = amd_user_kernels(
        version, architecture, ['extern "C" __global__ void read(long long* t) { *t = clock64(); }']
    )
    assert not isinstance(kernels, str), kernels
    code = "\n".join(kernels["read"].instructions)
    assert any(wide in code for wide in ("s_memtime", "MSG_RTN_GET_REALTIME", "SHADER_CYCLES_HI")), code


@pytest.mark.parametrize(
    ("before", "options", "checked"),
    [
        ("", (), True),
        ("", ("-DNDEBUG",), False),
        ("#define NDEBUG\n#include <assert.h>\n", (), False),
        ("#undef NDEBUG\n#include <cassert>\n", ("-DNDEBUG",), True),
    ],
)
def test_nvidia_code_has_assertions_unless_ndebug_is_defined(before, options, checked):
    source = """
        constexpr int half_of(int n) { return assert(n % 2 == 0), n / 2; }
        extern "C" __global__ void k(int* x) { assert(*x != 12345); x[half_of(2)] = half_of(*x); }
    """
    code = for_nvidia(before + source, options)
    assert (b"__assertfail" in code, b"*x != 12345" in code) == (checked, checked)


OPTIONS = ("--use_fast_math", "-std=c++20", "--maxrregcount", "64", "-lineinfo", "--fmad=false", "-arch=sm_60", "-O3")
KERNEL = 'extern "C" __global__ void k(float* x) { x[0] = sqrtf(x[1]) * x[2] + x[3]; }'


@pytest.mark.parametrize("version", tiers([("7",), ("6.3",), ("5.7",)], first=[("7",)]))
def test_hiprtc_takes_every_header_and_option_and_the_built_in_prelude(version):
    built_in = assemble(TARGETS["gfx90a"], '#include "real_math.h"\n')
    [kernels] = amd_user_kernels(version, "gfx90a", [EVERY_HEADER + built_in + KERNEL], OPTIONS)
    assert "k" in kernels and not isinstance(kernels, str), kernels


def test_nvrtc_takes_every_header_and_option_and_the_built_in_prelude():
    built_in = assemble(nvrtc.TARGET, '#include "real_math.h"\n')
    assert for_nvidia(EVERY_HEADER + built_in + KERNEL, OPTIONS).startswith(b"\x7fELF")


PTX = 'extern "C" __global__ void k(int* x) {\n\n    asm volatile("mov.u32 %0, %%laneid;" : "=r"(*x));\n}'
CUB = "\n#include <cub/block/block_reduce.cuh>\n"


def test_hiprtc_reports_ptx_and_cub_at_their_lines():
    ptx, cub = amd_user_kernels("7", "gfx942", [PTX, CUB])
    assert any("kernel.cu:3:" in line and "threadIdx.x % warpSize" in line for line in ptx.splitlines()), ptx
    assert any("kernel.cu:2:" in line and "cooperative_groups::reduce" in line for line in cub.splitlines()), cub


def test_nvrtc_takes_ptx_and_reads_the_toolkit_only_from_the_users_folders(tmp_path):
    assert for_nvidia(PTX).startswith(b"\x7fELF")
    with pytest.raises(CompileError, match=r"kernel.cu\(2\).*CUB"):
        for_nvidia(CUB)
    (tmp_path / "cub/block").mkdir(parents=True)
    (tmp_path / "cub/block/block_reduce.cuh").write_text("#include <cuda_fp16.h>\n")
    (tmp_path / "cuda_fp16.h").write_text("#pragma once\nstruct __half { float theirs; };\n")
    source = CUB + '#include <cuda_fp16.h>\nextern "C" __global__ void k(__half* x) { x->theirs = 1; }'
    assert for_nvidia(source, [f"-I{tmp_path}"]).startswith(b"\x7fELF")
