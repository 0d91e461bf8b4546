"""Every collective gives NumPy's result between real processes, over MPI and over the stand-in RCCL.

One rank runs first, and leaves the kernels in the cache, which several would each compile at once.
"""

from pathlib import Path

import pytest
from support import one_gpu, ranks, run_script

PROGRAM = Path(__file__).parent / "programs" / "collectives.py"
runs = pytest.mark.parametrize(
    "runs",
    [
        pytest.param({1: [], 2: [], 3: []}, id="layouts"),
        pytest.param({1: ["dtypes"], 3: ["dtypes"], 2: ["dtypes", "random"]}, id="all", marks=pytest.mark.exhaustive),
    ],
)


@runs
def test_over_mpi(runs, tmp_path):
    for size, options in runs.items():
        lines = ranks.mpiexec(PROGRAM, size, *options, env=ranks.meeting(tmp_path)).stdout.splitlines()
        assert sorted(lines) == [f"{rank} of {size} over mpi on cpu" for rank in range(size)]


@runs
def test_over_rccl(runs, tmp_path):
    for (size, options), launcher in zip(runs.items(), ranks.LAUNCHER_VARIABLES, strict=True):
        results = ranks.run_ranks(PROGRAM, size, *options, env=ranks.on_stand_in(tmp_path), launcher=launcher)
        assert [each.stdout for each in results] == [f"{i} of {size} over rccl on rocm:{i}\n" for i in range(size)]


@pytest.mark.exhaustive
@one_gpu
def test_one_rank_needs_no_launcher(gpu, tmp_path):
    env = {**ranks.meeting(tmp_path), "MASTER_ADDR": None, "MASTER_PORT": None}
    library = "rccl" if gpu.kind == "rocm" else "nccl"
    assert run_script(PROGRAM, "dtypes", device=str(gpu), env=env).stdout == f"0 of 1 over {library} on {gpu}\n"
