"""DistributedDataParallel, between real processes."""

from pathlib import Path

import pytest
from support import one_gpu, ranks, run_script

PROGRAM = Path(__file__).parent / "programs" / "training.py"


@pytest.mark.parametrize("size", [2, pytest.param(3, marks=pytest.mark.exhaustive)])
def test_over_mpi(size, tmp_path):
    assert ranks.mpiexec(PROGRAM, size, "fused", env=ranks.meeting(tmp_path)).stdout == "trained\n" * size


def test_over_rccl(tmp_path):
    results = ranks.run_ranks(PROGRAM, 2, env=ranks.on_stand_in(tmp_path))
    assert [result.stdout for result in results] == ["trained\n"] * 2


@pytest.mark.exhaustive
@one_gpu
def test_one_rank(gpu, tmp_path):
    assert run_script(PROGRAM, "fused", device=str(gpu), env=ranks.meeting(tmp_path)).stdout == "trained\n"
