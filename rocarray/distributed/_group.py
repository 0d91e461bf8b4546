"""The process group: its start, its end, and what it says about this rank."""

import atexit
import datetime
import math
import operator
import os
import sys
import threading
from dataclasses import dataclass, field
from typing import SupportsIndex

from rocarray._core import preferences
from rocarray._core.drivers import registry
from rocarray._core.runtime.device import Device, as_device_or_index, current_device, select_device
from rocarray._core.vendor import ccl
from rocarray.distributed import _launchers, _mpi_runtime, _rendezvous
from rocarray.distributed._errors import DistError, flush_output
from rocarray.distributed._gpu import GpuTransport
from rocarray.distributed._monitor import Monitor
from rocarray.distributed._mpi import MpiTransport
from rocarray.distributed._transport import Transport

DEFAULT_SECONDS = 600.0
LONGEST_SECONDS = 24 * 86400.0  # the system counts a wait's milliseconds in 31 bits
BACKENDS = (*ccl.NAMES.values(), "mpi")


@dataclass
class Group:
    rank: int
    size: int
    transport: Transport
    monitor: Monitor
    launching: threading.Lock = field(default_factory=threading.Lock)  # the libraries take one thread at a time


_world: Group | None = None


def world(name: str, group: None = None) -> Group:
    """Return the group for the function `name`, which was given this `group` argument."""
    if group is not None:
        raise TypeError(f"{name}: there is one group, of all the ranks, so group must be None")
    if _world is None:
        raise RuntimeError(f"{name}: there is no process group: call init_process_group first")
    return _world


def as_seconds(name: str, timeout: datetime.timedelta | float) -> float:
    seconds = timeout.total_seconds() if isinstance(timeout, datetime.timedelta) else timeout
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        raise TypeError(f"{name}: timeout must be a datetime.timedelta or seconds, not {type(timeout).__name__}")
    if not 0 < seconds < math.inf:
        raise ValueError(f"{name}: timeout must be positive and finite, not {timeout!r}")
    return min(seconds, LONGEST_SECONDS)


def _choose_device(backend: str | None, device_id: Device | str | SupportsIndex | None, rank: int) -> Device:
    if device_id is not None:
        return as_device_or_index(device_id)
    if backend == "mpi":
        return Device.cpu()
    device, chosen = current_device(), select_device(None)
    select_device(chosen)
    if device.kind == "cpu" or chosen is not None or ":" in (preferences.get("device") or ""):
        return device
    local_rank = _launchers.local_rank(rank)
    return as_device_or_index((rank if local_rank is None else local_rank) % registry.device_count(device.kind))


def _start_mpi(place: tuple[int, int] | None, seconds: float) -> Group:
    try:
        transport = MpiTransport(seconds)
    finally:
        _watch_exit()
    rank, size = transport.rank, transport.size
    if place is not None and place != (rank, size):
        raise DistError(
            f"MPI makes this process rank {rank} of {size}, but it was started as rank {place[0]} of {place[1]}. "
            "Start the mpi backend with the mpiexec of mpi4py's own MPI, or with srun --mpi=pmi2 or --mpi=pmix"
        )
    return Group(rank, size, transport, Monitor(transport.links, rank, size, seconds, transport.check, transport.abort))


def _start_gpu(device: Device, init_method: str, rank: int, size: int, seconds: float) -> Group:
    transport = GpuTransport(device)
    links, unique_id = _rendezvous.meet(init_method, rank, size, seconds, transport.library.unique_id)
    os.register_at_fork(after_in_child=links.disown)  # or a child would hide this rank's death
    monitor = Monitor(links, rank, size, seconds, transport.check, transport.abort)
    try:
        transport.owner.join(monitor, unique_id)
    except BaseException:
        monitor.fail(f"rank {rank} was interrupted while it joined")
        monitor.leave()
        transport.close()
        raise
    return Group(rank, size, transport, monitor)


def init_process_group(
    backend: str | None = None,
    init_method: str | None = None,
    timeout: datetime.timedelta | float | None = None,
    world_size: int = -1,
    rank: int = -1,
    *,
    device_id: Device | str | SupportsIndex | None = None,
) -> None:
    """Join the other ranks, and make this rank's device the current one.

    `backend` is "rccl" or "nccl", which both mean the library for the GPU that is present, or "mpi" for the CPU. By
    default it follows the device. That is `device_id`, or else one that the program has chosen, or else the GPU with
    the local rank's index. `init_method` is "env://" or "tcp://address:port". The rank and the world's size come from
    the launcher, and without one there is a single rank. `timeout`, ten minutes by default, bounds this call and each
    later one.
    """
    global _world
    if _world is not None:
        raise RuntimeError("init_process_group: there is a process group already: call destroy_process_group first")
    backend = backend.lower() if isinstance(backend, str) else backend
    if backend not in (None, *BACKENDS):
        raise ValueError(f"init_process_group: backend must be one of {BACKENDS}, not {backend!r}. The CPU's is 'mpi'")
    init_method = "env://" if init_method is None else init_method
    if not isinstance(init_method, str) or not (init_method == "env://" or init_method.startswith("tcp://")):
        raise ValueError(f"init_process_group: init_method is 'env://' or 'tcp://address:port', not {init_method!r}")
    seconds = DEFAULT_SECONDS if timeout is None else as_seconds("init_process_group", timeout)
    place = _launchers.rank_and_size(operator.index(rank), operator.index(world_size))
    rank, world_size = place or (0, 1)
    device = _choose_device(backend, device_id, rank)
    if backend is not None and (backend == "mpi") != (device.kind == "cpu"):
        serves = "the CPU" if backend == "mpi" else "GPUs"
        raise ValueError(f"init_process_group: the {backend} backend serves {serves}, and the device is {device}")
    if device.kind == "cpu":
        _world = _start_mpi(place, seconds)
    else:
        _world = _start_gpu(device, init_method, rank, world_size, seconds)
        _watch_exit()
    select_device(device)


def destroy_process_group(group: None = None) -> None:
    """Wait for this rank's calls, and leave the group. After a failure, this makes the device readable again.

    It raises, having left, if a call has failed and no error has been raised for that yet.
    """
    global _world
    ending = world("destroy_process_group", group)
    _world = None
    try:
        ending.monitor.leave()
    finally:
        ending.transport.close()
    if ending.monitor.cut_short and not ending.monitor.reported:
        ending.monitor.raise_failure()


def is_available() -> bool:
    """Return True: this module is always there. A backend whose library is missing says so when it starts."""
    return True


def is_initialized() -> bool:
    """Return whether this process is in a group."""
    return _world is not None


def get_rank(group: None = None) -> int:
    """Return this process's number in the group, from 0."""
    return world("get_rank", group).rank


def get_world_size(group: None = None) -> int:
    """Return the number of ranks."""
    return world("get_world_size", group).size


def get_backend(group: None = None) -> str:
    """Return the name of the library in use: "rccl", "nccl" or "mpi"."""
    return world("get_backend", group).transport.name


def get_node_local_rank(fallback_rank: int | None = None) -> int:
    """Return this process's number among those on its machine, or else `fallback_rank`. It needs no group."""
    if (local_rank := _launchers.local_rank(_world.rank if _world else None)) is not None:
        return local_rank
    if fallback_rank is None:
        raise RuntimeError("get_node_local_rank: no launcher has set LOCAL_RANK or its like, and there is no fallback")
    return operator.index(fallback_rank)


def _at_exit() -> None:
    if _world is not None:
        error = None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)
        if error is not None:
            _world.monitor.fail(f"rank {_world.rank} ended with {type(error).__name__}: {error}")
            _world.monitor.reported = True
        try:
            destroy_process_group()
        except DistError as failure:  # an exception here would be printed, and would leave the status at 0
            print(f"rocarray.distributed.DistError: {failure}", file=sys.stderr)
            _mpi_runtime.exit_if_failed()
            flush_output()
            os._exit(1)
    _mpi_runtime.exit_if_failed()


def _watch_exit() -> None:
    """Handlers run last first, and this one must come before those of MPI, which has just started."""
    atexit.unregister(_at_exit)
    atexit.register(_at_exit)


def _enter_child() -> None:
    global _world
    _world = None


os.register_at_fork(after_in_child=_enter_child)
