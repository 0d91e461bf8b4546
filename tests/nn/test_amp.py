"""Autocast and the gradient scaler, beside PyTorch's."""

import math
import threading

import numpy
import pytest
from support import cpu_and_one_gpu
from support.gradients import leaf
from support.peers import need

import rocarray
from rocarray import amp, nn
from rocarray.nn._autograd import autocast_narrow

W = numpy.random.default_rng(0).uniform(-1, 1, (4, 4)).astype("float32")


@cpu_and_one_gpu
@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_products_narrow_and_sums_and_exponentials_widen(device, name):
    w, narrow = leaf(W), getattr(rocarray, name)
    with amp.autocast(dtype=narrow):
        products = w @ w, rocarray.matmul(w, w), rocarray.dot(w, w), rocarray.einsum("ij,jk", w, w), W @ w.detach()
        h = products[0]
        assert [each.dtype for each in (*products, h + h, rocarray.tanh(h))] == [narrow] * 7
        assert [each.dtype for each in (h.sum(), rocarray.exp(h), h**2, h.cumsum(), h + w)] == ["float32"] * 5
        assert (w.double() @ w.double()).dtype == "float64"
        assert (rocarray.asarray(W) @ rocarray.asarray(W)).dtype == "float32"
    h.sum().backward()
    assert w.grad.dtype == (w @ w).dtype == "float32"


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_values_and_gradients_are_pytorchs(name):
    torch = need("torch")
    results = []
    for xp, w, autocast in (
        (rocarray, leaf(W), amp.autocast),
        (torch, torch.tensor(W, requires_grad=True), torch.autocast),
    ):
        with autocast("cpu", getattr(xp, name)):
            y = (w @ w.T).relu() @ w
        y.float().square().sum().backward()
        results.append([y.detach().float().numpy(), w.grad.numpy()])
    for ours, theirs in zip(*results, strict=True):  # sums in another order may round the other way
        assert abs(ours - theirs).max() <= 2 * torch.finfo(getattr(torch, name)).eps * abs(theirs).max()


def test_autocast_nests_decorates_and_belongs_to_one_thread():
    w, seen = leaf(W), []

    def note():
        seen.append((w @ w).dtype)

    with amp.autocast():
        with amp.autocast(enabled=False):
            note()
        note()
        thread = threading.Thread(target=note)
        thread.start()
        thread.join()
    amp.autocast("cpu")(note)()
    note()
    assert seen == ["float32", "float16", "float32", rocarray.bfloat16, "float32"]


def test_autocast_for_one_kind_of_device_leaves_the_other_alone(gpu):
    on_gpu, on_cpu = leaf(W), nn.Tensor(W, device="cpu")
    for device_type, expected in (("rocm", ["float16", "float32"]), ("cpu", ["float32", "float16"])):
        with amp.autocast(device_type, "float16"):
            assert [autocast_narrow(each).dtype for each in (on_gpu, on_cpu)] == expected


def test_a_weight_is_cast_once_until_it_or_the_grad_mode_changes():
    w = leaf(W)
    with amp.autocast():
        with nn.no_grad():
            autocast_narrow(w)
        first = autocast_narrow(w)
        assert first.requires_grad and autocast_narrow(w) is first
        with nn.no_grad():
            w[...] = 1
        assert (w @ w)[0, 0].item() == 4
    with amp.autocast(cache_enabled=False):
        assert autocast_narrow(w) is not autocast_narrow(w)


def test_bad_settings_are_refused():
    for make, message in (
        (lambda: amp.autocast("tpu"), "device type"),
        (lambda: amp.autocast(dtype="float32"), "float16 or bfloat16"),
        (lambda: amp.GradScaler(init_scale=0), "positive"),
        (lambda: amp.GradScaler(backoff_factor=2), "backoff_factor"),
        (lambda: amp.GradScaler(growth_interval=0), "growth_interval"),
        (lambda: amp.GradScaler().load_state_dict({}), "lacks"),
    ):
        with pytest.raises(ValueError, match=message):
            make()


class Descent:
    """The least that an optimizer needs."""

    def __init__(self, *parameters):
        self.param_groups = [{"params": parameters}]

    def step(self):
        for parameter in self.param_groups[0]["params"]:
            if parameter.grad is not None:
                parameter.detach().sub_(parameter.grad, alpha=0.125)
        return "stepped"


@cpu_and_one_gpu
def test_the_scaler_steps_skips_and_rescales_as_pytorchs_does(device):
    torch = need("torch")
    histories = []
    for make, scaler in (
        (leaf, amp.GradScaler(growth_interval=2)),
        (lambda data: torch.tensor(data, requires_grad=True), torch.amp.GradScaler("cpu", growth_interval=2)),
    ):
        w, history = make(W), []
        optimizer = Descent(w, make(W))
        for factor in (1, 1, 1, math.inf, 1, math.nan, 1e36, 1, 1):
            w.grad = None
            scaler.scale((w * w).sum() * factor).backward()
            history.append((scaler.step(optimizer), scaler.update(), scaler.state_dict(), w.tolist()))
        histories.append(history)
    assert histories[0] == histories[1] and [each[0] for each in histories[0]].count(None) == 3


def test_scaling_saves_a_gradient_that_float16_would_lose():
    def gradient(enabled):
        w, scaler = leaf(W), amp.GradScaler(enabled=enabled)
        with amp.autocast():
            loss = (rocarray.ones(4, "float32") @ w).sum() * 2**-30
        scaler.scale(loss).backward()
        scaler.unscale_(Descent(w))
        return w.grad[0, 0].item()

    assert (gradient(False), gradient(True)) == (0, 2**-30)


def test_the_scaler_unscales_once_and_judges_each_optimizer_by_itself():
    good, bad, scaler = leaf([1.0], "float32"), leaf([1.0], "float32"), amp.GradScaler()
    first, second = Descent(good), Descent(bad)
    with pytest.raises(RuntimeError, match="neither step"):
        scaler.update()
    for loss in scaler.scale([good * 8, bad * math.inf]):
        loss.backward()
    scaler.unscale_(first)
    with pytest.raises(RuntimeError, match=r"unscale_\(\) has been called"):
        scaler.unscale_(first)
    assert (scaler.step(first), scaler.step(second), good.item(), bad.item()) == ("stepped", None, 0, 1)
    with pytest.raises(RuntimeError, match=r"step\(\) has been called"):
        scaler.step(first)
    scaler.update()
    resumed = amp.GradScaler()
    resumed.load_state_dict(scaler.state_dict())
    assert resumed.get_scale() == 2**15


def test_float16_parameters_are_refused_before_any_gradient_changes():
    single, half = leaf([1.0], "float32"), leaf([1.0], "float16")
    (single + half).backward()
    with pytest.raises(ValueError, match="Keep the parameters in float32"):
        amp.GradScaler().step(Descent(single, half))
    assert single.grad.item() == 1
