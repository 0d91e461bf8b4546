"""Run by every rank: DistributedDataParallel gives the weights of one process on the whole batch."""

import copy
import sys

import numpy
import pytest
from support.parallel_models import Network, assert_trained_as_one, batch, loss, train

import rocarray
import rocarray.distributed as dist
from rocarray import nn, rocm
from rocarray.parallel import DistributedDataParallel

dist.init_process_group(timeout=120)
RANK, SIZE = dist.get_rank(), dist.get_world_size()
SHARE = 12 // SIZE
ROWS = slice(RANK * SHARE, (RANK + 1) * SHARE)
monitor = dist._group._world.monitor


def gathered(array):
    dist.all_gather_into_tensor(everyones := rocarray.empty((SIZE, *array.shape), array.dtype), array)
    return everyones.get()


def whole_steps(model, step):
    loss(model, step, ROWS).backward()


def accumulated_steps(model, step):
    """The second half of each share comes first, so the rare weight's gradient is from a pass that was not reduced."""
    middle = ROWS.start + SHARE // 2
    with model.no_sync():
        unreduced = loss(model, step, slice(middle, ROWS.stop)) / 2
        before = monitor._collectives
        unreduced.backward()
    assert monitor._collectives == before
    (loss(model, step, slice(ROWS.start, middle)) / 2).backward()


for backward, bucket_cap_mb in [(whole_steps, None), (whole_steps, 0), (accumulated_steps, 1e-4)]:
    model = DistributedDataParallel(Network(RANK), [rocm.current_device()], bucket_cap_mb=bucket_cap_mb)
    train(model, backward)
    assert_trained_as_one(model.module)
    assert model.module.unused.grad is None and model.module.frozen.grad is None
    assert (gathered(model.module.first) == model.module.first.get()).all()  # to the last bit
assert list(model.state_dict()) == [f"module.{key}" for key in model.module.state_dict()]

# The first call after a reduced pass takes rank 0's buffers, and the next needs no other rank.
model.module.calls[...] = 10 * RANK
with nn.no_grad():
    model(*batch(0))
    assert model.module.calls.tolist() == [1]
    if RANK == 0:
        model(*batch(0))

# A bucket has left before the pass reaches the first layer. A weight that is thawed later is reduced too.
model = DistributedDataParallel(copy.deepcopy(model).module, bucket_cap_mb=0, broadcast_buffers=False)
model.module.frozen.requires_grad = True
x, extra = batch(0, ROWS)
x, seen, before = nn.Tensor(x, requires_grad=True), [], monitor._collectives
x.register_hook(lambda gradient: seen.append(monitor._collectives - before))
model.zero_grad()
model(x, extra)["y"].sum().backward()
assert 0 < seen[0] < monitor._collectives - before
assert (gathered(model.module.frozen.grad) == model.module.frozen.grad.get()).all()


class Shift(nn.Module):
    def __init__(self):
        super().__init__()
        self.always, self.sometimes = (nn.Parameter(rocarray.asarray(numpy.zeros(4))) for _ in range(2))

    def forward(self, x, both):
        return x + self.always + self.sometimes if both else x + self.always


# Two modules in one pass. The later one's bucket is full only on rank 0, and must still leave first on every rank.
early, late = DistributedDataParallel(Shift()), DistributedDataParallel(Shift())
ones = rocarray.asarray(numpy.ones(4))
late(3 * early(ones, True), RANK == 0).backward(ones)
assert [each.grad.tolist()[0] for each in (*early.parameters(), *late.parameters())] == [3, 3, 1, 1 / SIZE]

# A pass that has raised leaves buckets on their way, which the next must not take for its own.
x = nn.Tensor(ones, requires_grad=True)
y = early(x * 3, True)
with x.register_hook(lambda gradient: 1 / 0), pytest.raises(ZeroDivisionError):
    y.backward(ones, retain_graph=True)
with pytest.raises(RuntimeError, match="call the model again"):
    y.backward(ones)
early.zero_grad()
early(ones, RANK == 0).backward(ones)
assert early.module.sometimes.grad.tolist()[0] == 1 / SIZE

# Once the wrapper is gone, the module is one rank's again.
module, before = model.module, monitor._collectives
del model
loss(module, 0).backward()
assert monitor._collectives == before

# Collectives take tensors, and leave their graphs alone.
weight = nn.Parameter(rocarray.asarray([float(RANK)]))
dist.broadcast(weight, SIZE - 1)
dist.all_reduce(total := weight.sum().detach())
assert (weight.item(), total.item()) == (SIZE - 1, SIZE * (SIZE - 1))

if SIZE > 1:
    last = SIZE - 1
    with pytest.raises(RuntimeError, match=rf"rank {last} has 'first' as float64\[5, 5\] .* rank 0 has .*\[4, 4\]"):
        DistributedDataParallel(Network(0, width=4 + (last == RANK)))
    if last == RANK:
        module.register_buffer("more", rocarray.asarray(numpy.zeros(1)))
    with pytest.raises(RuntimeError, match=rf"differs on rank {last}: .*'more' .* where rank 0 has no more arrays"):
        DistributedDataParallel(module)
if dist.get_backend() != "mpi":
    with pytest.raises(ValueError, match="and first is on cpu"):
        DistributedDataParallel(module.cpu())
dist.destroy_process_group()
sys.stdout.write("trained\n")
