"""BLAS under its own names: values, BLAS's rules for zero factors, and handles."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
from support import INEXACT, assert_same, cpu_and_one_gpu, cpu_only, one_gpu
from support.products import kernels_of, random_view, whole

import rocarray
from rocarray import rocm
from rocarray.rocm import rocblas

OPERATIONS = {False: lambda x: x, "T": lambda x: x.T, "C": lambda x: x.conj().T}


@pytest.fixture
def handle(device):
    with rocblas.create_handle() as handle:
        yield handle


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", INEXACT, ids=str)
def test_gemm_and_gemv_with_factors_and_transposes(handle, dtype):
    is_complex = numpy.dtype(dtype).kind == "c"
    alpha, beta = (2 - 1j, 3j) if is_complex else (2, -0.5)
    a, b, c, x, y = (whole(numpy, shape, dtype, seed) for seed, shape in enumerate([(3, 4), (4, 5), (3, 5), 4, 3]))
    for first, second in itertools.product(OPERATIONS, repeat=2):
        left, right = (rocarray.asarray(OPERATIONS[how](m).copy()) for how, m in ((first, a), (second, b)))
        matrix, vector = rocarray.asarray(c), rocarray.asarray(y)
        assert rocblas.gemm(handle, left, right, matrix, alpha, beta, first, second) is matrix
        assert_same(matrix, alpha * (a @ b) + beta * c, signed_zeros=False)
        assert rocblas.gemv(handle, left, rocarray.asarray(x), vector, alpha, beta, first) is vector
        assert_same(vector, alpha * (a @ x) + beta * y, signed_zeros=False)


def test_a_gpu_applies_the_factors_in_the_same_call(gpu):
    a, c = rocarray.ones((4, 4)), rocarray.ones((4, 4))
    assert kernels_of(lambda: rocblas.gemm(rocblas.create_handle(), a, a, c, 2, 3, True)) == ["gemm float64"]
    assert_same(c, numpy.full((4, 4), 11.0))


@cpu_and_one_gpu
def test_gemm_of_random_layouts(handle):
    random = numpy.random.default_rng(3)
    for _ in range(20):
        m, n, k = random.choice([0, 1, 2, 3, 5], 3, p=[0.1, 0.2, 0.2, 0.2, 0.3]).tolist()
        (host_a, a), (host_b, b), (host_c, c) = (random_view(random, s, "float64") for s in ((m, k), (k, n), (m, n)))
        alpha, beta = random.choice([0, 1, 2], 2)
        host_c[...] = alpha * (host_a @ host_b) + beta * host_c
        rocblas.gemm(handle, a, b, c, alpha, beta)
        assert_same(c.base, host_c.base, signed_zeros=False)


def test_a_zero_factor_means_not_read(handle):
    ones, nans = rocarray.ones((2, 2)), rocarray.full((2, 2), numpy.nan)
    assert_same(rocblas.gemm(handle, ones, ones, nans.copy()), numpy.full((2, 2), 2.0))
    assert_same(rocblas.gemm(handle, ones, ones, nans.copy(), alpha=2), numpy.full((2, 2), 4.0))
    assert_same(rocblas.gemm(handle, nans, nans, ones.copy(), alpha=0, beta=3), numpy.full((2, 2), 3.0))
    assert_same(rocblas.axpy(handle, nans[0], ones[0], 0), numpy.ones(2))


def test_the_result_may_be_an_operand(handle):
    host = whole(numpy, (4, 4), "float64", 1)
    a = rocarray.asarray(host)
    assert_same(rocblas.gemm(handle, a, a, a, 2, 1), 2 * host @ host + host, signed_zeros=False)


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_vectors(handle, dtype):
    x, y = whole(numpy, 40, dtype, 1), whole(numpy, 20, dtype, 2)
    stepped, other = rocarray.asarray(x)[::-2], rocarray.asarray(y)
    assert_same(rocblas.dot(handle, stepped, other), x[::-2] @ y)
    assert_same(rocblas.dot(handle, stepped, other, conjugate=True), numpy.vdot(x[::-2], y))
    assert_same(rocblas.nrm2(handle, stepped), numpy.linalg.norm(x[::-2]), ulp=4)
    assert rocblas.axpy(handle, stepped, other, stepped[0].real) is other
    assert_same(other, y + x[-1].real * x[::-2], signed_zeros=False)


@one_gpu
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_axpy_and_dot_are_one_call_of_the_library(handle, dtype):
    host_x, host_y = whole(numpy, 41, dtype, 1), whole(numpy, 62, dtype, 2)
    x, y = rocarray.asarray(host_x)[1::2], rocarray.asarray(host_y)[2::3]
    alpha = 2 - 1j if x.dtype.kind == "c" else -2
    assert kernels_of(lambda: rocblas.dot(handle, x, y)) == [f"dot {dtype}"]
    assert_same(rocblas.dot(handle, x, y), host_x[1::2] @ host_y[2::3], signed_zeros=False)
    assert_same(rocblas.dot(handle, x, y, True), numpy.vdot(host_x[1::2], host_y[2::3]), signed_zeros=False)
    assert kernels_of(lambda: rocblas.axpy(handle, x, y, alpha)) == [f"axpy {dtype}"]
    host_y[2::3] += alpha * host_x[1::2]
    assert_same(y.base, host_y, signed_zeros=False)


@cpu_and_one_gpu
def test_vectors_that_overlap_repeat_or_are_empty(handle):
    x = rocarray.arange(5.0)
    assert_same(rocblas.axpy(handle, x[:-1], x[1:]), numpy.array([1.0, 3, 5, 7]))
    assert_same(rocblas.dot(handle, x, rocarray.broadcast_to(x[2], 5)), numpy.float64(48))
    assert_same(rocblas.dot(handle, x[:0], x[:0]), numpy.float64(0))
    with pytest.raises(ValueError, match="read-only"):
        rocblas.axpy(handle, x, rocarray.broadcast_to(x.copy(), 5))


@cpu_and_one_gpu
@pytest.mark.parametrize(("dtype", "power"), [("float16", 12), ("float32", 120), ("float64", 1000)])
def test_the_norm_of_extreme_values(handle, dtype, power):
    cases = [([3 * unit, -4 * unit], 5 * unit) for unit in (2.0**power, 2.0**-power, 0)]
    for values, norm in [*cases, ([], 0), ([1, numpy.inf], numpy.inf), ([1, numpy.nan], numpy.nan)]:
        assert_same(rocblas.nrm2(handle, rocarray.asarray(values, dtype)), numpy.array(norm, dtype), ulp=1)


def test_a_handle_follows_the_current_stream(handle):
    a, c = rocarray.ones((2, 2)), rocarray.zeros((2, 2))
    for stream in [rocm.Stream(), rocm.Stream()] * 2:
        with stream:
            rocblas.gemm(handle, a, a, c, beta=2)
    assert_same(c, numpy.full((2, 2), 30.0))


@cpu_only
def test_destroyed_and_foreign_handles(handle):
    x = rocarray.ones(2)
    with ThreadPoolExecutor(1) as pool, pytest.raises(ValueError, match="nrm2: the handle belongs to the thread"):
        pool.submit(rocblas.nrm2, handle, x).result()
    with pytest.raises(TypeError, match="must be a handle from create_handle, not int"):
        rocblas.nrm2(0x7F00, x)
    rocblas.destroy_handle(handle)
    for call in (lambda: rocblas.nrm2(handle, x), lambda: rocblas.destroy_handle(handle)):
        with pytest.raises(ValueError, match="the handle has been destroyed"):
            call()


def test_a_handle_of_another_device(gpu):
    with pytest.raises(ValueError, match=f"x is on {gpu}, but the handle belongs to cpu"):
        rocblas.nrm2(rocblas.create_handle("cpu"), rocarray.ones(2))


REFUSED = {
    "must be a rocarray.ndarray": lambda h, a, c: rocblas.gemm(h, a.get(), a, c),
    "must be 2-dimensional": lambda h, a, c: rocblas.gemm(h, a[None], a, c),
    "b is float32": lambda h, a, c: rocblas.gemm(h, a, a.astype("float32"), c),
    "x is int64": lambda h, a, c: rocblas.nrm2(h, a[0].astype(int)),
    "do not multiply to": lambda h, a, c: rocblas.gemm(h, a[:1], a, c),
    "alpha is complex": lambda h, a, c: rocblas.gemm(h, a, a, c, 1j),
    "beta must be a number": lambda h, a, c: rocblas.gemv(h, a, a[0], c[0], beta="1"),
    "a transpose is": lambda h, a, c: rocblas.gemm(h, a, a, c, trans_b="X"),
    "different lengths": lambda h, a, c: rocblas.axpy(h, a[0, :1], c[0]),
    "read-only": lambda h, a, c: rocblas.gemm(h, a, a, rocarray.broadcast_to(c, (2, 2)), 2),
}


@cpu_only
@pytest.mark.parametrize("cause", REFUSED)
def test_bad_input_names_its_cause_and_writes_nothing(handle, cause):
    c = rocarray.zeros((2, 2))
    with pytest.raises((TypeError, ValueError), match=cause):
        REFUSED[cause](handle, rocarray.ones((2, 2)), c)
    assert not c.any()
