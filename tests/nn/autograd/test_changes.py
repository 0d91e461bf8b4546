"""A change in place gives the right gradient, or an error: never a wrong gradient."""

import random
import re

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only
from support.gradients import assert_differentiates, leaf

import rocarray
from rocarray import nn

M, V = numpy.random.default_rng(0).uniform(0.5, 2, (3, 3)), numpy.array([0.3, -1.2, 0.8])


def run(statements, m, v):
    names = {"xp": rocarray, "m": m, "v": v}
    exec(statements, names)
    return names["m"] * names["m"]


@cpu_only
@pytest.mark.parametrize(
    "statements",
    [
        *("m += v", "m -= 1", "m *= v", "m *= m", "m /= v", "m **= 2", "m @= m", "m += m.T", "m *= m[0]"),
        *("m[0] = v", "m[1, 1] = 5", "m[:, :2] = v[:, None]", "m[0] = v[None]", "m[...] = m.T", "m[1:] = m[:-1]"),
        *("m[m > 1] = 0", "m[[0, 2]] = v", "m[[0, 0, 1], 1] = v", "m[0] = [v[1], v[0], 1]", "m[:] = v[0]"),
        *("m[0] += v", "m[0] *= m[1]", "m[1, 2] *= v[0]", "m[[0, 2]] += v", "m[m > 1] *= 2", "m[0] += v; m[1] *= v"),
        *("xp.exp(m, out=m)", "xp.add(v, 1, out=m)", "xp.multiply(m, v, out=m, where=v > 0)", "m.clip(1, out=m)"),
        *("xp.add.at(m, [0, 0], v)", "xp.subtract.at(m, (0, [1, 1]), 2)", "m.sort(0)", "m.fill(v[0])"),
        *("xp.copyto(m, v)", "xp.matmul(m, m.T, out=m)", "m.sum(0, out=v); m = v", "m = xp.zeros_like(m); m[1] = v"),
        "m = xp.zeros_like(m); m += v",
    ],
)
def test_a_change_is_differentiated(device, statements):
    assert_differentiates(lambda m, v: run(statements, m, v), M, V)


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ("row = m[0]; row *= 2", "changed in place through another view"),
        ("other = m.T; m *= 2; m = other", "changed in place through another view"),
        ("row = m[0]; row *= 2; m[1] = row", "changed in place through another view"),
        ("m.detach()[0] = 0", "changed in place through another view"),
        ("m = xp.zeros(3); m += v", "into a plain"),
        ("m = xp.zeros(3); m[:] = v", "into a plain"),
        ("m = xp.zeros(3); m[[0, 1, 2]] = v", "no derivative"),
        ("m = xp.zeros(3); xp.exp(v, out=m)", "into a plain"),
        ("m = xp.zeros_like(v, int); m[:] = v", "an integer array"),
        ("m = xp.zeros_like(m); m[0] += v", "shares its memory"),
        ("m = xp.zeros_like(m); row = m[0]; m += v", "shares its memory"),
        ("xp.multiply.at(m, 0, v)", "multiply.at has no derivative"),
        ("m.shape = 9", "use reshape"),
    ],
)
def test_a_change_that_would_lose_a_gradient_raises(statements, message):
    with pytest.raises(RuntimeError, match=message):
        run(statements, leaf(M).clone(), leaf(V))


STATEMENTS = [
    "p = q[i]",
    "p = q.T",
    "p = q * r",
    "p = xp.sin(q)",
    "p = q + 1",
    "p = q[::-1]",
    "p += q",
    "p *= q",
    "p[i] = q[j]",
    "p[i] += q[j]",
    "p[i] *= 2",
    "p[[i, j]] = q[j]",
    "p = xp.zeros_like(q)",
    "p = q.reshape(q.shape)",
    "xp.exp(q / 9, out=p)",
]


@cpu_only
def test_random_changes_through_random_views_never_give_a_wrong_gradient(device):
    answered = 0
    for seed in range(400):
        choose, lines = random.Random(seed).choice, ["w = m * m; u = v * m"]
        for _ in range(4):
            names = {name: choose("mwu") for name in "pqr"} | {name: choose("012") for name in "ij"}
            lines.append(re.sub(r"\b[pqrij]\b", lambda found, names=names: names[found[0]], choose(STATEMENTS)))
        program = "\n".join([*lines, "m = m + 2 * w + 3 * u"])
        try:
            run(program, rocarray.array(M), rocarray.array(V))
        except (ValueError, IndexError, TypeError):  # the shapes do not suit
            continue
        try:
            assert_differentiates(lambda m, v, program=program: run(program, m, v), M, V)
            answered += 1
        except RuntimeError as error:
            assert re.search("in place|would lose it", str(error)), program
        except AssertionError as error:
            raise AssertionError(program) from error
    assert answered > 80


def test_a_leaf_changes_only_without_recording():
    w = leaf(V)
    for target in (w, w[1:]):
        with pytest.raises(RuntimeError, match="a leaf that requires a gradient, or a view of one"):
            target += 1
    view = w[::-1]
    with nn.no_grad():
        w -= 1
        w[0] = 5
    (view * view).sum().backward()
    assert w.is_leaf and w.requires_grad and w.grad.tolist() == (2 * w).tolist() == [10, *(2 * (V[1:] - 1))]


def test_a_failed_assignment_leaves_the_tensor_as_it_was():
    w = leaf(V)
    y = w * 2
    with pytest.raises(ValueError, match="broadcast"):
        y[:2] = w
    y.sum().backward()
    assert w.grad.tolist() == [2, 2, 2]


RAW = 'extern "C" __global__ void touch(%s double* x, double* y) { y[threadIdx.x] = x[threadIdx.x]; }'
WRITES = {
    "operator": lambda x: x.__imul__(2),
    "view": lambda x: x.T[::2].fill(0),
    "out": lambda x: rocarray.negative(x, out=x),
    "reduction": lambda x: rocarray.ones((2, 3, 3)).sum(0, out=x),
    "scatter": lambda x: x.__setitem__([0], 1),
    "scan": lambda x: rocarray.cumsum(rocarray.ones((3, 3)), 0, out=x),
    "upload": lambda x: x.__setitem__(..., numpy.ones((3, 3))),
    "BLAS": lambda x: rocarray.matmul(rocarray.eye(3), rocarray.eye(3), out=x),
    "random": lambda x: rocarray.random.default_rng(0).random(out=x),
    "elementwise kernel": lambda x: rocarray.ElementwiseKernel("", "T y", "y = 1", "one")(x),
    "raw kernel": lambda x: rocarray.RawKernel(RAW % "const", "touch")((1,), (9,), (rocarray.ones(9), x)),
}


@cpu_and_one_gpu
@pytest.mark.parametrize("write", WRITES)
def test_a_saved_value_that_has_changed_raises_at_backward(device, write):
    w, x = leaf(M), rocarray.array(M)
    loss = (w * x).sum()
    WRITES[write](x)
    with pytest.raises(RuntimeError, match=r"a value that multiply saved .* changed in place"):
        loss.backward()
    assert w.grad is None


@cpu_and_one_gpu
def test_reading_a_saved_value_is_no_change(device):
    w, x = leaf(M), rocarray.array(M)
    loss = (w * x).sum()
    rocarray.RawKernel(RAW % "const", "touch")((1,), (9,), (x, rocarray.empty(9)))
    _ = x.get(), x.data.ptr, x @ x, rocarray.sort(x), x.cumsum(), x[[0]], rocarray.linalg.inv(x), rocarray.fft.rfft(x)
    x.shape = (9,)
    loss.backward()
    assert w.grad.tolist() == M.tolist()


def test_a_value_that_no_derivative_needs_may_change():
    w, x = leaf(V), rocarray.array(V)
    loss = (w + x).sum() + (w * 2).sum()
    x += 1
    with nn.no_grad():
        w *= 2
    loss.backward()
    assert w.grad.tolist() == [3, 3, 3]


def test_an_index_that_changes_later_is_copied_or_noticed():
    w, listed, array = leaf(V), [0], rocarray.asarray([0])
    first, second = w[listed], w[array]
    listed[0] = array[0] = 2
    first.backward()
    assert w.grad.tolist() == [1, 0, 0]
    with pytest.raises(RuntimeError, match="changed in place"):
        second.backward()
