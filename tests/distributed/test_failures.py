"""A rank that is missing, dies or is out of step gives the others an error that names it. Nobody hangs."""

import re
import socket
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import ranks

from rocarray.distributed._monitor import Monitor

PROGRAM = Path(__file__).parent / "programs" / "failures.py"
exhaustive = pytest.mark.exhaustive
JOIN = "import sys, rocarray.distributed as dist; dist.init_process_group(timeout=float(sys.argv[1]))"
SUM = r"all_reduce \(SUM\) of float64\[3\]"
REPORTS = {
    "absent": rf"{SUM} did not finish on rank \d within 2 s: rank 2 did not call it$",
    "silent": r"did not finish on rank \d within 2 s: .*(rank 2 made no call|ranks 0 and 2 did not call it)",
    "crossed": r"(send of float64\[3\] with rank \d|barrier) did not finish",
    "frozen": "rank 2 did not answer$",
    "leaves": rf"rank 2 has left the group, and {SUM} on rank \d needs it$",
    "gone": "rank 2 has left the group, and (recv|barrier)",
    "killed": "rank 2 has died",
    "raises": "rank 2 ended with ValueError: the loss is NaN$",
}


def assert_reported(output, faults, survivors, **reports):
    for fault in faults:
        lines = [line for line in output.splitlines() if line.startswith(f"{fault}: ")]
        assert len(lines) == survivors, output
        assert all(re.search((REPORTS | reports)[fault], line) for line in lines), lines


@pytest.mark.parametrize(
    "faults", ["absent leaves gone other killed", pytest.param("silent crossed frozen killed", marks=exhaustive)]
)
def test_survivors_that_wait_on_a_stream_are_told_who_failed(faults, tmp_path):
    faults = faults.split()
    *survivors, killed = ranks.run_ranks(PROGRAM, 3, *faults, env=ranks.on_stand_in(tmp_path), check=False)
    assert [result.returncode for result in (*survivors, killed)] == [0, 0, -9], [each.stderr for each in survivors]
    for result in survivors:
        assert_reported(result.stdout, faults, 1, other="communication failed in RCCL: invalid usage.*do not match")


@exhaustive
def test_an_exception_on_one_rank_reaches_the_others(tmp_path):
    *survivors, _ = ranks.run_ranks(PROGRAM, 3, "raises", env=ranks.on_stand_in(tmp_path), check=False)
    assert_reported("".join(result.stdout for result in survivors), ["raises"], 2)


def test_a_call_that_fails_after_the_program_has_ended_gives_a_bad_status(tmp_path):
    survivor, other = ranks.run_ranks(PROGRAM, 2, "unwaited", env=ranks.on_stand_in(tmp_path), check=False)
    assert (survivor.returncode, other.returncode) == (1, 0)
    assert "DistError: rank 1 has left the group" in survivor.stderr


@exhaustive
def test_the_process_exits_if_the_library_cannot_abort(tmp_path):
    env = ranks.on_stand_in(tmp_path, STANDIN_FROZEN_PEER=1)
    survivor, _ = ranks.run_ranks(PROGRAM, 2, "unabortable", env=env, check=False)
    assert survivor.returncode == 1 and re.search("rank 1 has died.*\nRCCL did not abort", survivor.stderr)


def test_a_rank_that_is_done_does_not_wait_for_ever_for_a_frozen_one(tmp_path):
    script = f"{JOIN}; dist._group._world.monitor.seconds = 0.1"
    ranks.run_ranks(script, 1, 60, env=ranks.on_stand_in(tmp_path, STANDIN_FROZEN_PEER=1))


@exhaustive
def test_an_interrupt_while_a_rank_waits_to_leave_ends_its_calls(tmp_path):
    _, other = ranks.run_ranks(PROGRAM, 2, "interrupted", env=ranks.on_stand_in(tmp_path))
    assert other.stdout == "rank 0 was interrupted while it left the group\n"


def test_a_death_is_named_even_if_the_library_notices_it_first():
    def check():
        raise RuntimeError("remote process exited or there was a network error")

    news, aborted = iter([[], [(1, None)]]), threading.Event()
    links = types.SimpleNamespace(receive=lambda _: next(news, []), send=lambda *_: None, close=lambda: None)
    monitor = Monitor(links, 0, 2, 60, check, lambda _: aborted.set())
    assert aborted.wait(60)
    monitor.leave()
    assert monitor.failure.startswith("rank 1 has died")


def test_failures_over_mpi(tmp_path):
    faults = ["absent", "leaves", "gone", "short", "raises"]
    result = ranks.mpiexec(PROGRAM, 3, *faults, env=ranks.meeting(tmp_path), check=False)
    assert_reported(result.stdout, faults, 2, short="rank 2 sent 16 bytes for an array of 24")
    # mpiexec's status is that of whichever rank it sees end first: the one that aborts, or one that it then kills.
    assert result.returncode != 0 and "Abort(1) on node 2" in result.stderr


def test_mpiexec_reports_a_killed_rank_and_ends_the_job(tmp_path):
    result = ranks.mpiexec(PROGRAM, 2, "killed", env=ranks.meeting(tmp_path), check=False)
    assert result.returncode != 0 and "Killed" in result.stdout + result.stderr


def test_a_rank_that_never_starts_mpi(tmp_path):
    script = f"import os, time; os.environ['PMI_RANK'] == '1' and time.sleep(100); {JOIN}"
    result = ranks.mpiexec(script, 2, 1, env=ranks.meeting(tmp_path), check=False)
    assert result.returncode != 0 and re.search("DistError: .* within 1 s", result.stderr)


@pytest.mark.parametrize(("present", "missing"), [([0, 2], "ranks 1 and 3"), ([1], "rank 0")])
def test_ranks_that_never_arrive_are_named(present, missing, tmp_path):
    script = f"""
        import os, pathlib, time, rocarray.distributed as dist
        dist.init_process_group(rank=0, world_size=1)  # so that loading the libraries is not part of the timeout
        dist.destroy_process_group()
        folder = pathlib.Path(os.environ["TMPDIR"])
        (folder / ("ready" + os.environ["RANK"])).touch()
        while len(list(folder.glob("ready*"))) < {len(present)}:
            time.sleep(0.01)
        {JOIN}
    """
    for result in ranks.run_ranks(script, 4, len(present), env=ranks.on_stand_in(tmp_path), only=present, check=False):
        assert f"DistError: {missing} did not arrive within {len(present)} s at 127.0.0.1 port" in result.stderr
        assert ("other machines cannot reach" in result.stderr) == (0 in present)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("os.environ['WORLD_SIZE'] = str(2 + int(os.environ['RANK']))", "rank 1 expects 3 ranks, and rank 0 expects 2"),
        ("os.environ['LOCAL_RANK'] = '0'", "Duplicate GPU detected"),
        ("os.environ['STANDIN_OLD_FIRMWARE'] = '1'", "start Python with HSA_NO_SCRATCH_RECLAIM=1"),
    ],
)
def test_a_start_that_fails_is_explained_on_every_rank(change, message, tmp_path):
    for result in ranks.run_ranks(f"import os; {change}; {JOIN}", 2, 60, env=ranks.on_stand_in(tmp_path), check=False):
        assert re.search(f"DistError: .*{message}", result.stderr), result.stderr


def test_rank_0_listens_only_at_its_address_and_ignores_strangers(tmp_path):
    env = ranks.on_stand_in(tmp_path)
    port = env["MASTER_PORT"]

    def listening():
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        return [row[1].partition(":")[0] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"]

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(ranks.run_ranks, JOIN, 2, 60, env=env, only=[0])
        while not listening() and not first.done():
            time.sleep(0.02)
        assert listening() == ["0100007F"]
        with socket.create_connection(("127.0.0.1", port)) as noisy, socket.create_connection(("127.0.0.1", port)):
            noisy.sendall(b"GET / HTTP/1.1\r\n" * 64)
            assert noisy.recv(1) == b""
            [stray] = ranks.run_ranks(JOIN, 2, 60, env={**env, "SLURM_JOB_ID": 7}, only=[1], check=False)
            assert "another job's rank 0 listens there" in stray.stderr
            ranks.run_ranks(JOIN, 2, 60, env=env, only=[1])
        first.result()
