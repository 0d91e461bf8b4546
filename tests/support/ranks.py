"""Run a program as several ranks on this machine: started here, as a launcher would, or by a real one."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import standin

from support import devices, peers
from support.processes import run_script

LAUNCHER_VARIABLES = {  # the rank, the world's size and the local rank
    "torchrun": ("RANK", "WORLD_SIZE", "LOCAL_RANK"),
    "openmpi": ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"),
    "srun": ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"),
}
TIMEOUT = 200


def free_port():
    """The port stays bound, so the system gives it to nobody else. A server that reuses addresses can listen on it."""
    holder = socket.socket()
    atexit.register(holder.close)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


def meeting(folder):
    """The variables with which ranks meet on loopback, and the stand-in keeps its messages in a folder."""
    address = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port(), "NCCL_SOCKET_IFNAME": "lo"}
    return {**address, "TMPDIR": folder, "ROCARRAY_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1}


def on_stand_in(folder, lanes="64,64,64", **variables):
    """As `meeting`, for ranks that each take a GPU of the stand-in."""
    if devices.real_gpus():
        pytest.skip("the stand-in does not run beside real GPUs")
    return {**meeting(folder), **standin.environment(STANDIN_DEVICES=lanes), "ROCARRAY_DEVICE": "rocm", **variables}


def run_ranks(program, size, *arguments, env, launcher="torchrun", only=None, check=True):
    """Start each rank, or `only` some, with a launcher's variables or none. Returns their CompletedProcesses."""
    def run(rank):
        place = dict(zip(LAUNCHER_VARIABLES[launcher], (rank, size, rank), strict=True)) if launcher else {}
        return run_script(program, *arguments, env={**env, **place}, check=False, timeout=TIMEOUT)

    with ThreadPoolExecutor(size) as pool:
        results = list(pool.map(run, only or range(size)))
    if check and any(result.returncode for result in results):
        raise AssertionError("\n".join(f"{result.returncode}: {result.stdout}{result.stderr}" for result in results))
    return results


def mpiexec(program, size, *arguments, env, check=True):
    """Run under the real mpiexec, and return its CompletedProcess."""
    peers.need("mpi4py")
    launcher = shutil.which("mpiexec", path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
    if "HYDRA" not in subprocess.run([launcher or "true", "--version"], capture_output=True, text=True).stdout:
        pytest.skip("needs MPICH's mpiexec: pip install mpich")
    loopback = ("-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1")
    python = (launcher, *loopback, "-n", size, sys.executable)
    env = {**env, "MPIEXEC_TIMEOUT": TIMEOUT - 10, "UCX_TLS": "self,sm", "FI_TCP_IFACE": "lo"}
    return run_script(program, *arguments, env=env, python=python, check=check, timeout=TIMEOUT)
