"""Results that are unique, and every refusal, are NumPy's."""

import inspect
import pickle

import numpy
import pytest
from numpy.linalg import LinAlgError
from support import ALL_LAYOUTS, assert_same, cpu_and_one_gpu, cpu_only, like_numpy, run_script

import rocarray

LAPACK_TYPES = ("float32", "float64", "complex64", "complex128")
# Some tens of roundings of the matrices' norms, which are near 10. The matrices are well conditioned.
CLOSE = {"rtol": {"f": 5e-5, "d": 1e-13}, "atol": {"f": 5e-5, "d": 1e-13}, "signed_zeros": False}
STACKS = [(), (3,)]


def regular(xp, sample, shape):
    """Well-conditioned matrices whose large elements are off the diagonal, so that rows must be exchanged."""
    host = type(sample)(numpy, sample.dtype, seed=shape)(shape, low=-1, high=1)
    return placed(xp, sample, host + 8 * numpy.roll(numpy.eye(*shape[-2:], dtype=host.dtype), 1, axis=0))


def definite(xp, sample, shape, junk):
    """Positive definite matrices, with junk where it is not to be read: one triangle, and imaginary diagonals."""
    host = type(sample)(numpy, sample.dtype, seed=shape)(shape, low=-1, high=1)
    host = host @ host.mT.conj() + 4 * numpy.eye(shape[-1], dtype=host.dtype)
    if host.dtype.kind == "c":
        host += 3j * numpy.eye(shape[-1])
    unread = ~numpy.tri(shape[-1], dtype=bool)
    return placed(xp, sample, numpy.where(unread if junk == "upper" else unread.T, numpy.nan, host))


def placed(xp, sample, host):
    array = sample(host.shape)
    array[...] = host
    return array


@cpu_and_one_gpu
@like_numpy(LAPACK_TYPES, stack=STACKS, raises=False, **CLOSE)
def test_equations_and_determinants(xp, sample, stack):
    a, la = regular(xp, sample, (*stack, 5, 5)), xp.linalg
    return la.solve(a, sample((*stack, 5, 2))), la.solve(a, sample(5)), la.inv(a), la.det(a), la.slogdet(a)


@cpu_and_one_gpu
@like_numpy(LAPACK_TYPES, stack=STACKS, raises=False, **CLOSE)
def test_hermitian_matrices_are_read_from_one_triangle(xp, sample, stack):
    lower, upper = (definite(xp, sample, (*stack, 5, 5), junk) for junk in ("upper", "lower"))
    la = xp.linalg
    return la.cholesky(lower), la.cholesky(upper, upper=True), la.eigvalsh(lower), la.eigvalsh(upper, "u")


@cpu_and_one_gpu
@like_numpy(layouts=ALL_LAYOUTS, raises=False, **CLOSE)
def test_any_layout_is_read_and_left_unchanged(xp, sample):
    a, h, b = regular(xp, sample, (2, 4, 4)), definite(xp, sample, (2, 4, 4), "upper"), sample((2, 4, 3))
    la = xp.linalg
    results = la.solve(a, b), la.inv(a), la.det(a), la.cholesky(h), la.eigvalsh(h), la.svdvals(b), la.pinv(b)
    return results, la.lstsq(a[0], b[0]), [x.copy("C") for x in (a, h, b)]


@cpu_and_one_gpu
@like_numpy(
    shapes=[((4, 4), (2, 3, 4, 2)), ((1, 1, 4, 4), (3, 4, 2)), ((2, 1, 4, 4), (3, 4, 1)), ((4, 4, 4), (4, 4))],
    raises=False,
    **CLOSE,
)
def test_solve_broadcasts(xp, sample, shapes):
    return xp.linalg.solve(regular(xp, sample, shapes[0]), sample(shapes[1]))


@cpu_and_one_gpu
@like_numpy(types=["ii", "?f", "fd", "Fd", "fF"], raises=False, **CLOSE)
def test_result_types(xp, types):
    a, b = xp.asarray([[1, 0], [1, 1]], types[0]), xp.asarray([3, 4], types[1])
    la = xp.linalg
    return la.solve(a, b), la.lstsq(a, b), la.inv(a), la.det(a), la.svdvals(a), la.eigvalsh(a), la.norm(a), la.cond(a)


@cpu_and_one_gpu
@like_numpy(["float32", "complex128"], shape=[(6, 3), (3, 6), (4, 4)], raises=False, **CLOSE)
def test_least_squares(xp, sample, shape):
    a, la = regular(xp, sample, shape), xp.linalg
    return la.lstsq(a, sample(shape[0])), la.lstsq(a, sample((shape[0], 2))), la.pinv(a), la.matrix_rank(a)


@cpu_and_one_gpu
@like_numpy(["float32", "float64"], raises=False, **CLOSE)
def test_deficient_ranks(xp, dtype):
    a = xp.asarray([[1, 2, 3], [4, 5, 6], [7, 8, 9], [2, 4, 6], [0, 1, 2]], dtype)
    la = xp.linalg
    return la.lstsq(a, a[:, 0] ** 2), la.pinv(a), la.pinv(a, rtol=None), la.matrix_rank(a), la.matrix_rank(a * 0)


@cpu_and_one_gpu
@like_numpy(raises=False, **CLOSE)
def test_cutoffs(xp):
    a, la = xp.asarray([numpy.diag([4, -2, 1e-3, 1e-9])] * 2), xp.linalg
    ranks = [la.matrix_rank(a, [1e-4, 3]), la.matrix_rank(a, rtol=[0.6, 1e-6]), la.matrix_rank(a, 1, hermitian=True)]
    inverses = [la.pinv(a, [0.1, 1e-6]), la.pinv(a, rtol=0.6), la.pinv(a, 0.1, hermitian=True)]
    fits = [la.lstsq(a[0], a[0, 0], rcond) for rcond in (0.1, -1, 2)]
    return ranks, inverses, fits, la.matrix_rank(a[0, 0]), la.matrix_rank(0), la.svd(a, False, False, True)


@cpu_and_one_gpu
@like_numpy(["float64", "complex64"], shape=[(5, 3), (2, 3, 5), (7, 3, 2)], raises=False, **CLOSE)
def test_qr_follows_lapacks_signs(xp, sample, shape):
    a = regular(xp, sample, shape)
    return [xp.linalg.qr(a, mode) for mode in ("reduced", "complete", "r", "raw")]


@pytest.mark.parametrize("mode", ["full", "e"])
@cpu_and_one_gpu
def test_old_qr_modes_warn(device, mode):
    a = numpy.array([[3.0, 1], [4, 2], [1, 7]])
    with pytest.warns(DeprecationWarning, match="deprecated"):
        result = rocarray.linalg.qr(a, mode)
    assert_same(result, numpy.linalg.qr(a) if mode == "full" else numpy.linalg.qr(a, "raw")[0].T, **CLOSE)


@cpu_and_one_gpu
@like_numpy(raises=False, **CLOSE)
def test_determinants_that_are_zero_or_out_of_range(xp):
    diagonals = [[1e200, 1e200, -1e-200, 1e-200], [1e200] * 4, [1e-200] * 4, [1, 0, 1, 1]]
    a = xp.asarray([*map(numpy.diag, diagonals), numpy.zeros((4, 4)), numpy.ones((4, 4))])
    return xp.linalg.det(a), xp.linalg.slogdet(a), xp.linalg.slogdet(a[3:] + 0j)


@cpu_and_one_gpu
@like_numpy(p=[None, 2, -2, 1, -1, numpy.inf, "fro", "nuc"], raises=False, **CLOSE)
def test_cond(xp, sample, p):
    a = regular(xp, sample, (3, 3, 3))
    if p != "nuc":  # for which NumPy 2.4 raises
        a[1] = 0
    return xp.linalg.cond(a, p), xp.linalg.cond(a[0], p), xp.linalg.cond(a[1], p)


@cpu_and_one_gpu
@like_numpy(["complex64"], ord=[None, "fro", "nuc", 0, 1, -1, 2, -2, 3, 0.5, numpy.inf, -numpy.inf], **CLOSE)
@pytest.mark.parametrize("axis", [1, (2, 0)], ids=str)
def test_norm(xp, sample, ord, axis):
    x = sample((3, 4, 2))
    return xp.linalg.norm(x, ord, axis), xp.linalg.norm(x, ord, axis, keepdims=True)


@cpu_and_one_gpu
@like_numpy(["int8", "float16"], raises=False, rtol={"e": 2e-3, "d": 1e-14})
def test_whole_norms(xp, sample):
    x, la = sample((2, 3, 4)), xp.linalg
    whole = la.norm(x), la.norm(x, keepdims=True), la.norm(x[0], 1), la.norm(x[0, 0], 2), la.norm(x[0, 0, 0])
    vectors = la.vector_norm(x), la.vector_norm(x, axis=(2, 0), ord=1, keepdims=True), la.vector_norm(x, axis=-1, ord=0)
    return whole, vectors, la.matrix_norm(x), la.matrix_norm(x, ord=-1, keepdims=True)


@cpu_and_one_gpu
@like_numpy(n=[0, 1, 2, 5, 6, -1, -3], raises=False, **CLOSE)
def test_matrix_power(xp, n):
    return xp.linalg.matrix_power(xp.asarray([[[1, 1], [1, 0]], [[2, 1], [0, -1]]]), n)


@cpu_and_one_gpu
@like_numpy(
    shapes=[[(2, 3), (3,)], [(3,), (3, 4), (4,)], [(5, 2), (2, 6), (6, 3), (3,)], [(2,), (2, 5), (5, 1), (1, 4)]],
    raises=False,
)
def test_multi_dot(xp, sample, shapes):
    return xp.linalg.multi_dot([sample(shape, "int64") for shape in shapes])


@cpu_only
def test_multi_dot_takes_the_cheap_order(device):
    column = rocarray.ones((10**6, 1))  # an outer product of these would take 8 TB
    out = rocarray.empty((10**6, 1))
    assert rocarray.linalg.multi_dot([column, column.T, column, column.T, column], out=out) is out
    assert_same(out, numpy.full((10**6, 1), 1e12))


@cpu_and_one_gpu
@like_numpy(raises=False, **CLOSE)
def test_tensors_and_the_array_api(xp, sample):
    a, x, la = regular(xp, sample, (6, 6)), sample((2, 3, 3)), xp.linalg
    solved = la.tensorsolve(a.reshape(6, 2, 3), a[0]), la.tensorsolve(a.reshape(2, 6, 3), a[0], axes=(2, 0))
    products = la.matmul(x, x), la.tensordot(x, x[0]), la.vecdot(x, x, axis=1), la.outer(a[0], a[1]), la.cross(x, x[0])
    views = la.diagonal(x, offset=1), la.trace(x, offset=-1, dtype="f"), la.matrix_transpose(x)
    return solved, la.tensorinv(a.reshape(2, 3, 6)), la.tensorinv(a.reshape(6, 3, 2), 1), products, views


ONE_OPERAND = ["inv", "det", "slogdet", "cholesky", "eig", "eigvals", "eigh", "eigvalsh", "qr", "svd", "pinv"]
WITH_EMPTY_SIDES = {
    "qr": lambda la, a: [la.qr(a, mode) for mode in ("reduced", "complete", "r", "raw")],
    "svd": lambda la, a: (la.svd(a), la.svd(a, False), la.svdvals(a), la.pinv(a), la.norm(a)),
}


@cpu_and_one_gpu
@like_numpy(shape=[(0, 0), (2, 0, 0), (0, 3, 3)], raises=False)
def test_empty_squares(xp, shape):
    a = xp.ones(shape, "f")
    solved = xp.linalg.solve(a, a), xp.linalg.solve(a, xp.ones(shape[-1]))
    return solved, {name: getattr(xp.linalg, name)(a) for name in ONE_OPERAND}


@cpu_and_one_gpu
@like_numpy(name=WITH_EMPTY_SIDES, shape=[(3, 0), (0, 3), (2, 3, 0), (0, 4, 3)], raises=False)
def test_empty_rectangles(xp, name, shape):
    return WITH_EMPTY_SIDES[name](xp.linalg, xp.ones(shape))


@cpu_and_one_gpu
@like_numpy(sides=[(0, 2, 1), (3, 0, 2), (3, 2, 0), (0, 0, 0)], raises=False, **CLOSE)
def test_empty_equations(xp, sides):
    m, n, k = sides
    return xp.linalg.lstsq(xp.eye(m, n), xp.ones((m, k))), xp.linalg.solve(xp.eye(m), xp.ones((m, k)))


REFUSED = {
    "singular": (LinAlgError, lambda xp, la: la.solve(xp.ones((3, 3)), xp.ones(3))),
    "one singular": (LinAlgError, lambda xp, la: la.inv(xp.stack([xp.eye(2), xp.ones((2, 2)), xp.eye(2)]))),
    "singular power": (LinAlgError, lambda xp, la: la.matrix_power(xp.zeros((2, 2)), -1)),
    "indefinite": (LinAlgError, lambda xp, la: la.cholesky(xp.asarray([[1.0, 2], [2, 1]]))),
    "one indefinite": (LinAlgError, lambda xp, la: la.cholesky(xp.stack([xp.eye(2), -xp.eye(2)]), upper=True)),
    "not square": (LinAlgError, lambda xp, la: la.det(xp.ones((2, 3)))),
    "vector": (LinAlgError, lambda xp, la: la.qr(xp.ones(3))),
    "stacked lstsq": (LinAlgError, lambda xp, la: la.lstsq(xp.ones((2, 2, 2)), xp.ones(2))),
    "lstsq rows": (LinAlgError, lambda xp, la: la.lstsq(xp.ones((3, 2)), xp.ones(2))),
    "empty cond": (LinAlgError, lambda xp, la: la.cond(xp.ones((0, 0)))),
    "tensor": (LinAlgError, lambda xp, la: la.tensorsolve(xp.ones((2, 3, 2)), xp.ones(2))),
    "chain": (LinAlgError, lambda xp, la: la.multi_dot([xp.eye(2), xp.ones(2), xp.eye(2)])),
    "solve rows": (ValueError, lambda xp, la: la.solve(xp.eye(3), xp.ones((2, 3)))),
    "solve scalar": (ValueError, lambda xp, la: la.solve(xp.eye(1), 1.0)),
    "solve stacks": (ValueError, lambda xp, la: la.solve(xp.ones((2, 1, 1)), xp.ones((3, 1, 1)))),
    "mode": (ValueError, lambda xp, la: la.qr(xp.eye(2), "thin")),
    "triangle": (ValueError, lambda xp, la: la.eigh(xp.eye(2), "X")),
    "two cutoffs": (ValueError, lambda xp, la: la.pinv(xp.eye(2), 0.1, rtol=0.1)),
    "two tolerances": (ValueError, lambda xp, la: la.matrix_rank(xp.eye(2), 0.1, rtol=0.1)),
    "three axes": (ValueError, lambda xp, la: la.norm(xp.ones((2, 2, 2)), 2)),
    "same axes": (ValueError, lambda xp, la: la.norm(xp.eye(2), axis=(0, -2))),
    "ind": (ValueError, lambda xp, la: la.tensorinv(xp.eye(2), 0)),
    "short chain": (ValueError, lambda xp, la: la.multi_dot([xp.eye(2)])),
    "outer": (ValueError, lambda xp, la: la.outer(xp.eye(2), xp.ones(2))),
    "cross": (ValueError, lambda xp, la: la.cross(xp.ones(2), xp.ones(2))),
    "axis list": (TypeError, lambda xp, la: la.norm(xp.eye(2), axis=[0, 1])),
    "exponent": (TypeError, lambda xp, la: la.matrix_power(xp.eye(2), 0.5)),
}


@pytest.mark.parametrize("case", REFUSED)
@cpu_and_one_gpu
def test_refusals(device, case):
    error, call = REFUSED[case]
    for xp in (numpy, rocarray):
        with pytest.raises(error) as caught:
            call(xp, xp.linalg)
        assert caught.type is error


@cpu_and_one_gpu
@like_numpy(name=ONE_OPERAND, raises=TypeError)
def test_float16_is_refused(xp, name):
    return getattr(xp.linalg, name)(xp.eye(2, dtype="float16"))


@cpu_and_one_gpu
def test_bfloat16_has_norms_and_no_factors(device):
    a = rocarray.asarray([[3.0, 0], [0, 4]]).astype(pytest.importorskip("ml_dtypes").bfloat16)
    for name in ONE_OPERAND:
        with pytest.raises(TypeError, match="bfloat16 is unsupported in linalg"):
            getattr(rocarray.linalg, name)(a)
    assert_same(rocarray.linalg.norm(a), a.dtype.type(5))


def test_names_and_signatures():
    assert set(rocarray.linalg.__all__) == set(numpy.linalg.__all__)
    assert rocarray.linalg.LinAlgError is LinAlgError
    for name in set(numpy.linalg.__all__) - {"LinAlgError"}:
        ours, theirs = (inspect.signature(getattr(xp.linalg, name)).parameters.values() for xp in (rocarray, numpy))
        assert [(p.name, p.kind) for p in ours] == [(p.name, p.kind) for p in theirs], name
        assert [p.default for p in ours if p.name != "rtol"] == [p.default for p in theirs if p.name != "rtol"], name


@pytest.mark.parametrize("name", ["eig", "eigh", "qr", "slogdet", "svd"])
def test_results_have_numpys_fields_and_pickle(name):
    ours, theirs = (getattr(xp.linalg, name)(xp.eye(2)) for xp in (rocarray, numpy))
    assert (type(ours).__name__, ours._fields) == (type(theirs).__name__, theirs._fields)
    assert_same(pickle.loads(pickle.dumps(ours)), theirs, order=False)


@cpu_and_one_gpu
def test_single_numbers_are_scalars(device):
    a, la = rocarray.eye(2), rocarray.linalg
    numbers = la.det(a), *la.slogdet(a), la.norm(a), la.norm(a, 1), la.cond(a), la.matrix_rank(a), la.lstsq(a, a)[2]
    assert all(map(rocarray.isscalar, numbers))


def test_numpy_hands_its_calls_over_before_linalg_is_imported():
    script = "import numpy, rocarray; x = numpy.linalg.inv(rocarray.eye(1) * 4); print(type(x).__module__, x)"
    assert run_script(script).stdout.split() == [rocarray.ndarray.__module__, "[[0.25]]"]
