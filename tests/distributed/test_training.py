"""DistributedDataParallel, between real processes."""

from pathlib import Path

import pytest
from support import ranks, real_gpu, run_script

PROGRAM = Path(__file__).parent / "programs" / "training.py"


def test_over_mpi(tmp_path):
    for size in (1, 2):  # the first compiles the kernels, once
        assert ranks.mpiexec(PROGRAM, size, env=ranks.meeting(tmp_path)).stdout == "trained\n" * size


@pytest.mark.exhaustive
def test_over_rccl(tmp_path):
    for size in (1, 2):
        results = ranks.run_ranks(PROGRAM, size, env=ranks.on_stand_in(tmp_path))
        assert [result.stdout for result in results] == ["trained\n"] * size


@pytest.mark.exhaustive
@real_gpu
def test_one_rank_over_the_real_library(gpu, tmp_path):
    assert run_script(PROGRAM, device=str(gpu), env=ranks.meeting(tmp_path)).stdout == "trained\n"
