"""Elements on their way between the host and a device, and between devices."""

import numpy
import pytest
import standin
from support import ALL_DTYPES, ALL_LAYOUTS, Sampler, assert_same, one_gpu, run_script

import rocarray

pytestmark = pytest.mark.every_gpu

# Below and above the sizes at which downloads and uploads stop being staged.
SHAPES = [(5, 7), (100, 101), (400, 401)]


@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_every_type_arrives_bit_for_bit_in_either_byte_order(device, dtype):
    host = Sampler(numpy, dtype)((3, 40), special=True)
    foreign = host.astype(dtype.newbyteorder())
    assert rocarray.array(host).tobytes() == rocarray.array(foreign).tobytes() == host.tobytes()
    assert rocarray.array(host).get(out=numpy.empty_like(foreign)).tobytes() == foreign.tobytes()


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("layout", ALL_LAYOUTS)
def test_any_layout_goes_up_and_comes_down(device, shape, layout):
    host, ours = Sampler(numpy, layout=layout)(shape), Sampler(rocarray, layout=layout)(shape)
    assert_same(rocarray.from_numpy(host), numpy.array(host))
    assert_same(ours.get(), numpy.array(host))
    assert_same(ours.get(order="C"), host.copy())
    for out in (numpy.zeros(shape, order="F"), numpy.zeros((shape[0], 2 * shape[1]))[::-1, ::2]):
        assert ours.get(out=out) is out
        assert_same(out, host, order=False)


def test_unaligned_and_broadcast_host_arrays_go_up(device):
    unaligned = numpy.frombuffer(b"?" + numpy.arange(5.0).tobytes(), "f8", offset=1)
    assert_same(rocarray.array(unaligned), numpy.arange(5.0))
    repeated = numpy.broadcast_to(numpy.arange(3), (4, 3))
    assert_same(rocarray.array(repeated), numpy.array(repeated))


@pytest.mark.parametrize("non_blocking", [False, True])
@pytest.mark.parametrize("size", [10, 400_000])
def test_values_are_taken_at_the_call(device, size, non_blocking):
    host = numpy.arange(size)
    on_cpu = rocarray.array(host, device="cpu")
    uploaded, moved = rocarray.from_numpy(host, non_blocking=non_blocking), on_cpu.to(device, non_blocking).copy()
    host[:] = on_cpu[:] = -1
    rocarray.asnumpy(on_cpu)[:] = uploaded.get()[:] = -2
    assert_same((uploaded, moved, on_cpu), (numpy.arange(size), numpy.arange(size), host))


@pytest.mark.parametrize("non_blocking", [False, True])
def test_pinned_arrays_carry_data_both_ways(device, non_blocking):
    pinned = rocarray.empty_pinned((300, 500), "int64", "F")
    pinned[...] = expected = numpy.arange(150_000).reshape(500, 300).T
    uploaded = rocarray.from_numpy(pinned, non_blocking=non_blocking)
    if non_blocking:
        rocarray.rocm.synchronize()
    pinned[...] = 0
    assert_same(uploaded.get(out=pinned), expected)
    assert rocarray.empty_pinned((0, 3)).shape == (0, 3)


def test_a_pinned_array_outlives_the_upload_that_reads_it(gpu):
    pinned = rocarray.empty_pinned(1000, "int64")
    pinned[:] = 7
    uploaded = rocarray.from_numpy(pinned, non_blocking=True)
    del pinned
    rocarray.empty_pinned(1000, "int64")[:] = 0
    assert_same(uploaded, numpy.full(1000, 7))


def test_get_checks_out_before_it_writes(device):
    a, frozen = rocarray.ones(3), numpy.zeros(3)
    frozen.flags.writeable = False
    for out, error in [([0] * 3, TypeError), (numpy.zeros(3, "f4"), TypeError), (numpy.zeros(4), ValueError)]:
        with pytest.raises(error, match="out"):
            a.get(out=out)
        assert not any(out)
    with pytest.raises(ValueError, match="read-only"):
        a.get(out=frozen)


def test_asnumpy_takes_host_data_and_lists_of_arrays(device):
    host = numpy.arange(3.0)
    assert rocarray.asnumpy(host) is host
    assert_same(rocarray.asnumpy([rocarray.array(host), host]), numpy.array([host, host]))
    assert type(rocarray.ones(2).numpy()) is numpy.ndarray


def test_arrays_move_between_devices_with_their_order(gpu):
    host = numpy.arange(12.0).reshape(3, 4).T
    a = rocarray.array(host)
    on_cpu = a.cpu()
    assert (a.device, on_cpu.device) == (gpu, rocarray.Device("cpu"))
    assert a.to(gpu) is a and a.cuda() is a and on_cpu.cpu() is on_cpu
    assert on_cpu.cuda().device is gpu and on_cpu.cuda(gpu.index).device is gpu
    assert rocarray.asarray(on_cpu).device is on_cpu.device and rocarray.asarray(on_cpu, device=gpu).device is gpu
    assert_same([on_cpu, on_cpu.to(str(gpu)), a[::-1].cpu().to(gpu)], [host, host, numpy.array(host[::-1])])
    assert rocarray.isscalar(a[1, 1].cpu()) and a[:0].cpu().to(gpu).shape == (0, 3)


def test_arrays_move_between_gpus(gpu):
    if rocarray.rocm.device_count() < 2:
        pytest.skip("needs two GPUs")
    other = rocarray.Device(f"{gpu.kind}:{int(not gpu.index)}")
    moved = rocarray.arange(5).to(other)
    assert moved.device is other and moved.tolist() == [0, 1, 2, 3, 4]


@one_gpu
def test_rocm_means_an_amd_gpu(gpu):
    on_cpu = rocarray.ones(2, device="cpu")
    if gpu.kind == "rocm":
        assert on_cpu.rocm().device is on_cpu.rocm(str(gpu)).device is on_cpu.cuda(f"cuda:{gpu.index}").device is gpu
    with pytest.raises(rocarray.rocm.DeviceError, match="rocm:99"):
        on_cpu.rocm(99)
    for name in ("cpu", "rocm:first"):
        with pytest.raises(ValueError, match="cannot move"):
            on_cpu.rocm(name)


@one_gpu
def test_mixing_devices_names_both(gpu):
    here, there = rocarray.ones(2), rocarray.ones(2, device="cpu")
    actions = [
        lambda: here.__setitem__(..., there),
        lambda: here.__setitem__(0, there[0]),
        lambda: rocarray.array([here, there]),
        lambda: rocarray.concatenate([here, there]),
        lambda: rocarray.stack([here, there]),
    ]
    for action in actions:
        with pytest.raises(ValueError, match=f"{gpu} and cpu"):
            action()


def test_host_operands_follow_the_array_and_not_the_current_device(gpu):
    a = rocarray.ones(2, device="cpu")
    results = [rocarray.array([[1, 2], a]), rocarray.concatenate([[1.0], a]), rocarray.zeros_like(a), a.imag]
    results += [rocarray.full(2, a[0]), rocarray.arange(a[0]), rocarray.linspace(0, a[0]), rocarray.diag(a)]
    results += [*rocarray.meshgrid([1], a), rocarray.tril(a), numpy.zeros(2, like=a), numpy.eye(2, like=a)]
    assert {str(result.device) for result in results} == {"cpu"}


def test_a_full_device_gives_up_any_view_and_does_not_bound_pinned_memory():
    script = """
        import numpy, rocarray
        host = numpy.arange(2.0**21).reshape(2048, 1024)
        a = rocarray.asarray(host)
        assert rocarray.rocm.memory_stats()["free_bytes"] == 0
        assert (a.T.get(order="C") == host.T).all() and (a[::-1, ::2].cpu().get() == host[::-1, ::2]).all()
        assert (rocarray.broadcast_to(a, (2, *a.shape)).get() == host).all()
        assert rocarray.empty_pinned(2 * host.size).nbytes == 32 << 20
    """
    run_script(script, device="rocm:0", env=standin.environment(STANDIN_MEMORY_BYTES=16 << 20))


@one_gpu
def test_a_device_argument_moves_the_arrays_among_the_others(gpu):
    host = numpy.array([1.0, 2.0])
    a = rocarray.array(host)
    results = [rocarray.array([a, a], device="cpu"), rocarray.asarray([a[1], 3], "f4", device="cpu")]
    results += [rocarray.full(2, a[1], device="cpu"), rocarray.full_like(a, a[1], device="cpu")]
    assert {str(result.device) for result in results} == {"cpu"}
    assert_same(results, [numpy.array([host, host]), numpy.array([2, 3], "f4"), *[numpy.full(2, 2.0)] * 2])


def test_masked_elements_never_count_as_data_unasked():
    masked, a = numpy.ma.masked_equal([1.0, -999.0], -999), rocarray.empty(2)
    for function in (rocarray.mean, rocarray.sqrt, rocarray.ravel, rocarray.asanyarray, a.__iadd__):
        with pytest.raises(TypeError, match=r"no mask.*filled"):
            function(masked)
    a[...] = masked
    assert_same([a, rocarray.asarray(masked), rocarray.ravel(numpy.ma.array(masked.data))], [masked.data] * 3)
