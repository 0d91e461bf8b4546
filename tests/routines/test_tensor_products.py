"""vecdot, matvec, vecmat, tensordot, inner, vdot and kron give NumPy's results."""

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, like_numpy
from support.products import kernels_of, random_view, whole

import rocarray

KINDS = ["int32", "complex128"]
needs_matvec = pytest.mark.skipif(not hasattr(numpy, "matvec"), reason="NumPy 2.2 adds matvec and vecmat")


@like_numpy(dtypes=KINDS, signed_zeros=False, raises=False)
def test_vecdot(xp, dtype):
    a, b = whole(xp, (4, 3, 5), dtype, 1), whole(xp, (3, 5), dtype, 2)
    return xp.vecdot(a, b), xp.vecdot(b[0], b[1]), xp.vecdot(b[0], a), xp.vecdot(a[..., :0], b[:, :0])


@cpu_only
@like_numpy(signed_zeros=False, raises=False)
def test_keywords_of_vecdot(xp):
    a, b = whole(xp, (4, 3, 5), "float64", 1), whole(xp, (3, 5), "float64", 2)
    outs = [xp.zeros((4, 1, 5)), xp.zeros(()), xp.zeros((2, 3), "complex128")]
    assert xp.vecdot(a, b, outs[0], axis=-2, keepdims=True) is outs[0]
    xp.vecdot(b[0], b[1], out=outs[1])
    xp.vecdot(b, b, out=outs[2])
    kept = xp.vecdot(b[0], b[1], keepdims=True)
    kept += 1
    return (
        *outs,
        kept,
        xp.vecdot(a, b, axis=-2),
        xp.vecdot(a, b, keepdims=True),
        xp.vecdot(a, b.T, axes=[2, 0]),
        xp.vecdot(a, b.T, axes=[(2,), (0,), (1,)], keepdims=True),
        xp.vecdot(a.T, a.T),
        xp.vecdot(a, b, dtype="float32", order="F"),
        xp.vecdot([True, False], [True, True]),
    )


@needs_matvec
@like_numpy(dtypes=KINDS, signed_zeros=False, raises=False)
def test_matvec_and_vecmat(xp, dtype):
    a, x, y = whole(xp, (4, 3, 5), dtype, 1), whole(xp, (4, 5), dtype, 2), whole(xp, (2, 1, 3), dtype, 3)
    out = xp.zeros((2, 4, 5), dtype)
    assert xp.vecmat(y, a, out=out) is out
    moved = xp.matvec(a.T, x, axes=[(1, 0), 1, 0])
    return xp.matvec(a, x), xp.matvec(a[0], x), xp.matvec(a, x[0]), xp.vecmat(y[0, 0], a[0]), out, moved


@like_numpy(dtypes=KINDS, signed_zeros=False, raises=False)
def test_tensordot(xp, dtype):
    a, b = whole(xp, (3, 4, 5), dtype, 1), whole(xp, (4, 5, 2), dtype, 2)
    choices = [2, 0, (1, 0), ([2, 1], [1, 0]), ([-1], [-2]), ([], [])]
    matrices = [xp.tensordot(a[0, :, :4], b[:, :4, 0], (first, second)) for first in (0, 1) for second in (0, -1)]
    empty = [xp.tensordot(a[:, :0], b[:0]), xp.tensordot(a[:0], b)]
    return [xp.tensordot(a, b, axes) for axes in choices], empty, matrices


@like_numpy(dtypes=KINDS, signed_zeros=False, raises=False)
def test_inner_and_vdot(xp, dtype):
    a, b = whole(xp, (3, 4, 5), dtype, 1), whole(xp, (2, 6, 5), dtype, 2)
    inners = [xp.inner(a, b), xp.inner(a, b[0]), xp.inner(a[0, 0], b), xp.inner(a[0, 0], b[0, 0]), xp.inner(2, b)]
    return inners, xp.vdot(a, b), xp.vdot(a.T, a[::-1].T), xp.vdot(a[:0], b[:0]), xp.vdot(1j, 2)


@cpu_and_one_gpu
@like_numpy(dtypes=KINDS, signed_zeros=False, raises=False)
def test_kron(xp, dtype):
    shapes = [((2, 3), (4, 2)), ((3,), (2, 2, 2)), ((2, 2), (3,)), ((), (2, 3)), ((0, 2), (2, 2)), ((), ())]
    return [xp.kron(whole(xp, left, dtype, 1), whole(xp, right, dtype, 2)) for left, right in shapes]


@cpu_only
@like_numpy(signed_zeros=False, raises=False)
def test_types_are_promoted_and_lists_accepted(xp):
    a, b = whole(xp, (3, 3), "int8", 1), whole(xp, (3, 3), "float32", 2)
    products = [xp.tensordot, xp.inner, xp.vdot, xp.kron, xp.vecdot]
    return [(product(a, b), product(a > 0, b > 0), product(a, [[1, 2, 3]] * 3)) for product in products], xp.kron(a, 2)


REFUSED = {
    "vecdot extents": lambda xp, a: xp.vecdot(a, a[:, :1]),
    "vecdot scalar": lambda xp, a: xp.vecdot(a, 1.0),
    "vecdot stacks": lambda xp, a: xp.vecdot(a, xp.ones((4, 3))),
    "vecdot axis": lambda xp, a: xp.vecdot(a, a, axis=2),
    "vecdot axis and axes": lambda xp, a: xp.vecdot(a, a, axis=0, axes=[0, 0]),
    "vecdot keepdims": lambda xp, a: xp.vecdot(a, a, keepdims=1),
    "vecdot out": lambda xp, a: xp.vecdot(a, a, out=xp.ones(3)),
    "vecdot casting": lambda xp, a: xp.vecdot(a, a, dtype=int),
    "matmul axis": lambda xp, a: xp.matmul(a, a.T, axis=0),
    "matmul keepdims": lambda xp, a: xp.matmul(a, a.T, keepdims=True),
    "tensordot extents": lambda xp, a: xp.tensordot(a, a, 1),
    "tensordot counts": lambda xp, a: xp.tensordot(a, a, ([0, 1], [0])),
    "tensordot axis": lambda xp, a: xp.tensordot(a, a, (2, 0)),
    "tensordot twice": lambda xp, a: xp.tensordot(a, a, ([0, 0], [0, 0])),
    "inner": lambda xp, a: xp.inner(a, a.T),
    "vdot": lambda xp, a: xp.vdot(a, a[0]),
}


@cpu_only
@like_numpy(case=list(REFUSED), raises=True)
def test_bad_input(xp, case):
    return REFUSED[case](xp, xp.ones((2, 3)))


@pytest.mark.parametrize("axes", [(2, 0), (0, 0), (1, 1), ([1, 2], [0, 1])], ids=str)
def test_tensordot_hands_its_operands_to_blas_as_they_lie(device, axes):
    a = rocarray.ones((32, 32, 32))
    b = a[0] if isinstance(axes[0], int) else a
    names = kernels_of(lambda: rocarray.tensordot(a, b, axes))
    assert names == ["gemm float64"]


@cpu_and_one_gpu
@pytest.mark.parametrize("rounds", [12, pytest.param(80, marks=pytest.mark.exhaustive)])
def test_tensordot_of_random_layouts(device, rounds):
    random = numpy.random.default_rng(11)
    for _ in range(rounds):
        inner, left, right = (random.choice([1, 2, 3, 4], random.integers(3)).tolist() for _ in range(3))
        orders = [random.permutation(len(inner + own)).tolist() for own in (left, right)]
        (host_a, a), (host_b, b) = (
            random_view(random, [(inner + own)[axis] for axis in order], "float64")
            for own, order in zip((left, right), orders, strict=True)
        )
        axes = [[order.index(axis) for axis in range(len(inner))] for order in orders]
        assert_same(rocarray.tensordot(a, b, axes), numpy.tensordot(host_a, host_b, axes), signed_zeros=False)
