"""Our own kernels for matrix products: their values on every GPU, and their code under the real compilers."""

import numpy
import pytest
from support import assert_same
from support.gpu_code import assert_no_scratch, assert_nvrtc_compiles
from support.products import kernels_of, random_view, whole
from support.tiers import tiers

import rocarray
from rocarray._core import matmul, matmul_kernels
from rocarray._core.vendor.providers import BLAS

TYPES = ["int32", "float16", "complex128", "bool", "uint8", "int16", "uint64", "float32", "float64", "complex64"]


@pytest.fixture
def without_blas(gpu, monkeypatch):
    monkeypatch.setitem(BLAS, gpu, None)


def product_in_tiles(a, b):
    left, right, results = rocarray.asarray(a), rocarray.asarray(b), []
    assert kernels_of(lambda: results.append(left @ right)) == ["tiled_product"]
    return results[0]


@pytest.mark.parametrize("dtype", tiers([(name,) for name in TYPES], [(name,) for name in TYPES[:3]]))
def test_tiles_with_ragged_edges(without_blas, dtype):
    a, b = whole(numpy, (67, 35), dtype, 1), whole(numpy, (35, 130), dtype, 2)
    assert_same(product_in_tiles(a, b), a @ b, signed_zeros=False)


@pytest.mark.parametrize("dtype", ["int8", "int64"])
def test_integers_are_exact_and_wrap(gpu, dtype):
    limits = numpy.iinfo(dtype)
    a, b = numpy.random.default_rng(1).integers(limits.min, limits.max, (2, 20, 20), dtype)
    assert_same(product_in_tiles(a, b), a @ b)


def test_any_nonzero_byte_is_true(gpu):
    a, b = (numpy.random.default_rng(2).random((2, 20, 20)) < 0.2) * numpy.uint8([[[2]], [[4]]])
    assert_same(rocarray.asarray(a).view(bool) @ rocarray.asarray(b).view(bool), (a > 0) @ (b > 0))


def test_float16_accumulates_in_float32_and_infinities_stay_in_their_rows(without_blas):
    a, b = numpy.ones((17, 250), "float16"), numpy.ones((250, 18), "float16")
    a[:, 0], a[3, -1] = 2048, numpy.inf
    assert_same(product_in_tiles(a, b), a @ b)


def test_tiles_of_random_stacks_and_layouts(gpu, monkeypatch):
    monkeypatch.setattr(matmul_kernels, "_MAX_BLOCKS", 3)  # so that blocks take several tiles
    random = numpy.random.default_rng(4)
    for left, right in [((), ()), ((3,), ()), ((), (2,)), ((2,), (2,)), ((2, 1), (3,))] * 2:
        m, n, k = *random.choice([16, 33, 64, 65], 2), random.choice([1, 16, 17, 40])
        (host_a, a), (host_b, b) = (random_view(random, shape, "int32") for shape in ((*left, m, k), (*right, k, n)))
        host_out, out = random_view(random, (host_a @ host_b).shape, "int32")
        numpy.matmul(host_a, host_b, out=host_out)
        assert kernels_of(lambda: rocarray.matmul(a, b, out=out)) == ["tiled_product"]  # noqa: B023
        assert_same(out.base, host_out.base)


def test_tiles_with_casts_and_overlap(gpu):
    host = whole(numpy, (70, 70), "int32", 1)
    a = rocarray.asarray(host)
    assert_same(rocarray.matmul(a.astype("int8"), a, out=rocarray.empty((70, 70))), (host @ host).astype(float))
    a @= a
    assert_same(a, host @ host)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_a_product_with_its_own_transpose_computes_one_triangle(gpu, monkeypatch, dtype):
    monkeypatch.setattr(matmul, "LEAST_SYRK_SHAPE", (5, 5))
    host = whole(numpy, (9, 8), dtype, 1)
    a = rocarray.asarray(host)
    for ours, theirs in ((a[:, :6], host[:, :6]), (a.T, host.T)):
        side = len(theirs)
        for order in "CF":
            padded = rocarray.zeros((11, 11), dtype, order)
            names = kernels_of(lambda: rocarray.matmul(ours, ours.T, out=padded[:side, :side]))  # noqa: B023
            assert names == ["mirror_triangle", f"syrk {dtype}"]
            assert_same(padded, numpy.pad(theirs @ theirs.T, (0, 11 - side)), signed_zeros=False, order=False)
    assert_same(a[:8] @ a[:8], host[:8] @ host[:8], signed_zeros=False)
    assert_same(a @ a[:8].T, host @ host[:8].T, signed_zeros=False)


def sources(char):
    return [
        (matmul_kernels.tiles_source(char, 2), ["tiled_product"]),
        (matmul_kernels.mirror_source(char), ["mirror_triangle"]),
    ]


CASES = [("7", "gfx942", "D"), ("7", "gfx1100", "l"), ("7", "gfx942", "?lEf"), ("7", "gfx1100", "beD")]
CASES += [("6.3", "gfx1100", "F"), ("5.7", "gfx90a", "d")]


@pytest.mark.parametrize(("version", "architecture", "chars"), tiers(CASES, first=CASES[:2]))
def test_hiprtc_compiles_them_without_scratch(version, architecture, chars):
    assert_no_scratch(version, architecture, [source for char in chars for source in sources(char)])


@pytest.mark.exhaustive
@pytest.mark.parametrize("char", "?lED")
def test_nvrtc_compiles_them(char):
    assert_nvrtc_compiles(sources(char))
