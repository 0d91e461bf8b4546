"""Pointers, pools, allocators and pinned memory."""

import contextlib
import ctypes
import gc
import io
import json
import pickle
import threading

import numpy
import pytest
from support import cpu_and_one_gpu, devices, one_gpu, run_script

import rocarray
import rocarray.cuda_compat as cp
from rocarray.cuda_compat import cuda, cupyx
from rocarray.cuda_compat.cuda import runtime

pytestmark = cpu_and_one_gpu


@pytest.fixture(autouse=True)
def default_allocator(device):
    yield
    cuda.set_allocator(cp.get_default_memory_pool().malloc)
    cp.get_default_memory_pool().set_limit(0)


def test_an_arrays_data_is_a_pointer_into_its_allocation():
    a = cp.arange(10, dtype="i4")
    tail = a[4:].data
    assert isinstance(tail, cuda.MemoryPointer) and tail.device_id == a.device.id
    assert tail.mem is a.data.mem and (tail.mem.size, tail.mem.ptr) == (40, a.data.ptr)
    assert int(tail - 8) == (8 + a.data).ptr == a.data.ptr + 8
    with pytest.raises(ValueError, match="byte 44 of an allocation of 40"):
        tail + 28


@pytest.mark.parametrize("seed", range(4))
def test_an_array_on_a_pointer_is_numpys_on_the_same_bytes(seed):
    random = numpy.random.default_rng(seed)
    host = random.integers(0, 100, 200).astype("i4")
    a = cp.asarray(host)
    unowned = cuda.MemoryPointer(cuda.UnownedMemory(a.data.ptr, 0, a), 0)
    shape, strides = tuple(random.integers(1, 5, 2).tolist()), tuple((4 * random.integers(-9, 10, 2)).tolist())
    expected = numpy.ndarray(shape, "i4", host, 400, strides)
    for start in (a.data, unowned, cuda.MemoryPointer(a.data.mem, 0)):
        cp.testing.assert_array_equal(cp.ndarray(shape, "i4", start + 400, strides), expected)
        cp.testing.assert_array_equal(cp.ndarray(shape, dtype="i4", memptr=start + 400, strides=strides), expected)
    assert cp.ndarray((2, 3), "i4", a.data, None, "F").strides == (4, 8)


def test_an_array_cannot_reach_past_an_allocation_of_ours():
    with pytest.raises(ValueError, match="too small"):
        cp.ndarray(11, "i4", cuda.alloc(40))
    with pytest.raises(TypeError, match="must be a MemoryPointer"):
        cp.ndarray(1, memptr=1234)


def test_unowned_memory_aliases_and_holds_its_owner():
    a = cp.zeros(4)
    memory = cuda.UnownedMemory(a.data.ptr, a.nbytes, a)
    alias = cp.ndarray(4, float, cuda.MemoryPointer(memory, 0))
    a += 1
    alias *= 5
    a[0] = 2
    del a
    assert alias.data.mem is memory and (cp.ones(4) + alias).tolist() == [3, 6, 6, 6]


def test_pointers_copy_and_set_bytes():
    host, back = numpy.arange(8, dtype="u1"), numpy.zeros(8, "u1")
    first, second = cuda.alloc(8), cuda.MemoryPointer(cuda.Memory(8), 0)
    first.copy_from_host(host.ctypes.data, 8)
    second.copy_from(first, 8)
    (second + 6).memset_async(0x1FF, 2, cuda.Stream())
    second.copy_to_host(ctypes.c_void_p(back.ctypes.data), 8)
    assert back.tolist() == [0, 1, 2, 3, 4, 5, 255, 255]
    with pytest.raises(ValueError, match="too small"):
        second.memset(0, 9)


def test_a_pool_set_as_the_allocator_serves_arrays_and_gets_them_back():
    pool, built_in = cuda.MemoryPool(), cp.get_default_memory_pool()
    before = built_in.used_bytes()
    cuda.set_allocator(pool.malloc)
    assert cuda.get_allocator() == pool.malloc
    a = cp.full(1000, 999.0)
    assert (a.data.mem.size, pool.used_bytes(), built_in.used_bytes()) == (8192, 8192, before)
    address = a.data.ptr
    assert a.get()[-1] == 999
    del a
    assert (pool.used_bytes(), pool.free_bytes(), pool.n_free_blocks()) == (0, 8192, 1)
    assert cp.empty(999).data.ptr == address
    pointer = pool.malloc(8000)
    for _ in range(2):
        pointer.mem.free()
        assert (pool.used_bytes(), pool.n_free_blocks()) == (0, 1)
    pool.free_all_blocks()
    assert pool.total_bytes() == 0


@pytest.mark.parametrize("allocator", ["driver", "pool", "pool over the default", "managed"])
def test_results_do_not_depend_on_the_allocator(allocator):
    beneath = {"pool over the default": cp.get_default_memory_pool().malloc, "managed": cuda.malloc_managed}
    pool = cuda.MemoryPool(beneath.get(allocator))
    host = numpy.random.default_rng(0).random(500)

    def program(xp, other_stream):
        a = xp.array(host)
        for _ in range(4):
            a[1:] = a[:-1] * 0.5 + a[1:]
            with other_stream:
                b = a * a
            a = a / xp.sqrt(b.max())
        return a

    with cuda.using_allocator(None if allocator == "driver" else pool.malloc):
        result = program(cp, cuda.Stream())
    cp.testing.assert_allclose(result, program(numpy, contextlib.nullcontext()), rtol=1e-12)


def test_functions_as_an_allocator_free_all_that_they_allocate():
    live = set()

    def malloc(size, device_id):
        live.add(address := runtime.malloc(size))
        return address

    def free(address, device_id):
        live.remove(address)
        runtime.free(address)

    with cuda.using_allocator(cuda.PythonFunctionAllocator(malloc, free).malloc):
        a = cp.ones(100) + 1
    assert live == {a.data.ptr} and a.get().sum() == 200
    del a
    assert not live


def test_using_allocator_is_for_one_thread(device):
    pool, seen = cuda.MemoryPool(), []
    with cuda.using_allocator(pool.malloc):
        thread = threading.Thread(target=lambda: seen.append(rocarray.empty(64, device=device)))
        thread.start()
        thread.join()
        assert seen and pool.used_bytes() == 0
        with pytest.raises(ValueError, match="inside"):
            cuda.set_allocator(None)


@pytest.mark.parametrize(
    ("allocator", "error", "words"),
    [
        (lambda size: 1234, TypeError, "must return a MemoryPointer"),
        (lambda size: cp.get_default_memory_pool().malloc(size // 2), ValueError, "gave 400"),
        (lambda size: cp.get_default_memory_pool().malloc(size + 1) + 1, ValueError, "multiple of 16"),
    ],
)
def test_a_faulty_allocator_is_an_error_and_loses_nothing(allocator, error, words):
    kept = cp.ones(100)
    with cuda.using_allocator(allocator):
        with pytest.raises(error, match=words):
            cp.empty(100)
        with pytest.raises(error, match=words):
            (kept + 1).get()
    assert (kept + 1).get().sum() == 200


@pytest.mark.parametrize("own", [False, True])
def test_a_limit_is_kept(own):
    pool = cuda.MemoryPool() if own else cp.get_default_memory_pool()
    cuda.set_allocator(pool.malloc)
    gc.collect()
    pool.set_limit(size=pool.used_bytes() + 10_000)
    a = cp.empty(1000)
    with pytest.raises(cuda.memory.OutOfMemoryError, match="limit"):
        cp.empty(1000)
    del a
    assert cp.empty(1100).size == 1100
    with pytest.raises(ValueError, match="not both"):
        pool.set_limit(1, 0.5)


def test_hooks_see_arrays_come_and_go():
    text, lines = io.StringIO(), cuda.memory_hooks.LineProfileHook(max_depth=2)
    with cuda.memory_hooks.DebugPrintHook(text), lines:
        cp.empty(1000, "u1")
    events = [json.loads(line) for line in text.getvalue().splitlines()]
    assert [(event["hook"], event["mem_size"]) for event in events] == [("malloc", 1024), ("free", 1024)]
    lines.print_report(report := io.StringIO())
    assert "test_hooks_see_arrays_come_and_go (1.00KB" in report.getvalue()


def test_a_graph_keeps_an_allocators_memory():
    pool, stream, x = cuda.MemoryPool(cp.get_default_memory_pool().malloc), cuda.Stream(), cp.arange(64.0)
    with cuda.using_allocator(pool.malloc), stream:
        stream.begin_capture()
        y = x[::-1] + x.sum()
        graph = stream.end_capture()
        litter = [cp.full(size, -1.0) for size in (1, 64)]
        graph.launch()
    assert y.get()[0] == 2079 and all((array.get() == -1).all() for array in litter)


def test_pinned_memory_is_a_buffer_that_its_pool_uses_again():
    pool = cuda.PinnedMemoryPool()
    pointer = pool.malloc(100)
    address, host = pointer.ptr, numpy.frombuffer(pointer + 8, "i4", 5)
    del pointer
    assert cp.arange(5, dtype="i4").get(out=host).ctypes.data == address + 8 and pool.n_free_blocks() == 0
    del host
    assert pool.n_free_blocks() == 1 and pool.malloc(90).ptr == address


def test_pinned_arrays_come_from_the_pinned_allocator():
    sizes = []
    cuda.set_pinned_memory_allocator(
        lambda size: sizes.append(size) or cp.get_default_pinned_memory_pool().malloc(size)
    )
    try:
        made = cupyx.zeros_like_pinned(cp.empty((2, 3, 4), "f4").transpose(1, 0, 2))
    finally:
        cuda.set_pinned_memory_allocator(cp.get_default_pinned_memory_pool().malloc)
    assert sizes == [96] and made.strides == (16, 48, 4) and not made.any()


def test_the_runtime_copies_between_addresses():
    host, back, a = numpy.arange(4, dtype="u1"), numpy.zeros(4, "u1"), cp.zeros(4, "u1")
    raw, stream = runtime.malloc(4), runtime.streamCreate()
    runtime.memcpy(raw, host.ctypes.data, 4, runtime.memcpyHostToDevice)
    runtime.memsetAsync(raw + 3, 9, 1, stream)
    runtime.streamSynchronize(stream)
    runtime.memcpy(a.data.ptr, raw, 4, runtime.memcpyDefault)
    a += 1
    runtime.memcpyAsync(back.ctypes.data, a.data.ptr, 4, runtime.memcpyDeviceToHost, 0)
    runtime.deviceSynchronize()
    assert back.tolist() == [1, 2, 3, 10]
    runtime.streamDestroy(stream)
    runtime.free(raw)
    with pytest.raises(runtime.CUDARuntimeError, match="has been released"):
        runtime.free(raw)


@one_gpu
def test_a_host_address_is_no_device_memory():
    host = numpy.zeros(4)
    with pytest.raises(ValueError, match="on no device"):
        cuda.UnownedMemory(host.ctypes.data, 32, host)


def test_a_variable_of_a_module_is_a_pointer(device):
    source = '__constant__ int table[2]; extern "C" __global__ void k(int* x) { *x = table[0] + table[1]; }'
    module = pickle.loads(pickle.dumps(cp.RawModule(code=source)))
    table, kernel, sums = module.get_global("table"), module.get_function("k"), cp.zeros(4, "i4")
    assert isinstance(table, cuda.MemoryPointer) and table.mem.size == 8
    cp.ndarray(2, "i4", memptr=table)[...] = cp.arange(2) + 10
    kernel(1, 1, (sums[0:],))
    values = numpy.array([1, 2], "i4")
    table.copy_from_host(values.ctypes.data, 8)
    kernel(1, 1, (sums[1:],))
    (table + 4).memset(0, 4)
    kernel(1, 1, (sums[2:],))
    source_array = cp.full(2, 7, "i4")
    runtime.memcpy(table.ptr, source_array.data.ptr, 8, runtime.memcpyDeviceToDevice)
    kernel(1, 1, (sums[3:],))
    assert sums.tolist() == [21, 3, 1, 14]


@one_gpu
def test_atomic_additions_of_floats_reach_managed_memory(device, tmp_path):
    """The stand-in would add them in any memory, so it has to show that the memory was made coarse-grained."""
    script = """
        import rocarray.cuda_compat as cp
        cp.cuda.set_allocator(cp.cuda.malloc_managed)
        total = cp.zeros(1, "f4")
        cp.RawKernel('extern "C" __global__ void k(float* x) { atomicAdd(x, 0.5f); }', "k")(2, 64, (total,))
        assert total[0] == 64
    """
    (log := tmp_path / "calls").touch()
    run_script(script, device=str(device), env={"STANDIN_CALL_LOG": log})
    assert devices.real_gpus() or "hipMemAdvise" in log.read_text().split()
