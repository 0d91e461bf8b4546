"""Every collective gives NumPy's result between real processes, over MPI and over the stand-in RCCL."""

from pathlib import Path

import pytest
from support import one_gpu, ranks, run_script

PROGRAM = Path(__file__).parent / "programs" / "collectives.py"
exhaustive = pytest.mark.exhaustive


@pytest.mark.parametrize(
    ("size", "options"), [(2, ""), (3, "dtypes"), pytest.param(2, "dtypes thorough", marks=exhaustive)]
)
def test_over_mpi(size, options, tmp_path):
    lines = ranks.mpiexec(PROGRAM, size, *options.split(), env=ranks.meeting(tmp_path)).stdout.splitlines()
    assert sorted(lines) == [f"{rank} of {size} over mpi on cpu" for rank in range(size)]


@pytest.mark.parametrize(
    ("lanes", "launcher", "options"),
    [
        ("64,64,64", "srun", ""),
        ("64,64", "torchrun", "dtypes"),
        pytest.param("64,32,64", "openmpi", "dtypes thorough", marks=exhaustive),
    ],
)
def test_over_rccl(lanes, launcher, options, tmp_path):
    size, env = len(lanes.split(",")), ranks.on_stand_in(tmp_path, lanes)
    results = ranks.run_ranks(PROGRAM, size, *options.split(), env=env, launcher=launcher)
    assert [each.stdout for each in results] == [f"{rank} of {size} over rccl on rocm:{rank}\n" for rank in range(size)]


@one_gpu
def test_one_rank_needs_no_launcher(gpu, tmp_path):
    env = {**ranks.meeting(tmp_path), "MASTER_ADDR": None, "MASTER_PORT": None}
    library = "rccl" if gpu.kind == "rocm" else "nccl"
    assert run_script(PROGRAM, "dtypes", device=str(gpu), env=env).stdout == f"0 of 1 over {library} on {gpu}\n"
