"""Both sides of the limits in docs/limits.md. Those of the vendors' libraries are tested with each library."""

import contextlib
import functools

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, like_numpy, one_gpu, real_gpu

import rocarray
from rocarray import rocm

TOO_MANY_BYTES = r"take at least \d+ bytes, and a kernel may have 4096"


def evaluate(expression, xp, **more):
    v = xp.arange(6.0)
    return eval(expression, {"xp": xp, "v": v, "m": v.reshape(2, 3), **more})


@contextlib.contextmanager
def nothing_compiled():
    with rocm.profiler.profile() as profile:
        yield
    assert not profile.compiles


# Dimensions

OF_RANK = [  # `s` is the result's shape, and `a` has one axis less
    "xp.zeros(s)",
    "v.reshape(s)",
    "xp.broadcast_to(v, s)",
    "xp.array(v, ndmin=len(s))",
    "v[(None,) * (len(s) - 1)]",
    "xp.expand_dims(a, 0)",
    "xp.stack([a, a])",
    "xp.array([a, a])",
    "xp.add.outer(a, v)",
    "xp.tensordot(a, v, 0)",
    "xp.einsum('...,i->...i', a, v)",
    "m[a.astype(int) % 2]",
    "m[None][:, a.astype(int) % 2, a.astype(int) % 3]",
    "xp.take(m, a.astype(int) % 2, axis=0)",
    "xp.repeat(v.reshape(s), 2, axis=-1)",
    "xp.indices(s[1:])",
    "xp.lib.stride_tricks.sliding_window_view(a, 2, -1)",
]


def of_rank(xp, expression, rank):
    shape = (1,) * (rank - 1) + (6,)
    return evaluate(expression, xp, s=shape, a=xp.arange(6.0).reshape(shape[1:]))


@pytest.mark.gpus_later
@like_numpy(expression=OF_RANK, raises=False, order=False)
def test_an_array_may_have_64_axes(xp, expression):
    if xp is numpy and "einsum" in expression:  # NumPy's own keeps some for itself
        expression = "xp.multiply.outer(a, v)"
    return of_rank(xp, expression, 64)


@pytest.mark.gpus_later
@like_numpy(expression=OF_RANK, raises=(ValueError, IndexError))
def test_no_array_has_65(xp, expression):
    return of_rank(xp, expression, 65)


@pytest.mark.gpus_later
@like_numpy(seed=range(3), raises=False, order=False)
def test_work_on_64_axes_of_which_many_do_not_merge(xp, seed):
    random = numpy.random.default_rng(seed)
    shape = random.permutation([2] * 9 + [1] * 55)
    a = xp.arange(2**9).reshape(shape).transpose(random.permutation(64))
    axis = a.shape.index(2)
    return a + xp.flip(a), a.sum(tuple(range(0, 64, 2))), a.cumsum(axis), xp.concatenate([a, a], axis)


@cpu_and_one_gpu
@like_numpy(name=["fftn", "rfftn"], raises=False, order=False, signed_zeros=False, atol=1e-12)
def test_a_transform_may_have_more_axes_than_the_libraries_take(xp, sample, name):
    return getattr(xp.fft, name)(sample((2,) * 8, low=-1, high=1))


# Sizes


def test_an_array_may_count_its_bytes_in_63_bits(device):
    for dtype in ("u1", "f8"):
        one, most = rocarray.ones((), dtype), (2**63 - 1) // numpy.dtype(dtype).itemsize
        assert rocarray.broadcast_to(one, most)[:: most // 2 + 1].tolist() == [1, 1]
        with pytest.raises(MemoryError, match="cannot allocate"):
            rocarray.empty(most, dtype)
        with pytest.raises(ValueError, match=r"too big|Maximum allowed dimension"):
            rocarray.broadcast_to(one, most + 1)


@pytest.mark.parametrize(
    "expression",
    [
        "xp.broadcast_to(v, (2**40, 1, 6)) + xp.broadcast_to(v, (2**40, 6))",
        "xp.concatenate([xp.broadcast_to(xp.ones(1, 'i1'), 2**62)] * 4)",
        "xp.repeat(v[:5], xp.array([2**62] * 4 + [3]))",
        "v.reshape(2**63 // 3 + 1, 6)",
        "xp.bincount(xp.array([2**63 - 1]))",
        "xp.unravel_index(0, (2**32, 2**32))",
    ],
)
@pytest.mark.gpus_later
def test_a_size_does_not_wrap_round(device, expression):
    with pytest.raises(ValueError, match=r"too (big|large)|cannot reshape|Maximum allowed|no array can"):
        evaluate(expression, rocarray)


HUGE = [2**62, 2**63 - 1, 2**63, 2**64 + 1, -(2**63), -(2**64)]


@pytest.mark.parametrize(
    "expression",
    [
        *("xp.ones(n)", "xp.eye(n)", "xp.linspace(0, 1, n)", "xp.random.random(n)", "xp.resize(v, n)", "v.repeat(n)"),
        *("xp.tile(v, n)", "xp.pad(v, n)", "xp.fft.fft(v, n)", "xp.histogram(v, n)", "xp.vander(v, n)", "v[n]"),
        *("v.take(n)", "xp.partition(v, n)", "v.sum(n)", "xp.sort(v, n)", "v.cumsum(n)", "m.swapaxes(0, n)"),
        *("xp.array_split(v, n)", "xp.polyint(v, n)", "xp.polyder(v, n)"),
    ],
)
@pytest.mark.gpus_later
def test_a_huge_integer_as_a_length_index_or_axis_is_refused(device, expression):
    for n in HUGE:
        with pytest.raises((ValueError, IndexError, OverflowError, MemoryError, TypeError)):
            evaluate(expression, rocarray, n=n)
            rocm.synchronize()


@pytest.mark.gpus_later
def test_a_huge_integer_that_has_a_meaning_gets_it(device):
    v = rocarray.arange(6)
    for n in HUGE:
        assert (v[::n].tolist(), v[n:].tolist()) == ([*range(6)][::n], [*range(6)][n:])
        assert rocarray.roll(v, n).tolist() == numpy.roll(range(6), n % 6).tolist()
        assert rocarray.diff(v, abs(n)).shape == rocarray.diag(v.reshape(2, 3), n).shape == (0,)


# Operands


@pytest.mark.gpus_later
@like_numpy(raises=False)
def test_joining_and_choosing_take_more_arrays_than_one_kernel_could(xp):
    v = xp.arange(600)
    parts = [v[j : j + 3] for j in range(590)]
    chosen = xp.choose(v[:3] * 290, parts) if xp is rocarray else v[:3] * 291
    return xp.concatenate(parts), xp.stack(parts), xp.select([v[:3] * 290 == j for j in range(590)], parts), chosen


@pytest.mark.gpus_later
def test_a_fused_group_is_cut_before_its_arguments_overflow(device):
    def program(xp, a):
        random = numpy.random.default_rng(0)
        return functools.reduce(xp.add, [a.transpose(random.permutation(12)) for _ in range(40)])

    host, graph = numpy.arange(2**12).reshape((2,) * 12), rocm.Graph()
    a = rocarray.asarray(host)
    with graph.capture():  # which fuses all that it can
        total = program(rocarray, a)
    graph.replay()
    assert_same(total, program(numpy, host), order=False)


@cpu_only
def test_einsum_orders_256_operands_and_follows_a_path_for_more(device):
    def product(count, **keywords):
        return rocarray.einsum(",".join("i" * count), *[rocarray.asarray([1.0, 2.0])] * count, **keywords)

    assert product(256) == 2.0**256
    with pytest.raises(ValueError, match="257 operands are too many"):
        product(257)
    assert product(257, optimize=["einsum_path", *[(0, 1)] * 256]) == 2.0**257


# Users' kernels


def test_a_raw_kernel_takes_4096_bytes_of_arguments(device):
    source = """template <int n> struct Bytes { char at[n]; };
        template <int n> __global__ void last(int* out, Bytes<n> bytes) { *out = bytes.at[n - 1]; }"""
    module, out = rocarray.RawModule(code=source, name_expressions=["last<4088>", "last<4089>"]), rocarray.zeros(1, "i")
    module.get_function("last<4088>")(1, 1, (out, numpy.array(([0] * 4087 + [7],), [("at", "i1", 4088)])))
    assert out[0] == 7
    with pytest.raises(ValueError, match=f"last<4089>: its arguments {TOO_MANY_BYTES}"):
        module.get_function("last<4089>")


@cpu_only
@pytest.mark.parametrize("parameters", ["Bytes<1 << 24>", "char, double, Bytes<4081>"])
def test_padding_counts_and_no_size_is_too_large_to_see(device, parameters):
    source = f"template <int n> struct Bytes {{ char at[n]; }}; __global__ void k({parameters}) {{}}"
    with pytest.raises(ValueError, match=TOO_MANY_BYTES):
        rocarray.RawKernel(source, "k").compile()


def inputs(count):
    names = [f"x{number}" for number in range(count)]
    return ", ".join(f"T {name}" for name in names), " + ".join(names)


@pytest.mark.gpus_later
def test_an_elementwise_kernel_takes_127_contiguous_arrays(device):
    def add(count):
        parameters, total = inputs(count)
        return rocarray.ElementwiseKernel(parameters, "T y", f"y = {total}", "many")(*[v] * count)

    v = rocarray.arange(3)
    assert add(126).tolist() == [0, 126, 252]
    for count in (127, 5000):
        with nothing_compiled(), pytest.raises(ValueError, match=f"many: its arguments {TOO_MANY_BYTES}"):
            add(count)


@pytest.mark.gpus_later
def test_a_reduction_kernel_takes_124(device):
    def add(count):
        parameters, total = inputs(count)
        return rocarray.ReductionKernel(parameters, "T y", total, "a + b", "y = a", "0", "many")(*[v] * count)

    v = rocarray.arange(3)
    assert add(123) == 369
    with nothing_compiled(), pytest.raises(ValueError, match=f"many: its arguments {TOO_MANY_BYTES}"):
        add(124)


@pytest.mark.gpus_later
def test_a_reduce_type_may_have_4096_bytes(device):
    def total(count):
        state = f"struct S {{ int at[{count}]; __device__ S(int x = 0) {{ at[0] = x; }} }};"
        steps = "S(x)", "S(a.at[0] + b.at[0])", "y = a.at[0]", "0"
        return rocarray.ReductionKernel("T x", "T y", *steps, reduce_type="S", preamble=state)(rocarray.arange(99))

    assert total(1024) == 4851
    with pytest.raises(rocm.CompileError, match="reduce_type may have 4096 bytes"):
        total(1025)


@pytest.mark.parametrize("keywords", [{"size": 2**63}, {"size": 1, "block_size": 1025}, {"block_size": 2**64}], ids=str)
def test_an_elementwise_kernels_sizes_are_named(device, keywords):
    with pytest.raises(ValueError, match=f"copy: {[*keywords][-1]} m"):
        rocarray.ElementwiseKernel("raw T x", "T y", "y = x[i]", "copy")(rocarray.ones(1), **keywords)


@rocarray.kernel
def last_of(out, numbers):
    out[0] = numbers[-1]


@pytest.mark.gpus_later
def test_a_python_kernel_takes_4096_bytes_too(device):
    out = rocarray.zeros(1)
    last_of[1, 1](out, tuple(map(float, range(508))))
    assert out[0] == 507
    for count in (509, 20_000):
        with nothing_compiled(), pytest.raises(ValueError, match=f"last_of: its arguments {TOO_MANY_BYTES}"):
            last_of[1, 1](out, (0.0,) * count)


# Launches

MARK = rocarray.RawKernel(
    """__global__ void mark(unsigned* out, int last) {
        extern __shared__ volatile unsigned char bytes[];
        if (blockIdx.x + 1 < gridDim.x || blockIdx.y + 1 < gridDim.y || blockIdx.z + 1 < gridDim.z) return;
        if (threadIdx.x + 1 < blockDim.x) return;
        if (last) bytes[last] = 1;
        *out = gridDim.x * gridDim.y * gridDim.z * blockDim.x * (last ? bytes[last] : 1);
    }""",
    "mark",
)


def threads_of(grid, block, shared=0):
    out = rocarray.zeros(1, "u4")
    MARK(grid, block, (out, max(shared - 1, 0)), shared_mem=shared)
    return out.item()


@pytest.mark.parametrize(("grid", "block"), [((1, 1, 1), 1024), ((1, 65535, 1), 1), ((1, 1, 65535), 1)], ids=str)
def test_the_largest_block_and_grid(device, grid, block):
    assert threads_of(grid, block) == max(*grid, block)
    with pytest.raises(ValueError, match=r"mark: .*(to 65535|to 1024)"):
        threads_of(tuple(n + (n > 1) for n in grid), block + (block > 1))


def test_all_of_the_shared_memory(device):
    with pytest.raises(ValueError, match=r"shared_mem, which takes from 0 to \d+") as refusal:
        threads_of(1, 1, 1 << 20)
    most = int(str(refusal.value).split()[-2])
    assert most == {"cpu": 256 << 10}.get(device.kind, most) >= 48 << 10
    assert threads_of(1, 1, most) == 1
    with pytest.raises(ValueError, match="shared_mem"):
        threads_of(1, 1, most + 1)


@one_gpu
def test_amd_counts_a_launchs_threads_in_32_bits(device):
    out = rocarray.zeros(1, "u4")
    with rocm.Graph().capture():  # which accepts a launch and does not run it
        MARK((2**32 // 255,), 255, (out, 0))
        with pytest.raises(ValueError, match="4294967295") if device.kind == "rocm" else contextlib.nullcontext():
            MARK((2**24,), 256, (out, 0))


@one_gpu
@real_gpu
def test_the_last_of_that_many_threads_runs(device):
    assert threads_of(2**32 // 255, 255) == 2**32 - 1


@cpu_only
def test_a_thread_that_outgrows_its_stack_does_not_reach_anothers(device):
    source = "__global__ void k(int* out) { volatile char at[SIZE]; at[*out] = 1; __syncthreads(); out[1] = at[0]; }"
    out = rocarray.zeros(2, "i")
    rocarray.RawKernel(source, "k", ("-DSIZE=240000",))(1, 8, (out,))
    assert out[1] == 1
    with pytest.raises(rocm.DeviceError, match=r"thread 0 .* overran its stack"):
        rocarray.RawKernel(source, "k", ("-DSIZE=400000",))(1, 8, (out,))
