"""The collectives. Every rank calls the same ones in the same order, and they write into the arrays that are given.

Each returns None, or with `async_op` a Work. Arrays may have any dtype and layout, and are read in C order.
"""

import itertools
import operator
from collections.abc import Mapping, Sequence

import rocarray
from rocarray._core.ndarray import ndarray
from rocarray.distributed._plan import Plan, Work, describe, planning
from rocarray.distributed._reductions import ReduceOp, add_reduction
from rocarray.distributed._transport import Step


def _exchange(plan: Plan, outputs: Mapping[int, ndarray], inputs: Mapping[int, ndarray]) -> None:
    """Plan to receive from some ranks and send to some, this one among them."""
    if plan.rank in outputs:
        plan.match(inputs[plan.rank], outputs[plan.rank])
    for peer, output in outputs.items():
        plan.add(Step("receive", None, plan.writing(output), peer))
    packed = {id(array): array for array in inputs.values()}
    packed = {identity: plan.reading(array) for identity, array in packed.items()}
    for peer, array in inputs.items():
        plan.add(Step("send", packed[id(array)], None, peer))


def _split(plan: Plan, array: ndarray, sizes: Sequence[int] | None, argument: str) -> dict[int, ndarray]:
    if array.ndim == 0:
        raise ValueError(f"{plan.name}: {argument} needs an axis to be split along")
    lengths = [len(array) // plan.size] * plan.size if sizes is None else [operator.index(size) for size in sizes]
    if len(lengths) != plan.size or sum(lengths) != len(array) or min(lengths) < 0:
        how = "evenly" if sizes is None else f"as {lengths}"
        raise ValueError(f"{plan.name}: {argument}'s {len(array)} rows cannot be split {how} among {plan.size} ranks")
    ends = itertools.accumulate(lengths)
    return {rank: array[end - lengths[rank] : end] for rank, end in enumerate(ends)}


def barrier(group: None = None, async_op: bool = False, device_ids: Sequence[int] | None = None) -> Work | None:
    """Wait until every rank has called this. The host waits too, and with `async_op` does so in `wait`."""
    with planning("barrier", group, async_op) as plan:
        device = plan.group.transport.device
        if device_ids is not None and list(device_ids) != [device.index]:
            raise ValueError(f"barrier: device_ids is {device_ids}, and this rank's device is {device}")
        token = rocarray.zeros(1, "float32", device=device)
        plan.add(Step("all_reduce", token, token, op="sum"))
        plan.holds_host = True
        return plan.finish("")


def broadcast(tensor: ndarray, src: int, group: None = None, async_op: bool = False) -> Work | None:
    """Give `tensor` on every rank the values that it has on rank `src`."""
    with planning("broadcast", group, async_op) as plan:
        src = plan.peer(src, "src")
        array = plan.array(tensor, "tensor", write=src != plan.rank)
        source, target = (plan.reading(array), None) if src == plan.rank else (None, plan.writing(array))
        plan.add(Step("broadcast", source, target, src))
        return plan.finish(f"of {describe(array)} from rank {src}")


def all_reduce(tensor: ndarray, op: ReduceOp = ReduceOp.SUM, group: None = None, async_op: bool = False) -> Work | None:
    """Combine the ranks' values of `tensor`, and leave the result in it on every rank."""
    with planning("all_reduce", group, async_op) as plan:
        array = plan.array(tensor, "tensor", write=True)
        add_reduction(plan, "all_reduce", array, array, op, 0)
        return plan.finish(f"({op.name}) of {describe(array)}")


def reduce(
    tensor: ndarray, dst: int, op: ReduceOp = ReduceOp.SUM, group: None = None, async_op: bool = False
) -> Work | None:
    """Combine the ranks' values of `tensor`, and leave the result in it on rank `dst`. The others' are unchanged."""
    with planning("reduce", group, async_op) as plan:
        dst = plan.peer(dst, "dst")
        array = plan.array(tensor, "tensor", write=dst == plan.rank)
        add_reduction(plan, "reduce", array, array if dst == plan.rank else None, op, dst)
        return plan.finish(f"({op.name}) of {describe(array)} to rank {dst}")


def reduce_scatter(
    output: ndarray, input_list: Sequence[ndarray], op: ReduceOp = ReduceOp.SUM, group: None = None,
    async_op: bool = False,
) -> Work | None:
    """Combine the ranks' `input_list[i]`, and leave the result in `output` on rank i."""
    with planning("reduce_scatter", group, async_op) as plan:
        target = plan.array(output, "output", write=True)
        parts = plan.arrays(input_list, "input_list", target)
        for part in parts:
            plan.match(target, part)
        add_reduction(plan, "reduce_scatter", rocarray.concatenate(parts, axis=None), target, op, 0)
        return plan.finish(f"({op.name}) to {describe(target)}")


def reduce_scatter_tensor(
    output: ndarray, input: ndarray, op: ReduceOp = ReduceOp.SUM, group: None = None, async_op: bool = False
) -> Work | None:
    """Combine the ranks' `input`, and leave the i-th of its equal parts in `output` on rank i."""
    with planning("reduce_scatter_tensor", group, async_op) as plan:
        target, source = plan.array(output, "output", write=True), plan.array(input, "input")
        plan.match(target, source, plan.size)
        add_reduction(plan, "reduce_scatter", source.view(), target, op, 0)
        return plan.finish(f"({op.name}) to {describe(target)}")


def all_gather(
    tensor_list: Sequence[ndarray], tensor: ndarray, group: None = None, async_op: bool = False
) -> Work | None:
    """Fill `tensor_list[i]` on every rank with rank i's `tensor`. The ranks' sizes may differ."""
    with planning("all_gather", group, async_op) as plan:
        source = plan.array(tensor, "tensor")
        targets = plan.arrays(tensor_list, "tensor_list", source, write=True)
        if any(target.size != source.size for target in targets):
            _exchange(plan, dict(enumerate(targets)), dict.fromkeys(range(plan.size), source))
            return plan.finish(f"of {source.dtype} in sizes {[target.size for target in targets]}")
        gathered = plan.scratch(plan.size * source.size, source)
        plan.add(Step("all_gather", plan.reading(source), gathered))
        for target, row in zip(targets, gathered.reshape(plan.size, source.size), strict=True):
            plan.store(target, row.view)
        return plan.finish(f"of {describe(source)}")


def all_gather_into_tensor(
    output_tensor: ndarray, input_tensor: ndarray, group: None = None, async_op: bool = False
) -> Work | None:
    """Fill `output_tensor` on every rank with the ranks' `input_tensor`, stacked or joined along the first axis."""
    with planning("all_gather_into_tensor", group, async_op) as plan:
        target = plan.array(output_tensor, "output_tensor", write=True)
        source = plan.array(input_tensor, "input_tensor")
        plan.match(source, target, plan.size)
        gathered = plan.writing(target)
        plan.add(Step("all_gather", plan.reading(source), gathered))
        return plan.finish(f"of {describe(source)}")


def gather(
    tensor: ndarray, gather_list: Sequence[ndarray] | None = None, dst: int = 0, group: None = None,
    async_op: bool = False,
) -> Work | None:
    """Fill `gather_list[i]` on rank `dst` with rank i's `tensor`. The other ranks give no list."""
    with planning("gather", group, async_op) as plan:
        dst, source = plan.peer(dst, "dst"), plan.array(tensor, "tensor")
        if dst != plan.rank and gather_list:
            raise ValueError(f"gather: only rank {dst} gives a gather_list")
        targets = plan.arrays(gather_list, "gather_list", source, write=True) if dst == plan.rank else []
        _exchange(plan, dict(enumerate(targets)), {dst: source})
        return plan.finish(f"of {source.dtype} to rank {dst}")


def scatter(
    tensor: ndarray, scatter_list: Sequence[ndarray] | None = None, src: int = 0, group: None = None,
    async_op: bool = False,
) -> Work | None:
    """Fill `tensor` on rank i with `scatter_list[i]` of rank `src`. The other ranks give no list."""
    with planning("scatter", group, async_op) as plan:
        src, target = plan.peer(src, "src"), plan.array(tensor, "tensor", write=True)
        if src != plan.rank and scatter_list:
            raise ValueError(f"scatter: only rank {src} gives a scatter_list")
        sources = plan.arrays(scatter_list, "scatter_list", target) if src == plan.rank else []
        _exchange(plan, {src: target}, dict(enumerate(sources)))
        return plan.finish(f"of {target.dtype} from rank {src}")


def all_to_all(
    output_tensor_list: Sequence[ndarray], input_tensor_list: Sequence[ndarray], group: None = None,
    async_op: bool = False,
) -> Work | None:
    """Fill `output_tensor_list[i]` on rank j with `input_tensor_list[j]` of rank i."""
    with planning("all_to_all", group, async_op) as plan:
        sources = plan.arrays(input_tensor_list, "input_tensor_list")
        targets = plan.arrays(output_tensor_list, "output_tensor_list", sources[0], write=True)
        _exchange(plan, dict(enumerate(targets)), dict(enumerate(sources)))
        return plan.finish(f"of {sources[0].dtype}")


def all_to_all_single(
    output: ndarray, input: ndarray, output_split_sizes: Sequence[int] | None = None,
    input_split_sizes: Sequence[int] | None = None, group: None = None, async_op: bool = False,
) -> Work | None:
    """As `all_to_all`, on the parts of two arrays along their first axis: equal parts, or ones of the given lengths."""
    with planning("all_to_all_single", group, async_op) as plan:
        targets = _split(plan, plan.array(output, "output", write=True), output_split_sizes, "output")
        _exchange(plan, targets, _split(plan, plan.array(input, "input"), input_split_sizes, "input"))
        return plan.finish(f"of {targets[0].dtype}")
