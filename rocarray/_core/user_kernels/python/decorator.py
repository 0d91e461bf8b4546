"""The public face of Python kernels: the decorator, which also holds the functions that only a kernel can call."""

import functools
from collections.abc import Callable
from typing import Any

from rocarray._core.user_kernels.python import threads
from rocarray._core.user_kernels.python.launches import Launchable
from rocarray._core.user_kernels.python.threads import along_axis, atomic_intrinsic
from rocarray._core.user_kernels.python.values import Intrinsic, Value
from rocarray._core.user_kernels.python.writer import Rules, Writer

__all__ = ["kernel"]


def _compare_exchange(writer: Writer, array: Value, index: Value, expected: Value, value: Value) -> Value:
    return threads.atomic("CAS", writer, array, index, expected, value)


class kernel(Launchable):
    """A decorator that makes a kernel of a function in a subset of Python.

    ``function[grid, block](*arguments)`` launches it on the device of its arrays, in the current stream. `grid` counts
    blocks and `block` threads, along up to three axes. A third item is a block's dynamic shared memory in bytes. The
    function is compiled for each combination of argument types.

    The attributes of this class are the functions that only a kernel can call.
    """

    __module__ = "rocarray"

    thread_index = along_axis("thread_index", "threadIdx.#", "The thread's place in its block.")
    block_index = along_axis("block_index", "blockIdx.#", "The block's place in the grid.")
    block_size = along_axis("block_size", "blockDim.#", "The number of threads in a block.")
    block_count = along_axis("block_count", "gridDim.#", "The number of blocks.")
    global_index = along_axis(
        "global_index", "u64(blockIdx.#) * blockDim.# + threadIdx.#", "The thread's place among all threads."
    )
    global_size = along_axis("global_size", "u64(gridDim.#) * blockDim.#", "The number of all threads.")

    shared_array = Intrinsic(
        lambda writer, shape, dtype: threads.shared(writer, shape, dtype),
        "shared_array",
        "shared_array(shape, dtype): An uninitialized array for the block. None is the shape of the dynamic memory.",
    )
    local_array = Intrinsic(
        threads.local, "local_array", "local_array(shape, dtype): An uninitialized array for the thread."
    )
    barrier = Intrinsic(
        lambda writer: threads.statement(writer, "__syncthreads();"),
        "barrier",
        "barrier(): Wait for all threads of the block, and see what they have written.",
    )
    fence = Intrinsic(
        lambda writer: threads.statement(writer, "__threadfence();"),
        "fence",
        "fence(): Let other blocks see this thread's earlier writes no later than its later ones.",
    )

    atomic_add = atomic_intrinsic("atomic_add", "Add", "Add to an element.")
    atomic_min = atomic_intrinsic("atomic_min", "Min", "Lower an element to the value.")
    atomic_max = atomic_intrinsic("atomic_max", "Max", "Raise an element to the value.")
    atomic_and = atomic_intrinsic("atomic_and", "And", "Clear the bits of an element that the value lacks.")
    atomic_or = atomic_intrinsic("atomic_or", "Or", "Set bits of an element.")
    atomic_xor = atomic_intrinsic("atomic_xor", "Xor", "Flip bits of an element.")
    atomic_exchange = atomic_intrinsic("atomic_exchange", "Exch", "Replace an element.")
    atomic_compare_exchange = Intrinsic(
        _compare_exchange,
        "atomic_compare_exchange",
        "atomic_compare_exchange(array, index, expected, value): Replace an element if it has the bits of `expected`. "
        "Return the old element.",
    )

    wave_size = Intrinsic(
        lambda writer: threads.register(writer, "warpSize"), "wave_size", "wave_size(): The number of lanes in a wave."
    )
    lane_index = Intrinsic(
        lambda writer: threads.register(writer, threads.LANE), "lane_index", "lane_index(): The place in the wave."
    )
    shuffle = Intrinsic(
        lambda writer, value, lane: threads.shuffle("", writer, value, lane),
        "shuffle",
        "shuffle(value, lane): The value that this lane of the wave passes.",
    )
    shuffle_up = Intrinsic(
        lambda writer, value, distance: threads.shuffle("_up", writer, value, distance),
        "shuffle_up",
        "shuffle_up(value, distance): The value of the lane that far below, or this lane's own if there is none.",
    )
    shuffle_down = Intrinsic(
        lambda writer, value, distance: threads.shuffle("_down", writer, value, distance),
        "shuffle_down",
        "shuffle_down(value, distance): The value of the lane that far above, or this lane's own if there is none.",
    )
    ballot = Intrinsic(
        threads.ballot, "ballot", "ballot(condition): A uint64 with a bit set for each lane whose condition is true."
    )

    def __init__(self, function: Callable[..., Any], /) -> None:
        super().__init__(function, Rules(in_kernel=True))
        functools.update_wrapper(self, function, updated=())

    def __repr__(self) -> str:
        return f"<kernel {self._function.__qualname__}>"

    def __reduce__(self) -> str:
        return self._function.__qualname__  # by name, as a function is

    def __getitem__(self, launch: tuple[Any, ...]) -> Callable[..., None]:
        if not isinstance(launch, tuple) or len(launch) not in (2, 3):
            raise TypeError(f"launch it as {self._function.__name__}[grid, block] or [grid, block, shared_bytes]")
        return functools.partial(self._launch, launch[0], launch[1], launch[2] if launch[2:] else 0, None)

    def __call__(self, *arguments: Any, **keywords: Any) -> None:
        raise TypeError(f"a kernel needs a grid and a block: {self._function.__name__}[grid, block](...)")
