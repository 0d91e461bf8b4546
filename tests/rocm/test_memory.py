"""Limits on the pool, and reports on it. Tests of placement run in fresh processes."""

import sys

import pytest
from support import cpu_and_one_gpu
from support.pool_scripts import run, run_on_standin

import rocarray
from rocarray import rocm

pytestmark = pytest.mark.every_gpu

MIB = 1 << 20


@cpu_and_one_gpu
def test_the_limit_is_hard_and_named_and_loses_nothing(device):
    run(
        r"""
        kept = rocarray.arange(MiB)
        rocm.synchronize()
        block(40 * MiB)
        other = block(50 * MiB)  # only if the cache goes
        for nbytes in (10 * MiB, 65 * MiB):
            with pytest.raises(MemoryError, match=r"limit is 64.00 MiB \(ROCARRAY_MEMORY_LIMIT\)"):
                block(nbytes)
        assert rocm.memory_stats()["peak_reserved_bytes"] <= 64 * MiB and int(kept[-1]) == MiB - 1

        rocm.set_allocator_settings(memory_limit="50 %")
        assert rocm.memory_stats()["limit_bytes"] == rocm.memory_stats()["total_bytes"] // 2
        block(65 * MiB)
        """,
        device,
        ROCARRAY_MEMORY_LIMIT="64 MiB",
    )


@cpu_and_one_gpu
def test_small_arrays_fit_beside_a_large_one_whose_block_fills_the_limit(device):
    run(
        """
        block(64 * MiB)
        large = block(16 * MiB)
        gc.disable()
        collections = gc.get_stats()[2]["collections"]
        small = [block(1000) for _ in range(3000)]
        assert gc.get_stats()[2]["collections"] == collections
        assert len({each.data.ptr for each in small}) == 3000 and allocated() == 16 * MiB + 3000 * 1024
        assert int(rocarray.arange(100).sum()) == 4950
        with pytest.raises(MemoryError, match="in pieces .*max_split_size_mb"):
            middle, last = block(20 * MiB), block(4 * MiB)
            del middle
            block(30 * MiB)
        del large, small, last
        block(64 * MiB)
        """,
        device,
        ROCARRAY_MEMORY_LIMIT="64 MiB",
    )


@cpu_and_one_gpu
def test_a_large_block_is_not_cut_up_and_pressure_frees_the_cache_and_garbage(device):
    run(
        """
        rocm.set_allocator_settings(max_split_size_mb=16)
        start = block(32 * MiB).data.ptr
        small = block(4 * MiB)
        near = block(30 * MiB)
        assert small.data.ptr != start == near.data.ptr and allocated() == reserved() == 36 * MiB
        del small, near
        assert allocated() == 0

        gc.set_threshold(10**9)
        for threshold, held, most in ((1, 50, 60), (0.5, 30, 50)):
            rocm.set_allocator_settings(max_split_size_mb=None, memory_limit=100 * MiB,
                                        garbage_collection_threshold=threshold)
            block(10 * MiB)
            cycle = [block(20 * MiB)]
            cycle.append(cycle)
            del cycle
            fresh = block(30 * MiB)
            assert (allocated(), reserved()) == (held * MiB, most * MiB)
            del fresh
            gc.collect()
        """,
        device,
    )


def test_managed_memory_holds_more_than_an_apu_sets_aside():
    run_on_standin(
        """
        with pytest.raises(MemoryError):
            block(96 * MiB)
        rocm.set_allocator_settings(managed_memory=True)
        large = block(96 * MiB)
        large[-3:] = 7
        assert int(large[-3:].sum()) == 21
        """,
        STANDIN_MEMORY_BYTES=64 * MIB,
    )


def test_managed_memory_computes_like_any(gpu):
    run("assert int(rocarray.arange(1000).sum()) == 499500", gpu, ROCARRAY_MANAGED_MEMORY=1)


@pytest.mark.parametrize(
    "bad", [{"max_split_size_mb": 1}, {"garbage_collection_threshold": 1.5}, {"managed_memory": "maybe"}]
)
def test_a_bad_setting_is_named_and_changes_nothing(bad):
    before = rocm.memory_stats()["limit_bytes"]
    with pytest.raises(ValueError, match=f"set_allocator_settings: {next(iter(bad))}="):
        rocm.set_allocator_settings(memory_limit="1%", **bad)
    rocm.set_allocator_settings()
    assert rocm.memory_stats()["limit_bytes"] == before


def test_the_profiler_charges_the_peak_to_the_lines_that_made_the_arrays(device, capsys):
    older = rocarray.empty(3 * MIB, "uint8")
    with rocm.memory_profiler() as profile:
        first = sys._getframe().f_lineno + 1
        a = rocarray.ones(MIB, "uint8")
        b = [rocarray.ones(2 * MIB, "uint8") for _ in range(2)]
        rocm.synchronize()  # the memory is taken here
        del b
        rocarray.empty(MIB, "uint8")
    assert profile.lines == [(__file__, first + 1, 4 * MIB, 2), (__file__, first, a.nbytes, 1)]
    assert profile.peak_bytes >= 5 * MIB + older.nbytes
    table = capsys.readouterr().out.splitlines()
    assert f"Peak on {device}" in table[0] and "4.00 MiB" in table[1] and "b = [rocarray.ones" in table[1]
    assert table[3].startswith("before the profile")


def test_the_profiler_reports_after_an_error_and_does_not_nest(capsys):
    with pytest.raises(RuntimeError, match="already running"), rocm.memory_profiler():
        rocarray.empty(MIB)
        rocm.memory_profiler().__enter__()
    assert "8.00 MiB" in capsys.readouterr().out
    with rocm.memory_profiler(show=False) as profile:
        pass
    assert profile.lines == [] and capsys.readouterr().out == ""


def test_the_summary_shows_the_statistics(device):
    kept = rocarray.empty(40 * MIB, "uint8")
    title, held = rocm.memory_summary(device=device.index).splitlines()[:2]
    assert str(device) in title and f"{rocm.memory_stats()['allocated_bytes'] / MIB:.2f} MiB" in held
    del kept
