"""The tree of a module: its members, their state, and moving it."""

import copy
import pickle

import numpy
import pytest
from support.networks import assert_close, normal, twins

import rocarray
from rocarray import nn, optim


def tangled(nn):
    """A tree with a tied weight, a module used twice, and each kind of container and buffer."""
    root, shared = nn.Module(), nn.Linear(3, 3)
    root.body = nn.Sequential(shared, nn.BatchNorm1d(3), shared)
    root.heads = nn.ModuleDict({"a": nn.Linear(3, 3, bias=False), "b": nn.ModuleList([nn.LayerNorm(3), nn.ReLU()])})
    root.heads["a"].weight = shared.weight
    root.register_buffer("scratch", root.body[1].running_var * 2, persistent=False)
    root.register_buffer("absent", None)
    root.gain = nn.Parameter(root.scratch * 3)
    return root


def snapshot(module):
    return {name: array.tolist() for name, array in module.state_dict().items()}


@pytest.mark.parametrize("walk", ["named_parameters", "named_buffers", "named_modules", "named_children"])
def test_walks_have_torchs_names_in_its_order(walk):
    ours, theirs = twins(tangled)
    assert [name for name, _ in getattr(ours, walk)()] == [name for name, _ in getattr(theirs, walk)()]
    assert list(ours.state_dict()) == list(theirs.state_dict())


def test_walks_take_a_prefix_and_may_stay_shallow_or_repeat():
    root = tangled(nn)
    assert [name for name, _ in root.named_parameters("net", recurse=False)] == ["net.gain"]
    assert len(list(root.named_parameters(remove_duplicate=False))) == len(list(root.parameters())) + 3


def test_apply_train_and_freezing_reach_the_whole_tree():
    ours, theirs = twins(tangled)
    visits = [], []
    for root, seen in zip((ours, theirs), visits, strict=True):
        assert root.apply(lambda module, seen=seen: seen.append(type(module).__name__)) is root
    assert visits[0] == visits[1]
    assert not any(module.training for module in ours.eval().modules())
    assert all(module.training for module in ours.train().modules())
    assert not any(each.requires_grad for each in ours.requires_grad_(False).parameters())


def test_members_can_be_replaced_emptied_and_deleted():
    layer = nn.Linear(2, 2)
    layer.bias = None
    assert list(layer.state_dict()) == ["weight"]
    layer.bias = nn.Parameter(rocarray.ones(2, "float32"))
    del layer.weight
    assert snapshot(layer) == {"bias": [1, 1]}
    with pytest.raises(TypeError, match="the parameter 'bias' must be a rocarray Parameter or None"):
        layer.bias = rocarray.zeros(2)


@pytest.mark.parametrize("name", ["", "a.b", "in_features", "weight", "train", "training"])
def test_a_name_that_would_break_the_module_is_refused(name):
    with pytest.raises(KeyError, match=repr(name)):
        nn.Linear(2, 2).register_buffer(name, rocarray.zeros(2))


def test_a_forgotten_constructor_or_forward_is_named():
    class Hasty(nn.Module):
        def __init__(self):
            self.layer = nn.ReLU()

    with pytest.raises(AttributeError, match=r"Hasty.__init__ must call super\(\).__init__\(\)"):
        Hasty()
    with pytest.raises(NotImplementedError, match="ModuleList has no forward"):
        nn.ModuleList()(1)


@pytest.mark.parametrize("kind", [lambda modules: nn.Sequential(*modules), nn.ModuleList])
@pytest.mark.parametrize("seed", range(3))
def test_containers_follow_a_list_through_random_edits(kind, seed):
    rng, model = numpy.random.default_rng(seed), [nn.ReLU() for _ in range(6)]
    container = kind(model)
    for _ in range(40):
        index, new = int(rng.integers(-len(model), len(model))), nn.Tanh()
        edits = [("append", new), ("insert", index, new), ("__setitem__", index, new), ("pop", index)]
        name, *arguments = edits[rng.integers(4 if len(model) > 1 else 3)]
        getattr(model, name)(*arguments), getattr(container, name)(*arguments)
        assert list(container) == model and list(container[index::2]) == model[index::2]
        assert [name for name, _ in container.named_children()] == [str(n) for n in range(len(model))]
    with pytest.raises(IndexError, match="out of range"):
        container[len(model)]
    with pytest.raises(TypeError, match="holds modules, not the class ReLU"):
        container.append(nn.ReLU)


def test_a_slice_of_a_sequential_keeps_its_names_and_can_grow():
    tail = nn.Sequential(nn.ReLU(), nn.Tanh(), nn.SiLU())[1:].append(nn.GELU())
    assert [name for name, _ in tail.named_children()] == ["1", "2", "3"]


def test_module_dict():
    first, second = nn.ReLU(), nn.Tanh()
    modules = nn.ModuleDict([("a", first), ("b", second)])
    assert modules.pop("a") is first and modules.items() == [("b", second)] and "training" not in modules
    with pytest.raises(KeyError, match="training"):
        modules["training"]


def test_repr():
    assert repr(nn.Sequential(nn.Linear(2, 3, bias=False), nn.Sequential(nn.ReLU()))).splitlines() == [
        "Sequential(",
        "  (0): Linear(in_features=2, out_features=3, bias=False)",
        "  (1): Sequential(",
        "    (0): ReLU()",
        "  )",
        ")",
    ]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_keeps_its_ties_and_shares_nothing(device, duplicate):
    root = tangled(nn)
    root.gain.requires_grad = False
    before, twin = snapshot(root), duplicate(root)
    assert snapshot(twin) == before and twin.heads["a"].weight is twin.body[2].weight
    assert type(twin.gain) is nn.Parameter and not twin.gain.requires_grad and twin.body[0].bias.requires_grad
    for array in twin.state_dict().values():
        array[...] = 7
    assert snapshot(root) == before


def test_a_shallow_copy_has_members_of_its_own():
    layer = nn.Linear(2, 2)
    twin = copy.copy(layer)
    twin.more = nn.Parameter([1.0])
    assert twin.weight is layer.weight and twin.state_dict().keys() - layer.state_dict().keys() == {"more"}


def test_zero_grad():
    layer = nn.Linear(3, 2)
    layer(normal(4, 3)).sum().backward()
    layer.zero_grad(set_to_none=False)
    assert layer.bias.grad.tolist() == [0, 0]
    layer.zero_grad()
    assert layer.bias.grad is None


def test_to_moves_everything_and_keeps_ties_gradients_and_the_optimizer(gpu):
    with rocarray.rocm.device("cpu"):
        root = tangled(nn)
        root.gain.sum().backward()
    before, optimizer = snapshot(root), optim.SGD(root.parameters(), lr=1)
    assert root.to(gpu) is root and snapshot(root) == before
    assert {each.device for each in (*root.parameters(), *root.buffers(), root.gain.grad)} == {gpu}
    assert root.heads["a"].weight is root.body[0].weight
    optimizer.step()
    assert root.gain.tolist() == [5, 5, 5]
    assert root.cpu().gain.device.kind == "cpu" and root.cuda().gain.device.kind == gpu.kind
    root.to(rocarray.empty(0, "float64", device="cpu"))
    assert (root.gain.device.kind, root.gain.dtype) == ("cpu", "float64")


def test_to_casts_floats_alone():
    norm = nn.BatchNorm1d(2).to("float64")
    assert [str(each.dtype) for each in norm.state_dict().values()] == ["float64"] * 4 + ["int64"]
    assert norm.to("cpu", numpy.float16).weight.dtype == "float16" and norm.float().running_var.dtype == "float32"
    with pytest.raises(TypeError, match="floating-point types only"):
        norm.to(numpy.int32)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"heads.b.0.bias": None}, "missing: 'heads.b.0.bias'"),
        ({"extra": normal(1)}, "unexpected: 'extra'"),
        ({"heads.b.0.bias": normal(1)}, r"'heads.b.0.bias' has the shape \(1,\), but the model's has \(3,\)"),
        ({"heads.b.0.bias": 1j * normal(3)}, "'heads.b.0.bias' has the dtype complex64"),
        ({"heads.b.0.bias": numpy.array(list("abc"))}, "'heads.b.0.bias' cannot be read"),
        ({"heads.b.0.bias": {}}, "'heads.b.0.bias' is a dict"),
    ],
)
def test_state_that_does_not_fit_is_named_and_changes_nothing(device, change, message):
    root = tangled(nn)
    before = snapshot(root)
    state = {name: array.get() + 1 for name, array in root.state_dict().items()} | change
    with pytest.raises(RuntimeError, match=message):
        root.load_state_dict({name: value for name, value in state.items() if value is not None})
    assert snapshot(root) == before


def test_loading_loosely_reports_what_was_left_out_and_casts_the_rest():
    layer, weight = nn.Linear(3, 2), normal(2, 3, dtype="float64")
    assert layer.load_state_dict({"weight": weight, "other": 1}, strict=False) == (["bias"], ["other"])
    assert_close(layer.weight, weight.astype("float32"), 0)


def test_state_may_lack_a_tied_name_and_the_count_of_batches():
    source, target = tangled(nn), tangled(nn)
    state = source.state_dict()
    del state["heads.a.weight"], state["body.0.bias"], state["body.1.num_batches_tracked"]
    assert target.load_state_dict(state) == ([], []) and snapshot(target) == snapshot(source)


def test_a_buffer_that_was_a_scalar_can_be_loaded():
    module = nn.Module()
    module.register_buffer("total", rocarray.ones(3).sum())
    module.load_state_dict({"total": numpy.array(5.0)})
    assert module.total == 5
