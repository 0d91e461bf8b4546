"""How linalg uses a device: its routines, streams, memory and limits, and what it does when a library cannot serve."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
import standin
from numpy.linalg import LinAlgError
from support import assert_same, cpu_and_one_gpu, one_gpu, run_script

import rocarray
from rocarray import linalg, rocm
from rocarray._core.vendor.providers import SOLVERS
from rocarray.linalg import _dispatch

CLOSE = {"atol": 1e-12, "signed_zeros": False}
LAPACK = {"getrf", "getrs", "potrf", "geqrf", "orgqr", "syevd", "gesvd"}
CALLS = {
    "solve": (lambda la, a: la.solve(a, a), ["getrf", "getrs"]),
    "inv": (lambda la, a: la.inv(a), ["getrf", "getrs"]),
    "slogdet": (lambda la, a: la.slogdet(a), ["getrf"]),
    "cholesky": (lambda la, a: la.cholesky(a), ["potrf"]),
    "qr": (lambda la, a: la.qr(a), ["geqrf"]),
    "eigvalsh": (lambda la, a: la.eigvalsh(a), ["syevd"]),
    "pinv": (lambda la, a: la.pinv(a), ["gesvd"]),
}


def definite(*shape, seed=0):
    a = numpy.random.default_rng(seed).uniform(-1, 1, shape)
    return a @ a.mT + numpy.eye(shape[-1])


def profiled(call, *arguments):
    """The result, how often each routine of LAPACK ran, and the largest transfer."""
    rocm.synchronize()
    with rocm.profiler.profile() as profile:
        result = call(*arguments)
        rocm.synchronize()
    counts = {row.name.split()[0].replace("gesvdj", "gesvd"): row.calls for row in profile.kernels}
    counts = {routine: calls for routine, calls in counts.items() if routine in LAPACK}
    return result, counts, max((row.nbytes // row.calls for row in profile.transfers), default=0)


@one_gpu
@pytest.mark.parametrize("name", CALLS)
def test_a_stack_takes_one_call_and_stays_on_the_device(device, name):
    call, routines = CALLS[name]
    host = definite(9, 3, 3)
    result, counts, transferred = profiled(call, linalg, rocarray.asarray(host))
    assert counts == dict.fromkeys(routines, 1) and transferred <= 8
    assert_same(result, call(numpy.linalg, host), **CLOSE)


@one_gpu
@pytest.mark.parametrize("limit", [("MAX_STACK", 4), ("MAX_ELEMENTS", 40)], ids=str)
@pytest.mark.parametrize("name", CALLS)
def test_a_long_stack_goes_in_pieces(device, monkeypatch, name, limit):
    monkeypatch.setattr(_dispatch, *limit)
    call, routines = CALLS[name]
    host = definite(9, 3, 3)
    result, counts, _ = profiled(call, linalg, rocarray.asarray(host))
    assert counts == dict.fromkeys(routines, 3)
    assert_same(result, call(numpy.linalg, host), **CLOSE)


@one_gpu
def test_a_stack_longer_than_a_grid(device):
    host = numpy.arange(1.0, 66001.0).reshape(-1, 1, 1)
    assert_same(linalg.cholesky(host), numpy.sqrt(host), ulp=4)
    host = definite(2100, 2, 2)
    assert_same(linalg.eigvalsh(host), numpy.linalg.eigvalsh(host), **CLOSE)


@one_gpu
@pytest.mark.parametrize("call", [linalg.cholesky, linalg.inv, linalg.det, linalg.qr])
def test_a_matrix_past_32_bits_is_refused(device, call):
    with pytest.raises(ValueError, match=r"46341 by 46341 matrix is too large .* 32 bits"):
        call(rocarray.broadcast_to(rocarray.ones((), "f"), (46341, 46341)))


@one_gpu
def test_eig_is_a_reported_transfer_where_the_library_lacks_it(device):
    a = rocarray.asarray(definite(4, 4))
    (values, _), _, transferred = profiled(linalg.eig, a)
    assert values.device is device
    assert transferred <= 8 if SOLVERS[device].has_geev else transferred >= values.nbytes


@cpu_and_one_gpu
@pytest.mark.parametrize("value", [numpy.nan, numpy.inf])
def test_values_that_are_not_finite_reach_no_iteration(device, value):
    a = definite(2, 5, 5)
    a[1, 3, 0] = value
    for call in (linalg.eig, linalg.eigvals, linalg.eigh, linalg.eigvalsh, lambda a: linalg.lstsq(a[1], a[0])):
        with pytest.raises(LinAlgError):
            call(a)
    for call in (lambda a: linalg.svd(a).U, linalg.svdvals, linalg.pinv, lambda a: linalg.norm(a, 2, (1, 2))):
        if numpy.isnan(value):
            with pytest.raises(LinAlgError, match="SVD did not converge"):
                call(a)
        else:
            first, second = call(a).get()
            assert numpy.isfinite(first).all() and numpy.isnan(second).all()


@cpu_and_one_gpu
@pytest.mark.filterwarnings("ignore:invalid value")  # NumPy's
def test_a_nan_stays_in_its_own_matrix(device):
    a = definite(2, 5, 5)
    a[1, 0, 0] = numpy.nan
    for call in (lambda la: la.det(a), lambda la: la.qr(a).R):
        result = call(linalg)
        assert rocarray.isnan(result[1]).any()
        assert_same(result[0], call(numpy.linalg)[0], rtol=1e-13, **CLOSE)


@cpu_and_one_gpu
@pytest.mark.parametrize("column", [0, 2])
def test_a_nan_below_the_diagonal_reaches_r(device, column):
    a = definite(2, 5, 5)[..., :4]
    a[1, 4, column] = numpy.nan
    r, raw = linalg.qr(a, "r").get(), linalg.qr(a, "raw")[0].get().mT[:, :4]
    for result in (r, numpy.triu(raw)):
        assert numpy.isnan(result[1, column:, column:][numpy.triu_indices(4 - column)]).all()
        assert numpy.isfinite(result[0]).all() and numpy.isfinite(result[1, :, :column]).all()


@cpu_and_one_gpu
@pytest.mark.parametrize("p", [None, 1, "nuc"])
def test_the_condition_of_matrices_that_have_none(device, p):
    a = numpy.array([numpy.diag([2, corner]) for corner in (numpy.nan, numpy.inf, 0, 2)])
    assert_same(linalg.cond(a, p), numpy.array([numpy.nan, numpy.inf, numpy.inf, 4 if p == "nuc" else 1]), **CLOSE)


@cpu_and_one_gpu
def test_solvers_follow_the_current_stream(device):
    host = definite(4, 4)
    streams, value, expected = [rocm.Stream(), rocm.Stream()], rocarray.asarray(host), host
    for turn in range(6):
        with streams[turn % 2]:
            value = linalg.qr(value + 1, "r")  # which waits for nothing
        expected = numpy.linalg.qr(expected + 1, "r")
    assert_same(value, expected, **CLOSE)


def test_threads_on_their_own_streams(device):
    def work(seed):
        host = definite(6, 6, seed=seed)
        with rocm.device(device), rocm.Stream():
            together.wait(60)
            for _ in range(5):
                assert_same(linalg.inv(host), numpy.linalg.inv(host), **CLOSE)

    for _ in range(2):  # the second set of threads inherits the first one's handles
        together = threading.Barrier(3)
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(work, range(3)))


@one_gpu
def test_the_result_is_on_the_operands_device(gpu):
    a = rocarray.asarray(definite(3, 3))
    with rocm.device("cpu"):
        results = *linalg.qr(a), *linalg.lstsq(a, [1, 2, 3]), *linalg.eig(a), linalg.cond(a, 1), linalg.pinv(a, [0.1])
        assert {result.device for result in results} == {gpu}
        with pytest.raises(ValueError, match="cpu"):
            linalg.solve(a, rocarray.ones(3))


def test_a_graph_cannot_hold_a_factorization(device):
    a = rocarray.eye(2)
    with pytest.raises(RuntimeError, match="factoring a matrix"), rocm.Graph().capture():
        linalg.det(a)


def on_standin(script, *arguments, **variables):
    return run_script(script, *arguments, device="rocm:0", env=standin.environment(**variables))


def test_no_convergence_is_an_error():
    script = """
        import rocarray
        for call in (rocarray.linalg.eigh, rocarray.linalg.svd):
            try:
                call(rocarray.ones((3, 2, 2)))
            except rocarray.linalg.LinAlgError as error:
                print(error)
    """
    output = on_standin(script, STANDIN_NO_CONVERGENCE="1").stdout
    assert output == "Eigenvalues did not converge\nSVD did not converge\n"


def test_strict_transfers_forbid_eig_on_the_host():
    script = """
        import rocarray
        try:
            rocarray.linalg.eig(rocarray.eye(2))
        except TypeError as error:
            print(error)
    """
    assert "ROCARRAY_STRICT_TRANSFERS forbids" in on_standin(script, ROCARRAY_STRICT_TRANSFERS="1").stdout


def test_a_gpu_without_kernels_warns_once_and_carries_on(installation):
    (installation / "lib/rocblas/library/TensileLibrary_lazy_gfx942.dat").unlink()
    script = """
        import warnings, rocarray
        warnings.simplefilter("always")
        a = rocarray.asarray([[4.0, 2.0], [2.0, 2.0]])
        print(rocarray.linalg.cholesky(a).tolist(), rocarray.linalg.solve(a, [6, 4]).tolist(), a.device)
    """
    result = on_standin(script, ROCM_PATH=installation)
    assert result.stdout == "[[2.0, 0.0], [1.0, 1.0]] [1.0, 1.0] rocm:0\n"
    assert result.stderr.count("to the host") == result.stderr.count("has no kernels for gfx942") == 1


def test_a_missing_library_names_its_package(installation):
    (installation / "lib/librocsolver.so.0").unlink()
    script = """
        import pathlib, sys, rocarray
        from rocarray._core.drivers import discovery
        discovery.SYSTEM_ROOT, a = pathlib.Path(sys.argv[1]), rocarray.ones((2, 2))
        try:
            rocarray.linalg.det(a)
        except rocarray.rocm.DeviceError as error:
            print(error)
        print(rocarray.linalg.norm(a @ a))
    """
    variables = {"ROCM_PATH": installation, "LD_LIBRARY_PATH": None, "HIP_PATH": None, "CONDA_PREFIX": None}
    output = on_standin(script, installation, **variables).stdout
    assert "rocSOLVER is not installed" in output and "librocsolver-dev" in output and output.endswith("4.0\n")


def test_a_refused_call_is_an_error_with_its_status():
    script = """
        import rocarray
        from rocarray.linalg._dispatch import run
        try:
            run("orgqr", rocarray.ones((1, 3, 2)), rocarray.ones((1, 2)))  # a wide matrix
        except rocarray.rocm.DeviceError as error:
            print(error)
        print(rocarray.linalg.det(rocarray.eye(2)))
    """
    output = on_standin(script).stdout
    assert output == "rocSOLVER failed in rocsolver_dorgqr on rocm:0: rocblas_status_invalid_size\n1.0\n"
