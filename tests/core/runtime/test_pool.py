"""The memory pool. Tests of placement run in fresh processes, where no other array is in the way."""

import itertools
import random
import sys

import numpy
import pytest
from support import cpu_and_one_gpu
from support.pool_scripts import run, run_on_standin

import rocarray
from rocarray import rocm
from rocarray._core.runtime.pinned import allocate_pinned
from rocarray._core.transfer import upload


@cpu_and_one_gpu
def test_blocks_are_aligned_and_fit_best_and_split_and_merge(device):
    run(
        f"""
        assert all(block(n).data.ptr % {64 if device.kind == "cpu" else 256} == 0 for n in (0, 1, 65, 257, MiB + 1))
        rocm.empty_cache()
        assert reserved() == 0

        start = block(32 * MiB).data.ptr
        parts = [block(n * MiB) for n in (8, 2, 4, 2, 16)]
        assert [(part.data.ptr - start) // MiB for part in parts] == [0, 8, 10, 14, 16]
        parts[0] = parts[2] = parts[4] = None
        assert block(3 * MiB).data.ptr == start + 10 * MiB
        del parts
        assert block(32 * MiB).data.ptr == start and reserved() == 32 * MiB

        tiny = block(1)  # must not pin the large segment
        rocm.empty_cache()
        assert reserved() == 2 * MiB
        many = [block(1024) for _ in range(2000)]
        del many
        assert block(MiB).size == MiB and reserved() == 2 * MiB
        """,
        device,
    )


@pytest.mark.parametrize("seed", range(3))
def test_random_use_never_overlaps_or_leaks(device, seed):
    rng = random.Random(seed)
    streams = [rocm.current_stream(), rocm.Stream(), rocm.Stream()]
    before = rocm.memory_stats()["allocated_bytes"]
    live = []
    for _ in range(1500):
        choice = rng.random()
        if choice < 0.5 or not live:
            with rng.choice(streams):
                live.append(rocarray.empty(int(2 ** rng.uniform(0, 22)), "uint8"))
        elif choice < 0.6:
            with rng.choice(streams):
                assert rng.choice(live).data.ptr
        elif choice < 0.97:
            live.pop(rng.randrange(len(live)))
        elif choice < 0.99:
            streams[rng.choice([1, 2])] = rocm.Stream()
        else:
            rng.choice([rocm.empty_cache, rocm.synchronize])()
        if choice > 0.9:
            extents = sorted((array.data.ptr, array.nbytes) for array in live)
            assert all(start + size <= after for (start, size), (after, _) in itertools.pairwise(extents))
    del live
    assert rocm.memory_stats()["allocated_bytes"] <= before


@cpu_and_one_gpu
def test_statistics_follow_arrays_and_the_cache(device):
    run(
        """
        x = block(10 * MiB)
        view = x[5:]
        del x
        assert allocated() == reserved() == 10 * MiB
        del view
        stats = rocm.memory_stats()
        assert (stats["allocated_bytes"], stats["reserved_bytes"]) == (0, 10 * MiB)
        assert 0 < stats["free_bytes"] <= stats["total_bytes"]
        rocm.empty_cache()
        stats = rocm.memory_stats()
        assert stats["reserved_bytes"] == 0
        assert stats["peak_allocated_bytes"] == stats["peak_reserved_bytes"] == 10 * MiB
        rocm.reset_peak_memory_stats()
        stats = rocm.memory_stats()
        assert stats["peak_allocated_bytes"] == stats["peak_reserved_bytes"] == 0
        """,
        device,
    )


def test_the_host_keeps_only_a_bounded_cache():
    run(
        """
        arrays = [block(128 * MiB) for _ in range(10)]  # never touched, so they take only addresses
        del arrays
        assert 0 <= reserved() <= min(1024 * MiB, rocm.get_device_properties().total_memory // 16)
        """,
        "cpu",
    )


def test_a_block_that_another_stream_reads_is_not_reused_until_it_has():
    run_on_standin(
        """
        x = rocarray.asarray(numpy.arange(1000.0))
        address = x.data.ptr
        with rocm.Stream() as side:
            y = x + 1
        del x
        other = rocarray.asarray(numpy.zeros(1000))
        assert other.data.ptr != address
        other.get()
        assert (y.get() == numpy.arange(1000.0) + 1).all()
        rocm.synchronize()
        assert rocarray.empty(1000).data.ptr == address
        """
    )


def test_the_cache_of_a_busy_stream_is_not_given_to_another():
    run_on_standin(
        """
        with rocm.Stream() as busy:
            x = block(4 * MiB)
            address = x.data.ptr
            x[:8] = 1
            del x
        assert block(4 * MiB).data.ptr != address
        """
    )


def test_memory_of_dropped_and_idle_streams_is_reused():
    run_on_standin(
        """
        results = []
        for keeps_stream_alive in (False, True) * 10:
            with rocm.Stream():
                large, small = block(16 * MiB), block(8)
            if keeps_stream_alive:
                results.append(small)
            del large, small
            rocm.synchronize()
        assert reserved() <= (16 + 2 * len(results) + 2) * MiB, reserved()
        del results
        rocm.empty_cache()
        assert reserved() == 0
        """
    )


def test_a_full_device_frees_its_cache_and_garbage_before_it_raises():
    run_on_standin(
        """
        kept = rocarray.asarray(numpy.arange(5.0))
        with rocm.Stream() as side:
            block(40 * MiB)
        block(50 * MiB)  # needs the other stream's cache

        gc.disable()
        cycle = [block(50 * MiB)]
        cycle.append(cycle)
        del cycle
        large = block(52 * MiB)  # needs the garbage

        sizes = r"rocm:0: cannot allocate 20.00 MiB .20971520 bytes.; arrays hold 52.00 MiB.* 10.00 MiB free of 64"
        with pytest.raises(MemoryError, match=sizes):
            block(20 * MiB)
        with pytest.raises(MemoryError, match="65.00 MiB.*64.00 MiB in all"):
            block(65 * MiB)
        del large
        assert block(60 * MiB).size == 60 * MiB and kept.get().tolist() == [0, 1, 2, 3, 4]
        """,
        STANDIN_MEMORY_BYTES=64 << 20,
    )


def test_a_full_device_launches_work_that_holds_dead_arrays():
    run_on_standin(
        """
        x = block(40 * MiB)
        x[:4] = 3
        rocm.synchronize()
        y = x[:4] + 1
        del x
        assert block(40 * MiB).size == 40 * MiB and y.get().tolist() == [4] * 4
        """,
        STANDIN_MEMORY_BYTES=64 << 20,
    )


def test_exact_allocations_are_neither_rounded_nor_shared():
    run_on_standin(
        """
        arrays = [block(n) for n in (1000, 24, 3 * MiB + 1)]
        assert reserved() == 3 * MiB + 1025
        del arrays
        smaller = block(999)
        assert reserved() == 3 * MiB + 2024
        """,
        _ROCARRAY_EXACT_ALLOCATIONS=1,
    )


def test_pinned_memory_is_a_buffer_that_lives_as_long_as_its_views(device):
    first = numpy.frombuffer(allocate_pinned(device, 4000), "int32")
    first[:] = 7
    second = numpy.frombuffer(allocate_pinned(device, 4000), "int32")
    second[:] = 8
    assert first.tolist() == [7] * 1000
    address = second.ctypes.data
    del second
    assert numpy.frombuffer(allocate_pinned(device, 4000), "int32").ctypes.data == address
    assert len(memoryview(allocate_pinned(device, 0))) == 0


@pytest.mark.parametrize("nbytes", [2**55, 2**64 - 1])
def test_too_much_pinned_memory_is_a_memory_error(device, nbytes):
    with pytest.raises(MemoryError, match=f"{nbytes} bytes"):
        allocate_pinned(device, nbytes)


def test_a_loop_of_uploads_that_never_waits_does_not_pile_up_their_owners(gpu):
    host = numpy.frombuffer(allocate_pinned(gpu, 8), "int64")
    event = rocm.Event()
    for _ in range(8):
        for _ in range(1000):
            upload(host, gpu, True)
        event.record()
        event.synchronize()  # lets a slow device catch up, and releases nothing
    assert sys.getrefcount(host) < 6000


def test_staging_memory_is_not_reused_before_its_copy(device):
    uploads = [rocarray.asarray(numpy.full(50_000, value)) for value in range(20)]
    assert [set(upload.get()) for upload in uploads] == [{value} for value in range(20)]
