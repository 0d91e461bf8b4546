"""Expressions give SciPy's class, type, values and count of entries, or raise what SciPy raises."""

import copy
import pickle
import re

import numpy
import pytest
from support import cpu_and_one_gpu
from support.sparse import KINDS, check, sample, small_numbers

import rocarray
from rocarray.scipy import sparse

# A and B are 5 by 7, C is 7 by 4 and S is 5 by 5. D, x and y are dense, and V is a sparse vector of 7.
CONVERSIONS = """
A; A.toarray(); A.todense(); A.toarray(order='F'); A.tocsr(); A.tocsc(); A.tocoo(); A.T; A.T.tocsr(); A.T.tocoo()
A.T.T; A.transpose((1, 0), copy=True); A.copy(); A.astype('d'); A.asformat('csc'); A.reshape(7, 5); A.reshape(-1, 1)
A.reshape((35, 1), order='F'); A.shape; A.nnz; A.size; A.ndim; A.format; repr(A); sp.find(A.tocsr())
kind(D); kind(D * (D > 0)); kind(D.T, dtype='d'); kind(x[None]); kind([[1, 0], [0, 2]]); kind((3, 4)); kind((0, 3))
kind((3, 4), dtype='i'); kind(B); kind(B, dtype='d', copy=True); kind(([1., 2., 3.], ([0, 2, 0], [1, 1, 1])))
kind(([1., 2.], ([0, 2], [1, 1])), shape=(4, 4)); kind(([], ([], [])), shape=(2, 2)); kind(A.tocsc())
copy.copy(A); copy.deepcopy(A); pickle.loads(pickle.dumps(A)); list(A.tocsr()); bool(A.tocsr()[:1, :1].tocoo() != 0)
sp.issparse(A); sp.issparse(D); sp.isspmatrix(A); sp.isspmatrix_csr(A); isinstance(A, sp.sparray)
V; V.toarray(); V.tocsr(); V.T; V.reshape(7, 1); V.tocsr().tocoo(); V.nonzero(); V.sum(); V.sum(0); V.max()
"""
ARITHMETIC = """
A + B; A - B; A - A; A + D; D + A; A - D; D - A; A + x; A + 0; 0 - A; sum([A, B, A]); -A; abs(A); A * 2; 2.5 * A
numpy.float64(2) * A; A * xp.asarray(2.0); A / 2; A / D; A / B; A.multiply(B); A.multiply(D); A.multiply(x)
A.multiply(y[:, None]); A.multiply(B.tocsr()[[1]]); A.tocsr()[[1]].multiply(D)
A.multiply(B.tocsr()[:, [1]]).toarray(); A.tocsr()[[1]].multiply(B.tocsr()[:, [2]]).toarray()
A.power(2); S ** 2; S ** 3; S ** 1; A.maximum(B); A.minimum(B); A.maximum(1)
A.minimum(1); A.maximum(D); A.conj(); A.real; A.imag; A.sign(); abs(A).sqrt(); A.multiply(0.3).floor(); round(A * 0.3)
A != B; A == B; A < B; A >= B; A > 0; A <= 1; A != 0; A == 2; A == 0; A > D; D < A; A == C; A != C
(A != numpy.nan).tocsr(); V + V; V * 2; V * V; V * x; V != 0
"""
PRODUCTS = """
A @ x; A @ x[:, None]; A @ D.T; A @ D.T.copy(); A @ x[::-1]; A @ D.T[:, :0]; A.T @ y; y @ A; D.T @ A; A.dot(x); A.dot(2)
A @ x.tolist(); numpy.ones(5) @ A; A @ numpy.ones(7); A @ C; A @ B.T; A.T @ A; S @ S @ A; (A * 0) @ C; kind((5, 7)) @ x
kind((5, 7)) @ C; kind((5, 0)) @ x[:0]; kind((0, 7)) @ x; A * x; S * S; y[None] * S; A @ V; V @ C; V @ x; V @ V; V @ D.T
"""
REDUCTIONS = """
A.sum(); A.sum(0); A.sum(1); A.sum(axis=-1); A.sum(axis=(0, 1)); A.sum(0, dtype='D'); A.mean(); A.mean(0); A.mean(1)
A.max(); A.min(); A.max(0); A.min(1); abs(A).min(1, explicit=True); A.nanmax(1); A.count_nonzero()
A.count_nonzero(0).astype(int)
A.diagonal(); A.diagonal(3); A.diagonal(-2); A.diagonal(9); A.trace(); kind((3, 4)).sum(0)
sp.coo_array(A).sum(out=xp.zeros((), 'D'))
kind((3, 4)).sum(); kind((3, 4)).max(); kind((3, 4)).max(0)
"""
INDEXING = """
A[1, 2]; A[-1, -1]; A[2]; A[:, 3]; A[1:4]; A[:, 2:6]; A[1:, :-2]; A[::-1]; A[::2, ::-3]; A[3:1]; A[:, 4:2]; A[...]
A[1, 2:]; A[1:, 2]; A[[3, 0, 3]]; A[:, [6, -7, 2, 2]]; A[1:3, [1, 0]]; A[[1, 0], 2:5]; A[[0, 1, 4], [2, 2, -1]]
A[[[0], [3]], [1, 5, 2]]; A[xp.ix_(xp.arange(2), xp.arange(3))]; A[1, [0, 3]]; A[[0, 3], 1]; A[y > 0]; A[:, x > 0]
A[D > 0]; A[A > 0]; A[xp.asarray([4, 1])]; A[numpy.int8(1), 1]; A[[[0, 1], [2, 3]], [[1, 2], [3, 4]]]; A[[]]; A[1, None]
V[2]; V[1:5]; V[[0, 3]]; V.tocsr()[::2]
"""
BUILDING = """
sp.eye(4); sp.eye(3, 5, 1); sp.eye(5, 3, -3, 'i', 'csc'); sp.eye_array(3, format='coo'); sp.identity(3); sp.eye(0)
sp.diags([1, -2, 1], [-1, 0, 1], (4, 4)); sp.diags(x); sp.diags(x, 2); sp.diags([x, x[1:]], [0, -1], format='csc')
sp.diags([x * (x > 0), 2], [1, 0], shape=(5, 9)); sp.diags_array([[1, 2]], offsets=[0], dtype=None)
sp.spdiags(D[:3], [-1, 0, 2], 6, 6); sp.spdiags(D[:2], [1, -9]); sp.spdiags(x, 0, (9, 9)); sp.kron(A, C, 'csr')
sp.kron(sp.eye(2), S, 'coo'); sp.kron(D, A, 'csc'); sp.kron(A, kind((2, 2))); sp.kronsum(S, S.T); sp.hstack([A, S])
sp.vstack([A, B]); sp.vstack([A, A]); sp.hstack((A, A), 'csc', 'd'); sp.vstack([A, D]); sp.vstack([V, V])
sp.bmat([[A, None], [B, S]]); sp.block_array([[S, A]], format='csr'); sp.block_diag([A, S, [[2.]]]); sp.tril(A)
sp.triu(A, 1, 'csr'); sp.tril(D, -1)
"""
REFUSED = """
A + 1; 1 - A; A + C; A - D.T; A + None; A.multiply(C); A.multiply(y); A @ A; A @ y; A @ 2; x @ A; A @ D[None]; 2 / A
A.power(0); A.power(x); A < C; len(A); bool(A); hash(A); A.sum(2); A.sum(1.5); A.sum(()); A.max(out=x); A.reshape(3, 3)
kind((0, 3)).max(); A.asformat('abc'); A.transpose((1, 1)); A.toarray(out=x); A.setdiag(1, 7); A.tocsr()[5]
A.tocsr()[0, -8]; A.tocsr()[[0, 5]]; A.tocsc()[0, 0, 0]; A.tocsr()[x > 0]; A.tocsr()[[0, 1], [0, 1, 2]]; A.tocsr()[1.5]
A.transpose(0); A.sum(out=xp.zeros((1, 1, 1))); A.sum(0, out=y)
A.tocsr()[..., ...]; kind((-1, 2)); kind((2, 2), dtype='e'); kind(([1], ([0], [2])), shape=(2, 2))
kind(([1], ([-1], [0])), shape=(2, 2)); kind(([1, 2], ([0], [0]))); kind(([], ([], []))); kind([['a']])
sp.csr_matrix(([1], [0], [0, 1, 1]), shape=(1, 1)); sp.csr_array(([1], [0], [1, 1])); sp.csc_array(x); sp.csr_array(2)
sp.hstack([A, C]); sp.vstack([A, C]); sp.bmat([A, B]); sp.kronsum(A, S); sp.diags([x, x], 0); sp.diags([x], [0, 1])
sp.diags([x, y], [0, 1]); sp.diags([x, x], [0, 0]); sp.diags([1], [9], (3, 3)); sp.random(2, 2, 1.5); sp.eye(2, k=3)
"""
CHANGES = """
A[1, 2] = 9; A[1] = x; A[:, 2] = 0; A[1:3, ::2] = D[:2, :4]; A[[0, 4], [1, 2]] = x[:2]; A[A > 1] = 1
(A := A.tocsr())[[0, 0, 4], [1, 1, 2]] = x[:3]
A[:2] = B.tocsr()[3:]; A[:, 0] = y[:, None]; A[5, 0] = 1; A[0] = y; A.setdiag(3); A.setdiag(x, 1); A.setdiag(y[:2], -1)
A *= 2; A /= 2; A += B; A -= D; A.sum_duplicates(); A.eliminate_zeros(); A.resize(3, 9)
A.data[:] = 1; A.data = A.data * 2
"""


def cases(*tables):
    return [text.strip() for table in tables for line in table.split("\n") for text in line.split(";") if text]


def names(text, xp, sp, kind, other, dtype, seed, messy):
    """The scope of an expression. Only the matrices that it uses are built."""
    rng, used = numpy.random.default_rng(seed), set(re.findall(r"\w+", text))
    shapes = {"A": (kind, (5, 7)), "B": (other, (5, 7)), "C": (other, (7, 4)), "S": (kind, (5, 5))}
    seeds = {name: seed * 4 + i for i, name in enumerate(shapes) if name in used}
    made = {name: sample(sp, *shapes[name], dtype, seeds[name], messy) for name in seeds}
    made |= {
        name: xp.asarray(small_numbers(rng, shape, dtype)) for name, shape in dict(D=(5, 7), x=(7,), y=(5,)).items()
    }
    if "V" in used:
        made["V"] = sp.coo_array((small_numbers(rng, (3,), dtype), (numpy.array([0, 3, 4], "i"),)), shape=(7,))
    return made | {"xp": xp, "sp": sp, "kind": getattr(sp, kind), "numpy": numpy, "copy": copy, "pickle": pickle}


def agree(text, kind, dtype="d", seed=0, messy=False):
    """Return whether both libraries refuse it."""
    other = KINDS[(KINDS.index(kind) + seed + 1) % len(KINDS)]

    def action(xp, sp):
        scope = names(text, xp, sp, kind, other, dtype, seed, messy)
        if text not in cases(CHANGES):
            return eval(text, scope)
        exec(text, scope)
        return scope["A"]

    # Whether a result keeps duplicates, and whether an assignment stores its zeros, is SciPy's own affair.
    counts = not (messy or "] = " in text)
    rounds = any(word in text for word in ("mean", "/", "sqrt", "power", "abs", "sign", "0.3"))
    tolerance = {"f": 2e-6, "d": 4e-15} if rounds else 0
    return check(action, counts, f"{text} of {kind} and {other}, {dtype}, seed {seed}", rtol=tolerance, atol=tolerance)


ALL = cases(CONVERSIONS, ARITHMETIC, PRODUCTS, REDUCTIONS, INDEXING, BUILDING, CHANGES)
IN_OTHER_TYPES = [
    (dtype, text)
    for dtype, texts in {"F": ALL, "?": ALL, "b": cases(ARITHMETIC, PRODUCTS, REDUCTIONS)}.items()  # bytes move alike
    for text in texts
    if text not in ("A / B", "sp.kron(A, kind((2, 2)))")
]


@cpu_and_one_gpu
@pytest.mark.gpus_later
@pytest.mark.parametrize("text", ALL)
def test_like_scipy(device, text):
    kinds = KINDS if device.kind == "cpu" else ["csr_array", "csc_matrix"]
    refusals = [agree(text, kind) for kind in kinds]
    assert not all(refusals) or text in ("A[5, 0] = 1", "A[0] = y")


@cpu_and_one_gpu
@pytest.mark.gpus_later
@pytest.mark.parametrize("text", ALL)
def test_duplicates_and_disorder_are_ordinary(device, text):
    for kind in ["csr_matrix", "csc_array", "coo_array"] if device.kind == "cpu" else ["coo_array"]:
        agree(text, kind, seed=1, messy=True)


@pytest.mark.devices(gpus=0)
@pytest.mark.parametrize("text", cases(REFUSED))
def test_refused_as_in_scipy(device, text):
    assert all(agree(text, kind) for kind in KINDS)


@pytest.mark.exhaustive
@pytest.mark.devices(gpus=0)
@pytest.mark.parametrize(("dtype", "text"), IN_OTHER_TYPES)
def test_other_types(device, text, dtype):
    for seed, kind in enumerate(["csr_array", "csc_matrix", "coo_array"], 2):
        agree(text, kind, dtype, seed, messy=seed == 4 and dtype == "F")


def test_complex_results_follow_numpy_where_scipy_does_not():
    A, nothing = sparse.csr_array([[1 + 1j, 0]]), sparse.csr_array((1, 2))
    assert rocarray.isinf(A / nothing).tolist() == [[True, False]]
    assert sparse.kron(A, nothing).dtype == complex


@cpu_and_one_gpu
def test_a_dense_result_is_in_scipys_memory_order(device):
    A = sample(sparse, "csc_array", (5, 7))
    assert (
        A.toarray().flags.f_contiguous and A.T.toarray().flags.c_contiguous and A.tocoo().toarray().flags.c_contiguous
    )
    assert (A @ rocarray.ones((7, 3))).flags.c_contiguous


@pytest.mark.parametrize("text", ["A == B", "A < 1", "A.maximum(1)", "A[0, :] = 1"])
def test_what_is_slow_warns(text):
    with pytest.warns(sparse.SparseEfficiencyWarning):
        exec(text, names(text, rocarray, sparse, "csr_array", "csr_array", "d", 0, False))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("text", ["A.copy()", "A * 1", "abs(A)", "A + 0", "A.astype('f')", "A.multiply(D)", "A != 0"])
def test_a_result_shares_nothing_with_its_operand(kind, text):
    scope = names(text, rocarray, sparse, kind, kind, "d", 0, False)
    before, result = scope["A"].toarray(), eval(text, scope)
    for array in (result.data, *(result.coords if result.format == "coo" else (result.indices, result.indptr))):
        array[...] = 0
    assert (scope["A"].toarray() == before).all()
