"""Includes, line numbers, options and findings: what is done to a source's text."""

import random
import re

import pytest
from support import cpu_and_one_gpu

import rocarray
from rocarray._core.drivers.target import Target
from rocarray._core.user_kernels.dialect import findings, lexer, prepare
from rocarray.rocm import CompileError

AMD, NVIDIA, HOST = Target("hip", "gfx942", 64), Target("cuda", "sm_90", 32), Target("host", "any", 1)


def evaluate(start, expression, options=()):
    out = rocarray.zeros(1, int)
    source = f'{start}\nextern "C" __global__ void k(long long* out) {{ *out = {expression}; }}'
    rocarray.RawKernel(source, "k", options)(1, 1, (out,))
    return int(out[0])


def complaint(source, options=()):
    with pytest.raises(CompileError) as caught:
        rocarray.RawModule(code=source, options=options).compile()
    return re.sub(r"\((\d+)\):", r":\1:", str(caught.value))  # NVRTC's way to give a line


@pytest.fixture
def project(tmp_path):
    files = {
        "once.h": '\ufeff#pragma once\r\n#include "inner/guarded.h"\r\nconstexpr int ONCE = 1;',
        "inner/guarded.h": '#ifndef G\n#define G\n#include "../once.h"\n#include "near.h"\n#endif // G\n',
        "inner/near.h": "constexpr int NEAR = sizeof(float4); // ends in a backslash \\",
        "again.h": "+ 100",
        "math.h": "constexpr int OWN = 1000;",
        "faulty.h": "\n\nint broken = nowhere;\n",
        "endless.h": '#include "endless.h"\n',
    }
    folder = tmp_path / 'a "strange" folder\\'
    (folder / "inner").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


@cpu_and_one_gpu
def test_own_headers_count_as_the_preprocessor_would_have_it(device, project):
    start = """
        #if 0
        #include "once.h"
        #include <cub/cub.cuh>
        #endif
        #  include /* a comment */ <once.h>
        #include "inner/guarded.h"
        #include <math.h>
        #if __has_include(<cuda_fp16.h>) && __has_include("again.h") && !__has_include(<absent.h>)
        constexpr int AGAIN = 0
        #include "again.h"
        #include "again.h"
        ;
        #endif
        // #include <absent.h>
    """
    options = ("-I", str(project), "--pre-include=math.h", "-DTWICE(x)=2 * (x)", "-D", "FLAG", "-DT=7", "-UT")
    assert evaluate(start, "TWICE(ONCE + NEAR + AGAIN + OWN) + FLAG + __LINE__", options) == 2 * 1217 + 1 + 17


def test_a_change_to_an_own_header_changes_the_text(project):
    before = prepare('#include "once.h"', [f"-I{project}"], AMD)
    assert prepare('#include "once.h"', [f"-I{project}"], AMD) == before
    (project / "inner/near.h").write_text("constexpr int NEAR = 5;")
    assert prepare('#include "once.h"', [f"-I{project}"], AMD) != before


@cpu_and_one_gpu
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('#if 0\n#include "once.h"\n#else\nint a = nowhere;\n#endif', r"kernel.cu:4:.*nowhere"),
        ('#include "once.h"\n#include "faulty.h"', r"faulty.h:3:.*nowhere"),
        ('#line 50 "operation"\n#include <cmath>\nint a = nowhere;', r"operation:51:.*nowhere"),
        ("\n#include <absent.h>", r"kernel.cu:2:.*absent.h was not found"),
        ("\n\n#include <curand_kernel.h>", r"kernel.cu:3:.*rocarray.random"),
        ('#include "endless.h"', "includes itself"),
        ("#pragma rocarray warp(16)", r"kernel.cu:1:.*warp\(native\)"),
    ],
)
def test_errors_name_the_users_own_line(device, project, source, message):
    assert re.search(message, complaint(source, [f"-I{project}"]))


def test_ptx_is_an_error_only_where_it_is_compiled():
    ptx = '#define FENCE asm volatile( \\\n"membar.gl;")\nvoid f() {\n#ifdef TAKEN\n    FENCE;\n#endif\n}'
    assert evaluate(ptx, "__LINE__") == 8
    message = complaint(ptx, ["-DTAKEN"])
    assert "kernel.cu:5:" in message and "use __threadfence" in message


def test_a_source_gets_only_the_headers_that_it_needs():
    plain = prepare("__global__ void k(float* x) { x[0] = 1; } // sqrtf(half)", (), AMD).source
    assert not re.search(r"__RA_UNARY|struct Narrow|atomicAdd|__shfl|make_", plain)
    assert "make_" in prepare("", (), AMD, ["k<float4>"]).source


@pytest.mark.parametrize("target", [AMD, NVIDIA, HOST])
def test_none_of_the_users_text_reaches_the_command_line(target):
    options = ["-DX=-fplugin=evil", "-I", "-o/evil", "-Xcompiler", "-fplugin=evil", "-Xptxas=evil", "-Wevil"]
    assert prepare("", options, target).options == prepare("", (), target).options


@pytest.mark.parametrize(
    ("options", "target", "present", "absent"),
    [
        (["--std=c++11"], AMD, "-std=c++17", "-ffp-contract=off"),
        (["-std", "c++20", "-fmad=false"], AMD, "-ffp-contract=off", "-std=c++17"),
        (["--use_fast_math"], AMD, "-fgpu-flush-denormals-to-zero", "-ffast-math"),
        (["-ffast-math", "--ftz=false"], NVIDIA, "--ftz=false", "--prec-div=true"),
        (["-maxrregcount 32", "-arch=sm_60"], NVIDIA, "--maxrregcount=32", "-arch=sm_60"),
    ],
)
def test_options_are_said_again_for_the_target(options, target, present, absent):
    given = prepare("", options, target).options
    assert present in given and absent not in given


@pytest.mark.parametrize(
    "option",
    ["-fplugin=x", "@f", "-o", "-Wl,-x", "w", "-D", "-D1=2", "-DA=1\n#error", "-DA=\\", "--std=c++98", "--ftz=yes"],
)
def test_a_wrong_option_is_named(option):
    with pytest.raises(ValueError, match=re.escape(repr(option))):
        prepare("", [option], HOST)


def test_one_string_is_not_a_list_of_options():
    with pytest.raises(TypeError, match="sequence of strings"):
        prepare("", "-DN=4", HOST)


def test_findings_come_by_line_and_not_from_comments_or_strings():
    source = r"""#include <cub/cub.cuh>
        #include "mine.h"
        #include "lost.h"
        #include <cuda_fp16.h>
        /* asm("trap;"); */ const char* text = R"x(asm("trap;") )" tex2D)x";
        void f() asm("label");
        void g() { asm volatile("" ::: "memory"); asm("v_nop"); char quote = '"'; int big = 1'000;
            __asm__ __volatile__("{\n\t" "shfl.sync.idx.b32 %0, %1, 0, 31, -1; }" : "=r"(a) : "r"(b));
            asm volatile(FROM_A_MACRO);
            tex2DLod<float>(t, 0, 0, 0); k<<<1, 1>>>(); }
    """
    found = findings.find(source, lambda name: name == "mine.h")
    kinds = [(1, "library"), (3, "header"), (8, "ptx"), (9, "ptx"), (10, "texture"), (10, "launch")]
    assert [(finding.line, finding.kind) for finding in found] == kinds
    assert "__shfl_sync" in found[2].message


def test_any_text_is_cut_into_tokens_and_translated():
    pieces = r"""# include define if else endif line pragma once rocarray < > " ' ( ) [ ] { } ; , = /* */ // \ R"( asm
        volatile extern __shared__ alignas __has_include typedef std :: x 1 é ² <cmath> #include #line""".split()  # noqa: SIM905
    rng = random.Random(6)
    for _ in range(1500):
        gaps = rng.choices(["", " ", " ", "\n", "\r\n"], k=rng.randrange(14))
        source = "".join(rng.choice(pieces) + gap for gap in gaps)
        for token in lexer.tokenize(source):
            assert token.line == source.count("\n", 0, token.start) + 1
            assert token.kind == "directive" or source[token.start : token.end] == token.text
        assert all(finding.line == source.count("\n", 0, finding.start) + 1 for finding in findings.find(source))
        assert '#line 1 "kernel.cu"\n' in prepare(source, (), HOST).source
