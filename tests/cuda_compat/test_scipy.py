"""`cupyx.scipy`: what it adds to `rocarray.scipy`, and how it is imported."""

import numpy
import pytest
from support import assert_same, cpu_only, run_script
from support.peers import need

import rocarray.cuda_compat as cp
from rocarray.cuda_compat import testing
from rocarray.cuda_compat._names import advice
from rocarray.cuda_compat.cupyx import scipy as cupyx_scipy
from rocarray.cuda_compat.cupyx.scipy import fft, fftpack

CLOSE = {"atol": 1e-12, "order": False, "signed_zeros": False}
SIGNAL = numpy.random.default_rng(0).normal(size=(6, 5))


def test_every_submodule_imports_under_cupys_name():
    run_script("""
        import pytest, rocarray.cuda_compat
        rocarray.cuda_compat.install()
        import cupyx.scipy.fftpack, cupyx.scipy.linalg, cupyx.scipy.ndimage, cupyx.scipy.signal
        from cupyx.scipy.fft import dct
        from cupyx.scipy.sparse.linalg import eigsh
        from cupyx.scipy.spatial.distance import cdist
        from cupyx.scipy.special import erf

        assert (erf, eigsh) == (rocarray.scipy.special.erf, rocarray.scipy.sparse.linalg.eigsh)
        assert cupyx.scipy.fft.get_fft_plan is cupyx.scipy.fftpack.get_fft_plan
        assert rocarray.scipy.special.__name__ == rocarray.scipy.special.__spec__.name == "rocarray.scipy.special"
        for statement in ("import cupyx.scipy.stats", "from cupyx.scipy.special import airy"):
            with pytest.raises(ImportError, match="SciPy"):
                exec(statement)
    """)


def test_advice_is_only_for_what_is_lacking():
    assert [advice(f"cupyx.scipy.{name}") for name in ("special.erf", "fftpack.rfft", "sparse.linalg.cg")] == [None] * 3
    assert all("use SciPy" in advice(f"cupyx.scipy.{name}") for name in ("special.airy", "stats", "linalg.sqrtm"))


@cpu_only
def test_get_array_module(device):
    for ours in (cp.ones(2), cupyx_scipy.sparse.eye(2)):
        assert cupyx_scipy.get_array_module(1, ours) is cupyx_scipy
    assert cupyx_scipy.get_array_module(SIGNAL, need("scipy.sparse").eye(2)) is need("scipy")


def test_a_plan_changes_no_result(device):
    x, expected = cp.asarray(SIGNAL), numpy.fft.fft2(SIGNAL)
    with fftpack.get_fft_plan(x, axes=(0, 1)) as plan:
        assert_same([fft.fft2(x), fft.fft2(x, plan=plan), fftpack.fftn(x, plan=plan)], [expected] * 3, **CLOSE)
    with need("scipy.fft").set_backend(fft):
        assert_same(need("scipy.fft").fft2(x, plan=plan), expected, **CLOSE)
    assert (plan.shape, plan.work_area.mem.size) == ((6, 5), 0)


@cpu_only
def test_bad_plans_are_refused(device):
    for arguments in ({"axes": 2}, {"shape": (2, 2), "axes": 0}, {"value_type": "R2R"}):
        with pytest.raises(ValueError):
            fftpack.get_fft_plan(cp.ones((2, 2)), **arguments)
    with pytest.raises(ValueError, match="must come from get_fft_plan"):
        fft.fft(cp.ones(2), plan="plan")


@cpu_only
@pytest.mark.parametrize("name", [name for name in fftpack.__all__ if name != "get_fft_plan"])
def test_fftpack_is_scipys(device, name):
    for arguments in [(), ((4, 7),)] if name[-1] in "2n" else [(), (None, 0), (1,), (4,), (9, 0)]:
        expected = getattr(need("scipy.fftpack"), name)(SIGNAL, *arguments)
        assert_same(getattr(fftpack, name)(cp.asarray(SIGNAL), *arguments), expected, **CLOSE)


@cpu_only
def test_solve_triangular_takes_a_stack_of_vectors(device):
    a = cp.arange(1.0, 3)[:, None, None] * cp.eye(2)
    assert cupyx_scipy.linalg.solve_triangular(a, cp.full((2, 2), 4.0)).tolist() == [[4, 4], [2, 2]]


def test_fast_lengths_have_no_factor_above_7():
    assert [fft.next_fast_len(n) for n in (11, 13, 121, 343)] == [12, 14, 125, 343]


@cpu_only
def test_comparisons_supply_scipy_and_its_sparse_module(device):
    @testing.numpy_cupy_allclose(scipy_name="scp", sp_name="sp")
    def compared(xp, scp, sp, error):
        return scp.special.erf(xp.ones(3)), sp.eye(2, format="csr") * (1 + error * (xp is numpy))

    compared(error=0)
    with pytest.raises(AssertionError):
        compared(error=1)


@cpu_only
def test_sparse_matrices_and_solvers_take_cupys_spellings(device):
    sparse = cupyx_scipy.sparse
    A, b = sparse.diags([-1.0, 2.5, -1.0], [-1, 0, 1], shape=(50, 50)), cp.arange(50.0)
    assert (A.toarray() == A.H.A).all() and type(A.get()) is need("scipy.sparse").csr_matrix
    for solve in (sparse.linalg.cg, sparse.linalg.gmres):
        errors = [abs(A @ solve(A, b, **options)[0] - b).max() for options in ({"tol": 1e-12}, {"rtol": 1e-12}, {})]
        assert errors[0] == errors[1] < 1e-9 < errors[2]
    assert sparse.linalg.gmres(A, b, None, 1e-12, 3, 6)[1] == sparse.linalg.cg(A, b, None, 1e-12, 6)[1] == 6
