"""Products in every type and size, what they keep between calls, and what they never do: leave the device, or wait."""

import threading

import numpy
import pytest
import standin
from support import assert_same, cpu_and_one_gpu, cpu_only, one_gpu, run_script
from support.peers import need
from support.sparse import KINDS, check, sample, small_numbers
from support.transfers import bytes_to_the_host

import rocarray
from rocarray.scipy import sparse
from rocarray.scipy.sparse import _products

LONG = 4000  # entries, which rocSPARSE shares between two blocks


def uneven(sp, dtype="d"):
    """One row is far longer than the rest, so that rocSPARSE is asked for an analysis."""
    rows = numpy.concatenate([numpy.arange(200), numpy.full(LONG, 200)])
    columns = numpy.concatenate([numpy.arange(200), numpy.arange(LONG)])
    starts = numpy.searchsorted(rows, numpy.arange(202)).astype("i")
    data = small_numbers(numpy.random.default_rng(0), rows.shape, dtype)
    return sp.csr_array((data, columns.astype("i"), starts), shape=(201, LONG))


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", ["f", "d", "F", "D", "b", pytest.param("?", marks=pytest.mark.exhaustive)])
def test_each_type(device, dtype):
    def action(xp, sp):
        A, S = uneven(sp, dtype), sample(sp, "csr_array", (9, 9), dtype)
        x = xp.asarray(small_numbers(numpy.random.default_rng(1), (LONG, 3), dtype))
        return A @ x[:, 0], A @ x, S @ x[:9, 0], S @ S

    assert not check(action)


@cpu_and_one_gpu
@pytest.mark.parametrize("junk", [numpy.nan, 1e300])
def test_a_long_row_ignores_what_the_results_memory_held(device, junk):
    A, x = uneven(sparse), rocarray.arange(float(LONG))
    expected = uneven(need("scipy.sparse")) @ x.get()
    A @ x
    freed = [rocarray.asarray(numpy.full(201, junk)) for _ in range(4)]
    del freed
    assert_same(A @ x, expected, signed_zeros=False)


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", "dF")
@pytest.mark.parametrize("width", [2, 40])
def test_a_nan_reaches_only_the_rows_that_have_an_entry_for_it(device, dtype, width):
    x = small_numbers(numpy.random.default_rng(0), (9, width), dtype)
    x[0, :2], x[4, -1] = [numpy.inf if dtype == "d" else numpy.nan, numpy.nan], numpy.nan
    assert not check(lambda xp, sp: sample(sp, "csr_array", (9, 9), dtype) @ xp.asarray(x))


@cpu_only
def test_a_dense_operand_of_float16_is_widened(device):
    def action(xp, sp):
        A, x = sample(sp, "csr_array", (3, 3), "b"), xp.arange(3, dtype="e")
        return A @ x, A + x

    assert not check(action)


@pytest.mark.exhaustive
@cpu_and_one_gpu
@pytest.mark.parametrize("seed", range(12))
def test_random_matrices(device, seed):
    rng = numpy.random.default_rng(seed)
    (m, k, n), (left, right) = rng.choice([1, 2, 17, 70, 150], 3).tolist(), rng.choice(KINDS, 2).tolist()
    density, types = rng.choice([0.01, 0.1, 0.6]), rng.choice(["d", "d", "l", "D"], 2)

    def action(xp, sp):
        A, C = (sample(sp, left, (m, k), types[0], seed + i, seed % 2, density) for i in (0, 50))
        B = sample(sp, right, (k, n), types[1], seed + 99, seed % 3 == 0, density)
        return A @ B, A @ B.toarray(), A.toarray() @ B, A + C, A.multiply(C), A.tocsc()[::-2, 1:], A.sum(0)

    assert not check(action, counts=False)


@cpu_and_one_gpu
def test_duplicates_are_added_in_the_type_of_the_product(device):
    A = sparse.coo_array((numpy.array([100, 100], "b"), ([0, 0], [0, 0])))
    assert (A @ rocarray.ones(1)).item() == 200 and (A @ rocarray.ones(1, "b")).item() == -56


@cpu_and_one_gpu
def test_a_large_product_without_a_library_is_made_in_parts(device, monkeypatch):
    monkeypatch.setattr(_products, "_MOST_EXPANDED", 20)
    assert not check(lambda xp, sp: sample(sp, "csr_array", (9, 9), "b") @ sample(sp, "csr_array", (9, 8), "b", 1))


@cpu_and_one_gpu
@pytest.mark.parametrize("kind", ["csr_array", "csc_array", "coo_array"])
def test_new_values_reach_the_next_product_and_the_next_replay(device, kind):
    A, x = sample(sparse, kind, (6, 6), messy=kind == "coo_array"), rocarray.arange(6.0)
    first = (A @ x).get()
    A.data *= 2
    assert_same(A @ x, 2 * first, signed_zeros=False)
    graph = rocarray.rocm.Graph()
    with graph.capture():
        y = A @ x
    A.data[:] /= 4
    graph.replay()
    assert_same(y, first / 2, signed_zeros=False)
    A.data = -A.data
    assert_same(A @ x, -first / 2, signed_zeros=False)


@one_gpu
def test_streams_threads_and_graphs_do_not_share_an_analysis(device):
    A, x = uneven(sparse), rocarray.arange(float(LONG))
    expected, results = uneven(need("scipy.sparse")) @ x.get(), [A @ x]

    def work():
        with rocarray.rocm.device(device), rocarray.rocm.Stream():
            results.extend([A @ x, A @ x])

    threads = [threading.Thread(target=work) for _ in range(2)]
    for action in ("start", "join"):
        for thread in threads:
            getattr(thread, action)()
    graph = rocarray.rocm.Graph()
    with graph.capture():
        results.append(A @ x)
    A = uneven(sparse)
    results.append(A @ x)  # this frees the first one's analyses
    graph.replay()
    assert len(results) == 7
    for result in results:
        assert_same(result, expected, signed_zeros=False)


@one_gpu
def test_a_repeated_product_is_one_call_and_no_wait(device):
    A, x = sample(sparse, "csr_array", (6, 6)), rocarray.arange(6.0)
    A @ x, A.T @ x
    with rocarray.rocm.profiler.profile() as profile:
        A @ x, A.T @ x
    assert not profile.transfers and {row.name for row in profile.kernels} == {"sparse @ vector"}


@one_gpu
def test_only_counts_and_flags_cross_to_the_host(device):
    A, B = (sample(sparse, kind, (40, 40), messy=True) for kind in ("coo_array", "csc_array"))
    for action in (lambda: A @ B, lambda: A + B, lambda: B[::2, 3:], A.toarray, lambda: sparse.kron(A, A.tocsr()[:1])):
        assert bytes_to_the_host(action) < 400 < A.data.nbytes / 10


@one_gpu
def test_another_device_is_named(gpu):
    A = sparse.eye_array(3)
    with rocarray.rocm.device("cpu"):
        assert {(A @ [1.0, 2, 3]).device, A[1:].device, sparse.vstack([A, [[1.0, 0, 0]]]).device} == {gpu}
        for other in (rocarray.ones(3), sparse.eye_array(3)):
            with pytest.raises(ValueError, match=f"on {gpu} cannot be used with .* on cpu"):
                A @ other


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["cpu", "rocm:0"])
def test_scipy_is_not_needed(name):
    script = """
import sys
sys.modules["scipy"] = None
from rocarray.scipy import sparse
A = sparse.eye_array(3) * 2
print(*sparse.linalg.cg(A @ A, [4.0, 8, 12])[0])
"""
    assert run_script(script, device=name, env=standin.environment()).stdout.split() == ["1.0", "2.0", "3.0"]
