"""The solvers stop at SciPy's iterate, without waiting for the device at each. Operators combine as SciPy's do."""

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, one_gpu
from support.peers import need
from support.sparse import check, poisson, sample

import rocarray
from rocarray.scipy import sparse
from rocarray.scipy.sparse import linalg

pytestmark = cpu_and_one_gpu
SIDE = 9
later = pytest.mark.exhaustive


def problem(xp, sp, dtype="d", hermitian=True):
    rng = numpy.random.default_rng(0)
    order = SIDE * SIDE
    A = poisson(sp, SIDE) + sp.diags_array(rng.random(order))
    skew = sp.diags_array([-0.3, 0.3], offsets=[-1, 1], shape=A.shape)
    A = A + skew * (1j if dtype == "D" else 0) + skew * (not hermitian)
    return A.astype(dtype), xp.asarray(rng.normal(size=order).astype(dtype))


def solver(sp, name):
    return getattr(linalg if sp is sparse else need("scipy.sparse.linalg"), name)


@pytest.mark.parametrize("name", ["cg", "bicgstab", "gmres"])
@pytest.mark.parametrize("dtype", ["d", pytest.param("D", marks=later)])
@pytest.mark.parametrize(
    "options",
    [
        "",
        "rtol=1e-7, M=sp.diags_array(1 / A.diagonal()), x0=b",
        "maxiter=11, rtol=1e-13",
        *(pytest.param(text, marks=later) for text in ("maxiter=1", "rtol=0, atol=1e-3", "x0='Mb', rtol=1e-6")),
    ],
)
def test_the_iterate_and_the_status_are_scipys(device, name, dtype, options):
    # Neighbouring iterates differ by about the solver's tolerance, which is far more than is allowed here.
    def action(xp, sp):
        A, b = problem(xp, sp, dtype, hermitian=name == "cg")
        restart = {"restart": 6} if name == "gmres" and options else {}
        return solver(sp, name)(A, b, **restart, **eval(f"dict({options})", {"sp": sp, "A": A, "b": b}))

    assert not check(action, atol=1e-10)


@cpu_only
@pytest.mark.parametrize(
    ("name", "options"),
    [("cg", {}), ("bicgstab", {}), *(("gmres", {"callback_type": kind}) for kind in ("x", "pr_norm", "legacy"))],
)
@pytest.mark.parametrize("maxiter", [None, 4])
def test_callbacks_see_what_scipys_see(device, name, options, maxiter):
    def action(xp, sp):
        seen = []
        _, status = solver(sp, name)(
            *problem(xp, sp), callback=lambda x: seen.append(x * 1), maxiter=maxiter, **options
        )
        return [*seen, status]

    assert not check(action, atol=1e-11)


@cpu_only
@pytest.mark.parametrize("name", ["cg", "bicgstab", "gmres", "lsqr"])
@pytest.mark.parametrize(
    "arguments",
    [
        "sp.eye_array(3), xp.zeros(3)",
        "sp.eye_array(3), xp.ones((3, 1))",
        "sp.eye_array(3, dtype='i') * 2, [2, 4, 6]",
        "xp.eye(3, dtype='f'), xp.ones(3, 'f')",
        "sp.eye_array(3), xp.ones(3), x0=xp.ones(3)",
        "sp.csr_array([[0., 1], [1, 0]]), xp.array([1., 0])",
        "sp.eye_array(3), xp.ones(4)",
        "sp.eye_array(3, 4), xp.ones(3)",
        "sp.eye_array(3), xp.ones(3), x0=xp.ones(2)",
        "sp.eye_array(3), xp.ones(3), M=sp.eye_array(2)",
        "'matrix', xp.ones(3)",
    ],
)
def test_edges_and_refusals(device, name, arguments):
    def action(xp, sp):
        x, status, *_ = eval(f"solve({arguments})", {"xp": xp, "sp": sp, "solve": solver(sp, name)})
        return x if name == "lsqr" else (x, status)

    check(action, atol=1e-6)


@one_gpu
@pytest.mark.parametrize("name", ["cg", "bicgstab", "lsqr"])
def test_most_iterations_do_not_wait(device, name):
    A, b = poisson(sparse, 12), rocarray.arange(144.0)
    options = {"iter_lim": 100, "atol": 0, "btol": 0} if name == "lsqr" else {"maxiter": 100, "rtol": 1e-300}
    products = []

    def multiply(x):
        products.append(x.shape)
        return A @ x

    counted = linalg.LinearOperator(A.shape, multiply, multiply, dtype="d")
    with rocarray.rocm.profiler.profile() as profile:
        getattr(linalg, name)(counted, b, **options)
    waits = sum(row.calls for row in profile.transfers if row.name == "device to host")
    assert 0 < waits < len(products) / 2


@pytest.mark.parametrize("shape", [(30, 12), pytest.param((12, 30), marks=later)])
@pytest.mark.parametrize("options", [{}, {"damp": 0.5, "calc_var": True}, {"iter_lim": 3}, {"conlim": 3}])
def test_lsqr_returns_all_that_scipy_does(device, shape, options):
    def action(xp, sp):
        A = sample(sp, "csr_array", shape) + 9 * sp.eye_array(*shape)
        return solver(sp, "lsqr")(A, xp.cos(xp.arange(float(shape[0]))), **{"atol": 1e-3, "btol": 1e-3, **options})

    assert not check(action, rtol=1e-8, atol=1e-10)


def assert_eigenpairs(A, values, vectors, M=None):
    A, values, vectors = A.toarray().get(), values.get(), vectors.get()
    weighted = vectors if M is None else M.toarray().get() @ vectors
    assert abs(A @ vectors - weighted * values).max() < 1e-11
    assert abs(vectors.conj().T @ weighted - numpy.eye(len(values))).max() < 1e-12


@pytest.mark.parametrize("which", ["LM", *(pytest.param(end, marks=later) for end in ("SM", "LA", "SA", "BE"))])
def test_eigsh_finds_scipys_values_in_scipys_order(device, which):
    def action(xp, sp):
        A = problem(xp, sp)[0] - 4 * sp.eye_array(SIDE * SIDE)
        # From its random start, with its default basis, ARPACK sometimes misses an interior eigenvalue.
        options = {"which": which} if sp is sparse else {"which": which, "v0": problem(xp, sp)[1], "ncv": 70}
        values, vectors = solver(sp, "eigsh")(A, 3, **options)
        if sp is sparse:
            assert_eigenpairs(A, values, vectors)
        return values, device.kind != "cpu" or solver(sp, "eigsh")(A, 3, return_eigenvectors=False, **options)

    assert not check(action, atol=1e-12)


@cpu_only
@pytest.mark.parametrize(("dtype", "sigma", "with_mass"), [("D", None, False), ("d", 0.0, False), ("d", 2.1, True)])
def test_eigsh_of_complex_shifted_and_generalized_problems(device, dtype, sigma, with_mass):
    A, b = problem(rocarray, sparse, dtype)
    M = sparse.diags_array(1 + abs(b)) if with_mass else None
    values, vectors = linalg.eigsh(A, 3, M, sigma)
    every = need("scipy.linalg").eigvalsh(A.toarray().get(), None if M is None else M.toarray().get())
    expected = every[-3:] if sigma is None else numpy.sort(every[numpy.argsort(abs(every - sigma))[:3]])
    assert_same(values, expected, atol=1e-12)
    assert_eigenpairs(A, values, vectors, M)


@cpu_only
@pytest.mark.parametrize("diagonal", [[1.0] * 30, [0.0] * 28 + [5, 7], [1.0, 2.0, 3.0, 4.0], [0.0] * 8])
def test_eigsh_goes_on_when_the_space_closes(device, diagonal):
    A = sparse.diags_array(diagonal)
    values, vectors = linalg.eigsh(A, 3)
    assert_same(values, numpy.array(diagonal[-3:]), atol=1e-13, signed_zeros=False)
    assert_eigenpairs(A, values, vectors)


@cpu_only
def test_eigsh_is_as_accurate_in_any_units(device):
    A = poisson(sparse, SIDE)
    values = linalg.eigsh(A * 1e-30, 2, return_eigenvectors=False)
    assert_same(values, numpy.linalg.eigvalsh(A.toarray().get())[-2:] * 1e-30, rtol=1e-13)


@cpu_only
def test_eigsh_says_why_it_fails(device):
    A = poisson(sparse, SIDE)
    with pytest.raises(linalg.ArpackNoConvergence, match="0 of 6") as caught:
        linalg.eigsh(A, maxiter=1)
    assert caught.value.eigenvectors.shape == (81, 0)
    with pytest.raises(linalg.ArpackError, match="not finite"):
        linalg.eigsh(A * numpy.nan)
    for options in ({"k": 0}, {"k": 81}, {"which": "XX"}, {"ncv": 3}, {"OPinv": 1}, {"Minv": 1}, {"maxiter": 0}):
        assert check(lambda xp, sp, options=options: solver(sp, "eigsh")(poisson(sp, SIDE), **options))


OPERATORS = """
P @ x; P.matvec(x[:, None]); P.rmatvec(y); P @ X; P.H @ y; P.T @ y; y @ P; X.T @ P.T; P.H.H @ x; (P + F) @ x
(P - F).H @ y; F(x); -F @ x; G.rmatvec(y); norm(A, 3, 0)
(2j * F).H @ y; (F / 2) @ X; (F.H @ P) @ X; ((F.T * P) ** 2).H @ x; (P.H @ P) ** 0 @ x; F.rmatmat(y[:, None])
str((2j * F).dtype); F.T.shape; G @ X; G @ x; str(G.dtype); P @ y; P @ 2; P + P.T; P @ P; P ** 2; P / x
norm(A); norm(A, 1); norm(A, -numpy.inf); norm(A, 2); norm(A, axis=0); norm(A, numpy.inf, 1)
norm(A, 0, 1).astype(int); norm(A, 3); norm(x); norm(A, axis=2)
"""


@cpu_only
@pytest.mark.parametrize("text", [text.strip() for text in OPERATORS.strip().replace("\n", ";").split(";")])
def test_operators_and_norms(device, text):
    def action(xp, sp):
        A, operator = sample(sp, "csr_array", (4, 6), "D"), solver(sp, "LinearOperator")
        scope = {"A": A, "x": xp.arange(6.0), "y": xp.arange(4.0) * 1j, "X": xp.ones((6, 2)), "numpy": numpy}
        scope |= {"P": solver(sp, "aslinearoperator")(A), "norm": solver(sp, "norm")}
        scope |= {"F": operator(A.shape, A.dot, A.conj().T.dot), "G": operator(A.shape, matvec=lambda v: v[:4] * 2)}
        return eval(text, scope)

    check(action, rtol=1e-13)
