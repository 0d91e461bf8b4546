"""Derivatives agree with finite differences over shapes, axes and keywords, and with PyTorch's at kinks and ties."""

import math
import random

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only
from support.gradients import assert_differentiates, assert_gradients_like_torch, leaf
from support.peers import need

import rocarray
from rocarray import nn

pytestmark = pytest.mark.filterwarnings("ignore")


def sample(*shape, seed=0):
    return numpy.random.default_rng([seed, *shape]).uniform(-1, 1, shape)


def cases(text):
    return pytest.mark.parametrize(
        "text", [case for line in text.strip().splitlines() for case in line.strip().split("; ")]
    )


def check(text, xp=rocarray):
    """In `text`, a is (2, 3, 4), m is (3, 4), s is (3, 3), v is (4,), n is 0-d, and k is a mask for m."""
    shapes = {"a": (2, 3, 4), "m": (3, 4), "s": (3, 3), "v": (4,), "n": ()}
    used = [name for name in shapes if name in compile(text, "", "eval").co_names]
    others = {"xp": xp, "k": rocarray.asarray(sample(3, 4, seed=1) > 0), "inf": math.inf, "nan": math.nan}
    arrays = [sample(*shapes[name]) for name in used]
    assert_differentiates(lambda *tensors: eval(text, others | dict(zip(used, tensors, strict=True))), *arrays)


@cpu_and_one_gpu
@cases("""
    xp.tanh(a @ m.T + n) * 2; (a - v).var(1); m.max(1); m[[0, 2, 0]]; xp.concatenate([m, m * v]).cumsum(0)
    xp.sort(m); xp.einsum('abc,bc->a', a, m); xp.pad(m, 1, 'reflect'); xp.linalg.solve(s, m); xp.median(a)
""")
def test_each_kind_of_derivative_on_every_device(device, text):
    check(text)


@cpu_only
@cases("""
    a + v; v - a[:, :1]; n * m; 2 / m; m ** 3; m ** 2; m ** 0; m ** 1; 2 ** m; abs(m) ** v; abs(m) ** 0.5; -m; +m
    m % v; divmod(m, 0.3); m + [1, 2, 3, 4]; xp.add(m, v, dtype=float); xp.multiply(m, v, where=k) * k
    xp.where(k, m, v); xp.where(k, m, 0); xp.where(k, 1.0, n); xp.where([1, 0, 1, 0], m, [1, 2, 3, 4])
    m.clip(-0.5, 0.5); m.clip(0); m.clip(None, v); xp.clip(m, v, 0.5); xp.clip(xp.ones(4) / 3, v, n + 2)
    xp.maximum(m, 0); xp.fmod(m, v); xp.copysign(m, v); xp.modf(5 * m); xp.multiply.outer(m, v); xp.arctan2(m, v)
""")
def test_elementwise_operations_broadcast_and_take_keywords(device, text):
    check(text)


@cpu_only
@pytest.mark.parametrize("name", ["expit", "log_expit", "logit", "erf", "erfc", "ndtr"])
def test_special_functions(device, name):
    check(f"xp.scipy.special.{name}(abs(m))")


@cpu_only
@cases("""
    a.sum(); a.sum((0, 2)); a.sum(-1, keepdims=True); a.sum(1, where=k, initial=2); n.sum(); n.mean(); n.max()
    a.mean((0, 1)); a.mean(0, keepdims=True); a.mean((1, 2), where=k); a.sum(()); a[:0].sum(0); a[:, :0].prod(1)
    a.prod(1); a.prod((0, 2), keepdims=True); a.prod(2, where=k, initial=3); (m * k).prod(1); (m * k).cumprod(1)
    a.max((0, 2)); a.min(1, keepdims=True); a.max(2, initial=0.5, where=k); xp.fmax.reduce(m); xp.ptp(a, 1)
    a.var((0, 2), ddof=1); a.std(1, keepdims=True); a.var((1, 2), where=k); m.std(0, mean=v[None]); a.cumsum()
    a.cumsum(1); a.cumprod(-1); xp.logaddexp.reduce(a, 1); xp.cumulative_sum(m, axis=1, include_initial=True)
    xp.nansum(xp.where(k, m, nan), 0); xp.nanmean(xp.where(k, m, nan)); xp.nanstd(xp.where(k, m, nan))
    xp.nanmax(xp.where(k, m, nan)); xp.quantile(a, [0.3, 0.6], 1); xp.average(m, 1, abs(v)); xp.trace(a, 1, 1, 2)
    xp.linalg.norm(m); xp.linalg.norm(m, 3, 1); xp.linalg.norm(m, inf); xp.linalg.norm(a, 'nuc', (1, 2))
""")
def test_reductions_over_any_axes(device, text):
    check(text)


@cpu_only
@cases("""
    m @ v; v @ m.T; v @ v; a @ v; v @ a.mT; a @ m.T; m @ a.mT; a @ a.mT; a[:, None] @ a.mT; s @ m; m.T @ s.T
    [1.0, 2, 3] @ m; m @ xp.ones(4); xp.ones((2, 3)) @ m; m[:, :0] @ m[:0]; xp.dot(a, a.mT); xp.dot(n, m)
    xp.inner(a, a); xp.vdot(m, m); xp.tensordot(a, m, 2); xp.tensordot(a, a, ([0, 2], [0, 2])); xp.tensordot(v, m, 0)
    xp.matmul(a, m, axes=[(1, 2), (1, 0), (1, 2)]); xp.vecdot(a, v); xp.cross(s, s.T); xp.kron(m, s)
    xp.einsum('ii', s); xp.einsum('ii->i', s); xp.einsum('ij->ji', m); xp.einsum('ijk->j', a)
    xp.einsum('ii,ij->j', s, m); xp.einsum('ij,jk,jl->kl', s, m, m)
    xp.einsum('...j,j', a, v); xp.einsum('ij,ij->i', m[:1], m); xp.einsum('i,jk->k', v, m); xp.einsum(',i', n, v)
    xp.einsum('ij,jk,k', s, m, v, optimize=True); xp.einsum('ij,ij', m[:, :1], m); xp.einsum('ij,jk', s[:, :0], m[:0])
    xp.linalg.solve(s, m[:, 0]); xp.linalg.solve(s, a); xp.linalg.inv(a[..., :3]); xp.linalg.det(a[..., 1:])
    xp.linalg.slogdet(s); xp.linalg.cholesky(s + 4 * xp.eye(3)); xp.linalg.cholesky(s + 4 * xp.eye(3), upper=True)
    xp.linalg.det(s * xp.asarray([1, 1, 0])[:, None] + 0 * s); xp.linalg.matrix_power(s, -2); xp.linalg.svdvals(a)
""")
def test_products_and_linear_algebra(device, text):
    check(text)


@cpu_only
@cases("""
    a[1]; a[1, 2, 3]; a[..., ::-2, None]; a[:, [0, 0, 2]]; a[[0, 1], :, [1, 1]]; a[:, k]; m[k]; m[m > 0]; n[()]; m[True]
    m[xp.asarray(1)]; m[m.argmax(0), xp.arange(4)]; m[[]]; m[:, range(2)]; list(m); xp.take(a, [[0, -1], [1, 1]], 2)
    a.take([30, -1], mode='wrap'); a.take([9, -9], 1, mode='clip'); m.take(2); xp.take_along_axis(m, m.argsort(), 1)
    m.compress([1, 0, 1], 0); xp.extract(k, m); xp.sort(a, 1); xp.sort(a, None); xp.sort(m, descending=True)
    xp.sort(m[:0]); a.reshape(4, 6); a.reshape(4, 6, order='F'); a.T.reshape(-1, order='A'); a.T.ravel('K')
    a.transpose(1, 2, 0).flatten('K'); a[:, ::-1].ravel('K'); a.flatten('F'); a.transpose(-1, 0, 1); a.swapaxes(0, 2)
    m[:, None].squeeze(); xp.broadcast_to(v, (2, 4)); xp.moveaxis(a, 0, -1); a.copy('F'); xp.array(m, ndmin=3)
    xp.asarray(m); xp.array([v, 2 * v, [1, 2, 3, 4]]); xp.concatenate([m, xp.ones((3, 1)), s], -1)
    xp.concatenate([m, v], None); xp.stack([m, m * m], 1); xp.split(a, [1, 3], 2); xp.roll(a, (1, -2), (1, 2))
    xp.roll(m, 5); xp.flip(a, (0, 2)); xp.tile(m, (2, 1, 3)); xp.tile(v, 0); m.repeat(2, 0); m.repeat([1, 0, 3], 0)
    n.repeat(3); xp.resize(v, (3, 3)); xp.diag(v, 1); xp.diag(m, -1); a.diagonal(1, 2, 0); xp.tril(a, -1)
    xp.pad(m, ((1, 0), (2, 3)), constant_values=2); xp.pad(m, 5, 'edge'); xp.pad(m, (7, 1), 'wrap')
    xp.pad(m, 0, 'wrap'); xp.pad(n, 1); xp.pad(v, 9, 'reflect')
    xp.pad(m, 5, 'symmetric'); xp.lib.stride_tricks.sliding_window_view(a, (2, 3, 2), (1, 2, 2)); xp.gradient(m)
""")
def test_indexing_and_rearranging(device, text):
    check(text)


@cpu_only
@cases("""
    xp.sin(m) + xp.ones(4); xp.ones(4) * m; xp.ones((2, 3)) @ m; xp.sum(m, axis=0); xp.add.reduce(m); xp.mean(m)
    xp.concatenate([m, m]); xp.einsum('ij,j', m, v); xp.where(k, m, v); xp.linalg.norm(m); xp.clip(m, 0, 0.5)
    xp.float64(2) * m; xp.transpose(a); xp.cumsum(m, 1); xp.take(m, [1, 1]); xp.matmul(m, v); xp.reshape(m, -1)
""")
def test_numpys_own_functions_keep_the_gradient(device, text):
    check(text, numpy)


STEPS = [
    lambda x, y: x + y,
    lambda x, y: x * y,
    lambda x, y: rocarray.tanh(x @ y),
    lambda x, y: x.T - y.mean(0),
    lambda x, y: rocarray.where(x > y, x, y[::-1]),
    lambda x, y: rocarray.concatenate([x[:1], y[[0, 0]]]),
    lambda x, y: x / (1 + y * y).max(1, keepdims=True),
    lambda x, y: x.clone().__iadd__(y),
]


@cpu_only
@pytest.mark.parametrize("seed", range(20))
def test_random_graphs_in_which_values_are_used_many_times(device, seed):
    def program(*known):
        choose, known = random.Random(seed).choice, list(known)
        for _ in range(12):
            known.append(choose(STEPS)(choose(known), choose(known)))
        return known[-3:]

    assert_differentiates(program, sample(3, 3), sample(3, 3, seed=1), seed=seed)


X, Y = [[-1, 0, 0], [2, 2, 1]], [[0, 0, 1], [2, -2, 1]]
KINKS = {
    "abs(x) * y": "abs(x) * y",
    "xp.maximum(x, y)": "xp.maximum(x, y)",
    "xp.minimum(x, y)": "xp.minimum(x, y)",
    "xp.fmax(x, y)": "xp.fmax(x, y)",
    "xp.fmin(x, y)": "xp.fmin(x, y)",
    "x.clip(0) + y.clip(0, 1)": "x.clamp(0) + y.clamp(0, 1)",
    "x.clip(y, y * 0 + 1)": "x.clamp(y, y * 0 + 1)",
    "x.max(1) + y.min()": "x.amax(1) + y.min()",
    "x.prod(1) + y.prod(1)": "x.prod(1) + y.prod(1)",
    "x.cumprod(1) + y.cumprod(0)": "x.cumprod(1) + y.cumprod(0)",
    "abs(x) ** abs(y)": "abs(x) ** abs(y)",
    "x**0 + y**2": "x**0 + y**2",
    "xp.sign(x) + xp.floor(y)": "xp.sign(x) + xp.floor(y)",
    "xp.copysign(x, y)": "xp.copysign(x, y)",
    "xp.arctan2(x, y)": "xp.arctan2(x, y)",
    "(x * 0).norm() + (y[0, :2]).norm(3)": "(x * 0).norm() + (y[0, :2]).norm(3)",
    "x[0, 1:].std(ddof=1) + y.std(ddof=1)": "x[0, 1:].std() + y.std()",
    "xp.sort(x, stable=True) * y": "xp.sort(x, stable=True)[0] * y",
    "xp.linalg.det(x[:, 1:] + 0 * y[:, 1:] + 1)": "xp.linalg.det(x[:, 1:] + 0 * y[:, 1:] + 1)",
}


@cpu_only
@pytest.mark.parametrize("text", KINKS)
def test_kinks_and_ties_are_as_in_pytorch(device, text):
    def function(text, xp):
        return lambda x, y: eval(text, {"xp": xp, "x": x, "y": y})

    assert_gradients_like_torch(function(text, rocarray), function(KINKS[text], need("torch")), X, Y)


def test_the_gradient_of_a_singular_determinant_is_its_cofactors():
    matrix = leaf([[1.0, 2.0], [2.0, 4.0]])
    rocarray.linalg.det(matrix).backward()
    numpy.testing.assert_allclose(matrix.grad.get(), [[4, -2], [-2, 1]])


@cpu_only
def test_a_gradient_has_the_type_of_its_tensor_and_is_summed_in_the_wider(device):
    half, single = leaf([1.0], "float16"), leaf([1.0], "float32")
    ((half * rocarray.ones(5000, "float32")).astype(float).sum() + (single.half() * 3).mean()).backward()
    assert (half.grad.dtype, half.grad.item(), single.grad.dtype, single.grad.item()) == ("float16", 5000, "float32", 3)


def test_a_float16_mean_of_more_elements_than_float16_can_count():
    x = leaf(numpy.ones(2**17), "float16")
    (x.mean() * 1024).backward()
    assert x.grad[0].item() == 2**-7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("xp.fft.fft(x)", "fft.* has no derivative"),
        ("xp.convolve(x, x)", "convolve has no derivative"),
        ("x * 1j", "multiply has no derivative when its result is complex"),
        ("xp.subtract.reduce(x)", "subtract.reduce has no derivative"),
        ("xp.pad(x, 1, 'mean')", "pad in the mode 'mean' has no derivative"),
        ("numpy.asarray(x)", "conversion to NumPy has no derivative"),
        ("x.view(xp.ndarray)", "no derivative"),
        ("x.data.ptr", "no derivative"),
        ("x.__dlpack__()", "no derivative"),
        ("xp.scipy.special.gammaln(x)", "no derivative"),
    ],
)
def test_an_operation_without_a_derivative_says_so_and_works_without_recording(text, message):
    names = {"xp": rocarray, "numpy": numpy, "x": leaf([1.0, 2.0])}
    with pytest.raises(RuntimeError, match=message):
        eval(text, names)
    with nn.no_grad():
        assert not getattr(eval(text, names), "requires_grad", False)
