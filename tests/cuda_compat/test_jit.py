"""CuPy's kernels in Python."""

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only

import rocarray
from rocarray.cuda_compat.cupyx import jit


@cpu_and_one_gpu
def test_indices_groups_and_both_ways_to_launch(device):
    @jit.rawkernel()
    def places(out):
        x, y = jit.grid(2)
        block, grid = jit.cg.this_thread_block(), jit.cg.this_grid()
        out[y, x, 0] += jit.threadIdx.x + jit.blockDim.x * jit.blockIdx.x + 100 * jit.gridsize(2)[1]
        out[y, x, 1] += block.thread_rank() + block.size() * grid.block_rank() - grid.thread_rank() + grid.size()
        out[y, x, 2] += block.thread_index().y + 10 * jit.laneid() + 1000 * jit.warpsize
        jit.cg.sync(block)

    out = rocarray.zeros((12, 16, 3), int)
    places((2, 2), (8, 6), (out,))
    places[(2, 2), (8, 6)](out)
    y, x = numpy.indices((12, 16))
    expected = [x + 1200, 192 + 0 * x, y % 6 + 10 * ((y % 6 * 8 + x % 8) % 32) + 32000]
    assert_same(out, 2 * numpy.stack(expected, axis=-1))
    assert list(places.cached_codes.values()) == [places.cached_code]


def test_a_warp_has_32_lanes_on_every_device(device):
    @jit.rawkernel()
    def exchange(out, a):
        i = jit.grid(1)
        total = a[i]
        for k in jit.range(5, unroll=True):
            total += jit.shfl_xor_sync(0xFFFFFFFF, total, 1 << k)
        out[0, i] = total
        out[1, i] = jit.shfl_sync(0xFFFFFFFF, a[i], 1, width=8)
        out[2, i] = jit.shfl_up_sync(-1, a[i], 1) - jit.shfl_down_sync(0xFFFFFFFF, a[i], 31)
        if jit.laneid() < 4:
            jit.syncwarp(mask=15)

    a, out = numpy.arange(128) ** 2, rocarray.zeros((3, 128), int)
    exchange[1, 128](out, rocarray.asarray(a))
    warps = a.reshape(4, 32)
    shifted = numpy.hstack([warps[:, :1], warps[:, :-1]]) - numpy.hstack([warps[:, -1:], warps[:, 1:]])
    assert_same(out, numpy.stack([warps.sum(axis=1).repeat(32), a[1::8].repeat(8), shifted.ravel()]))


@cpu_and_one_gpu
def test_shared_memory_atomics_and_a_factory_of_device_functions(device):
    def adder(amount):
        @jit.rawkernel(device=True)
        def add(x):
            return x + amount

        return add

    @jit.rawkernel()
    def work(out, counts, a):
        held, block = jit.shared_memory(numpy.int32, None), jit.cg.this_thread_block()
        jit.cg.memcpy_async(block, held, 0, a, 8, 4 * 64)
        jit.cg.wait(block)
        for k in range(2):
            add = adder(7)
            out[jit.threadIdx.x] += add(held[63 - jit.threadIdx.x]) * k
        jit.atomic_inc(counts, 0, 9)
        jit.atomic_dec(counts, 1, 9)
        jit.atomic_sub(counts, 2, 1)
        jit.atomic_cas(counts, 3, 100, 5)

    out, counts = rocarray.zeros(64, int), rocarray.array([0, 0, 100, 100], "I")
    work((1,), (64,), (out, counts, rocarray.arange(72, dtype="i")), shared_mem=256)
    assert (out.tolist(), counts.tolist()) == (list(range(78, 14, -1)), [4, 6, 36, 5])


@cpu_only
@pytest.mark.parametrize(("mode", "expected"), [("cuda", [2**32 - 1, 2**24]), ("numpy", [-1, 2**24 + 1])])
def test_the_mode_decides_how_sized_numbers_are_promoted(mode, expected, device):
    @jit.rawkernel(mode=mode)
    def mix(out, one, large):
        out[0] = jit.threadIdx.x - one
        out[1] = large + one

    out = rocarray.zeros(2, int)
    mix[1, 1](out, numpy.int32(1), numpy.float32(2**24))
    assert out.tolist() == expected


@cpu_only
def test_what_is_not_offered_says_what_to_use(device):
    @jit.rawkernel()
    def waits():
        jit.cg.this_grid().sync()

    @jit.rawkernel()
    def sorts(a):
        jit.thrust.sort(a)

    with pytest.raises(TypeError, match=r"(?s)launch another.*in waits"):
        waits[1, 1]()
    with pytest.raises(AttributeError, match=r"(?s)cupy\.sort.*in sorts"):
        sorts[1, 1](rocarray.zeros(1))
    with pytest.raises(TypeError, match="device=True"):
        jit.rawkernel(device=True)(lambda: 0)[1, 1]()
