"""matmul, @ and dot give NumPy's results for every type, shape and layout."""

import numpy
import pytest
from support import ALL_DTYPES, ALL_LAYOUTS, INEXACT, assert_same, cpu_and_one_gpu, cpu_only, like_numpy
from support.products import random_view, whole

import rocarray

BOTH_ROUTES = ["float64", "int32"]
CORE_SHAPES = [
    ((5, 7), (7, 3)),
    ((5, 7), (7,)),
    ((7,), (7, 3)),
    ((7,), (7,)),
    ((5, 1), (1, 3)),
    ((1, 7), (7, 1)),
]
STACK_SHAPES = [
    ((4, 5, 7), (4, 7, 3)),
    ((4, 5, 7), (7, 3)),
    ((5, 7), (4, 7, 3)),
    ((4, 5, 7), (7,)),
    ((7,), (4, 7, 3)),
    ((4, 1, 7), (7, 3)),
    ((4, 5, 7), (4, 7, 1)),
    ((2, 4, 5, 7), (2, 4, 7, 3)),
    ((2, 1, 5, 7), (1, 4, 7, 3)),
]
EMPTY_SHAPES = [((5, 0), (0, 4)), ((0, 2, 3), (3, 2)), ((0, 3), (3, 2)), ((0,), (0,)), ((2, 3, 0), (0,))]


@like_numpy(dtypes=ALL_DTYPES, signed_zeros=False)
def test_every_type(xp, dtype):
    return whole(xp, (5, 7), dtype, 1) @ whole(xp, (7, 3), dtype, 2)


@like_numpy(dtypes=INEXACT, signed_zeros=False)
def test_every_routine_of_each_precision(xp, dtype):
    shapes = [*CORE_SHAPES[1:4], STACK_SHAPES[0], STACK_SHAPES[6]]
    return [whole(xp, left, dtype, 1) @ whole(xp, right, dtype, 2) for left, right in shapes]


@like_numpy(dtypes=BOTH_ROUTES, signed_zeros=False, raises=False)
def test_vectors_stacks_and_empty_axes(xp, dtype):
    shapes = CORE_SHAPES + STACK_SHAPES + EMPTY_SHAPES
    return [whole(xp, left, dtype, 1) @ whole(xp, right, dtype, 2) for left, right in shapes]


@cpu_and_one_gpu
@like_numpy(dtypes=["float64"], layouts=ALL_LAYOUTS, rtol=1e-13, raises=False)
def test_every_layout(xp, sample):
    return [sample(left, low=0) @ sample(right, low=0) for left, right in CORE_SHAPES + STACK_SHAPES]


@like_numpy(signed_zeros=False)
def test_complex_operands_aligned_only_as_their_parts(xp):
    shifted = whole(xp, (9,), "float64", 1)[1:].view("complex128").reshape(2, 2)
    padded = whole(xp, (2, 5), "float64", 2)[:, :4].view("complex128")
    return shifted @ padded


@cpu_and_one_gpu
@like_numpy(dtypes=["int8", "int64", "uint64"])
def test_integers_are_exact_and_wrap(xp, sample, dtype):
    limits = {"low": numpy.iinfo(dtype).min, "high": numpy.iinfo(dtype).max}
    return sample((9, 300), **limits) @ sample((300, 11), **limits)


@like_numpy
def test_booleans_do_not_count(xp):
    a = xp.asarray(numpy.arange(512).reshape(2, 256) < 256)
    return a @ xp.ones((256, 3), bool)


@like_numpy
def test_float16_accumulates_in_float32(xp):
    a = xp.ones((2, 5000), "float16")  # a sum in float16 stops growing at 2048
    return a @ a.T, a @ a[0], a[0] @ a[0]


def test_bfloat16_is_kept_and_accumulates_in_float32(device):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    a = rocarray.ones((2, 1024), bfloat16)  # a sum in bfloat16 stops growing at 256
    products = [a @ a.T, a @ a[0], rocarray.matmul(a[None], a.T, order="C"), rocarray.vecdot(a, a)]
    products += [rocarray.tensordot(a, a, (1, 1)), rocarray.einsum("ij,kj,kj->ik", a, a, a), rocarray.dot(a, a.T)]
    products.append(rocarray.matmul(a.astype("float64"), a.T, dtype=bfloat16))
    for product in products:
        assert product.dtype == bfloat16 and (product.get() == 1024).all()
    x, y = whole(numpy, (3, 4), "float32", 1), whole(numpy, (4, 5), "float32", 2)
    assert_same((rocarray.asarray(x, bfloat16) @ rocarray.asarray(y, bfloat16)).astype("f"), x @ y, signed_zeros=False)


@like_numpy
def test_float32_keeps_all_its_bits(xp):
    return xp.asarray(numpy.full((64, 64), 1 + 2**-23, "float32")) @ xp.asarray(numpy.eye(64, dtype="float32"))


@pytest.mark.filterwarnings("error")
def test_overflow_and_nan_give_no_warning(device):
    a = rocarray.asarray([[1e308, 1e308], [numpy.inf, -numpy.inf]])
    assert_same(a @ rocarray.ones((2, 2)), numpy.array([[numpy.inf] * 2, [numpy.nan] * 2]))


@cpu_and_one_gpu
@like_numpy(pair=[("int8", "float16"), ("int64", "float32"), ("bool", "complex64"), ("uint8", "int8")], atol=0)
def test_mixed_types(xp, pair):
    return whole(xp, (5, 7), pair[0], 1) @ whole(xp, (7, 3), pair[1], 2) + 0


@cpu_and_one_gpu
@like_numpy(dtypes=BOTH_ROUTES, layouts=["C", "F", "reversed"], signed_zeros=False)
def test_out(xp, sample, dtype):
    outs = [sample((5, 3)), sample((2, 5, 3)), sample((5, 3), "complex128")]
    for out in outs:
        assert xp.matmul(whole(xp, (5, 7), dtype, 1), whole(xp, (7, 3), dtype, 2), out=out) is out
    stack_of_one = whole(xp, (1, 5, 7), dtype, 1)
    return outs, xp.matmul(stack_of_one, whole(xp, (7, 3), dtype, 2), out=sample((5, 3)))


@like_numpy(dtypes=BOTH_ROUTES, signed_zeros=False)
def test_results_may_overlap_operands(xp, dtype):
    a, b, c = (whole(xp, (6, 6), dtype, seed) for seed in range(3))
    alias = a
    a @= a
    assert a is alias
    xp.matmul(b, b[0], out=b[:, 1])
    xp.matmul(c[:3], c, out=c[2:5])
    return a, b, c


@like_numpy(signed_zeros=False)
def test_deferred_work_is_ordered_around_a_product(xp):
    a, out = whole(xp, (4, 4), "float64", 1) + 1, xp.zeros((4, 4)) + 1
    before = out + 1
    xp.matmul(a, a, out=out)
    a += 1
    return before, out, a


@cpu_and_one_gpu
@like_numpy(signed_zeros=False, raises=False)
def test_keywords_and_host_operands(xp):
    a, b = whole(xp, (4, 5, 7), "float64", 1), whole(xp, (7, 3), "float64", 2)
    host_out = numpy.empty((4, 5, 3))
    assert xp.matmul(a, b, out=(host_out,)) is host_out
    return (
        xp.matmul(a, b, dtype="float32"),
        xp.matmul(a, b, dtype="int32", casting="unsafe"),
        xp.matmul(a, b, order="F"),
        xp.matmul(a.T, b, axes=[(1, 0), (0, 1), (2, 0)]),
        xp.matmul([[1.0, 2.0]], xp.ones((2, 2))),
        numpy.ones((2, 7)) @ b,
        xp.asarray(host_out),
    )


REFUSED = {
    "scalar": lambda xp, a: a @ 2.0,
    "0-d": lambda xp, a: xp.ones(()) @ a,
    "inner": lambda xp, a: a @ a,
    "stacks": lambda xp, a: xp.ones((2, 3, 3)) @ xp.ones((4, 3, 3)),
    "out shape": lambda xp, a: xp.matmul(a, a.T, out=xp.ones((3, 3))),
    "out stack": lambda xp, a: xp.matmul(xp.ones((4, 2, 2)), a, out=xp.ones((1, 2, 3))),
    "out rank": lambda xp, a: xp.matmul(a, a.T, out=xp.ones(2)),
    "out type": lambda xp, a: xp.matmul(a, a.T, out=xp.ones((2, 2), int)),
    "out read-only": lambda xp, a: xp.matmul(a, a.T, out=xp.broadcast_to(a[0, :2], (2, 2))),
    "in place": lambda xp, a: a.__imatmul__(a.T),
    "keyword": lambda xp, a: xp.matmul(a, a.T, where=True),
    "order": lambda xp, a: xp.matmul(a, a.T, order="Z"),
    "axes": lambda xp, a: xp.matmul(a, a.T, axes=[(0,), (0, 1), (0, 1)]),
    "dot inner": lambda xp, a: xp.dot(a, a),
    "dot out type": lambda xp, a: xp.dot(a, a.T, out=xp.ones((2, 2), "float32")),
    "dot out layout": lambda xp, a: xp.dot(a, a.T, out=xp.ones((2, 2)).T),
}


@cpu_and_one_gpu
@like_numpy(case=list(REFUSED), raises=True)
def test_bad_input(xp, case):
    return REFUSED[case](xp, xp.ones((2, 3)))


def test_operands_on_two_devices_are_refused(gpu):
    with pytest.raises(ValueError, match=f"(?s)(?=.*cpu)(?=.*{gpu})"):
        rocarray.ones((2, 2)) @ rocarray.ones((2, 2), device="cpu")


@cpu_and_one_gpu
@like_numpy(dtypes=BOTH_ROUTES, signed_zeros=False, raises=False)
def test_dot(xp, dtype):
    results = []
    for left, right in [*CORE_SHAPES, *STACK_SHAPES, *EMPTY_SHAPES, ((), (3, 2)), ((2, 0), (3, 0, 4))]:
        a, b = whole(xp, left, dtype, 1), whole(xp, right, dtype, 2)
        out = xp.empty(xp.dot(a, b).shape, dtype)
        xp.dot(a, b, out=out)
        results += [xp.dot(a, b), out]
    results.append(xp.dot(whole(xp, (3, 2), dtype, 1).T, 2))
    return results, xp.dot(xp.ones(3, "float32"), 2.0), xp.dot([1, 2], [3, 4])


def test_a_stack_longer_than_a_grid_axis(device):
    a, x = numpy.arange(70_000 * 4.0).reshape(-1, 2, 2) % 7, numpy.arange(70_000 * 2.0).reshape(-1, 2, 1) % 5
    assert_same(rocarray.asarray(a) @ rocarray.asarray(x), a @ x)


@cpu_only
@pytest.mark.exhaustive
def test_a_sum_longer_than_blas_can_count(device):
    length = 2**31 + 3
    ones = rocarray.broadcast_to(rocarray.ones(()), (2, length))
    assert (ones @ ones[0]).tolist() == [length, length]


@cpu_and_one_gpu
@pytest.mark.parametrize(
    ("dtype", "rounds"),
    [
        ("float64", 150),
        ("int32", 10),
        *(pytest.param(dtype, 600, marks=pytest.mark.exhaustive) for dtype in ("float16", "complex64", "int32")),
    ],
)
def test_random_shapes_and_layouts(device, dtype, rounds):
    random = numpy.random.default_rng(7)
    for _ in range(rounds):
        m, n, k, *stack = random.choice([1, 2, 3, 5], 3 + random.integers(4)).tolist()
        left, right = ([extent if random.random() < 0.7 else 1 for extent in stack] for _ in range(2))
        left = [k] if random.random() < 0.15 else [*left[random.integers(2) :], m, k]
        right = [k] if random.random() < 0.15 else [*right[random.integers(2) :], k, n]
        (host_a, a), (host_b, b) = random_view(random, left, dtype), random_view(random, right, dtype)
        expected = host_a @ host_b
        assert_same(a @ b, expected, signed_zeros=False)
        host_out, out = random_view(random, expected.shape, dtype)
        numpy.matmul(host_a, host_b, out=host_out)
        rocarray.matmul(a, b, out=out)
        assert_same(out.base, host_out.base, signed_zeros=False)  # nothing around it was written either
