"""DataParallel gives the weights of one device on the whole batch."""

import collections

import numpy
import pytest
from support import cpu_only, one_gpu
from support.parallel_models import Network, assert_trained_as_one, train

import rocarray
from rocarray import nn, rocm
from rocarray.parallel import DataParallel

Result = collections.namedtuple("Result", ["rows", "first", "label"])


class Spy(nn.Module):
    def __init__(self):
        super().__init__()
        self.seen = []

    def forward(self, x, *, number, label):
        self.seen.append((x.shape, x.device, number.device, rocarray.empty(0).device))
        return Result([x], x[0, 0], label)


@pytest.fixture
def pair(gpu):
    """Two GPUs, or on a machine that has one, it and the CPU."""
    return [gpu, rocarray.Device(f"{gpu.kind}:{int(not gpu.index)}" if rocm.device_count() > 1 else "cpu")]


@one_gpu
def test_two_devices_train_as_one(pair):
    model = DataParallel(Network(0), pair)
    train(model)
    assert_trained_as_one(model.module)
    assert model.module.calls.tolist() == [3] and model.module.unused.grad is None
    assert list(model.state_dict()) == [f"module.{key}" for key in model.module.state_dict()]


@one_gpu
@pytest.mark.parametrize(("dim", "length", "shares"), [(0, 5, [3, 2]), (-1, 4, [2, 2]), (0, 1, [1])])
def test_arguments_are_split_and_results_joined(pair, dim, length, shares):
    values = numpy.moveaxis(numpy.arange(3.0 * length).reshape(length, 3), 0, dim)
    model = DataParallel(Spy(), pair, output_device=pair[1], dim=dim)
    result = model(values, number=rocarray.asarray(2.0), label="text")
    expected = [((3, n) if dim else (n, 3), *[device] * 3) for n, device in zip(shares, pair, strict=False)]
    assert model.module.seen == expected
    assert result.rows[0].device is pair[1] and result.rows[0].tolist() == values.tolist()
    assert result.first.tolist() == [0, 3 * shares[0]][: len(shares)] and result.label == "text"


@cpu_only
def test_without_gpus_it_is_the_module(device):
    result = DataParallel(Spy())(rocarray.asarray([[7.0]]), number=rocarray.asarray(1), label=None)
    assert result.first.tolist() == 7


@one_gpu
def test_bad_use_is_explained(pair):
    x = rocarray.empty((4, 4))
    with pytest.raises(ValueError, match=f"first device, {pair[1]}, and its first is on {pair[0]}"):
        DataParallel(Network(0), pair[::-1])(x)
    with pytest.raises(ValueError, match=r"lengths along dim 0 differ: \[3, 4\]"):
        DataParallel(Spy(), pair)(x, x[:3])
    with pytest.raises(ValueError, match="has no dim 2"):
        DataParallel(Spy(), pair, dim=2)(x)
    with pytest.raises(ValueError, match="different devices"):
        DataParallel(Spy(), [0, 0])
    with pytest.raises(TypeError, match="wraps a Module"):
        DataParallel(len)
