"""DLPack in both directions, with NumPy and with a library made of ctypes."""

import ctypes
import gc
import threading

import numpy
import pytest
from support import ALL_DTYPES, ALL_LAYOUTS, Sampler, assert_same, cpu_and_one_gpu, cpu_only, run_script
from support.other_library import DEVICE_TYPES, TYPE_CODES, Producer, capsule_name, claim, read_on, release

import rocarray
from rocarray import rocm

pytestmark = pytest.mark.every_gpu

V1 = {"max_version": (1, 0)}
DEFAULT_STREAM = {"rocm": 0, "cuda": 1}


def allocated():
    return rocm.memory_stats()["allocated_bytes"]


def alias(array, **changes):
    return rocarray.from_dlpack(Producer(array, **changes))


@cpu_only
@pytest.mark.parametrize("layout", ALL_LAYOUTS)
def test_numpy_and_the_cpu_device_view_each_others_memory(device, layout):
    for dtype in ALL_DTYPES:
        ours, theirs = (Sampler(xp, dtype, layout, 1)((3, 4)) for xp in (rocarray, numpy))
        if not theirs.flags.writeable and numpy.lib.NumpyVersion(numpy.__version__) < "2.1.0":
            pytest.skip("this NumPy predates DLPack 1.0")
        exported, imported = numpy.from_dlpack(ours), rocarray.from_dlpack(theirs)
        assert_same(exported, theirs)
        assert_same(imported, theirs)
        assert rocarray.shares_memory(ours, exported) and rocarray.shares_memory(imported, theirs)
        assert imported.flags.writeable == theirs.flags.writeable and not imported.flags.owndata


def test_work_on_shared_memory_is_done_when_the_call_returns():
    host, ours = numpy.arange(4.0), rocarray.zeros(4)
    imported, exported = rocarray.from_dlpack(host), numpy.from_dlpack(ours)
    doubled = imported * 2
    host[:] = 7
    imported += 1
    ours[1:] += 5
    del ours, imported
    assert (doubled.tolist(), host.tolist(), exported.tolist()) == ([0, 2, 4, 6], [8] * 4, [0, 5, 5, 5])


@pytest.mark.parametrize("version", [None, (0, 8), (1, 0), (1, 3), (2, 0)])
def test_a_capsule_describes_the_array(device, version):
    for dtype in map(numpy.dtype, ALL_DTYPES):
        array = rocarray.empty((4, 6), dtype)[1:, ::-2]
        capsule = array.__dlpack__(max_version=version)
        versioned = version is not None and version >= (1, 0)
        assert capsule_name(capsule) == (b"dltensor_versioned" if versioned else b"dltensor")
        managed = claim(capsule)
        tensor = managed.tensor
        assert not versioned or (list(managed.version), managed.flags) == ([1, 0], 0)
        assert tuple(tensor.device) == array.__dlpack_device__() == (DEVICE_TYPES[device.kind], device.index)
        assert (tensor.code, tensor.bits, tensor.lanes) == (TYPE_CODES[dtype.kind], 8 * dtype.itemsize, 1)
        assert (tensor.ndim, tensor.shape[:2], tensor.strides[:2]) == (2, [3, 3], [6, -2])
        assert tensor.data + tensor.byte_offset == array.data.ptr
        release(managed)


def test_bfloat16_goes_both_ways(device):
    pytest.importorskip("ml_dtypes")
    array = rocarray.array([1.5, -2], "bfloat16")
    managed = claim(array.__dlpack__())
    assert (managed.tensor.code, managed.tensor.bits) == (4, 16)
    release(managed)
    back = alias(array, code=4)
    assert back.dtype == array.dtype and back.get().astype(float).tolist() == [1.5, -2]


@pytest.mark.parametrize("version", [None, (1, 0), (1, 9)])
def test_an_import_views_the_producers_memory(device, version):
    array = rocarray.arange(24.0).reshape(4, 6)
    with rocm.device("cpu"):
        imported = alias(array[::-1, 1::2], version=version)
    assert imported.device is device and imported.strides == (-48, 16) and rocarray.shares_memory(imported, array)
    imported[0] = -1
    assert array[3].tolist() == [18, -1, 20, -1, 22, -1]
    assert_same(alias(array[0], shape=(2, 2), strides=None, byte_offset=8), numpy.array([[1.0, 2], [3, 4]]))
    assert_same(alias(array[1, 1, ...]), numpy.array(7.0))
    assert alias(array[0, ::-1], strides=[2**61 - 1]).strides == (-8,)
    assert alias(array[:0], data=None).shape == (0, 6)


@cpu_and_one_gpu
def test_imports_that_overlap_act_as_views_of_one_array(device):
    random = numpy.random.default_rng(5)
    host = numpy.arange(40.0)
    array = rocarray.array(host)
    for _ in range(40):
        to, source = (slice(start, start + 16) for start in random.integers(0, 24, 2))
        step = random.choice([1, -1])
        target, operand = alias(array[to]), alias(array[source][::step]) if random.random() < 0.7 else None
        target += array[source][::step] if operand is None else operand
        host[to] += host[source][::step]
    square = alias(array[:16].reshape(4, 4))
    rocarray.matmul(alias(array[:16].reshape(4, 4)), rocarray.eye(4)[::-1], out=square)
    host[:16] = host[:16].reshape(4, 4)[:, ::-1].ravel()
    alias(array[20:])[[1, 2, 3]] = alias(array[20:23])
    host[21:24] = host[20:23].copy()
    assert_same(array, host)


@cpu_and_one_gpu
def test_kernels_expect_no_more_alignment_of_an_import_than_its_elements_have(device):
    host = numpy.random.default_rng(2).integers(0, 9, 4097).astype("f4")
    imported = alias(rocarray.array(host)[1:])
    for call in (
        lambda xp, a: a * 2,
        lambda xp, a: a.reshape(64, 64).sum(1),
        lambda xp, a: a.cumsum(),
        lambda xp, a: xp.sort(a),
        lambda xp, a: a[a > 4],
        lambda xp, a: a.reshape(64, 64)[[3, 1]],
        lambda xp, a: xp.flatnonzero(a.view("?")),
        lambda xp, a: a.reshape(64, 64) @ a[:64],
    ):
        assert_same(call(rocarray, imported), call(numpy, host[1:]))


@pytest.mark.parametrize("claimed", [False, True])
def test_a_capsule_holds_the_memory_until_it_or_its_consumer_lets_go(device, claimed):
    gc.collect()
    rocm.synchronize()
    before = allocated()
    capsule = rocarray.full(1000, 3.0).__dlpack__(**V1)
    managed = claim(capsule) if claimed else None
    assert allocated() >= before + 8000
    del capsule
    if claimed:
        assert allocated() >= before + 8000
        thread = threading.Thread(target=release, args=[managed])
        thread.start()
        thread.join()
    assert allocated() == before


def test_the_producer_gets_its_tensor_back_once_and_only_after_our_kernels(device):
    producer = Producer(rocarray.arange(4.0))
    view = rocarray.from_dlpack(producer)[1:]
    result = view * 2
    assert not producer.deleted
    del view
    assert len(producer.deleted) == (device.kind == "cpu")
    rocm.synchronize()
    assert len(producer.deleted) == 1 and result.tolist() == [2, 4, 6]


def test_read_only_memory_stays_so(device):
    array = rocarray.arange(3.0)
    imported = alias(array, flags=1)
    for locked in (imported, imported[1:]):
        with pytest.raises(ValueError, match="read-only"):
            locked[0] = 1
        with pytest.raises(ValueError, match="read-only"):
            locked.setflags(write=True)
    assert rocarray.from_dlpack(Producer(array, flags=1), copy=True).flags.writeable
    with pytest.raises(BufferError, match="read-only"):
        imported.__dlpack__()
    for exported, copy, flags in [(imported, None, 1), (imported, True, 2), (array[1], None, 2), (array[1], False, 1)]:
        managed = claim(exported.__dlpack__(**V1, copy=copy))
        assert managed.flags == flags
        release(managed)


def test_copies_are_made_only_when_asked_for_or_needed(device):
    array = rocarray.arange(6.0)
    for source in (array, Producer(array), Producer(array, version=None)):
        for copy in (None, False, True):
            result = rocarray.from_dlpack(source, copy=copy, device=device)
            assert result.tolist() == array.tolist() and rocarray.shares_memory(result, array) == (not copy)
    halves = rocarray.arange(8, dtype="f4")
    uneven = rocarray.lib.stride_tricks.as_strided(halves.view("c8"), (2,), (12,))
    with pytest.raises(BufferError, match="whole elements"):
        uneven.__dlpack__(copy=False)
    managed = claim(uneven.__dlpack__(**V1))
    assert (managed.flags, managed.tensor.strides[0]) == (2, 1)
    release(managed)


def test_misaligned_elements_are_copied(device):
    host = numpy.arange(3.0)
    raw = rocarray.array(numpy.frombuffer(b"\0" + host.tobytes(), "u1"))
    producer = Producer(raw, code=2, bits=64, shape=(3,), byte_offset=1)
    assert_same(rocarray.from_dlpack(producer), host)
    with pytest.raises(BufferError, match="multiples of 8 bytes"):
        rocarray.from_dlpack(producer, copy=False)


def test_another_device_means_a_copy(gpu):
    array, host = rocarray.arange(3.0), numpy.arange(3.0)
    for source, target in [(array, "cpu"), (Producer(array), "cpu"), (host, gpu)]:
        moved = rocarray.from_dlpack(source, device=target)
        assert moved.device == target and moved.tolist() == [0, 1, 2]
        with pytest.raises(BufferError, match="copy=False"):
            rocarray.from_dlpack(source, device=target, copy=False)
    assert rocarray.from_dlpack(host).device == "cpu"
    managed = claim((array + 1).__dlpack__(**V1, dl_device=(1, 0)))
    assert (managed.flags, tuple(managed.tensor.device)) == (2, (1, 0))
    assert list((ctypes.c_double * 3).from_address(managed.tensor.data)) == [1, 2, 3]
    release(managed)
    with pytest.raises(BufferError, match="copy=False"):
        array.__dlpack__(dl_device=(1, 0), copy=False)


def test_our_own_array_comes_back_without_being_exported(device):
    array = rocarray.zeros(3)
    view = rocarray.from_dlpack(array)
    view += 1
    del view
    array.resize(4)  # which is refused once the address has been given out
    assert array.tolist() == [1, 1, 1, 0] and rocarray.from_dlpack(array[0]).flags.writeable


@pytest.mark.parametrize(("consumer", "value"), [("default", 11), ("unnamed", 12), ("other", 13)])
def test_the_consumers_stream_waits_for_the_array(gpu, consumer, value):
    # Each case has a value of its own, since it may be given the memory of the one before.
    stream = rocm.Stream() if consumer == "other" else rocm.current_stream()
    number = {"default": DEFAULT_STREAM[gpu.kind], "unnamed": None, "other": stream.ptr}[consumer]
    with rocm.Stream():
        array = rocarray.full(3, float(value))
        managed = claim(array.__dlpack__(stream=number))
    assert read_on(stream, managed.tensor.data, 3) == [value] * 3
    release(managed)


def test_a_producer_is_told_the_current_stream(gpu):
    producer = Producer(rocarray.zeros(2))
    rocarray.from_dlpack(producer)
    with rocm.Stream() as stream:
        rocarray.asarray(producer)
    assert producer.requests == [{"stream": DEFAULT_STREAM[gpu.kind], **V1}, {"stream": stream.ptr, **V1}]


def test_stream_numbers_follow_the_kind_of_device(device):
    array = rocarray.zeros(2)
    for number in {"cpu": [0, 1, -1], "rocm": [1, 2, -2], "cuda": [0, -2]}[device.kind]:
        with pytest.raises(ValueError, match="stream"):
            array.__dlpack__(stream=number)
    for number in {"cpu": [None], "rocm": [0, -1], "cuda": [1, 2, -1]}[device.kind]:
        assert capsule_name(array.__dlpack__(stream=number)) == b"dltensor"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": (2, 0)}, "DLPack 2"),
        ({"bits": 128}, "128 bits"),
        ({"lanes": 4}, "4 lanes"),
        ({"ndim": 65}, "65 axes"),
        ({"ndim": -1}, "-1 axes"),
        ({"data": None}, "no memory"),
        ({"strides": [-(2**59)]}, "no memory"),
    ],
)
def test_a_tensor_that_cannot_be_used_is_refused_and_given_back(changes, cause):
    producer = Producer(rocarray.zeros(2), **changes)
    with pytest.raises(BufferError, match=cause):
        rocarray.from_dlpack(producer)
    assert len(producer.deleted) == 1


def test_bad_arguments_are_named():
    array = rocarray.zeros(2)
    with pytest.raises(AttributeError, match="'list' has no __dlpack__"):
        rocarray.from_dlpack([1])
    with pytest.raises(BufferError, match="device type 8"):
        rocarray.from_dlpack(Producer(array, device=(8, 0)))
    with pytest.raises(BufferError, match="rocm:99"):
        rocarray.from_dlpack(Producer(array, device=(10, 99)))
    with pytest.raises(BufferError, match="pinned"):
        array.__dlpack__(dl_device=(3, 0))
    with pytest.raises(TypeError, match="max_version"):
        array.__dlpack__(max_version=1)


def test_a_device_that_we_lack_is_asked_for_a_copy_on_the_host():
    class Distant(Producer):
        def __dlpack_device__(self):
            return 8, 0

    producer = Distant(rocarray.arange(2.0))
    assert rocarray.from_dlpack(producer, device="cpu").tolist() == [0, 1]
    assert producer.requests == [{**V1, "dl_device": (1, 0)}]


@cpu_and_one_gpu
def test_a_capture_refuses_both_directions(device):
    array = rocarray.zeros(2)
    producer = Producer(array)
    with rocm.Graph().capture():
        array += 1
        for exchange in (array.__dlpack__, lambda: rocarray.from_dlpack(producer)):
            with pytest.raises(RuntimeError, match="being captured"):
                exchange()


@cpu_and_one_gpu
def test_the_process_may_end_while_memory_is_shared(device):
    script = """
        import numpy, rocarray
        capsule = rocarray.ones(3).__dlpack__()
        theirs = numpy.from_dlpack(rocarray.ones(3, device="cpu"))
        ours = rocarray.from_dlpack(theirs)
    """
    assert run_script(script, device=str(device)).stderr == ""
