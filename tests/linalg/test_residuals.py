"""Factors that are not unique are judged by how well they rebuild the matrix."""

import numpy
import pytest
from support import Sampler, cpu_and_one_gpu, one_gpu

import rocarray
from rocarray import linalg

TYPES = ["float32", "float64", "complex64", "complex128"]
LATER_TYPES = [pytest.param(name, marks=pytest.mark.exhaustive) for name in ("float64", "complex64")]


def draw(shape, dtype, seed=0):
    return Sampler(numpy, dtype, seed=seed)(shape, low=-1, high=1)


def exact(*arrays):
    """Host copies in which the checks' own rounding does not add to that of single precision."""
    return [numpy.asarray(array).astype("complex128") for array in arrays]


def assert_small(residual, scale, like):
    """LAPACK's own test: the error of each matrix is within 30 roundings, times its order, of its norm."""
    bound = 30 * max(like.shape[-2:]) * float(numpy.finfo(like.dtype).eps) * scale
    assert (size(residual) <= bound).all(), f"residuals {size(residual)} exceed {bound}"


def size(matrices):
    return abs(matrices).sum(axis=-2).max(axis=-1).astype(float)


def assert_orthonormal(columns, like):
    assert_small(columns.mT.conj() @ columns - numpy.eye(columns.shape[-1]), 1, like)


def check_solve(a):
    b = draw((*a.shape[:-1], 3), a.dtype, seed=1)
    x, inverse = exact(linalg.solve(a, b), linalg.inv(a))
    assert_small(a @ x - b, size(a) * size(x), a)
    assert_small(a @ inverse - numpy.eye(a.shape[-1]), size(a) * size(inverse), a)


def check_cholesky(a):
    a = a @ a.mT.conj() + numpy.eye(a.shape[-1], dtype=a.dtype)
    lower, upper = exact(linalg.cholesky(a), linalg.cholesky(a, upper=True))
    for factor in (lower, upper.mT.conj()):
        assert not numpy.triu(factor, 1).any()
        assert_small(factor @ factor.mT.conj() - a, size(a), a)


def check_qr(a):
    for mode in ("reduced", "complete"):
        q, r = exact(*linalg.qr(a, mode))
        assert not numpy.tril(r, -1).any()
        assert_orthonormal(q, a)
        assert_small(q @ r - a, size(a), a)


def check_eigh(a):
    a = a + a.mT.conj()
    for triangle, part in (("L", numpy.tril), ("U", numpy.triu)):
        values, vectors, alone = exact(*linalg.eigh(part(a), triangle), linalg.eigvalsh(part(a), triangle))
        assert (numpy.diff(values.real) >= 0).all()
        assert_orthonormal(vectors, a)
        assert_small(a @ vectors - vectors * values[..., None, :], size(a), a)
        assert_small((alone - values)[..., None, :], size(a), a)


def check_eig(a):
    result = linalg.eig(a)
    assert [part.dtype for part in result] == [part.dtype for part in numpy.linalg.eig(a)]
    values, vectors, alone = exact(*result, linalg.eigvals(a))
    assert_small(numpy.linalg.norm(vectors, axis=-2, keepdims=True) - 1, 1, a)
    assert_small(a @ vectors - vectors * values[..., None, :], size(a) * size(vectors), a)
    for found in (values, alone):  # none is missing or repeated
        assert_small((found.sum(-1) - a.trace(0, -2, -1))[..., None, None], size(a), a)


def check_svd(a, hermitian=False):
    k = min(a.shape[-2:])
    for full in (True, False):
        result, expected = linalg.svd(a, full, hermitian=hermitian), numpy.linalg.svd(a, full)
        assert [(part.shape, part.dtype) for part in result] == [(part.shape, part.dtype) for part in expected]
        u, values, vh, alone = exact(*result, linalg.svd(a, compute_uv=False, hermitian=hermitian))
        assert_orthonormal(u, a)
        assert_orthonormal(vh.mT, a)
        assert_small(u[..., :k] * values[..., None, :] @ vh[..., :k, :] - a, size(a), a)
        assert_small(numpy.stack([values, alone], -2) - expected.S[..., None, :], size(a), a)


SQUARE_CHECKS = [check_solve, check_cholesky, check_eigh, check_eig]
CHECKS = [*SQUARE_CHECKS, check_qr, check_svd]


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("check", CHECKS)
def test_square_matrices(device, dtype, check):
    for shape in [(1, 1), (7, 7), (2, 3, 4, 4), (2, 40, 40)]:
        check(draw(shape, dtype))


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", ["float32", "complex128", *LATER_TYPES])
@pytest.mark.parametrize("check", [check_qr, check_svd])
def test_rectangles(device, dtype, check):
    for shape in [(9, 4), (4, 9), (5, 1), (1, 5), (5, 6, 3), (5, 3, 6), (2, 35, 3)]:
        check(draw(shape, dtype))


@cpu_and_one_gpu
@pytest.mark.parametrize("check", CHECKS)
def test_a_stack_of_larger_matrices(device, check):
    n = 260 if device.kind == "cuda" else 70  # past the limit of cuBLAS's batched routines
    check(draw((2, n, n), "float64"))


@cpu_and_one_gpu
@pytest.mark.parametrize("check", [check_eigh, check_qr, check_svd])
def test_deficient_ranks(device, check):
    stack = numpy.stack([numpy.zeros((4, 4)), numpy.ones((4, 4)), numpy.diag([2.0, 0, 2, -1])])
    for a in (stack, *stack):
        check(a)


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("check", [check_eigh, check_qr, check_svd])
def test_magnitudes_whose_squares_are_out_of_range(device, dtype, check):
    huge = numpy.finfo(dtype).max ** 0.75
    check((draw((3, 4, 4), dtype) * numpy.array([huge, 1, 1 / huge])[:, None, None]).astype(dtype))


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_eigenvectors_of_matrices_with_a_small_norm(device, dtype):
    check_eigh((draw((3, 20, 20), dtype) * numpy.array([1e-2, 1e-8, 0])[:, None, None]).astype(dtype))


@cpu_and_one_gpu
def test_qr_keeps_columns_of_any_magnitude(device):
    a, sizes = draw((6, 3), "float32"), numpy.array([2.0**-100, 1, 2.0**100], "float32")
    assert_small(abs(linalg.qr(a * sizes, "r").get() / sizes) - abs(numpy.linalg.qr(a, "r")), size(a), a)


@one_gpu
def test_cholesky_of_a_matrix_that_is_factored_in_large_blocks(device):
    a = numpy.eye(1000, dtype="float32") * 4
    assert (linalg.cholesky(a).get() == a / 2).all()


@cpu_and_one_gpu
def test_small_singular_values_survive(device):
    values = numpy.logspace(0, -12, 8)
    u, v = numpy.linalg.qr(draw((2, 8, 8), "float64")).Q
    a = u * values @ v
    for given in (a, numpy.stack([a, a])):
        assert abs(linalg.svdvals(given).get() - values).max() < 1e-14


@cpu_and_one_gpu
def test_hermitian_svd(device):
    a = draw((2, 5, 5), "complex128")
    check_svd(a + a.mT.conj(), hermitian=True)
    check_svd(numpy.diag([0.0, -3, 2]), hermitian=True)


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", range(30))
def test_random_shapes_and_types(device, seed):
    random = numpy.random.default_rng(seed)
    stack, (m, n) = tuple(random.integers(1, 4, random.integers(3))), random.integers(1, 50, 2)
    for check in CHECKS:
        check(draw((*stack, m, m if check in SQUARE_CHECKS else n), "fdFD"[seed % 4], seed))


def test_the_check_sees_a_wrong_factor(monkeypatch):
    monkeypatch.setattr(linalg, "inv", lambda a: rocarray.asarray(numpy.linalg.inv(a) * (1 + 1e-9)))
    with pytest.raises(AssertionError, match="exceed"):
        check_solve(draw((5, 5), "float64"))
