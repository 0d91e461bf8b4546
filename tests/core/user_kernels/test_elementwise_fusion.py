"""Which ElementwiseKernels fuse with their neighbours, and that fusing changes no bits."""

import functools

import numpy
import pytest
from core.user_kernels.template_sources import twice, wave
from support import Sampler, assert_same, cpu_and_one_gpu, cpu_only
from support.fusion import fused_launches, unfused

import rocarray
from rocarray import ElementwiseKernel, rocm

split = ElementwiseKernel("T x, T c", "T low, T high", "low = x * c + x; if (i % 3) high = exp(x) / c", "split")


@pytest.mark.parametrize("dtype", ["float32", *(pytest.param(each, marks=pytest.mark.exhaustive) for each in "eD")])
def test_kernels_with_clashing_preambles_share_one_launch_and_keep_their_bits(device, dtype):
    x = Sampler(rocarray, dtype)((9, 37))

    def program():
        low, high = split(wave(twice(x) + x) * x, 1.7)
        return (low - high).astype("complex128" if dtype == "D" else "float64")

    rocm.synchronize()
    result, launches = fused_launches(program)
    with unfused():
        assert result.get().tobytes() == program().get().tobytes()
    assert [row.calls for row in launches] == [1] and {"twice", "sin", "split"} <= set(launches[0].operations)


@cpu_and_one_gpu
def test_a_kernel_fuses_into_a_reduction_and_with_itself_at_another_type(device):
    host = Sampler(numpy)((6, 50))
    x = rocarray.asarray(host)
    result, launches = fused_launches(lambda: wave(twice(twice(x.astype("f4")).astype("f8"))).sum(axis=1))
    assert len(launches) == 1
    assert_same(result, numpy.sin(host.astype("f4").astype("f8") * 12).sum(axis=1), atol=1e-12)


def fuses(device, operation, preamble="", chars="ff", **options):
    kernel = ElementwiseKernel("T x", "U y", operation, preamble=preamble, **options)
    return kernel._instantiate(device, bytes("?bBhHiIlLeEfdFD".index(char) for char in chars))[1] is not None


@cpu_and_one_gpu
@pytest.mark.parametrize(
    ("operation", "chars", "expected"),
    [
        ("y = 1 / x; y /= x + 1; y = y / int(x)", "ff", True),
        ("y = x / x", "ee", True),
        ("y = 1.0f / x / x; y /= x", "FF", True),
        ("y = x / 2 + x % 3; y /= 4;", "ii", True),
        ("y = 7 / x", "ii", False),
        ("y = 7; y /= x", "ii", False),
        ("y = 7; y /= 2 * x", "ii", False),
        ("y = 7 % x", "ii", False),
        ("y = 1 / (x > 0)", "ff", False),
    ],
)
def test_an_integer_divisor_must_be_a_literal(device, operation, chars, expected):
    assert fuses(device, operation, chars=chars) == expected


@cpu_only
@pytest.mark.parametrize(
    ("operation", "preamble"),
    [
        ("y = (int(x) & 1) && x > 0 ? __expf(x) : x", "#include <math_constants.h>"),
        ("y = x; for (int k = 0; k < 3; ++k) y *= f(y)", "const T C = 2;\nstatic T f(T v) { return C * v; }"),
        ("y = f(x)", "template <class V> __device__ V f(V v) { return v * v; }  // atomicAdd"),
    ],
)
def test_plain_functions_fuse(device, operation, preamble):
    assert fuses(device, operation, preamble)


@cpu_only
@pytest.mark.parametrize(
    ("operation", "preamble"),
    [
        ("y = threadIdx.x", ""),
        ("y = _ind.size()", ""),
        ('y = x; printf("%f", x)', ""),
        ("assert(x > 0); y = x", ""),
        ("atomicAdd(&y, x)", ""),
        ("y = *(&x + 1)", ""),
        ("y = *(float*)(size_t)x", ""),
        ("y = *P(size_t(x))", "typedef float* P;"),
        ("y = x; while (y != 1) y = y / 2", ""),
        ("for (y = x; y < 9; y *= 2);", ""),
        ("y = f(x)", "__device__ T f(T v) { return v == 1 ? v : f(v - 1); }"),
        ("y = calls++", "__device__ int calls;"),
        ("y = calls++", "__device__ int calls = int(0);"),
        ("static int calls; y = calls++", ""),
        ("const float table[] = {1, 2}; y = table[int(x)]", ""),
        ("y = x * M_PI", "#define M_PI 3"),
        ("y = x", "#include <hip/hip_runtime.h>"),
    ],
)
def test_what_could_touch_memory_run_for_ever_or_change_a_neighbour_does_not_fuse(device, operation, preamble):
    assert not fuses(device, operation, preamble)


@cpu_only
def test_options_that_change_the_code_prevent_fusing(device):
    assert fuses(device, "y = x", options=["-std=c++17"]) and not fuses(device, "y = x", options=["--use_fast_math"])


@cpu_and_one_gpu
def test_a_kernel_that_cannot_fuse_keeps_its_place_among_recorded_work(device):
    x, divide = rocarray.arange(1, 41), ElementwiseKernel("T x, T y", "T z", "z = x / y")
    result, _ = fused_launches(lambda: divide(x * x + 1, x) + 1)
    assert result.tolist() == [3, *range(3, 42)]


@pytest.mark.exhaustive
@cpu_and_one_gpu
def test_a_chain_of_kernels_with_the_most_operands(device):
    kernel, x = ElementwiseKernel("T a, T b, T c, T d, T e", "T y", "y = a + b * c + d * e + i"), rocarray.arange(50.0)
    result, launches = fused_launches(lambda: functools.reduce(lambda y, n: kernel(y, n, x, 2, n), range(30), x))
    assert sum(row.calls for row in launches) < 5
    assert_same(result, 466 * numpy.arange(50.0) + 870)
