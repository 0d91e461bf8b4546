"""einsum gives NumPy's results, by matrix products where it can and without needless intermediates."""

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, like_numpy
from support.products import kernels_of, random_view, whole

import rocarray
from rocarray import rocm

EXTENTS = {"i": 3, "j": 4, "k": 5, "l": 2, "b": 6, "I": 7}


def operands(xp, subscripts, dtype="float64", extents=EXTENTS):
    terms = subscripts.partition("->")[0].split(",")
    return [whole(xp, [extents[label] for label in term], dtype, seed) for seed, term in enumerate(terms)]


@like_numpy(
    subscripts=["ij,jk", "bij,bjk->bki", "ij,j", "ij,ij->i", "i,j", "ij->j", "iij,jk->ki", "ij,jk,ki->i"],
    signed_zeros=False,
    raises=False,
)
def test_each_kind_of_step(xp, subscripts):
    return xp.einsum(subscripts, *operands(xp, subscripts))


@cpu_only
@like_numpy(signed_zeros=False, raises=False)
def test_more_equations(xp):
    equations = ["ii", "ii->i", "ji", "iI", "ijk->", "i,i", ",ij", ",", "ij,kl->ik", "ijk,jil->kl"]
    equations += ["i,j,ij", "i,i,i->i", "ij,jk,kl,lb", "bi,bj,bk->ijk", "ijil,lk->jk", "ij,ij,k->k"]
    return [xp.einsum(subscripts, *operands(xp, subscripts)) for subscripts in equations]


@cpu_and_one_gpu
@like_numpy(dtypes=["bool", "int8", "float16", "complex64"], signed_zeros=False, raises=False)
def test_the_type_is_kept(xp, dtype):
    wraps = xp.einsum("i->", xp.ones(300, dtype))
    return wraps, [xp.einsum(subscripts, *operands(xp, subscripts, dtype)) for subscripts in ("ij,jk", "ij,jk,k")]


@cpu_and_one_gpu
@like_numpy(raises=False)
def test_float16_is_rounded_once(xp):
    large, small = xp.full(4, 512, "float16"), xp.full(4, 2**-10, "float16")
    return xp.einsum("i,i,i", large, large, small), xp.einsum("i,j->", xp.full(256, 512, "float16"), small)


@cpu_only
@like_numpy(signed_zeros=False, raises=False)
def test_ellipses_broadcasting_and_sublists(xp):
    a, b = whole(xp, (2, 1, 3, 4), "float64", 1), whole(xp, (5, 4, 3), "float64", 2)
    return (
        xp.einsum("...ij,...jk", a, b),
        xp.einsum(" ... i j , ...ji -> ... ", a, b),
        xp.einsum("i...j,j->j...i", a, b[0, :, 0]),
        xp.einsum("ij,jk->ik", a[0, 0, :, :1], b[0]),
        xp.einsum("ij,ij->i", a[0, 0, :1], b[0].T),
        xp.einsum("...j->j", a, optimize=True),
        xp.einsum(a, [..., 0, 30], b, (..., 30, numpy.int8(2))),
        xp.einsum(b, [51, 0, 1], [1, 51]),
        xp.einsum(b"i,i", [1, 2], numpy.array([0.5, 4])),
        xp.einsum("ijk,", b.astype("float32"), 2.0),
        xp.einsum("", b[0, 0, 0]),
    )


@like_numpy(raises=False)
def test_empty_axes(xp):
    nan, empty = xp.full((3, 2), numpy.nan), xp.ones((2, 0))
    return [xp.einsum(subscripts, nan, empty) for subscripts in ("ij,jk", "ij,jk->i", "ij,lk->")]


@like_numpy(raises=False)
def test_one_operand_with_nothing_to_sum_is_a_view(xp):
    a = xp.zeros((3, 3, 2))
    xp.einsum("iij->ji", a)[1] = 5
    return a, xp.einsum("ijk->kij", a), xp.einsum("ij", xp.broadcast_to(a[0], (3, 2))).flags.writeable


@cpu_and_one_gpu
@like_numpy(signed_zeros=False, raises=False)
def test_keywords(xp):
    a, b = operands(xp, "ij,jk")
    square, host = whole(xp, (4, 4), "float64", 3), numpy.zeros(3)
    outs = [xp.zeros((5, 3)).T, xp.zeros((3, 5), "complex128"), xp.zeros((3, 10))[:, ::2]]
    for out in outs:
        assert xp.einsum("ij,jk", a, b, out=out) is out
    assert xp.einsum("ij->i", a, out=host) is host
    xp.einsum("ij,jk->ki", square, square, out=square)
    return (
        *outs,
        square,
        xp.asarray(host),
        xp.einsum("ij->i", a[:1], out=xp.zeros(3)),
        xp.einsum("ij->", a, out=xp.zeros(())),
        xp.einsum("i->", xp.full(4, 100, "int8"), out=xp.zeros((), "int64")),
        xp.einsum("ij,jk", a / 2, b, dtype="int32", casting="unsafe"),
        xp.einsum("ij,jk", a, b, dtype="float32", optimize=True, order="C"),
        [xp.einsum("ji,kj", a.T, b.T, order=order) for order in "CFAK"],
    )


@cpu_only
@like_numpy(
    optimize=[
        True,
        None,
        "greedy",
        "optimal",
        ("greedy", 0),
        ["optimal", 1e6],
        ["einsum_path", (0, 3), (0, 1), (0, 1)],
        ["einsum_path", (1,), (0, 1, 3), (0, 1)],
    ],
    order=False,
    signed_zeros=False,
    raises=False,
)
def test_every_form_of_optimize(xp, optimize):
    arrays = operands(xp, "ij,jk,kl,lb")
    path = xp.einsum_path("ij,jk,kl,lb", *arrays, optimize=optimize)[0]
    return xp.einsum("ij,jk,kl,lb", *arrays, optimize=optimize), path, xp.einsum("ij,jk,kl,lb", *arrays, optimize=path)


@cpu_only
def test_numpy_hands_its_calls_over(device):
    a = rocarray.ones((2, 2))
    assert_same(numpy.einsum("ij,jk", a, a, optimize=True), numpy.full((2, 2), 2.0))
    assert numpy.einsum_path(a, [0, 1], a, [1, 2])[0] == ["einsum_path", (0, 1)]


REFUSED = {
    "nothing": lambda xp, a: xp.einsum(),
    "no operand": lambda xp, a: xp.einsum("i"),
    "too few operands": lambda xp, a: xp.einsum("ij,jk", a),
    "too few subscripts": lambda xp, a: xp.einsum("i", a),
    "too many subscripts": lambda xp, a: xp.einsum("ijk...", a),
    "character": lambda xp, a: xp.einsum("i%", a),
    "dots": lambda xp, a: xp.einsum("i..", a),
    "two ellipses": lambda xp, a: xp.einsum("...i...", a),
    "arrow": lambda xp, a: xp.einsum("ij-i", a),
    "two arrows": lambda xp, a: xp.einsum("ij->i->i", a),
    "unknown output": lambda xp, a: xp.einsum("ij->k", a),
    "repeated output": lambda xp, a: xp.einsum("ij->ii", a),
    "lost ellipsis": lambda xp, a: xp.einsum("...j->j", a),
    "diagonal": lambda xp, a: xp.einsum("ii", a[:1]),
    "extents": lambda xp, a: xp.einsum("ij,jk", a, a),
    "sublist range": lambda xp, a: xp.einsum(a, [0, 52]),
    "sublist entry": lambda xp, a: xp.einsum(a, [0, 1.0]),
    "sublist": lambda xp, a: xp.einsum(a, 0),
    "out shape": lambda xp, a: xp.einsum("ij->i", a, out=xp.ones(1)),
    "out rank": lambda xp, a: xp.einsum("ij->i", a, out=xp.ones((1, 2))),
    "out type": lambda xp, a: xp.einsum("ij->i", a, out=xp.ones(2, "float32")),
    "out read-only": lambda xp, a: xp.einsum("ij->i", a, out=xp.broadcast_to(a[0, 0], (2,))),
    "out": lambda xp, a: xp.einsum("ij->i", a, out=3),
    "dtype": lambda xp, a: xp.einsum("ij->i", a, dtype="float32"),
    "casting": lambda xp, a: xp.einsum("ij->i", a, casting="maybe"),
    "order": lambda xp, a: xp.einsum("ij->i", a, order="W"),
    "keyword": lambda xp, a: xp.einsum("ij->i", a, where=True),
    "optimize": lambda xp, a: xp.einsum("ij->i", a, optimize=3),
}


@cpu_only
@like_numpy(case=list(REFUSED), raises=True)
def test_bad_input(xp, case):
    return REFUSED[case](xp, xp.ones((2, 3)))


@cpu_only
@like_numpy(optimize=["best", ["einsum_path", (0, 1)]], raises=(KeyError, RuntimeError))
def test_a_bad_path(xp, optimize):
    return xp.einsum("ij,jk,kl", *operands(xp, "ij,jk,kl"), optimize=optimize)


@cpu_and_one_gpu
@pytest.mark.parametrize(
    ("subscripts", "calls"),
    [
        ("ji,kj->ki", ["gemm"]),
        ("bji,bjk->bik", ["gemm"]),
        ("ibk,jbk->bij", ["gemm"]),
        ("bij,jk->bik", ["gemm"]),
        ("ij,jk,k", ["gemv", "gemv"]),
    ],
    ids=str,
)
def test_matrix_products_go_to_blas_without_a_copy(device, subscripts, calls):
    arrays = operands(rocarray, subscripts, extents=dict.fromkeys("bijk", 32))
    assert kernels_of(lambda: rocarray.einsum(subscripts, *arrays, order="C")) == [f"{call} float64" for call in calls]


@cpu_and_one_gpu
@pytest.mark.parametrize("optimize", [False, True])
def test_no_outer_product_is_built(device, optimize):
    n = 1 << 20  # whose square no device could hold
    u, table = rocarray.ones(n), rocarray.broadcast_to(rocarray.ones(2), (n, 2))
    assert rocarray.einsum("i,j,i,j", u, u, u, u, optimize=optimize) == n * n
    assert rocarray.einsum("i,j->", u, u, optimize=optimize) == n * n
    assert (rocarray.einsum("ik,jk,j->i", table, table, u, optimize=optimize) == 2 * n).all()


@cpu_only
@pytest.mark.parametrize("subscripts", ["bi,bj,bk->ijk", "bi,bj,ijk->bk"])
def test_a_large_intermediate_is_made_in_pieces(device, subscripts):
    extents = {"b": 2501, "i": 16, "j": 16, "k": 16}
    arrays = operands(rocarray, subscripts, extents=extents)
    rocm.reset_peak_memory_stats()
    before = rocm.memory_stats()["allocated_bytes"]
    result = rocarray.einsum(subscripts, *arrays, optimize=("greedy", 1 << 16))
    assert rocm.memory_stats()["peak_allocated_bytes"] - before < 2501 * 16 * 16 * 8 / 2
    assert_same(result, numpy.einsum(subscripts, *operands(numpy, subscripts, extents=extents)), signed_zeros=False)


@cpu_and_one_gpu
@pytest.mark.parametrize("rounds", [15, pytest.param(120, marks=pytest.mark.exhaustive)])
def test_random_equations_and_layouts(device, rounds):
    random = numpy.random.default_rng(5)
    for _ in range(rounds):
        extents = dict(zip("abcde", random.choice([1, 2, 3, 4], 5).tolist(), strict=True))
        terms = ["".join(random.choice(list(extents), random.integers(5))) for _ in range(random.integers(1, 5))]
        output = "".join(label for label in random.permutation(sorted(set("".join(terms)))) if random.random() < 0.5)
        pairs = []
        for term in terms:
            own = {label: extent if random.random() < 0.9 else 1 for label, extent in extents.items()}
            pairs.append(random_view(random, [own[label] for label in term], "float64"))
        subscripts, (hosts, arrays) = f"{','.join(terms)}->{output}", zip(*pairs, strict=True)
        expected = numpy.einsum(subscripts, *hosts)
        assert_same(rocarray.einsum(subscripts, *arrays), expected, signed_zeros=False, where=subscripts)
        host_out, out = random_view(random, expected.shape, "float64")
        host_out[...] = expected
        rocarray.einsum(subscripts, *arrays, out=out, optimize=True)
        assert_same(out.base, host_out.base, signed_zeros=False, where=subscripts)
