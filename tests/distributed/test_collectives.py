"""Every collective gives NumPy's result between real processes, over MPI and over the stand-in RCCL.

One rank runs first, and leaves the kernels in the cache, which several would each compile at once.
"""

from pathlib import Path

import pytest
from support import ranks, real_gpu, run_script

PROGRAM = Path(__file__).parent / "programs" / "collectives.py"
runs = pytest.mark.parametrize(
    "runs",
    [
        pytest.param({1: ["calls"], 2: ["calls"]}, id="2"),
        pytest.param({1: ["dtypes", "random"], 3: ["calls", "dtypes", "random"]}, id="3", marks=pytest.mark.exhaustive),
    ],
)


@runs
def test_over_mpi(runs, tmp_path):
    for size, options in runs.items():
        lines = ranks.mpiexec(PROGRAM, size, *options, env=ranks.meeting(tmp_path)).stdout.splitlines()
        assert sorted(lines) == [f"{rank} of {size} over mpi on cpu" for rank in range(size)]


@runs
def test_over_rccl(runs, tmp_path):
    for size, options in runs.items():
        launcher = {1: None, 2: "openmpi", 3: "srun"}[size]
        results = ranks.run_ranks(PROGRAM, size, *options, env=ranks.on_stand_in(tmp_path), launcher=launcher)
        assert [each.stdout for each in results] == [f"{i} of {size} over rccl on rocm:{i}\n" for i in range(size)]


@pytest.mark.exhaustive
@real_gpu
def test_one_rank_over_the_real_library(gpu, tmp_path):
    env = {**ranks.meeting(tmp_path), "MASTER_ADDR": None, "MASTER_PORT": None}
    result = run_script(PROGRAM, "calls", "dtypes", "random", device=str(gpu), env=env)
    assert result.stdout == f"0 of 1 over {'rccl' if gpu.kind == 'rocm' else 'nccl'} on {gpu}\n"
