"""Ranks start under torchrun, mpiexec and srun, and the halo exchange gives one process's result under each."""

import importlib.util
import os
import sys

import numpy
import pytest
from support import peers, ranks, run_script
from support.processes import REPOSITORY

import rocarray.distributed as dist
from rocarray.distributed import _launchers

EXAMPLE = REPOSITORY / "examples" / "halo_exchange.py"
SIZE, STEPS = 23, 12

# What the batch script needs of Slurm, for one node with two tasks.
SCONTROL = "#!/bin/sh\necho 127.0.0.1\necho second-node\n"
PYTHON = f'#!/bin/sh\nexec "{sys.executable}" "$@"'
SRUN = """#!/bin/sh
shift
export SLURM_STEP_NUM_TASKS=2
SLURM_PROCID=1 SLURM_LOCALID=1 "$@" &
SLURM_PROCID=0 SLURM_LOCALID=0 "$@" && wait $!
"""


@pytest.fixture
def plate(tmp_path):
    """The example's arguments, and the check of what it has printed and saved."""
    x = numpy.linspace(-1, 1, SIZE)
    u = numpy.pad(numpy.exp(-20 * (x**2 + (x[:, None] - 0.3) ** 2)), 1)
    for _ in range(STEPS):
        u[1:-1, 1:-1] += 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1])

    def check(result, heading):
        assert f"{heading}: the total heat is {u.sum():.6f}" in result.stdout
        numpy.testing.assert_allclose(numpy.load(tmp_path / "plate.npy"), u[1:-1, 1:-1], rtol=1e-13)

    return ("--size", SIZE, "--steps", STEPS, "--output", tmp_path / "plate.npy"), check


def test_mpiexec_on_the_cpu(plate, tmp_path):
    arguments, check = plate
    for size in (1, 3):  # the first compiles the kernels, once
        check(ranks.mpiexec(EXAMPLE, size, *arguments, env=ranks.meeting(tmp_path)), f"{size} ranks over mpi")


@pytest.mark.exhaustive
def test_mpiexec_on_gpus(plate, tmp_path):
    arguments, check = plate
    check(ranks.mpiexec(EXAMPLE, 2, *arguments, env=ranks.on_stand_in(tmp_path, "64,32")), "2 ranks over rccl")


@pytest.mark.exhaustive
def test_torchrun_whose_store_holds_the_port(plate, tmp_path):
    if importlib.util.find_spec("torch") is None:  # it is slow to import
        peers.need("torch")
    (arguments, check), env = plate, ranks.on_stand_in(tmp_path)
    options = ("--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={env.pop('MASTER_PORT')}")
    python = (sys.executable, "-m", "torch.distributed.run", *options)
    check(run_script(EXAMPLE, *arguments, env=env, python=python), "2 ranks over rccl")


@pytest.mark.exhaustive
def test_the_slurm_script(plate, tmp_path):
    for name, text in {"scontrol": SCONTROL, "srun": SRUN, "python": PYTHON}.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    arguments, check = plate
    env = ranks.on_stand_in(tmp_path, MASTER_ADDR=None, MASTER_PORT=None, PATH=f"{tmp_path}:{os.environ['PATH']}")
    env |= {"SLURM_JOB_ID": os.getpid(), "SLURM_JOB_NODELIST": "node[1-2]"}
    result = run_script(EXAMPLE.with_suffix(".sbatch"), *arguments, env=env, python=("env", "-C", REPOSITORY, "bash"))
    check(result, "2 ranks over rccl")


@pytest.fixture
def variables(monkeypatch):
    def put(**values):
        monkeypatch.setattr(os, "environ", {name: str(value) for name, value in values.items()})

    put()
    return put


def test_the_innermost_launcher_counts(variables):
    srun = {"SLURM_PROCID": 1, "SLURM_STEP_NUM_TASKS": 2, "SLURM_LOCALID": 0}
    variables(**srun, RANK=11, WORLD_SIZE=16, LOCAL_RANK=3)
    assert (_launchers.rank_and_size(-1, -1), dist.get_node_local_rank()) == ((11, 16), 3)
    assert _launchers.rank_and_size(5, -1) == (5, 16)
    variables(**srun, PMI_RANK=1, PMI_SIZE=2)
    assert (_launchers.rank_and_size(-1, -1), dist.get_node_local_rank()) == ((1, 2), 0)
    variables(SLURM_PROCID=0, SLURM_NTASKS=16)  # a batch script that runs Python without srun
    assert (_launchers.rank_and_size(-1, -1), dist.get_node_local_rank(4)) == (None, 4)


def test_ranks_that_a_task_spawns_do_not_all_take_its_gpu(variables):
    variables(SLURM_PROCID=1, SLURM_STEP_NUM_TASKS=2, SLURM_LOCALID=0)
    assert [_launchers.local_rank(rank) for rank in (1, 8, 9)] == [0, None, None]


def test_the_meeting_point(variables):
    assert _launchers.meeting_point("tcp://[::1]:29500") == ("::1", 29500)
    with pytest.raises(ValueError, match="an address and a port"):
        _launchers.meeting_point("tcp://:29500")
    variables(MASTER_PORT=29500)
    with pytest.raises(ValueError, match="MASTER_ADDR is not set"):
        _launchers.meeting_point("env://")


@pytest.mark.parametrize(
    ("values", "arguments", "error", "message"),
    [
        ({}, {"backend": "gloo"}, ValueError, "not 'gloo'. The CPU's is 'mpi'"),
        ({}, {"backend": "rccl"}, ValueError, "serves GPUs, and the device is cpu"),
        ({}, {"init_method": "file:///shared"}, ValueError, "init_method"),
        ({}, {"timeout": 0}, ValueError, "timeout must be positive"),
        ({}, {"timeout": "10"}, TypeError, "timedelta or seconds"),
        ({}, {"rank": 2, "world_size": 2}, ValueError, "no rank 2 in a world of 2"),
        ({"RANK": 1}, {}, ValueError, "set WORLD_SIZE"),
        ({"RANK": "one", "WORLD_SIZE": 2}, {}, ValueError, "RANK must be a whole number"),
    ],
)
def test_a_bad_start_is_explained(variables, values, arguments, error, message):
    variables(**values, ROCARRAY_DEVICE="cpu")
    with pytest.raises(error, match=message):
        dist.init_process_group(**arguments)
    assert not dist.is_initialized()
    with pytest.raises(RuntimeError, match="get_rank: there is no process group"):
        dist.get_rank()


def test_the_mpi_backend_refuses_ranks_that_mpi_did_not_start(tmp_path):
    peers.need("mpi4py")
    script = "import rocarray.distributed as dist; dist.init_process_group('mpi')"
    [result] = ranks.run_ranks(script, 2, env=ranks.meeting(tmp_path), only=[1], check=False)
    assert "MPI makes this process rank 0 of 1, but it was started as rank 1 of 2" in result.stderr
