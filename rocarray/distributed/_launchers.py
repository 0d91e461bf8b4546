"""What torchrun, mpiexec and srun tell a process through its environment."""

import os
from typing import NamedTuple
from urllib.parse import urlsplit


class Launcher(NamedTuple):
    """The names of a launcher's variables."""

    rank: str
    size: str
    local_rank: str


# The innermost launcher comes first: srun may start torchrun or mpiexec, whose ranks inherit its variables.
LAUNCHERS = (
    Launcher("RANK", "WORLD_SIZE", "LOCAL_RANK"),
    Launcher("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"),
    Launcher("PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"),
    Launcher("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"),  # a batch script has SLURM_NTASKS too
)


def _number(variable: str) -> int:
    text = os.environ[variable].strip()
    if not (text.isascii() and text.isdigit()):
        raise ValueError(f"{variable} must be a whole number that is not negative, and is {os.environ[variable]!r}")
    return int(text)


def rank_and_size(rank: int, size: int) -> tuple[int, int] | None:
    """Fill in whichever is -1 from the environment. Returns None for a process that no launcher has started."""
    for launcher in LAUNCHERS:
        if (rank != -1 or launcher.rank in os.environ) and (size != -1 or launcher.size in os.environ):
            rank = _number(launcher.rank) if rank == -1 else rank
            size = _number(launcher.size) if size == -1 else size
            if not 0 <= rank < size:
                raise ValueError(f"init_process_group: there is no rank {rank} in a world of {size}")
            return rank, size
    if size == 1:
        return 0, 1
    if rank != -1 or "RANK" in os.environ:
        raise ValueError("init_process_group: the rank is given, but not the world's size: set WORLD_SIZE")
    if size != -1 or "WORLD_SIZE" in os.environ:
        raise ValueError("init_process_group: the world's size is given, but not this process's rank: set RANK")
    return None


def local_rank(rank: int | None) -> int | None:
    """The process's place among those on its machine, if a launcher has said.

    A launcher that names another rank has started this process's parent, and all its children inherit one place.
    """
    for launcher in LAUNCHERS:
        inherited = rank is not None and launcher.rank in os.environ and _number(launcher.rank) != rank
        if launcher.local_rank in os.environ and not inherited:
            return _number(launcher.local_rank)
    return None


def job_name() -> str:
    """What tells this job from another that was given the same port."""
    return os.environ.get("TORCHELASTIC_RUN_ID") or os.environ.get("SLURM_JOB_ID", "")


def holds_port() -> bool:
    """Whether torchrun's own store already listens on MASTER_PORT."""
    return os.environ.get("TORCHELASTIC_USE_AGENT_STORE") == "True"


def meeting_point(init_method: str) -> tuple[str, int]:
    """The address and the port at which the ranks find rank 0."""
    if init_method == "env://":
        for variable in ("MASTER_ADDR", "MASTER_PORT"):
            if not os.environ.get(variable, "").strip():
                raise ValueError(
                    f"init_process_group: {variable} is not set. Set MASTER_ADDR to the machine of rank 0 (127.0.0.1 "
                    "if there is one machine), and MASTER_PORT to a free port on it"
                )
        host, port = os.environ["MASTER_ADDR"].strip().strip("[]"), _number("MASTER_PORT")
    else:
        parts = urlsplit(init_method)
        host, port = parts.hostname or "", parts.port or 0
    if not host or not 0 < port < 1 << 16:
        raise ValueError(f"init_process_group: the ranks need an address and a port, not {host!r} and {port}")
    return host, port
