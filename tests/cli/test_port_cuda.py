"""What `rocarray port` rewrites and reports in CUDA files."""

import re
import subprocess

import numpy
import pytest
from support import assert_same, rocm_packages

import rocarray
from rocarray._cli.port import hip_names

HOST_PROGRAM = """\
#include <cuda_runtime_api.h>
#include <unistd.h>
#define cudaCheck(call) if ((call) != cudaSuccess) return cudaGetLastError()
cudaError_t run(void** p, cudaStream_t stream) {  // cudaMalloc
    cudaDeviceProp my_cudaMalloc;
    const char* text = "cudaMalloc \\" cudaFree";  /* cudaFree */
    cudaCheck(cudaMallocHost(p, 8));
    cudaCheck(cudaMemcpyAsync(*p, text, 8, cudaMemcpyHostToHost, stream));
    return cudaGetDeviceProperties(&my_cudaMalloc, 0);
}
"""
PORTED_PROGRAM = """\
#pragma rocarray warp(32)
#include <hip/hip_runtime_api.h>
#include <unistd.h>
#define cudaCheck(call) if ((call) != hipSuccess) return hipGetLastError()
hipError_t run(void** p, hipStream_t stream) {  // cudaMalloc
    hipDeviceProp_t my_cudaMalloc;
    const char* text = "cudaMalloc \\" cudaFree";  /* cudaFree */
    cudaCheck(hipHostMalloc(p, 8));
    cudaCheck(hipMemcpyAsync(*p, text, 8, hipMemcpyHostToHost, stream));
    return hipGetDeviceProperties(&my_cudaMalloc, 0);
}
"""
KERNEL = """\
#include <cuda_runtime.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <math_constants.h>
extern "C" __global__ void lanes(double* out) {
    cuDoubleComplex z = cuCmul(make_cuDoubleComplex(threadIdx.x % warpSize, 0), make_cuDoubleComplex(0, CUDART_ONE));
    __nv_bfloat16 half_of_one = __float2bfloat16(0.5f);
    out[threadIdx.x] = cuCimag(z) + __bfloat162float(half_of_one);
}
"""


def test_names_change_outside_comments_and_strings(port, ported):
    assert ported("a.cu", HOST_PROGRAM) == PORTED_PROGRAM
    [line] = port().report
    assert line.startswith("a.cu:4: this is host code")


def test_a_ported_kernel_keeps_its_32_lanes(device, ported):
    source = ported("a.cu", KERNEL)
    assert not re.search(r"\b(cu[A-Z]|cuda|CUDA|__nv)", source)
    out = rocarray.empty(128)
    rocarray.RawKernel(source, "lanes")((1,), (128,), (out,))
    assert_same(out, numpy.arange(128) % 32 + 0.5)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"  # include<cuda.h>\r\n", b"  #pragma rocarray warp(32)\r\n  # include<hip/hip_runtime.h>\r\n"),
        (b'\xef\xbb\xbf#include "cuda.h"', b'\xef\xbb\xbf#pragma rocarray warp(32)\n#include "hip/hip_runtime.h"'),
        (
            b"#pragma rocarray warp(native)\n#include <cuda.h>",
            b"#pragma rocarray warp(native)\n#include <hip/hip_runtime.h>",
        ),
        (b"// caf\xe9 \\\ncudaEvent_t\ncudaEvent_t", b"// caf\xe9 \\\ncudaEvent_t\nhipEvent_t"),
        (b'R"(cudaEvent_t")" 1\'0 cudaEvent_t', b'R"(cudaEvent_t")" 1\'0 hipEvent_t'),
        (b"#ifdef __HIPCC__\n#define cudaFree hipFree\n#else\n#include <cuda.h>\n#endif\ncudaFree(0);", None),
        (b"#if !defined(ROCARRAY_NVIDIA)\n#else\n#if 1\ncudaEvent_t a;\n#endif\ncudaEvent_t b;\n#endif", None),
    ],
)
def test_awkward_sources(ported, before, after):
    assert ported("a.cuh", before) == (after or before)


def test_a_projects_own_header_keeps_its_name(port):
    assert port({"a.cu": '#include "math_functions.h"\n', "math_functions.h": ""}).diff == b""


def test_obstacles_are_reported_where_they_are_afterwards(port):
    source = '#include <cuda.h>\n#include <cub/cub.cuh>\nvoid f() { asm("trap;");\n'
    source += "cudaGraphicsMapResources();\ncudaMine(); }"
    files = {"a.cu": source, "b.h": "void cudaMine();\n// cudaFree\ncudaStream_t s;\n"}
    for options, shift in (((), 0), (("--write",), 1)):
        report = port(files, *options).report
        assert [line.split(": ")[0] for line in report] == [*(f"a.cu:{n + shift}" for n in (2, 3, 4)), "b.h:3"]
        for line, words in zip(report, ("CUB", "PTX", "cudaGraphicsMapResources is not", "only .cu"), strict=True):
            assert words in line


@pytest.mark.parametrize("version", ["5.7", "7"])
def test_the_table_holds_only_names_that_hip_has(version):
    rocm = rocm_packages.require(version)
    uses = "".join(f"#ifndef {name}\nusing ::{name};\n#endif\n" for name in sorted(set(hip_names.RUNTIME.values())))
    source = f"#include <hip/hip_runtime_api.h>\nnamespace check {{\n{uses}}}\n{PORTED_PROGRAM}"
    command = ["c++", "-fsyntax-only", *rocm.compiler_flags, "-x", "c++", "-"]
    compiled = subprocess.run(command, input=source, text=True, capture_output=True)
    assert compiled.returncode == 0, compiled.stderr


def test_the_table_holds_only_headers_and_device_names_that_hip_has():
    include = rocm_packages.require("7").include
    assert [name for name in hip_names.HEADERS.values() if not (include / name).is_file()] == []
    headers = [path for stem in ("complex", "bf16", "math_constants") for path in include.glob(f"hip/**/*_{stem}.h")]
    code = re.sub(r"//[^\n]*|/\*.*?\*/", "", "".join(path.read_text() for path in headers), flags=re.DOTALL)
    assert set(hip_names.DEVICE.values()) - set(re.findall(r"\w+", code)) == set()
