"""Malformed indices never reach a kernel, however they got into the arrays. Pickles keep their format."""

import pickle
from pathlib import Path

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu
from support.peers import need
from support.sparse import KINDS, sample

import rocarray
from rocarray.scipy import sparse

pytestmark = cpu_and_one_gpu

USES = [
    lambda A: A @ rocarray.ones(3),
    lambda A: A.T @ rocarray.ones((3, 2)),
    lambda A: A @ A,
    lambda A: sparse.eye_array(3) + A,
    lambda A: A.toarray(),
    lambda A: A.tocsc(),
    lambda A: A.sum(0),
    lambda A: A[1:],
    lambda A: sparse.vstack([A, A]),
]


def small(kind="csr_array"):
    return getattr(sparse, kind)(numpy.array([[1.0, 0, 2], [0, 0, 0], [0, 3, 4]]))


@pytest.mark.parametrize(
    ("indices", "indptr", "message"),
    [
        ([0, 3, 1], [0, 1, 2, 3], "< 3, but has the index 3"),
        ([0, -1, 1], [0, 1, 2, 3], "has the index -1"),
        ([0, 2**32 + 1, 1], [0, 1, 2, 3], "has the index 4294967297"),
        (numpy.array([0, 2**64 - 1, 1], "L"), [0, 1, 2, 3], "must be >= 0"),
        ([0, 0.5, 1], [0, 1, 2, 3], "whole numbers"),
        ([0, 1, 1], [1, 1, 2, 3], "begins at 1"),
        ([0, 1, 1], [0, 1, 2, 2**40], "only 3 indices"),
        ([0, 1, 1], [0, 2**40, 2, 3], "goes down"),
        ([0, 1, 1], [0, -(2**63), 2, 3], "goes down"),
        ([0, 1, 1], [0, 1, 2, -1], "goes down"),
        ([0, 1, 1], [0, 1, 3], "should have 4"),
        ([0, 1, 1], [], "should have 4"),
        ([[0, 1, 1]], [0, 1, 2, 3], "1-D"),
        ([0, 1], [0, 1, 2, 2], "there are 2 indices"),
    ],
)
def test_the_constructor_names_the_fault(device, indices, indptr, message):
    with pytest.raises(ValueError, match=message):
        sparse.csr_matrix((numpy.ones(3), indices, indptr), shape=(3, 3))


def through_a_transpose(A):
    A.T.indices[0] = 99


def by_a_graph(A):
    graph = rocarray.rocm.Graph()
    with graph.capture():
        A.indices[...] += 99
    graph.replay()


CORRUPTIONS = {
    "element": lambda A: A.indices.__setitem__(1, 3),
    "in place": lambda A: A.indptr.__imul__(1000),
    "view": lambda A: A.indices.view("B").fill(127),
    "scatter": lambda A: A.indices.put([0], [-5]),
    "upload": lambda A: A.indices.__setitem__(..., numpy.array([0, 1, 2, 9], "i")),
    "assigned": lambda A: setattr(A, "indices", [0, 1, 2, 7]),
    "shorter": lambda A: setattr(A, "indptr", A.indptr[:-1]),
    "floats": lambda A: setattr(A, "indices", A.indices * 1.0),
    "data": lambda A: setattr(A, "data", A.data[:2]),
    "transpose": through_a_transpose,
    "graph": by_a_graph,
}


@pytest.mark.parametrize("corrupt", CORRUPTIONS.values(), ids=CORRUPTIONS)
def test_a_later_change_is_noticed(device, corrupt):
    A = small()
    for use in USES:
        use(A)
    corrupt(A)
    for use in USES:
        with pytest.raises(ValueError, match=r"indices|index pointer"):
            use(A)


def test_what_a_capture_makes_is_not_trusted_before_a_replay(device):
    A, x = small(), rocarray.array([1.0, 10, 100])
    A @ x
    graph = rocarray.rocm.Graph()
    with graph.capture():
        y, doubled = A.T @ x, A * 2
    assert (A.T @ x).tolist() == [1, 300, 402]
    assert not doubled._pattern.describes(doubled.indptr, doubled.indices)
    graph.replay()
    assert y.tolist() == [1, 300, 402] and (doubled @ x).tolist() == [402, 0, 860]


def test_a_change_by_another_library_is_noticed():
    A = small()
    outside = numpy.from_dlpack(A.indices)
    A @ rocarray.ones(3)
    outside[0] = 50
    with pytest.raises(ValueError, match="index 50"):
        A @ rocarray.ones(3)


@pytest.mark.parametrize("name", ["row", "col"])
def test_changed_coordinates_are_noticed(device, name):
    for A in (small("coo_array"), small("coo_array").T):
        A @ rocarray.ones(3)
        getattr(A, name)[0] = 3
        with pytest.raises(ValueError, match=f"{name} must be >= 0 and < 3"):
            A @ rocarray.ones(3)


def test_a_sound_change_takes_effect_and_flags_cannot_be_forged(device):
    A, x = small(), rocarray.array([1.0, 10, 100])
    assert (A @ x).tolist() == [201, 0, 430]
    A.indices[:] = rocarray.array([2, 1, 0, 0])
    A.has_sorted_indices = A.has_canonical_format = True
    assert not (A.has_sorted_indices or A.has_canonical_format)
    assert (A @ x).tolist() == [120, 0, 7]
    A.indptr[-1] = 3
    assert (A.nnz, (A @ x).tolist(), A.sum().item()) == (3, [120, 0, 3], 6)
    A.prune()
    assert A.data.size == A.indices.size == 3


def test_arrays_keep_wide_indices_and_matrices_narrow_them(device):
    arrays = (rocarray.ones(2), rocarray.array([1, 0]), rocarray.array([0, 1, 2]))
    wide, narrow = sparse.csr_array(arrays), sparse.csr_matrix(arrays)
    assert wide.indices is arrays[1] and narrow.indices.dtype == narrow.indptr.dtype == numpy.int32
    assert (wide @ wide + narrow).toarray().tolist() == [[1, 1], [1, 1]]


def test_shapes_whose_size_is_past_int64(device):
    far = 2**40
    A = sparse.coo_array(([1.0, 2.0, 4.0], ([5, 0, 5], [2**62, far, 2**62])), shape=(6, 2**62 + 1)).tocsr()
    assert (A.indices.tolist(), A.data.tolist(), A[5, 2**62].item()) == ([far, 2**62], [2, 5], 5)
    assert (sparse.eye_array(6) @ (A + A))[:, far:].indices.tolist() == [0, 2**62 - far]


@pytest.mark.parametrize("kind", [*KINDS, "lil_matrix", "dia_array"])
def test_scipys_own_go_in_and_come_back(device, kind):
    host = getattr(need("scipy.sparse"), kind)(sample(need("scipy.sparse"), "coo_array", (4, 6), messy=True))
    ours = sparse.csr_array(host)
    assert ours.device == device and type(ours.get()) is need("scipy.sparse").csr_array
    assert_same(ours.get().toarray(), host.toarray(), order=False)
    assert (ours - host).nnz == 0


def test_stored_pickles_open(device):
    matrices = pickle.loads((Path(__file__).parent / "matrices_v1.pickle").read_bytes())
    assert [type(matrix).__name__ for matrix in matrices] == [*KINDS, "coo_array"]
    assert all(matrix.toarray().tolist() == [[1, 0, 2], [0, 0, 3]] for matrix in matrices[:-1])
    assert matrices[-1].toarray().tolist() == [0, 5, 0] and matrices[-1].nnz == 2


def test_a_pickle_is_checked_as_it_opens():
    rebuild, (version, kind, _, *arrays), _ = small().__reduce__()
    with pytest.raises(ValueError, match="must be >= 0 and < 2"):
        rebuild(version, kind, (3, 2), *arrays)
    with pytest.raises(pickle.UnpicklingError, match="upgrade"):
        rebuild(version + 1)


def test_what_is_lacking_says_so():
    with pytest.raises(AttributeError, match=r"scipy\.sparse\.lil_matrix"):
        _ = sparse.lil_matrix
    with pytest.raises(AttributeError, match="no 'tolil': SciPy's do"):
        small().tolil()
    with pytest.raises(NotImplementedError, match="no DIA format"):
        sparse.eye(2, format="dia")


@pytest.mark.devices(gpus=0)
@pytest.mark.parametrize("density", [0, 0.1, 0.9, 1])
def test_random_matrices_have_distinct_places_and_follow_their_seed(device, density):
    A, same, other = (sparse.random(20, 30, density, "csr", rng=seed) for seed in (1, 1, 2))
    assert A.nnz == A.count_nonzero() == round(600 * density) and type(A) is sparse.csr_matrix
    assert (same != A).nnz == 0 and (other != A).nnz >= A.nnz
    assert sparse.random_array((9,), density=density, data_sampler=lambda size: numpy.ones(size)).sum() == round(
        9 * density
    )
