"""Cooperative groups: the block and the grid. There is no barrier across the grid."""

from types import SimpleNamespace

from rocarray._core.publishing import publish as _publish
from rocarray._core.user_kernels.python import arrays, threads
from rocarray._core.user_kernels.python.library import NONE
from rocarray._core.user_kernels.python.values import Array, Constant, Intrinsic, Value, describe
from rocarray._core.user_kernels.python.writer import Writer
from rocarray.cuda_compat.cupyx.jit import _device

__all__ = ["memcpy_async", "sync", "this_grid", "this_thread_block", "wait", "wait_prior"]

_THREADS = "(blockDim.x * blockDim.y * blockDim.z)"
_BLOCKS = "(u64(gridDim.x) * gridDim.y * gridDim.z)"
_BLOCK_RANK = "((u64(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)"


def _count(code: str, char: str) -> Intrinsic:
    return Intrinsic(lambda writer: threads.register(writer, code, char), "a group's method")


def _giving(value: object) -> Intrinsic:
    return Intrinsic(lambda writer: Constant(value), "a group's method")


def _no_grid_barrier(writer: Writer) -> None:
    raise TypeError("a barrier across the grid is not offered: end the kernel here and launch another")


_BLOCK = SimpleNamespace(
    sync=_device.syncthreads,
    thread_rank=_count(threads.THREAD_RANK, "I"),
    group_index=_giving(_device.blockIdx),
    thread_index=_giving(_device.threadIdx),
    **dict.fromkeys(("num_threads", "size"), _count(_THREADS, "I")),
    **dict.fromkeys(("dim_threads", "group_dim"), _giving(_device.blockDim)),
)
_GRID = SimpleNamespace(
    sync=Intrinsic(_no_grid_barrier, "sync"),
    is_valid=_giving(False),  # whether it can be synchronized
    thread_rank=_count(f"{_BLOCK_RANK} * {_THREADS} + {threads.THREAD_RANK}", "L"),
    block_rank=_count(_BLOCK_RANK, "L"),
    num_blocks=_count(_BLOCKS, "L"),
    block_index=_giving(_device.blockIdx),
    **dict.fromkeys(("num_threads", "size"), _count(f"{_BLOCKS} * {_THREADS}", "L")),
    **dict.fromkeys(("dim_blocks", "group_dim"), _giving(_device.gridDim)),
)

this_thread_block = Intrinsic(lambda writer: Constant(_BLOCK), "this_thread_block", "The group of the block's threads.")
this_grid = Intrinsic(lambda writer: Constant(_GRID), "this_grid", "The group of all threads.")


def _require_block(writer: Writer, group: Value) -> None:
    held = group.value if isinstance(group, Constant) else None
    if held is _GRID:
        _no_grid_barrier(writer)
    if held is not _BLOCK:
        raise TypeError(f"a group is needed here, not {describe(group)}")


@Intrinsic
def sync(writer: Writer, group: Value) -> None:
    """Wait for all threads of the group."""
    _require_block(writer, group)
    threads.statement(writer, "__syncthreads();")


@Intrinsic
def memcpy_async(
    writer: Writer,
    group: Value,
    dst: Value,
    dst_idx: Value,
    src: Value,
    src_idx: Value,
    size: Value,
    *,
    aligned_size: Value = NONE,
) -> None:
    """Copy `size` bytes from `src[src_idx]` on to `dst[dst_idx]` on, shared among the group. Then call `wait`."""
    _require_block(writer, group)
    if not isinstance(src, Array):
        raise TypeError(f"the source must be an array, not {describe(src)}")
    to, start = arrays.place_to_write(writer, dst, dst_idx).pointer, arrays.view(writer, src, src_idx).pointer
    count = arrays.whole(writer, size, "the size")
    writer.emit(f"for (i64 at = {threads.THREAD_RANK}; at < {count}; at += {_THREADS}) {to}[at] = {start}[at];")


wait = Intrinsic(sync._translate, "wait", "Wait for the group's copies.")
wait_prior = Intrinsic(
    lambda writer, group, step: sync._translate(writer, group), "wait_prior", "Wait for all but the last `step` copies."
)


_publish(globals())
