"""rocarray.scipy.linalg against SciPy."""

import inspect

import mpmath
import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, like_numpy, one_gpu, run_script
from support.peers import need

import rocarray
from rocarray._core.vendor.providers import SOLVERS
from rocarray.scipy import linalg

pytestmark = cpu_and_one_gpu

CLOSE = {"atol": {"f": 2e-5, "d": 1e-12}, "rtol": {"f": 2e-5, "d": 1e-12}, "order": False, "signed_zeros": False}
TYPES = pytest.mark.parametrize("char", ["D", pytest.param("f", marks=pytest.mark.exhaustive)])


def values(shape, char="D"):
    parts = numpy.random.default_rng(shape).uniform(-1, 1, (2, *shape))
    return (parts[0] + 1j * parts[1] if char in "FD" else parts[0]).astype(char)


def well_conditioned(stack, n, char):
    """Its rows are out of order, so that the pivots are not trivial."""
    return numpy.roll(values((*stack, n, n), char) + n * numpy.eye(n, dtype=char), 2, -2)


def each(function, *stacks):
    """SciPy's results for each matrix in turn, stacked."""
    results = [function(*matrices) for matrices in zip(*stacks, strict=True)]
    return tuple(map(numpy.stack, zip(*results, strict=True))) if type(results[0]) is tuple else numpy.stack(results)


@TYPES
@like_numpy(**CLOSE)
def test_lu(xp, sp, char):
    matrices = [xp.asarray(values(shape, char)) for shape in [(5, 5), (6, 3), (3, 6), (2, 4, 4), (2, 4, 3)]]
    return [sp.linalg.lu(a, **form) for a in matrices for form in ({}, {"permute_l": True}, {"p_indices": True})]


@TYPES
@like_numpy(**CLOSE)
def test_lu_factor_and_solve(xp, sp, char):
    factors = sp.linalg.lu_factor(xp.asarray(well_conditioned((), 6, char)))
    sides = [xp.asarray(values(shape, char)) for shape in [(6,), (6, 3), (6, 0)]]
    return [sp.linalg.lu_solve(factors, b, trans) for b in sides for trans in range(3)], factors


@TYPES
@like_numpy(lower=[False, True], **CLOSE)
def test_cholesky_reads_one_triangle(xp, sp, char, lower):
    root = well_conditioned((), 5, char)
    unread = numpy.triu(values((5, 5), char), 1)
    a, b = xp.asarray(root @ root.conj().T + (unread if lower else unread.T)), xp.asarray(values((5, 2), char))
    return sp.linalg.cholesky(a, lower), sp.linalg.cho_solve(sp.linalg.cho_factor(a, lower), b)


@TYPES
@like_numpy(lower=[False, True], unit=[False, True], **CLOSE)
def test_solve_triangular(xp, sp, char, lower, unit):
    a = values((5, 5), char) + 3 * numpy.eye(5, dtype=char)
    given = [(xp.asarray(a), xp.asarray(values((5, 3), char))), (xp.asarray(a, order="F"), xp.ones(5, char))]
    return [sp.linalg.solve_triangular(*pair, trans, lower, unit) for pair in given for trans in (0, "T", 2)]


@pytest.mark.parametrize("char", "fdF")
def test_each_type_solves_one_triangle_and_a_stack(device, char):
    a, b = numpy.triu(values((2, 4, 4), char)) + 3 * numpy.eye(4, dtype=char), values((2, 4, 3), char)
    for left, right in ((a, b), (a[0], b[0])):
        assert_same(linalg.solve_triangular(left, right), numpy.linalg.solve(left, right), **CLOSE)


def test_stacks_broadcast(device):
    theirs = need("scipy.linalg")
    a, b = well_conditioned((3,), 4, "D"), values((3, 4, 2))
    positive = a @ a.conj().mT
    assert_same(linalg.lu_factor(a), each(theirs.lu_factor, a), **CLOSE)
    for left, right in ((a, b), (a[0], b), (a, b[0])):
        assert_same(linalg.lu_solve(linalg.lu_factor(left), right), numpy.linalg.solve(left, right), **CLOSE)
    assert_same(linalg.cho_solve(linalg.cho_factor(positive), b), numpy.linalg.solve(positive, b), **CLOSE)
    assert_same(linalg.solve_triangular(positive, b), each(theirs.solve_triangular, positive, b), **CLOSE)


def test_operands_are_left_alone(device):
    a, b = rocarray.asarray(well_conditioned((), 5, "D"), order="F"), rocarray.asarray(values((5,)))
    linalg.lu_solve(linalg.lu_factor(a, overwrite_a=True), b, overwrite_b=True)
    linalg.solve_triangular(a, b)
    assert_same([a, b], [well_conditioned((), 5, "D"), values((5,))], order=False)


@cpu_only
@like_numpy("bl", **CLOSE)
def test_integers(xp, sp, dtype):
    a = xp.array([[4, 1], [1, 3]], dtype)
    return sp.linalg.lu_factor(a), sp.linalg.cholesky(a), sp.linalg.solve_triangular(a, a)


@like_numpy(**CLOSE)
def test_empty_matrices(xp, sp):
    a, b, linalg = xp.zeros((0, 0), "D"), xp.zeros(0, "D"), sp.linalg
    factors = linalg.lu_factor(a)
    return factors, linalg.lu_solve(factors, b), linalg.cholesky(a), linalg.solve_triangular(a, b), linalg.expm(a)


def test_a_singular_matrix_is_factored_with_a_warning(device):
    with pytest.warns(linalg.LinAlgWarning, match="pivot 1 is 0"):
        factors, _ = linalg.lu_factor(numpy.ones((2, 2), "D"))
    assert factors.tolist() == [[1, 1], [1, 0]]


@pytest.mark.parametrize("pivots", [[0, 2], [-1, 1], [0], [0.0, 1.0]])
def test_pivots_that_are_no_rows_are_refused(device, pivots):
    with pytest.raises(ValueError, match="lu_solve: the pivots must be"):
        linalg.lu_solve((numpy.eye(2, dtype="D"), pivots), numpy.ones(2))


@pytest.mark.parametrize(
    "call",
    [
        lambda linalg, a: linalg.lu(a[0]),
        lambda linalg, a: linalg.lu(a * numpy.nan),
        lambda linalg, a: linalg.lu_factor(a * numpy.nan),
        lambda linalg, a: linalg.lu_solve((a, numpy.arange(3)), a[:2]),
        lambda linalg, a: linalg.lu_solve((a, numpy.arange(3)), a * numpy.nan),
        lambda linalg, a: linalg.cholesky(a[:2]),
        lambda linalg, a: linalg.cholesky(-a),
        lambda linalg, a: linalg.cho_factor(a * numpy.nan),
        lambda linalg, a: linalg.cho_solve((a, True), a[:2]),
        lambda linalg, a: linalg.solve_triangular(a[:2], a[:2]),
        lambda linalg, a: linalg.solve_triangular(a * 0, a),
        lambda linalg, a: linalg.solve_triangular(a, a * numpy.nan),
        lambda linalg, a: linalg.expm(a[:2]),
        lambda linalg, a: linalg.expm(a[0]),
    ],
)
def test_bad_input_raises_what_scipy_raises(device, call):
    with pytest.raises(ValueError) as theirs:
        call(need("scipy.linalg"), numpy.eye(3, dtype="D"))
    with pytest.raises(theirs.type):
        call(linalg, numpy.eye(3, dtype="D"))


@pytest.mark.parametrize("char", ["d", pytest.param("F", marks=pytest.mark.exhaustive)])
def test_expm_of_a_stack_of_every_size(device, char):
    a = values((5, 6, 6), char) * numpy.array([0, 1e-6, 1, 5, 15], char)[:, None, None]
    expected = need("scipy.linalg").expm(a.astype("D"))
    result = linalg.expm(a).get()
    errors = abs(result - expected).max((1, 2)) / abs(expected).max((1, 2))
    assert result.dtype == char and (errors < 200 * numpy.finfo(char).eps).all(), errors


def test_expm_does_not_square_more_than_it_must(device):
    hard = [[[1, 1e8], [1e-8, -1]], [[-1e10, 0], [0, 1]], [[-1e4, 1e4], [0, -1]], [[0, 1e6], [0, 0]]]
    with mpmath.workdps(60):
        expected = numpy.array([mpmath.expm(mpmath.matrix(a)).tolist() for a in hard], float)
    assert_same(linalg.expm(hard), expected, rtol=1e-14, signed_zeros=False)


def test_expm_keeps_a_nan_to_its_own_matrix(device):
    result = linalg.expm([[[0, numpy.nan], [1, 0]], [[0, 0], [0, 0]]]).get()
    assert numpy.isnan(result[0]).all() and result[1].tolist() == [[1, 0], [0, 1]]


@like_numpy(order=False)
def test_block_diag_and_toeplitz(xp, sp):
    c, blocks = xp.asarray(values((4,))), ([[1, 2], [3, 4]], 5.5, [6, 7], xp.zeros((0, 2)))
    stacked = sp.linalg.toeplitz(xp.asarray(values((2, 3))), xp.asarray(values((2, 4))))
    square, wide, single = sp.linalg.toeplitz(c), sp.linalg.toeplitz(c[:2], c[::-1]), sp.linalg.toeplitz(c[0])
    return sp.linalg.block_diag(*blocks), sp.linalg.block_diag(), square, wide, single, stacked


@one_gpu
def test_a_gpu_without_a_solver_uses_the_host(device, monkeypatch):
    monkeypatch.setitem(SOLVERS, device, None)
    a, b = well_conditioned((), 6, "D"), values((6,))
    assert_same(linalg.lu_solve(linalg.lu_factor(a), b), numpy.linalg.solve(a, b), **CLOSE)


def test_only_the_cpu_needs_scipy(device):
    script = """
        import sys
        sys.modules["scipy"] = None
        import pytest, rocarray
        from rocarray.scipy import fft, linalg, special

        a = rocarray.eye(2, dtype="D") * 4
        assert special.erf(rocarray.zeros(3)).tolist() == [0, 0, 0] and fft.dct(rocarray.ones(2))[0] == 4
        assert linalg.cholesky(a)[0, 0] == 2
        with pytest.raises(AttributeError, match="For scipy.special.airy"):
            special.airy
        if a.device.kind == "cpu":
            with pytest.raises(ImportError, match="pip install scipy"):
                linalg.lu_factor(a)
        else:
            assert linalg.lu_solve(linalg.lu_factor(a), a)[0, 0] == linalg.solve_triangular(a, a)[0, 0] == 1
    """
    run_script(script, device=str(device))


@cpu_only
@pytest.mark.parametrize("name", [name for name in linalg.__all__ if name.islower()])
def test_parameters_are_scipys(device, name):
    def parameters(module):
        return [(each.name, each.default) for each in inspect.signature(getattr(module, name)).parameters.values()]

    assert parameters(linalg) == parameters(need("scipy.linalg"))
