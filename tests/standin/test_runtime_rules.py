"""The stand-in holds its callers to HIP's rules, and follows its settings."""

import ctypes

import numpy
import pytest

from standin.client import GLOBAL, RELAXED, TARGETS, Refused, on_its_own

pytestmark = pytest.mark.exhaustive


def refused(message):
    return pytest.raises(Refused, match=message)


@on_its_own()
def test_a_copy_waits_until_something_needs_it(hip):
    data, host, event = hip.upload(numpy.array([5], "int32")), numpy.zeros(1, "int32"), hip.event()
    hip.MemcpyDtoHAsync(host, data, 4, 0)
    hip.EventRecord(event, 0)
    with refused("hipErrorNotReady"):
        hip.EventQuery(event)
    assert host[0] == 0
    hip.EventQuery(event)
    assert host[0] == 5


@on_its_own(HIP_LAUNCH_BLOCKING=1)
def test_launch_blocking_reports_a_fault_at_the_launch(hip):
    with refused("hipErrorIllegalAddress"):
        hip.launch(hip.kernel("data[t] = 7;"), hip.allocate(4), 2)


@on_its_own()
def test_nothing_works_on_the_wrong_device(hip):
    kernel, data, stream, event = hip.kernel("data[t] = 7;"), hip.allocate(4), hip.stream(), hip.event()
    other_kernel = hip.kernel("data[t] = 7;", device=1)
    with refused("stream belongs to another device"):
        hip.launch(other_kernel, hip.allocate(4), 1, stream=stream)
    with refused("kernel was loaded on another device"):
        hip.launch(kernel, hip.allocate(4), 1)
    with refused("event belongs to another device"):
        hip.EventRecord(event, 0)
    with refused("memory belongs to another device"):
        hip.read(data, 1)
    with refused("hipErrorNoBinaryForGpu"):
        hip.new(hip.ModuleLoadData, hip.compile("", TARGETS[0]))
    hip.launch(other_kernel, data, 1)
    with refused("touched memory of another device"):
        hip.DeviceSynchronize()


@on_its_own()
def test_copies_and_handles_are_checked(hip):
    data, host, stream = hip.allocate(16), numpy.zeros(32, "uint8"), hip.stream()
    with refused("past the end"):
        hip.MemcpyHtoDAsync(data + 1, host, 16, 0)
    with refused("direction"):
        hip.MemcpyDtoDAsync(data, host, 16, 0)
    with refused("overlap"):
        hip.MemcpyDtoDAsync(data, data + 4, 8, 0)
    with refused("not the start"):
        hip.Free(data + 4)
    hip.StreamDestroy(stream)
    with refused("has been destroyed"):
        hip.StreamSynchronize(stream)


@on_its_own()
def test_launch_limits_hold(hip):
    kernel, data = hip.kernel(""), hip.allocate(4)
    for shape, message in (
        ({"threads": 257}, "launch bounds"),
        ({"threads": 1025}, "too many threads"),
        ({"threads": 1, "blocks": 0}, "empty"),
        ({"threads": 256, "blocks": 1 << 24}, r"below 2\^32"),
        ({"threads": 1, "padding": 8}, "takes 8 bytes, and was given 16"),
    ):
        with refused(message):
            hip.launch(kernel, data, **shape)


@on_its_own()
def test_captured_work_runs_at_each_launch_of_its_graph(hip):
    increment, data, stream = hip.kernel("data[t]++;"), hip.upload(numpy.zeros(1, "int32")), hip.stream()
    hip.StreamBeginCapture(stream, RELAXED)
    hip.launch(increment, data, 1, stream=stream)
    hip.allocate(4)
    graph = hip.end_capture(stream)
    assert hip.read(data, 1, stream) == [0]
    hip.GraphLaunch(graph, stream)
    hip.GraphLaunch(graph, stream)
    assert hip.read(data, 1, stream) == [2]


@on_its_own()
def test_the_rules_of_capture_hold(hip):
    kernel, data, stream, other, outside = hip.kernel(""), hip.allocate(4), hip.stream(), hip.stream(), hip.event()
    hip.EventRecord(outside, other)
    with refused("default stream"):
        hip.StreamBeginCapture(0, RELAXED)
    for mode, offence in (
        (RELAXED, lambda: hip.StreamSynchronize(stream)),
        (RELAXED, lambda: hip.StreamQuery(stream)),
        (RELAXED, lambda: hip.StreamWaitEvent(stream, outside, 0)),
        (RELAXED, hip.DeviceSynchronize),
        (GLOBAL, lambda: hip.allocate(4)),
    ):
        hip.StreamBeginCapture(stream, mode)
        with refused("hipErrorStreamCapture"):
            offence()
        with refused("hipErrorStreamCaptureInvalidated"):
            hip.end_capture(stream)
    fork = hip.event()
    hip.StreamBeginCapture(stream, RELAXED)
    hip.EventRecord(fork, stream)
    hip.StreamWaitEvent(other, fork, 0)
    hip.launch(kernel, data, 1, stream=other)
    with refused("hipErrorStreamCaptureUnjoined"):
        hip.end_capture(stream)


@on_its_own(STANDIN_MEMORY_BYTES=1000)
def test_memory_runs_out_at_the_size_that_is_set(hip):
    first = hip.allocate(600)
    with refused("hipErrorOutOfMemory"):
        hip.allocate(401)
    hip.Free(first)
    assert hip.allocate(1000)


@on_its_own(ROCR_VISIBLE_DEVICES="1,0", HIP_VISIBLE_DEVICES="0,7,1")
def test_hip_chooses_among_the_devices_that_rocr_shows(hip):
    properties = ctypes.create_string_buffer(1472)
    hip.GetDevicePropertiesR0600(properties, 0)
    assert hip.new(hip.GetDeviceCount) == 1
    assert properties[1160:1168] == b"gfx1100\0"


@on_its_own(release=5)
def test_it_can_pose_as_rocm_5(hip):
    properties = ctypes.create_string_buffer(b"x" * 800)
    hip.GetDeviceProperties(properties, 1)
    assert (properties[396:404], properties[792:800]) == (b"gfx1100\0", b"x" * 8)
    assert not hasattr(hip.runtime, "hipGetDevicePropertiesR0600")
    assert hip.new(hip.RuntimeGetVersion) // 10_000_000 == 5
    with refused("unsupported option '--hiprtc-no-builtin-header'"):
        hip.compile("", TARGETS[0])
    assert hip.compile('extern "C" __global__ void k(size_t n) {}', TARGETS[0], options=())


@on_its_own()
def test_rocblas_checks_its_arguments(hip):
    handle, plain, one, zero = hip.new(hip.blas.rocblas_create_handle), 111, numpy.ones(1), numpy.zeros(1)
    a, c = hip.upload(numpy.array([1.0, 2, 3, 4])), hip.allocate(32)

    def square(matrix=a, leading=2, result=c):
        sizes, operand = (plain, plain, 2, 2, 2), (matrix, leading)
        return hip.status(hip.blas.rocblas_dgemm, handle, *sizes, one, *operand, *operand, zero, result, 2)

    invalid_pointer, invalid_size = 3, 4
    assert square(leading=1) == invalid_size
    assert square(leading=3) == square(matrix=numpy.ones(4)) == square(result=c + 8) == invalid_pointer
    assert square() == 0
    assert hip.read(c, 4, dtype="float64") == [7, 10, 15, 22]
