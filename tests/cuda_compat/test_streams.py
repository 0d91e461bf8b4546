"""Devices, streams, events and graphs."""

import threading

import numpy
import pytest
from support import cpu_and_one_gpu, one_gpu

import rocarray
import rocarray.cuda_compat as cp
from rocarray.cuda_compat import cuda, cupyx
from rocarray.cuda_compat.cuda import runtime

pytestmark = [cpu_and_one_gpu, pytest.mark.usefixtures("device"), pytest.mark.every_gpu]


def test_a_device_is_the_one_that_arrays_name(device):
    a = cp.zeros(1)
    assert cuda.Device() is cuda.Device(a.device.id) is cuda.Device(a.device) is a.device
    assert isinstance(a.device, cuda.Device) and int(a.device) == cuda.get_device_id() == device.index
    assert a.device.attributes["WarpSize"] == runtime.deviceGetAttribute(runtime.cudaDevAttrWarpSize, 0) == 32
    assert a.device.attributes["ManagedMemory"] == 1  # programs ask before they call malloc_managed
    assert 0 < a.device.mem_info[0] <= runtime.getDeviceProperties(device.index)["totalGlobalMem"]
    assert bool(cuda.get_cublas_handle()) == (device.kind != "cpu")
    with rocarray.rocm.device("cpu"):
        with a.device:
            assert cp.ones(1).device is device
        assert cp.ones(1).device == "cpu"


def test_an_absent_device_fails_when_it_is_used(device):
    absent = cuda.Device(99)
    assert absent.id == 99 and absent == cuda.Device(99) != device and device < absent
    for use in (absent.use, absent.__enter__, absent.synchronize, lambda: runtime.setDevice(99)):
        with pytest.raises(runtime.CUDARuntimeError, match="99"):
            use()
    assert cuda.Device() is device


@one_gpu
def test_asarray_moves_an_array_to_the_current_device(device):
    a = rocarray.arange(3, device="cpu")
    assert cp.asarray(a).device is cp.array(a).device is device and cp.asarray(a).tolist() == [0, 1, 2]


def test_blocks_and_use_choose_the_stream():
    outer, inner, used = cuda.Stream(), cuda.Stream(non_blocking=True), cuda.Stream()
    default = rocarray.rocm.current_stream()
    with outer:
        behind_outer = rocarray.rocm.current_stream()
        assert used.use() is cuda.get_current_stream()
        with inner, cuda.Stream.null:
            assert rocarray.rocm.current_stream() is default
        assert cuda.get_current_stream() is outer and rocarray.rocm.current_stream() is behind_outer is not default
    assert cuda.get_current_stream() is cuda.Stream.null == cuda.Stream(null=True) != outer
    with rocarray.rocm.Stream() as native:
        with inner:
            pass
        assert rocarray.rocm.current_stream() is native and cuda.get_current_stream() != cuda.Stream.null


def test_each_thread_has_its_own_ptds(device):
    handles, barrier = [], threading.Barrier(2)

    def note():
        with device:
            handles.append(cuda.Stream.ptds.ptr)
        barrier.wait(60)

    thread = threading.Thread(target=note)
    thread.start()
    note()
    thread.join()
    assert len(set(handles)) == 2


def test_transfers_and_callbacks_follow_a_streams_work():
    stream, a, seen = cuda.Stream(), cp.zeros((2, 3)), []
    a.set(numpy.arange(6.0).reshape(2, 3), stream=stream)
    with stream:
        a += 1
    pinned = cupyx.empty_pinned(a.shape)
    assert a.get(stream, out=pinned, blocking=False) is pinned
    stream.add_callback(lambda *arguments: seen.append((*arguments, pinned.sum())), "mine")
    assert seen == [(stream, 0, "mine", 21)] and stream.done
    assert a.get(stream=cuda.Stream.null, order="F").flags.f_contiguous and cp.asnumpy(a.T).flags.c_contiguous
    with pytest.raises(TypeError, match="first argument is a stream"):
        a.get("C")
    with pytest.raises(TypeError, match="dtype float32"):
        a.set(numpy.zeros((2, 3), "f4"))
    with pytest.raises(ValueError, match=r"shape \(3,\)"):
        a.set(numpy.zeros(3))


def test_events_order_and_time():
    first, second, start = cuda.Stream(), cuda.Stream(), cuda.Event()
    start.record(first)
    second.wait_event(first.record())
    end = second.record(cuda.Event())
    end.synchronize()
    assert start.done and cuda.get_elapsed_time(start, end) >= 0
    with pytest.raises(RuntimeError, match="timing"):
        cuda.get_elapsed_time(start, first.record(cuda.Event(disable_timing=True)))


def test_work_on_an_external_stream_outlives_it():
    handle, a = runtime.streamCreate(), cp.arange(100.0)
    with pytest.warns(DeprecationWarning):
        external = cuda.ExternalStream(handle)
    with external:
        assert cuda.get_current_stream().ptr == rocarray.rocm.current_stream().ptr == handle or a.device == "cpu"
        b = a * 2
    runtime.streamDestroy(handle)
    del external
    cp.get_default_memory_pool().free_all_blocks()
    assert (b + a).get().sum() == 3 * 4950


@one_gpu
def test_another_librarys_work_on_its_stream_is_in_order_with_ours():
    theirs, a = cuda.Stream(), cp.zeros(4, "u1")
    address = a.data.ptr
    with cuda.Stream.from_external(theirs):
        a += 1
        runtime.memcpyAsync(address + 2, address, 2, runtime.memcpyDeviceToDevice, theirs.ptr)
        a[:2] += 5
    assert a.tolist() == [6, 6, 1, 1]


@pytest.mark.parametrize("inside", [False, True])
def test_a_graph_runs_at_each_launch_and_not_before(inside):
    stream, a = cuda.Stream(), cp.ones(4)
    if not inside:
        stream.begin_capture()
    with stream:
        if inside:
            stream.begin_capture()
        a *= 2
        b = a + 1
        assert stream.is_capturing() and cuda.get_current_stream() is stream
        if inside:
            graph = stream.end_capture()
    if not inside:
        graph = stream.end_capture()
    assert a.tolist() == [1] * 4 and not stream.is_capturing()
    graph.launch(stream)
    graph.launch()
    assert (a.tolist(), b.tolist()) == ([4] * 4, [5] * 4)


def test_misuse_of_capture_leaves_the_stream_usable():
    stream = cuda.Stream()
    with pytest.raises(RuntimeError, match="default stream"):
        cuda.Stream.null.begin_capture()
    with pytest.raises(RuntimeError, match="not being captured"):
        stream.end_capture()
    with stream:
        stream.begin_capture()
        for misuse in (stream.begin_capture, stream.synchronize, stream.record):
            with pytest.raises(RuntimeError, match="captured"):
                misuse()
        stream.end_capture()
        assert cp.ones(2).tolist() == [1, 1]


def test_benchmark_and_ranges():
    calls = []

    @cupyx.profiler.time_range()
    def work(size, *, by):
        calls.append(by)
        return cp.ones(size) * by

    timings = cupyx.profiler.benchmark(work, (8,), {"by": 2}, n_repeat=3, n_warmup=1)
    assert calls == [2] * 4 and timings.gpu_times.shape == (1, 3) and (timings.cpu_times > 0).all()
    assert str(timings).startswith("work") and "GPU-" in str(timings)
    with rocarray.rocm.profiler.profile() as profile:
        work(8, by=1)
    assert "work" in [row.name for row in profile.ranges]


def test_the_event_that_a_stream_makes_can_be_timed():
    with cuda.Stream() as stream:
        start, end = stream.record(), stream.record()
    end.synchronize()
    assert cuda.get_elapsed_time(start, end) >= 0
