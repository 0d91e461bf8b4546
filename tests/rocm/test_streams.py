"""Streams, events, and the automatic ordering of arrays between streams."""

import gc
import random
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
import standin
from support import assert_same, run_script

import rocarray
from rocarray import rocm

pytestmark = pytest.mark.every_gpu


def launched(profile):
    return sum(row.calls for row in profile.kernels)


def test_streams_nest_and_belong_to_one_thread_and_device(device):
    default, outer, inner = rocm.current_stream(), rocm.Stream(), rocm.Stream(device=device)
    with outer, ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyError), inner as entered:
            assert rocm.current_stream() is entered is inner and inner.device is device
            assert pool.submit(rocm.current_stream, device).result() is default
            assert (rocm.current_stream("cpu") is inner) == (device.kind == "cpu")
            raise KeyError
        assert rocm.current_stream() is outer
    assert rocm.current_stream() is default


def test_a_stream_that_was_used_can_be_collected(device):
    x = rocarray.asarray(numpy.ones(8))
    with rocm.Stream() as stream:
        (x + 1).get()
    reference = weakref.ref(stream)
    del stream, x
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("seed", range(4))
def test_arrays_may_move_between_streams_without_synchronizing(device, seed):
    rng = random.Random(seed)
    streams = [rocm.current_stream(), rocm.Stream(), rocm.Stream()]
    expected = [numpy.arange(300, dtype="uint32") * factor for factor in range(1, 6)]
    arrays = [rocarray.asarray(values) for values in expected]
    for _ in range(200):
        to, source = rng.randrange(5), rng.randrange(5)
        choice = rng.random()
        with rng.choice(streams) as stream:
            if choice < 0.45:
                arrays[to] += arrays[source]
                expected[to] += expected[source]
            elif choice < 0.8:
                arrays[to] = arrays[source] + arrays[to]
                expected[to] = expected[source] + expected[to]
            elif choice < 0.9:
                expected[to] = numpy.full(300, rng.randrange(1000), "uint32")
                arrays[to] = rocarray.asarray(expected[to])
            elif choice < 0.95:
                assert_same(arrays[to], expected[to])
            else:
                stream.synchronize()
                streams[2] = rocm.Stream()
    assert_same(arrays, expected)


def test_threads_on_their_own_streams_share_an_input(device):
    shared = rocarray.asarray(numpy.arange(300, dtype="uint32"))

    def accumulate(count):
        with rocm.device(device), rocm.Stream():
            total = shared
            for _ in range(count):
                total = total + shared
                rocm.current_stream().query()
            return total

    with ThreadPoolExecutor(8) as pool:
        totals = list(pool.map(accumulate, range(20, 36)))
    assert_same(totals, [numpy.arange(300, dtype="uint32") * (count + 1) for count in range(20, 36)])


@pytest.mark.parametrize(
    "observe",
    [
        rocm.synchronize,
        rocm.memory_stats,
        rocm.empty_cache,
        rocm.reset_peak_memory_stats,
        lambda: rocm.current_stream().synchronize(),
        lambda: rocm.current_stream().query(),
        lambda: rocm.current_stream().ptr,
        lambda: rocm.Event().record(),
        lambda: rocm.Stream().wait_stream(rocm.current_stream()),
        lambda: rocm.set_fusion_enabled(rocm.is_fusion_enabled()),
    ],
)
def test_observing_launches_deferred_work(device, observe):
    x = rocarray.asarray(numpy.ones(8))
    with rocm.profiler.profile() as profile:
        x += 1
        observe()
    assert launched(profile) == 1 and "end of profile" not in [row.name for row in profile.flushes]


def test_nothing_is_deferred_on_a_stream_whose_handle_is_out(device):
    x = rocarray.asarray(numpy.ones(8))
    with rocm.Stream() as stream, rocm.profiler.profile() as profile:
        assert stream.ptr != 0
        result = x + 1 + 1 + 1
    assert launched(profile) == 3 and result.get().tolist() == [4] * 8


def test_launch_blocking_defers_nothing():
    script = """
        import numpy, rocarray
        x = rocarray.asarray(numpy.ones(8))
        with rocarray.rocm.profiler.profile() as profile:
            x + 1 + 1
        print(sum(row.calls for row in profile.kernels))
    """
    assert run_script(script, device="rocm:0", env=standin.environment(HIP_LAUNCH_BLOCKING=1)).stdout == "2\n"


def test_an_event_makes_one_stream_wait_for_another(device):
    first, second = rocm.Stream(), rocm.Stream()
    x, event = rocarray.asarray(numpy.ones(8)), rocm.Event(enable_timing=False)
    with first:
        x += 1
        event.record()
    event.wait(second)
    second.synchronize()
    assert event.query() and first.query()


def test_events_measure_milliseconds(device):
    start, end = rocm.Event(), rocm.Event()
    began = time.perf_counter()
    start.record()
    start.synchronize()
    time.sleep(0.02)
    end.record()
    assert 19 <= start.elapsed_time(end) <= (time.perf_counter() - began) * 1000 + 1


def test_an_unrecorded_event_is_done_and_has_no_time(device):
    unrecorded, recorded, untimed = rocm.Event(), rocm.Event(), rocm.Event(enable_timing=False)
    recorded.record()
    untimed.record()
    unrecorded.synchronize()
    unrecorded.wait()
    assert unrecorded.query()
    with pytest.raises(RuntimeError, match="recorded first"):
        recorded.elapsed_time(unrecorded)
    with pytest.raises(RuntimeError, match="enable_timing"):
        untimed.elapsed_time(recorded)


def test_events_cross_devices_for_waiting_but_not_for_timing(gpu):
    on_gpu, moved, on_cpu = rocm.Event(), rocm.Event(), rocm.current_stream("cpu")
    on_gpu.record()
    moved.record()
    moved.record(on_cpu)
    on_cpu.wait_event(on_gpu)
    assert on_gpu.query()
    with pytest.raises(ValueError, match=f"{gpu} and cpu"):
        on_gpu.elapsed_time(moved)
