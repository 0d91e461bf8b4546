"""Qualifiers, shared memory, atomics and the standard library in users' kernels, on every device."""

import math
import signal
import sys
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_array_equal
from support import cpu_only, devices, run_script

import rocarray

SOURCE = Path(__file__).with_name("kernels").joinpath("language.cu").read_text()
GRID_BARRIER = Path(__file__).with_name("kernels").joinpath("grid.cu").read_text()


def kernel(name):
    return rocarray.RawModule(code=SOURCE).get_function(name)


def test_indices_in_three_dimensions(device):
    out = rocarray.zeros((12, 4, 3, 5, 4), numpy.uint32)
    kernel("indices")((2, 3, 2), (5, 3, 4), (out,))
    block, z, y, x = numpy.indices(out.shape[:-1])
    assert_array_equal(out.get(), numpy.stack([x, y, z, block + 200], axis=-1))


def test_each_way_to_declare_shared_memory(device):
    values = numpy.arange(40 * 64.0).reshape(40, 64)
    out = rocarray.ones((40, 5, 64))
    kernel("shared_memory")(40, 64, (rocarray.asarray(values), out), shared_mem=512)
    t = numpy.arange(64)
    expected = [values[:, order] for order in (t % 4 * 16 + t // 4, t % 8 * 8 + t // 8, 63 - t, t ^ 1)]
    assert_array_equal(out.get(), numpy.stack([*expected, 0 * values], axis=1))


def test_atomics_from_many_blocks(device):
    values = numpy.random.default_rng(6).integers(-999, 999, 16 * 48, numpy.int32)
    n, total, least, most = len(values), int(values.sum()), int(values.min()), int(values.max())
    outs = [rocarray.zeros(size, dtype) for size, dtype in [(12, "i4"), (5, "i8"), (4, "f4"), (2, "f8"), (5, "f2")]]
    kernel("atomics")(16, 48, (rocarray.asarray(values), *outs))
    bits = [numpy.bitwise_xor.reduce(values), numpy.bitwise_or.reduce(values & 0xF0F)]
    assert [out.tolist() for out in outs] == [
        [total, -total, least, most, *bits, n % 10, -n % 10, 1, 7, n - 1, 1],
        [n << 33, values[values < 0].max(), least << 32, total, n - 1],
        [total, most + 0.5, 2.5, -n],
        [total / 4, least - 0.5],
        [n, -n / 2, n / 3, n / 3, n / 3],
    ]


def test_the_standard_library_and_constants(device):
    out = rocarray.zeros(15)
    kernel("library")(1, 1, (out,))
    constants = [float(numpy.float32(math.pi)), math.pi, -math.inf, sys.float_info.epsilon, math.sqrt(0.5)]
    assert out.tolist() == [11, 22, 15, 21, 5, math.sqrt(2), 3, 4, *constants, 1, 1]


def test_float16_computes_in_float_and_stores_as_half(device):
    source = """
        #include <cupy/carray.cuh>
        extern "C" __global__ void k(float16* x) { x[1] = x[0] * x[0] - x[1]; x[2] += max(x[0], float16(2)); }
    """
    x = rocarray.array([1 + 2**-10, 1 + 2**-9, 5], "f2")
    rocarray.RawKernel(source, "k")(1, 1, (x,))
    assert x.tolist() == [1 + 2**-10, 2**-20, 7]


def test_a_source_may_have_its_own_versions_of_names_in_headers_that_it_leaves_out(device):
    source = """
        struct complex { float re, im; };
        typedef long int64_t;
        #ifdef _MSC_VER
        typedef unsigned __int8 uint8_t;
        #else
        #include <stdint.h>
        #endif
        __device__ float half(float x) { return x / 2; }
        __device__ float atomicMax(float* at, float value) { return *at = value + 100; }
        template <class T> __device__ T max(T a, T b, T c) { return max(a, max(b, c)); }
        extern "C" __global__ void k(float* x) {
            atomicMax(x, half(max(complex{1, 2}.im, float(uint8_t(264)), float(int64_t(3)))));
        }
    """
    x = rocarray.zeros(1, "f4")
    rocarray.RawKernel(source, "k")(1, 1, (x,))
    assert x.tolist() == [104]


def test_the_hinted_operations_are_never_fused(device):
    source = 'extern "C" __global__ void k(float* x) { x[0] = __fadd_rn(__fmul_rn(x[0], x[0]), x[1]); }'
    x = rocarray.array([1 + 2**-20, -1 - 2**-19], "f4")
    rocarray.RawKernel(source, "k")(1, 1, (x,))
    assert x[0] == 0


def test_a_barrier_across_the_grid(device):
    """Only real GPUs run several blocks at once."""
    blocks = 8 if devices.real_gpus() and str(device) != "cpu" else 1
    x = rocarray.arange(blocks * 64, dtype="i4")
    rocarray.RawKernel(GRID_BARRIER, "k", enable_cooperative_groups=True)(blocks, 64, (x,))
    assert_array_equal(x.get(), numpy.roll(numpy.arange(x.size), -5 * 33))


@cpu_only
def test_the_cpu_refuses_a_barrier_across_several_blocks(device):
    with pytest.raises(rocarray.rocm.DeviceError, match="only in a grid of one block"):
        rocarray.RawKernel(GRID_BARRIER, "k", enable_cooperative_groups=True)(2, 64, (rocarray.zeros(128, "i4"),))


def test_printf_and_assert(device):
    """In a process of its own, since a failed assertion ends a GPU's context, and on AMD the process."""
    script = """
        import ctypes, os, rocarray
        source = '''extern "C" __global__ void k(int n) {
            if (threadIdx.x == 1) printf("thread %d of %u has %.1f\\\\n", threadIdx.x, blockDim.x, n / 2.0f);
            assert(threadIdx.x != n);
        }'''
        rocarray.RawKernel(source, "k", ("-DNDEBUG",))(1, 4, (3,))
        rocarray.rocm.synchronize()
        ctypes.CDLL(None).fflush(None)
        print("before the second", flush=True)
        try:
            rocarray.RawKernel(source, "k")(1, 1, (0,))
            rocarray.rocm.synchronize()
        except rocarray.rocm.DeviceError:
            print("it failed", flush=True)
        os._exit(0)
    """
    result = run_script(script, device=str(device), check=False)
    assert "thread 1 of 4 has 1.5\n" in result.stdout and "before the second" in result.stdout, result.stderr
    assert "it failed" in result.stdout or result.returncode == -signal.SIGABRT


@cpu_only
def test_a_failed_assertion_names_its_line(device):
    source = 'extern "C" __global__ void k(int n) {\n\n    assert(n % 2 == 0 && "even");\n}'
    with pytest.raises(rocarray.rocm.DeviceError, match=r'kernel.cu:3: assertion `n % 2 == 0 && "even"` failed'):
        rocarray.RawKernel(source, "k")(1, 1, (1,))
