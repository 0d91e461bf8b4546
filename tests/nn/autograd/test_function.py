"""Operations with derivatives of the user's own, and checkpoints."""

import runpy

import numpy
import pytest
from support import cpu_and_one_gpu
from support.gradients import assert_differentiates, leaf
from support.processes import REPOSITORY

import rocarray
from rocarray import amp, nn

X = numpy.linspace(-3, 3, 12).reshape(3, 4)


def function(forward, backward=None):
    return type("Custom", (nn.Function,), {"forward": staticmethod(forward), "backward": staticmethod(backward)}).apply


@cpu_and_one_gpu
def test_the_swish_example_has_the_right_values_and_derivative(device, capsys):
    swish = runpy.run_path(str(REPOSITORY / "examples" / "swish.py"), run_name="__main__")["Swish"].apply
    assert "largest difference" in capsys.readouterr().out
    numpy.testing.assert_allclose(swish(leaf(X)).get(), X / (1 + numpy.exp(-X)))
    assert_differentiates(lambda x: swish(x.T[::-1]), X)
    far = leaf([-1e4, 1e4])
    swish(far).sum().backward()
    assert far.grad.tolist() == [0, 1]


def test_both_methods_see_plain_arrays_and_know_what_is_needed():
    seen = []

    def forward(ctx, x, y, factor):
        ctx.save_for_backward(y, None)
        ctx.factor = factor
        seen.append((type(x), ctx.needs_input_grad))
        return x * y * factor

    def backward(ctx, g):
        y, nothing = ctx.saved_tensors
        seen.append((type(g), nothing))
        return g * y * ctx.factor, None, None

    x, scaled = leaf([1.0], "float32"), function(forward, backward)
    scaled(x, nn.Tensor([2.0, 3.0]), 10).sum().backward()
    with nn.no_grad():
        assert not scaled(x, x, 1).requires_grad
    assert (x.grad.dtype, x.grad.tolist()) == ("float32", [50])
    assert seen == [
        (rocarray.ndarray, (True, False, False)),
        (rocarray.ndarray, None),
        (rocarray.ndarray, (False,) * 3),
    ]
    assert type(scaled(rocarray.ones(1), 2, 3)) is rocarray.ndarray


def test_several_results_get_one_call_with_zeros_for_those_unused():
    calls = []

    def forward(ctx, x):
        constant = x * 0
        ctx.mark_non_differentiable(constant)
        return 2 * x, 3 * x, 4 * x, constant, x.argmax(), "text"

    x = leaf([1.0])
    results = function(forward, lambda ctx, *g: calls.append(g) or 2 * g[0] + 3 * g[1] + 4 * g[2])(x)
    assert [each.requires_grad for each in results[:5]] == [True] * 3 + [False] * 2 and results[5] == "text"
    (results[0] + 10 * results[2] + results[0]).backward()
    assert x.grad.item() == 44 and len(calls) == 1 and calls[0][1].item() == 0


@pytest.mark.parametrize(
    ("backward", "error", "message"),
    [
        (lambda ctx, g: (g, g), ValueError, "returned 2 gradients, but forward had 1"),
        (lambda ctx, g: (), ValueError, "returned 0 gradients"),
        (lambda ctx, g: g[:2], ValueError, r"Custom gave a gradient of shape \(2, 4\) for a tensor of \(3, 4\)"),
        (lambda ctx, g: g[0], ValueError, r"shape \(4,\)"),
        (lambda ctx, g: g.get(), TypeError, "gave a numpy.ndarray as a gradient"),
        (nn.Function.backward, NotImplementedError, "must define the static method backward"),
    ],
)
def test_a_wrong_backward_is_named(backward, error, message):
    with pytest.raises(error, match=message):
        function(lambda ctx, x: x * 2, backward)(leaf(X)).sum().backward()


def test_backward_can_write_only_to_a_gradient_that_no_other_branch_has():
    doubled, a, b = function(lambda ctx, x: x * 2, lambda ctx, g: g.__imul__(2)), leaf([1.0]), leaf([1.0])
    (doubled(a) * 3).backward()
    assert a.grad.item() == 6
    with pytest.raises(ValueError, match="read-only"):
        ((b * 1 + doubled(a)) * 3).backward()


def test_a_tensor_that_is_no_argument_cannot_lose_its_gradient():
    w = leaf([1.0])
    with pytest.raises(RuntimeError, match="is not one of its arguments"):
        function(lambda ctx, x, listed: x * listed[0])(leaf([2.0]), [w])


def test_a_saved_value_that_has_changed_raises():
    x = rocarray.ones(2)
    custom = function(lambda ctx, w: ctx.save_for_backward(x) or w * x, lambda ctx, g: g * ctx.saved_tensors[0])
    result = custom(leaf([1.0, 2.0]))
    x[0] = 0
    with pytest.raises(RuntimeError, match="Custom saved"):
        result.sum().backward()


def call(function, *arguments, **keywords):
    return function(*arguments, **keywords)


@cpu_and_one_gpu
def test_a_checkpoint_gives_the_same_bits_with_random_numbers_and_autocast(device):
    def train(run):
        own, w, arrivals = rocarray.random.default_rng(1), leaf(X[:, :3], "float32"), []
        rocarray.random.seed(0)
        w.register_post_accumulate_grad_hook(arrivals.append)

        def inner(h):
            return rocarray.tanh(h @ w) * (own.random(h.shape) > 0.3)

        def block(h, *, power):
            return nn.functional.dropout(run(inner, h @ w) ** power, 0.3), "text"

        with amp.autocast(cache_enabled=False):  # a checkpoint keeps no casts either
            hidden = run(block, rocarray.ones((5, 3), "float32"), power=2)[0]
            loss = run(block, hidden, power=3)[0].sum()
        loss.backward()
        return w.grad.tolist(), len(arrivals), own.random().item(), rocarray.random.random().item()

    expected = train(call)
    assert train(nn.checkpoint) == expected and numpy.any(expected[0])


@cpu_and_one_gpu
def test_a_checkpoint_keeps_only_its_arguments(device):
    def held(run):
        x = nn.Tensor(rocarray.ones(4096), requires_grad=True)
        start = rocarray.rocm.memory_stats()["allocated_bytes"]
        loss = run(lambda h: rocarray.sin(rocarray.sin(rocarray.sin(rocarray.sin(h)))).sum(), x)
        return (rocarray.rocm.memory_stats()["allocated_bytes"] - start) // x.nbytes, loss.requires_grad

    assert (held(call), held(nn.checkpoint)) == ((3, True), (0, True))


@pytest.mark.parametrize("run", [call, nn.checkpoint], ids=["alone", "nested"])
@pytest.mark.parametrize("changed", ["argument", "parameter", "frozen", "result", "plain"])
def test_a_checkpoint_notices_a_change_to_what_it_would_compute_from(changed, run):
    found = {"parameter": leaf([1.0]), "frozen": nn.Tensor([1.0]), "result": leaf([1.0]) * 2, "plain": rocarray.ones(1)}
    argument = rocarray.ones(1)

    def block(x):
        return rocarray.sin(sum((each[:] for each in found.values()), x))

    loss = nn.checkpoint(lambda x: rocarray.sin(run(block, x)), argument)
    with nn.no_grad():
        found.get(changed, argument)[0] = 5
    with pytest.raises(RuntimeError, match="checkpoint would compute from again has since been changed in place"):
        loss.backward()


def test_the_result_of_a_checkpoint_may_change():
    w = leaf([0.0])
    hidden, _ = nn.checkpoint(lambda x: (h := rocarray.sin(x), h + 1), w, use_reentrant=False, preserve_rng_state=True)
    hidden *= 3
    hidden.backward()
    assert w.grad.item() == 3


@pytest.mark.parametrize(
    "second", [rocarray.negative, lambda x: rocarray.sin(x[:1]), lambda x: x * rocarray.random.rand()]
)
def test_a_checkpoint_notices_a_function_that_does_other_work(second):
    steps = [second, rocarray.sin]
    loss = nn.checkpoint(lambda x: steps.pop()(x), leaf([1.0, 2.0])).sum()
    with pytest.raises(RuntimeError, match="did other work"):
        loss.backward()


def test_a_checkpoint_runs_again_with_the_device_that_was_current(gpu):
    with rocarray.rocm.device("cpu"):
        w = leaf([1.0])
        result = nn.checkpoint(lambda x: x * rocarray.full(1, 3.0), w)
    result.backward()
    assert w.grad.item() == 3
