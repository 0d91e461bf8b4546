"""Optimizers and clipping take PyTorch's steps, without waiting for the device."""

import math

import numpy
import pytest
from support import cpu_and_one_gpu, one_gpu
from support.fusion import fused, fused_launches
from support.networks import assert_close, normal, on_host
from support.peers import need

import rocarray
from rocarray import nn, optim

SHAPES = [(4, 5), (7,), ()]
SETTINGS = [
    ("SGD", {}),
    ("SGD", {"momentum": 0.9, "dampening": 0.3, "weight_decay": 0.1}),
    ("SGD", {"momentum": 0.8, "nesterov": True, "maximize": True}),
    ("Adam", {}),
    ("Adam", {"betas": (0.7, 0.5), "eps": 0.01, "weight_decay": 0.1, "amsgrad": True, "maximize": True}),
    ("AdamW", {}),
    ("AdamW", {"weight_decay": 0.5, "amsgrad": True}),
]
every_setting = pytest.mark.parametrize(("name", "options"), SETTINGS)


class Run:
    """Parameters in two groups with an optimizer, here or in PyTorch."""

    def __init__(self, library, name, options):
        self.library = library
        self.parameters = [library.nn.Parameter(library.asarray(normal(*shape))) for shape in SHAPES]
        groups = [{"params": self.parameters[:2]}, {"params": self.parameters[2], "lr": 0.3}]
        self.optimizer = getattr(library.optim, name)(groups, lr=0.05, **options)

    def set_gradients(self, step):
        for place, (parameter, shape) in enumerate(zip(self.parameters, SHAPES, strict=True)):
            skips = (step + place) % 4 == 1
            parameter.grad = None if skips else self.library.asarray(normal(*shape, seed=step + 1))

    def steps(self, *bounds):
        for step in range(*bounds):
            self.set_gradients(step)
            self.optimizer.step()
        return self

    def assert_at(self, other):
        for ours, theirs in zip(self.parameters, other.parameters, strict=True):
            assert_close(ours, theirs, 2e-6)


@every_setting
def test_ten_steps_agree_with_torch(device, name, options):
    Run(rocarray, name, options).steps(10).assert_at(Run(need("torch"), name, options).steps(10))


@every_setting
def test_a_run_goes_on_from_torchs_state(name, options):
    ours, theirs = Run(rocarray, name, options), Run(need("torch"), name, options).steps(4)
    for parameter, source in zip(ours.parameters, theirs.parameters, strict=True):
        parameter.detach()[...] = on_host(source)
    ours.optimizer.load_state_dict(theirs.optimizer.state_dict())
    ours.steps(4, 8).assert_at(theirs.steps(4, 8))


def test_a_step_leaves_the_gradients_alone_and_keeps_no_view_of_them():
    run = Run(rocarray, "SGD", {"momentum": 0.9, "weight_decay": 0.1}).steps(1)
    assert_close(run.parameters[0].grad, normal(4, 5, seed=1), 0)
    run = Run(rocarray, "SGD", {"momentum": 0.9}).steps(1)
    run.optimizer.zero_grad(set_to_none=False)
    assert not run.parameters[0].grad.get().any()
    assert_close(run.optimizer.state[run.parameters[0]]["momentum_buffer"], normal(4, 5, seed=1), 0)


@one_gpu
@pytest.mark.parametrize(("name", "options"), [SETTINGS[1], SETTINGS[5]])
def test_a_step_is_one_kernel_for_a_parameter_whatever_the_step_and_rate(device, name, options):
    parameter = nn.Parameter(normal(40, 50))
    parameter.grad = rocarray.array(normal(40, 50, seed=1))
    optimizer = getattr(optim, name)([parameter], **options)
    for _ in range(2):
        fused_launches(optimizer.step)
    with fused(), rocarray.rocm.profiler.profile() as profile:
        for rate in (0.5, 1, 2, 0):
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
            rocarray.rocm.synchronize()
    assert [row.calls for row in profile.kernels] == [4] and profile.compiles == profile.transfers == []


@one_gpu
def test_adam_refuses_a_graph_that_would_freeze_its_step_count(device):
    run = Run(rocarray, "Adam", {}).steps(1)
    with pytest.raises(RuntimeError, match="every replay"), rocarray.rocm.Graph().capture():
        run.optimizer.step()


@cpu_and_one_gpu
def test_a_graph_replays_momentum_once_there_is_some(device):
    weight, graph = nn.Parameter([0.0]), rocarray.rocm.Graph()
    weight.grad = rocarray.ones(1)
    optimizer = optim.SGD([weight], lr=1, momentum=0.5)
    with pytest.raises(RuntimeError, match="take a step before the capture"), graph.capture():
        optimizer.step()
    optimizer.step()
    with graph.capture():
        optimizer.step()
    graph.replay(), graph.replay()
    assert weight.item() == -(1 + 1.5 + 1.75)


def test_a_closure_runs_before_the_step():
    weight = nn.Parameter([3.0])
    optimizer = optim.SGD([weight], lr=0.25)

    def closure():
        loss = (weight * weight).sum()
        loss.backward()
        return loss

    with nn.no_grad():
        assert optimizer.step(closure).item() == 9
    assert weight.tolist() == [1.5]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda state: state["param_groups"].pop(), r"\[2, 1\] parameters, but the state has groups of \[2\]"),
        (lambda state: state["param_groups"][1].pop("betas"), r"lacks the options \['betas'\]"),
        (lambda state: state["param_groups"][1].update(lr=-1), "lr must not be negative"),
        (lambda state: state["state"][1].update(exp_avg=normal(3)), r"'exp_avg' of parameter 1 has the shape \(3,\)"),
        (lambda state: state["state"][2].pop("step"), r"parameter 2 lacks \['step'\]"),
        (lambda state: state["state"].update({9: {}}), r"parameters \[9\]"),
        (lambda state: state.pop("state"), "has the keys"),
    ],
)
def test_state_that_does_not_fit_is_named_and_changes_nothing(spoil, message):
    run, state = Run(rocarray, "Adam", {}).steps(2), Run(rocarray, "Adam", {"eps": 1}).steps(5).optimizer.state_dict()
    spoil(state)
    with pytest.raises(ValueError, match=message):
        run.optimizer.load_state_dict(state)
    run.steps(2, 4).assert_at(Run(rocarray, "Adam", {}).steps(4))


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda p: optim.SGD([]), ValueError, "no parameters"),
        (lambda p: optim.SGD(p), TypeError, "put it in a list"),
        (lambda p: optim.SGD({p}), TypeError, "order"),
        (lambda p: optim.SGD(nn.Linear(1, 1)), TypeError, r"model.parameters\(\)"),
        (lambda p: optim.SGD([rocarray.ones(1)]), TypeError, "not ndarray"),
        (lambda p: optim.SGD([p * 2]), ValueError, "computed from others"),
        (lambda p: optim.SGD([{"params": p}, {"params": p}]), ValueError, "more than once"),
        (lambda p: optim.SGD([p], nesterov=True), ValueError, "needs a momentum"),
        (lambda p: optim.Adam([{"params": p, "lr": math.nan}]), ValueError, "lr must not be negative, but is nan"),
        (lambda p: optim.AdamW([p], betas=(0.9, 1)), ValueError, "AdamW: betas"),
        (lambda p: optim.clip_grad_norm_(p, -1), ValueError, "max_norm >= 0"),
        (lambda p: optim.clip_grad_value_(p, -1), ValueError, "must not be negative"),
    ],
)
def test_bad_arguments_are_named(build, error, message):
    with pytest.raises(error, match=message):
        build(nn.Parameter([1.0]))


@pytest.mark.parametrize(("limit", "order"), [(1, 2), (100, 2), (2, 1), (0.5, math.inf), (1, 3)])
def test_clipping_by_norm_and_by_value(device, limit, order):
    runs = [Run(library, "SGD", {}) for library in (rocarray, need("torch"))]
    norms = []
    for run in runs:
        run.set_gradients(0)
        norms.append(run.library.nn.utils.clip_grad_norm_(iter(run.parameters), limit, order))
        run.optimizer.step()
        run.set_gradients(2)
        run.library.nn.utils.clip_grad_value_(run.parameters, limit)
        run.optimizer.step()
    assert_close(*norms)
    runs[0].assert_at(runs[1])


@cpu_and_one_gpu
def test_clipping_sums_float16_in_float32_and_reads_nothing_back(device):
    parameter = nn.Parameter(numpy.zeros(4, "float16"))
    parameter.grad = rocarray.full(4, 30_000, "float16")
    with rocarray.rocm.profiler.profile() as profile:
        norm = optim.clip_grad_norm_(parameter, 1)
    assert profile.transfers == [] and norm == 60_000 and parameter.grad.tolist() == [0.5] * 4


def test_clipping_can_refuse_an_infinite_norm():
    parameter = nn.Parameter([1.0, 1.0])
    parameter.grad = rocarray.array([math.inf, 1])
    with pytest.raises(RuntimeError, match="norm of the gradients is inf"):
        optim.clip_grad_norm_(parameter, 1, error_if_nonfinite=True)
    assert parameter.grad.tolist() == [math.inf, 1]
