"""Transfers between two ranks. Both sides give arrays of the same dtype and size."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rocarray._core.ndarray import ndarray
from rocarray.distributed._errors import name_ranks
from rocarray.distributed._group import world
from rocarray.distributed._messages import ANY_RANK
from rocarray.distributed._plan import Plan, Work, describe, planning
from rocarray.distributed._transport import Step

LARGEST_TAG = 32766  # MPI promises one more, which the collectives take


@dataclass
class P2POp:
    """One transfer for `batch_isend_irecv`. `op` is the function `isend` or `irecv`."""

    __module__ = "rocarray.distributed"

    op: Callable[..., Work]
    tensor: ndarray
    peer: int | None
    group: None = None
    tag: int = 0

    def __post_init__(self) -> None:
        if self.op not in (isend, irecv):
            raise ValueError(f"P2POp: op must be the function isend or irecv, not {self.op!r}")


def _checked(plan: Plan, transfer: P2POp) -> tuple[ndarray, int, int]:
    world(plan.name, transfer.group)
    receives, tag, transport = transfer.op is irecv, operator.index(transfer.tag), plan.group.transport
    from_anyone = receives and transfer.peer is None
    if (tag or from_anyone) and transport.name != "mpi":
        raise ValueError(f"{plan.name}: {transport.name} matches transfers by order, so it needs a rank and no tag")
    if not 0 <= tag <= LARGEST_TAG:
        raise ValueError(f"{plan.name}: tag must be from 0 to {LARGEST_TAG}, not {tag}")
    peer = ANY_RANK if from_anyone else plan.peer(transfer.peer, "src" if receives else "dst")
    return plan.array(transfer.tensor, "tensor", write=receives), peer, tag


def _transfer(name: str, transfers: Sequence[P2POp], is_async: bool) -> Work:
    with planning(name, None, is_async) as plan:
        receives = [_checked(plan, transfer) for transfer in transfers if transfer.op is irecv]
        sends = [_checked(plan, transfer) for transfer in transfers if transfer.op is isend]
        own = [[array.nbytes for array, peer, _ in side if peer == plan.rank] for side in (receives, sends)]
        if sorted(own[0]) != sorted(own[1]):
            raise ValueError(f"{name}: a transfer to this rank itself needs both its ends in one batch_isend_irecv")
        for array, peer, tag in receives:
            plan.steps.append(Step("receive", None, plan.writing(array), peer, tag=tag))
        for array, peer, tag in sends:
            plan.steps.append(Step("send", plan.reading(array), None, peer, tag=tag))
        peers = [step.peer for step in plan.steps]
        what = f"of {describe((receives + sends)[0][0])} " if len(transfers) == 1 else ""
        return plan.launch(f"{what}with {'any rank' if ANY_RANK in peers else name_ranks(set(peers))}", peers)


def send(tensor: ndarray, dst: int, group: None = None, tag: int = 0) -> None:
    """Send an array's values to rank `dst`. Later work waits until that rank receives them."""
    _transfer("send", [P2POp(isend, tensor, dst, group, tag)], False)


def recv(tensor: ndarray, src: int | None = None, group: None = None, tag: int = 0) -> int:
    """Fill an array with what rank `src` sends, and return that rank. With MPI, None takes any rank's."""
    work = _transfer("recv", [P2POp(irecv, tensor, src, group, tag)], False)
    return operator.index(work._progress.sender if src is None else src)


def isend(tensor: ndarray, dst: int, group: None = None, tag: int = 0) -> Work:
    """As `send`, without waiting. The values are those at the call."""
    return _transfer("isend", [P2POp(isend, tensor, dst, group, tag)], True)


def irecv(tensor: ndarray, src: int | None = None, group: None = None, tag: int = 0) -> Work:
    """As `recv`, without waiting."""
    return _transfer("irecv", [P2POp(irecv, tensor, src, group, tag)], True)


def batch_isend_irecv(p2p_op_list: Sequence[P2POp]) -> list[Work]:
    """Start transfers that make progress together, and return their Work.

    On GPUs, separate transfers run one after the other, so ranks that send to each other, even in a ring, need this.
    """
    if not isinstance(p2p_op_list, list | tuple) or not all(isinstance(each, P2POp) for each in p2p_op_list):
        raise TypeError("batch_isend_irecv: p2p_op_list must be a list of P2POp")
    return [_transfer("batch_isend_irecv", p2p_op_list, True)] if p2p_op_list else []
