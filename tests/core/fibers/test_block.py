"""The fiber engine, on this processor and under emulation on the other one that it supports."""

import platform
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
from support import rocm_packages
from support.processes import REPOSITORY


class Outcome(NamedTuple):
    fault: str
    stacks: int
    results: list


@pytest.fixture(scope="module", params=["native", pytest.param("emulated", marks=pytest.mark.exhaustive)])
def program(request, tmp_path_factory):
    compiler, emulator = ["c++"], []
    if request.param == "emulated":
        other = "aarch64" if platform.machine() == "x86_64" else "x86_64"
        compiler, emulator = [f"{other}-linux-gnu-g++", "-static"], [f"qemu-{other}"]
        if not (shutil.which(compiler[0]) and shutil.which(emulator[0])):
            rocm_packages.missing(f"{compiler[0]} and {emulator[0]} are not installed")
    path = tmp_path_factory.mktemp("fibers") / "scenarios"
    flags = ["-std=c++17", "-O2", "-Wall", "-Wextra", "-Werror", "-iquote", REPOSITORY]
    subprocess.run([*compiler, *flags, Path(__file__).with_name("scenarios.cpp"), "-o", path], check=True)
    return [*emulator, path]


@pytest.fixture(params=[32, 64])
def wave(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["ascending", "descending"])
def descending(request):
    return request.param


@pytest.fixture
def run(program, wave, descending):
    def run(scenario, threads, all_must_reach=True):
        numbers = [str(int(number)) for number in (threads, wave, descending, all_must_reach)]
        output = subprocess.check_output([*program, scenario, *numbers], text=True, timeout=60)
        fault, stacks, *results = output.splitlines()
        return Outcome(fault, int(stacks), [int(result) for result in results])

    return run


@pytest.mark.parametrize("threads", [1, 70, 1024])
def test_threads_that_never_wait_take_turns_on_one_stack(run, descending, threads):
    assert run("turns", threads) == ("ok", 1, sorted(range(threads), reverse=descending))


def test_a_wave_barrier_does_not_wait_for_other_waves(run, descending):
    unfinished = run("turns_after_wave_barrier", 128).results
    assert unfinished == sorted(range(1, 129), reverse=not descending)


@pytest.mark.parametrize("threads", [1, 33, 200, 1024])
def test_a_block_barrier_waits_for_every_thread(run, threads):
    assert run("rotate", threads) == ("ok", threads, [(thread + 3) % threads for thread in range(threads)])


def test_shuffles_sum_each_wave_and_missing_lanes_give_zero(run, wave):
    sums = run("wave_sum", 150).results[::wave]
    assert sums == [sum(range(start, min(start + wave, 150))) for start in range(0, 150, wave)]


def test_a_ballot_has_a_bit_for_each_lane(run, wave):
    votes = [sum(1 << lane for lane in range(wave) if (start + lane) % 3 == 0) for start in range(0, 128, wave)]
    assert run("ballot", 128).results == [votes[thread // wave] >> 1 for thread in range(128)]


def test_registers_survive_a_switch(run):
    assert run("registers", 40).results == [sum(t * i + t + i for i in range(1, 13)) for t in range(40)]


def test_ending_early_is_a_fault_only_where_all_must_reach_a_barrier(run):
    assert "ended while others wait" in run("early_exit", 100).fault
    assert run("early_exit", 100, all_must_reach=False).results == [int(thread != 5) for thread in range(100)]


@pytest.mark.parametrize(
    ("scenario", "message"), [("two_barriers", "different barriers"), ("deadlock", "deadlock"), ("abandon", "gave up")]
)
def test_a_block_that_cannot_finish_is_reported(run, scenario, message):
    assert message in run(scenario, 128, all_must_reach=False).fault
