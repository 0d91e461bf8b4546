"""Collectives between processes, with PyTorch's names: over RCCL or NCCL for GPUs, and over MPI for the CPU."""

from rocarray._core.publishing import publish as _publish
from rocarray.distributed._collectives import (
    all_gather,
    all_gather_into_tensor,
    all_reduce,
    all_to_all,
    all_to_all_single,
    barrier,
    broadcast,
    gather,
    reduce,
    reduce_scatter,
    reduce_scatter_tensor,
    scatter,
)
from rocarray.distributed._errors import DistError
from rocarray.distributed._group import (
    destroy_process_group,
    get_backend,
    get_node_local_rank,
    get_rank,
    get_world_size,
    init_process_group,
    is_available,
    is_initialized,
)
from rocarray.distributed._pairs import P2POp, batch_isend_irecv, irecv, isend, recv, send
from rocarray.distributed._plan import Work
from rocarray.distributed._reductions import ReduceOp

__all__ = [
    "DistError",
    "P2POp",
    "ReduceOp",
    "Work",
    "all_gather",
    "all_gather_into_tensor",
    "all_reduce",
    "all_to_all",
    "all_to_all_single",
    "barrier",
    "batch_isend_irecv",
    "broadcast",
    "destroy_process_group",
    "gather",
    "get_backend",
    "get_node_local_rank",
    "get_rank",
    "get_world_size",
    "init_process_group",
    "irecv",
    "is_available",
    "is_initialized",
    "isend",
    "recv",
    "reduce",
    "reduce_scatter",
    "reduce_scatter_tensor",
    "scatter",
    "send",
]


_publish(globals())
