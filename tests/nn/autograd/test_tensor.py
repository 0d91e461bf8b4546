"""What a tensor is: its construction, flags, copies and pickles, and its methods under PyTorch's names."""

import copy
import pickle
from pathlib import Path

import numpy
import pytest
from support.gradients import leaf
from support.peers import need

import rocarray
from rocarray import nn


def test_a_tensor_is_a_new_leaf_on_the_memory_of_its_data(device):
    array = rocarray.zeros(2)
    tensor = nn.Tensor(array, requires_grad=True)
    array += 1
    assert isinstance(tensor, rocarray.ndarray) and tensor.tolist() == [1, 1] and tensor.device is device
    assert nn.Tensor(tensor * 2).is_leaf and not nn.Tensor(tensor).requires_grad
    assert nn.Tensor([1, 2], "float32", device="cpu").dtype == "float32"


def test_results_are_tensors_and_only_floats_require_gradients():
    w = nn.Parameter(rocarray.ones(2))
    recorded = w + 1, w.T, w.sum(), w[0], w.astype("float32"), copy.copy(w), rocarray.ones(2) @ w
    constant = w > 0, w.argmax(), w.astype(int), w.detach(), rocarray.zeros_like(w), w.argsort(), w.any()
    assert [(type(each), each.requires_grad) for each in recorded] == [(nn.Tensor, True)] * len(recorded)
    assert [(type(each), each.requires_grad) for each in constant] == [(nn.Tensor, False)] * len(constant)


def test_requires_grad_can_be_set_on_a_leaf_of_a_real_type():
    w = nn.Tensor([1.0])
    assert w.requires_grad_() is w and (w * 2).grad_fn is not None and w.grad_fn is None
    with pytest.raises(RuntimeError, match="only on a leaf"):
        (w * 2).requires_grad = False
    w.requires_grad = False
    w += 1
    assert w.item() == 2 and not (w * 2).requires_grad
    for data in ([1], [1j], [True]):
        with pytest.raises(TypeError, match="only a real floating-point tensor"):
            nn.Tensor(data, requires_grad=True)


def test_grad_takes_only_what_fits_and_passes_add_to_it_in_place():
    w, bucket = leaf([1.0, 2.0]), rocarray.zeros(4)
    with pytest.raises(ValueError, match=r"must be float64 of shape \(2,\)"):
        w.grad = bucket
    w.grad = bucket[2:]
    w.sum().backward()
    assert bucket.tolist() == [0, 0, 1, 1]


def test_a_tensor_can_be_read_shown_and_used_as_a_key(tmp_path):
    w = leaf([1.5, 2.0])
    total = w.sum()
    assert (float(total), int(total), bool(total), f"{total:.2f}", str(w), {w: 1}[w]) == (
        3.5,
        3,
        True,
        "3.50",
        "[1.5 2. ]",
        1,
    )
    assert repr(w) == "Tensor([1.5, 2. ], requires_grad=True)" and repr(total) == "Tensor(3.5, grad_fn=<add.reduce>)"
    rocarray.save(tmp_path / "w.npy", w)
    assert numpy.load(tmp_path / "w.npy").tolist() == w.get().tolist() == numpy.asarray(w.detach()).tolist()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_is_another_leaf_of_the_same_class(device, duplicate):
    w = nn.Parameter(rocarray.ones(2))
    w.note = ["frozen"]
    first, second = duplicate([w, w])
    (first * 2).sum().backward()
    first.detach().zero_()
    assert first is second and type(first) is nn.Parameter and first.device is device
    assert (first.note, first.grad.tolist(), w.grad, w.tolist()) == (["frozen"], [2, 2], None, [1, 1])
    with pytest.raises(RuntimeError, match="only a leaf"):
        duplicate(w * 2)


def test_a_stored_pickle_opens():
    weight, counts = pickle.loads((Path(__file__).parent / "tensors_v1.pickle").read_bytes())
    assert (type(weight), weight.requires_grad, weight.dtype, weight.note) == (nn.Parameter, True, "float32", "bias")
    assert (type(counts), counts.requires_grad, counts.tolist(), weight.tolist()) == (
        nn.Tensor,
        False,
        [[1, 2]],
        [0.5, -1],
    )


def test_a_pickle_of_a_later_format_asks_for_an_upgrade():
    with pytest.raises(pickle.UnpicklingError, match="upgrade rocarray"):
        nn._unpickle_tensor(2, "anything")


HABITS = """
    x.dim(); x.numel(); x.is_floating_point(); x.permute(2, 0, 1).is_contiguous(); x.permute((2, 0, 1)).contiguous()
    x[0].t(); x.unsqueeze(-1); x[:, :1].expand(2, -1, 5, 4); x[0].expand_as(x); x.view(-1, 4); x.view((4, 6))
    x.view(24).view_as(x); x.flatten(); x.flatten(1); x.flatten(0, 1); x.split(3, -1)[1]; x.split([1, 2], 1)[1]
    x.chunk(2, 1)[1]; x.gather(2, x[:1].argsort(dim=2)); x.masked_fill(x > 0, -9); x.clamp(max=0); x.norm(1, 2, True)
    x.matmul(x[0].t()); x.sum(dim=1, keepdim=True); x.mean(dim=(0, 1)); x.argmax(dim=1); x.cumsum(dim=1); x.prod(dim=0)
    x.abs().sqrt().log().exp().neg().pow(2).square().sin().cos().tanh(); x.relu().sigmoid().softmax(1).log_softmax(0)
    x.float().double(); x.half().type_as(x); (9 * x).long(); x.int(); x.bool(); x.clone().zero_(); x.clone().fill_(2)
    x.clone().copy_(x[0]); x.clone().add_(x, alpha=2).sub_(1).mul_(x).div_(3).clamp_(0); x.to(xp.float32)
    x.to('cpu', xp.float32); x.to(dtype=xp.float16); x.to(x.float()); x.transpose(-2, -1); x[0].transpose(1, 0)
"""


def test_methods_under_pytorchs_names_do_what_pytorchs_do():
    torch, data = need("torch"), numpy.random.default_rng(0).uniform(-1, 1, (2, 3, 4))
    for text in (case for line in HABITS.strip().splitlines() for case in line.strip().split("; ")):
        x, peer = leaf(data), torch.tensor(data, requires_grad=True)
        ours, theirs = eval(text, {"x": x, "xp": rocarray}), eval(text, {"x": peer, "xp": torch})
        if not isinstance(theirs, torch.Tensor):
            assert ours == theirs, text
            continue
        assert type(ours) is nn.Tensor and ours.requires_grad == theirs.requires_grad, text
        numpy.testing.assert_allclose(ours.get(), theirs.detach().numpy(), 1e-12, err_msg=text, strict=True)
        if ours.requires_grad:
            (ours * ours).sum().backward()
            (theirs * theirs).sum().backward()
            numpy.testing.assert_allclose(x.grad.get(), peer.grad.numpy(), 1e-9, 1e-12, err_msg=text)


def test_a_leaf_that_is_frozen_for_a_while_keeps_its_hooks_and_its_gradient():
    w, arrivals = leaf([1.0]), []
    w.register_post_accumulate_grad_hook(lambda p: arrivals.append(p.grad.item()))
    first, second = w * 2, w * 3
    w.requires_grad_(False)
    first.backward()
    w.requires_grad_(True)
    second.backward()
    assert arrivals == [3]


def test_a_layer_that_is_converted_before_backward_says_so():
    layer = nn.Linear(2, 1)
    result = layer(rocarray.ones(2, "float32"))
    layer.to(rocarray.float64)
    with pytest.raises(RuntimeError, match="shape, type or device has changed"):
        result.backward()


def test_what_would_quietly_differ_from_pytorch_raises():
    w = nn.Parameter(numpy.eye(2))
    with pytest.raises(ValueError, match=r"Write swapaxes\(-2, -1\)"):
        w.transpose(-2, -1)
    assert w.transpose((0, 1)).strides == w.strides
    with pytest.raises(RuntimeError, match=r"PyTorch's `data` is `detach\(\)`"):
        w.data -= 1
    for change in ("t.zero_()", "t.add_(1)", "t.copy_(2)", "t.clamp_(2)", "nn.init.ones_(t)", "F.relu(t, True)"):
        with nn.no_grad(), pytest.raises(RuntimeError, match=r"element such as t\[0\] is a copy"):
            eval(change, {"t": w[0, 0], "nn": nn, "F": nn.functional})
    with nn.no_grad():
        w[0, 0] += 1
        w[1, 1, ...].zero_()
    assert w.tolist() == [[2, 0], [0, 0]]


@pytest.mark.parametrize("name", ["concatenate", "stack", "hstack", "vstack", "column_stack"])
def test_joined_tensors_are_a_tensor_in_evaluation_too(name):
    join = getattr(rocarray, name)
    with nn.no_grad():
        joined = join([rocarray.zeros(2), leaf([1.0, 2.0])])
    assert type(joined) is nn.Tensor and joined.tolist() == getattr(numpy, name)([[0, 0], [1, 2]]).tolist()
