"""The backward pass: accumulation, hooks, threads, and the memory that it holds."""

import gc
import threading
import weakref

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only
from support.fusion import unfused
from support.gradients import leaf

import rocarray
from rocarray import nn
from rocarray.nn._autograd import after_backward


def allocated():
    return rocarray.rocm.memory_stats()["allocated_bytes"]


def test_gradients_add_up_over_passes_until_they_are_cleared():
    w = leaf([1.0, 2.0])
    (w * w).sum().backward()
    first = w.grad
    (3 * w).backward([1, 10])
    assert w.grad is first and first.tolist() == [5, 34] and not first.requires_grad
    w.grad = None
    w.backward(rocarray.ones(2))
    assert w.grad.tolist() == [1, 1]


def test_no_gradient_shares_memory_with_another_or_with_the_callers():
    a, b, given = leaf([1.0, 2.0]), leaf([1.0, 2.0]), rocarray.ones(2)
    (a + b).backward(given)
    ((a + b) * 2).sum().backward()
    a.grad *= 0
    assert (b.grad.tolist(), given.tolist()) == ([3, 3], [1, 1])
    a.grad = b.grad = None
    ((a + b) * 2).sum().backward()
    a.grad *= 0
    assert b.grad.tolist() == [2, 2]


@pytest.mark.parametrize("order", "CF")
def test_a_gradient_is_laid_out_as_its_leaf(order):
    w = nn.Tensor(rocarray.ones((3, 4), order=order), requires_grad=True)
    for loss in (w.sum(), (rocarray.ones((2, 4)) @ w.T).sum(), (w.T * 2).sum()):
        w.grad = None
        loss.backward()
        assert w.grad.strides == w.strides and w.grad.flags.writeable


def test_a_second_pass_needs_retain_graph():
    w = leaf([3.0])
    loss = w * w
    loss.backward(retain_graph=True)
    loss.backward()
    assert w.grad.item() == 12
    with pytest.raises(RuntimeError, match="freed the values that multiply saved"):
        loss.backward()


def test_backward_refuses_what_it_cannot_start_from():
    w = leaf([1.0, 2.0])
    with pytest.raises(RuntimeError, match="does not require a gradient"):
        w.detach().sum().backward()
    with pytest.raises(RuntimeError, match=r"shape \(2,\) needs a gradient"):
        w.backward()
    with pytest.raises(ValueError, match=r"gradient has the shape \(3, 2\)"):
        w.backward(numpy.ones((3, 2)))


def test_hooks_see_whole_gradients_as_soon_as_they_are_known():
    early, late, events = leaf([1.0]), leaf([2.0]), []
    hidden = early * 3
    hidden.register_hook(lambda g: events.append("hidden") or g * 10)
    hidden.retain_grad()
    early.register_post_accumulate_grad_hook(lambda p: events.append(("early", p.grad.item())))
    late.register_post_accumulate_grad_hook(lambda p: events.append(("late", p.grad.item())))
    late.register_hook(lambda g: after_backward(lambda: events.append("end")))
    late.register_hook(lambda g: events.append("removed")).remove()
    (hidden * late + late).backward()
    assert events == [("late", 4), "hidden", ("early", 60), "end"] and hidden.grad.item() == 20


def test_a_hook_may_change_its_gradient_in_place_and_no_other_branch_sees_it():
    a, b = leaf([1.0]), leaf([1.0])
    other, hooked = b * 1, a * 1
    hooked.register_hook(lambda g: g.mul_(5) and None)
    ((other + hooked) * 2).backward()
    assert (a.grad.item(), b.grad.item()) == (10, 2)


def test_a_retained_gradient_is_that_of_the_tensor_after_a_change_in_place():
    y = leaf([1.0]) * 2
    y.retain_grad()
    y *= 3
    y.backward()
    assert y.grad.item() == 1


def test_a_pass_that_raises_leaves_recording_on_and_no_callback():
    w, called = leaf([1.0]), []
    with w.register_hook(lambda g: after_backward(lambda: called.append(1)) or 1 / 0), pytest.raises(ZeroDivisionError):
        (w * 2).backward()
    (w * 2).backward()
    assert nn.is_grad_enabled() and called == [] and w.grad.item() == 2


def test_a_gradient_returns_to_the_device_that_its_tensor_came_from(gpu):
    w = nn.Tensor([1.0, 2.0], requires_grad=True, device="cpu")
    ((w.to(gpu) * 3).sum().cpu() + rocarray.asarray(w, device=gpu).sum().to("cpu")).backward()
    assert (w.grad.device, w.grad.tolist()) == (w.device, [4, 4])


def test_grad_mode_nests_decorates_and_belongs_to_one_thread():
    w, seen = leaf([1.0]), []

    @nn.no_grad()
    def steps():
        while True:
            yield (w * 2).requires_grad

    with nn.no_grad():
        thread = threading.Thread(target=lambda: seen.append((w * 2).requires_grad))
        thread.start()
        thread.join()
        with nn.enable_grad():
            seen.append((w * 2).requires_grad)
        seen.append((w * 2).requires_grad)
    running = steps()
    seen += [next(running), (w * 2).requires_grad, nn.no_grad()(lambda: w * 2)().requires_grad]
    with nn.set_grad_enabled(False):
        seen.append(nn.is_grad_enabled())
    assert seen == [True, True, False, False, True, False, False] and nn.is_grad_enabled()


def test_threads_can_run_passes_that_share_a_leaf():
    w = leaf([1.0])
    threads = [threading.Thread(target=lambda: [(w * 2 + w).backward() for _ in range(300)]) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert w.grad.item() == 2700


class Same(nn.Function):
    forward = staticmethod(lambda ctx, x: x)
    backward = staticmethod(lambda ctx, g: g)


@pytest.mark.parametrize("step", [lambda x: x.T, Same.apply], ids=["built in", "Function"])
def test_a_deep_graph_needs_no_deep_stack(step):
    w = leaf([1.0])

    def work():
        x = w
        for _ in range(50_000):
            x = step(x)
        x.backward()

    before = threading.stack_size(1 << 18)
    thread = threading.Thread(target=work)
    thread.start()
    threading.stack_size(before)
    thread.join()
    assert w.grad.item() == 1


@cpu_and_one_gpu
def test_saved_values_are_freed_as_the_pass_leaves_them(device):
    w, held = nn.Tensor(rocarray.zeros(4096), requires_grad=True), []
    start = allocated()
    x = w
    for _ in range(4):
        x = rocarray.tanh(x + 1)  # of which only the result is saved
        x.register_hook(lambda g: held.append(round((allocated() - start) / w.nbytes)))
    loss = x.sum()
    del x
    loss.backward()
    assert held == [5, 4, 3, 2]  # each counts the gradient on its way


@cpu_only
def test_training_leaves_nothing_for_the_collector(device):
    w, x = leaf(numpy.eye(4)), rocarray.ones((2, 4))

    def step(number):
        hidden = nn.checkpoint(lambda h: rocarray.tanh(h @ w), Same.apply(x @ w))
        hidden = hidden * 2
        hidden += 1
        hidden.retain_grad()
        if number % 3:  # a graph that no pass has freed goes too
            hidden[:, [0]].mean().backward()
        w.grad = None
        return weakref.ref(hidden)

    with unfused():  # so that no kernel is compiled midway: the compiler's driver does leave cycles
        step(1), allocated()
        gc.collect()
        gc.disable()
        try:
            states = {(step(number)(), allocated()) for number in range(1000)}
            assert states == {(None, allocated())} and gc.collect() == 0
        finally:
            gc.enable()


def test_a_cycle_that_the_user_makes_through_a_hook_is_collected():
    w = leaf([1.0])
    w.register_post_accumulate_grad_hook(lambda _, w=w: None)
    watcher = weakref.ref(w)
    del w
    gc.collect()
    assert watcher() is None
