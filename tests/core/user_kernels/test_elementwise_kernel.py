"""ElementwiseKernel: its calling conventions, what a body can see, and its errors."""

import copy
import pickle
from pathlib import Path

import numpy
import pytest
from core.user_kernels.template_sources import gather
from support import ALL_DTYPES, ALL_LAYOUTS, Sampler, assert_same, cpu_and_one_gpu, cpu_only

import rocarray
from rocarray import ElementwiseKernel, rocm
from rocarray.rocm import profiler

ROUTES = pytest.mark.parametrize("route", [{}, {"loop_prep": ";"}], ids=["recorded", "launched"])
SLOW = pytest.mark.exhaustive
QUICK_DTYPES = ("bool", "float16")
OTHER_DTYPES = [str(each) for each in ALL_DTYPES if str(each) not in QUICK_DTYPES]


def add(**route):
    return ElementwiseKernel("T x, T y", "T z", "z = x + y", "add", **route)


def both(seed=0, dtype="float32"):
    return Sampler(rocarray, dtype, seed=seed), Sampler(numpy, dtype, seed=seed)


@ROUTES
@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", [*QUICK_DTYPES, *(pytest.param(each, marks=SLOW) for each in OTHER_DTYPES)])
def test_a_placeholder_takes_the_arrays_type_and_numbers_follow(device, route, dtype):
    ours, theirs = both(dtype=dtype)
    x, host = ours(70), theirs(70)
    kernel = ElementwiseKernel("T x, T y, T c", "T z", "z = x + y; z = z + c", **route)
    assert_same(kernel(x, x, 3), host + host + numpy.array(3).astype(dtype))


@ROUTES
@SLOW
@cpu_and_one_gpu
def test_bfloat16(device, route):
    dtype = pytest.importorskip("ml_dtypes").bfloat16
    x = rocarray.arange(5).astype(dtype)
    result = ElementwiseKernel("T x, bfloat16 y", "T z", "z = x * y + bfloat16(1)", **route)(x, 0.5)
    assert result.dtype == dtype and result.astype("f4").tolist() == [1, 1.5, 2, 2.5, 3]


@ROUTES
@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=SLOW)])
@cpu_and_one_gpu
def test_random_shapes_and_layouts_broadcast_and_count_in_c_order(device, route, seed):
    kernel = ElementwiseKernel("int32 x, int32 y", "int32 z", "z += x * 1000 - y + i", **route)
    rng, (ours, theirs) = numpy.random.default_rng(seed), both(seed, "int32")
    for _ in range(6):
        shape = tuple(rng.integers(1, 14, rng.integers(1, 4)))
        shapes = [shape, tuple(extent if rng.random() < 0.5 else 1 for extent in shape)[rng.integers(2) :], shape]
        cases = list(zip(shapes, rng.choice(ALL_LAYOUTS, 3), strict=True))
        (x, y, z), (a, b, c) = ([make(s, layout=k if s else "C") for s, k in cases] for make in (ours, theirs))
        c += a * 1000 - b + numpy.arange(c.size, dtype="i4").reshape(shape)
        assert kernel(x, y, z) is z
        assert_same(z, c)


@ROUTES
def test_sizes_of_zero_one_and_many_spans(device, route):
    kernel = add(**route)
    for shape in [(0, 3), (), (1,), (5003,)]:
        x = numpy.arange(numpy.prod(shape), dtype="f4").reshape(shape)
        result = kernel(rocarray.asarray(x), 1, block_size=96)
        assert result.shape == shape and result.flags.writeable and result.tolist() == (x + 1).tolist()


@ROUTES
@cpu_and_one_gpu
def test_continue_break_and_return_leave_an_element_as_it_was(device, route):
    body = "if (x == 1) continue; if (x == 2) return; if (x == 3) break; y = x"
    out = ElementwiseKernel("T x", "T y", body, **route)(rocarray.arange(600) % 5, rocarray.full(600, -1))
    assert out.tolist() == [0, -1, -1, -1, 4] * 120


@ROUTES
@cpu_and_one_gpu
def test_an_input_that_overlaps_the_output_is_read_first(device, route):
    x = rocarray.arange(2000, dtype="f4")
    add(**route)(x[:-1], 0, x[1:])
    assert x.tolist() == [0, *range(1999)]


@ROUTES
@cpu_and_one_gpu
def test_streams_and_graphs(device, route):
    kernel, x, stream, graph = add(**route), rocarray.ones(40, "f4"), rocm.Stream(), rocm.Graph()
    y = kernel(x * 2, 1, stream=stream)
    with graph.capture():
        kernel(y, 10, y)
    assert y.tolist() == [3] * 40
    graph.replay()
    graph.replay()
    assert y.tolist() == [23] * 40


@cpu_and_one_gpu
def test_what_is_returned(device):
    x = rocarray.arange(3.0)
    low, high, sign = ElementwiseKernel("T x", "T a, float32 b, bool c", "a = x - 1; b = x + 1; c = x")(x)
    assert_same((low, high, sign), (numpy.arange(3.0) - 1, numpy.arange(1, 4, dtype="f4"), numpy.arange(3) > 0))
    (only,) = add(return_tuple=True)(x, 1)
    assert add(no_return=True)(only, 1, only) is None and only.tolist() == [2, 3, 4]


def test_raw_arrays_have_a_shape_strides_and_two_kinds_of_index(device):
    host = numpy.arange(24, dtype="i4").reshape(2, 3, 4).transpose(2, 0, 1)[::-1]
    kernel = ElementwiseKernel(
        "raw T x", "T flat, T by_point, int64 about, raw T reverse",
        """
        ptrdiff_t point[] = {i / 6, i / 3 % 2, i % 3};
        flat = x[i]; by_point = x[point]; reverse[_ind.size() - 1 - i] = x[i];
        about = i < 3 ? x.shape()[i] : i < 6 ? x.strides()[i - 3] : i == 6 ? x.size() : x.ndim;
        """,
    )  # fmt: skip
    x = rocarray.arange(24, dtype="i4").reshape(2, 3, 4).transpose(2, 0, 1)[::-1]
    flat, by_point, about, reverse = kernel(x, size=24)
    assert flat.tolist() == by_point.tolist() == reverse.tolist()[::-1] == host.ravel().tolist()
    assert about[:8].tolist() == [*host.shape, *host.strides, 24, 3]


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", ["float16", "complex64"])
def test_atomics_on_a_raw_output(device, dtype):
    host, rows = numpy.arange(10).reshape(5, 2).astype(dtype), numpy.arange(3000) ** 2 % 5
    y, uses = rocarray.empty(3000, dtype), rocarray.zeros(5, "i4")
    gather(rocarray.asarray(host), rocarray.asarray(rows), 2, y, uses)
    assert_same(y, host[rows, 1] * 2 + numpy.resize(host, 3000))
    assert uses.tolist() == numpy.bincount(rows, minlength=5).tolist()


@cpu_and_one_gpu
def test_without_reduce_dims_the_indexer_keeps_every_axis(device):
    body = "y = _ind.ndim * 1000 + _ind.get()[0] * 10 + _ind.get()[_ind.ndim - 1]"
    kept = ElementwiseKernel("", "int64 y", body, reduce_dims=False)(rocarray.empty((2, 1, 2), "i8"))
    merged = ElementwiseKernel("", "int64 y", body)(rocarray.empty((2, 1, 2), "i8"))
    assert kept.ravel().tolist() == [3000, 3001, 3010, 3011] and merged.ravel().tolist() == [1000, 1011, 1022, 1033]


def test_a_body_may_use_its_block_and_its_warp(device):
    kernel = ElementwiseKernel(
        "int32 x", "raw int32 sums", "mine = x", loop_prep="int mine = 0", after_loop="""
        for (int gap = 16; gap; gap /= 2) mine += __shfl_down_sync(0xffffffff, mine, gap);
        if (threadIdx.x % 32 == 0) atomicAdd(&sums[blockIdx.x], mine);
        """,
    )  # fmt: skip
    sums = kernel(rocarray.arange(150, dtype="i4"), rocarray.zeros(3, "i4"), block_size=64)
    assert sums.tolist() == numpy.add.reduceat(numpy.arange(150), [0, 64, 128]).tolist()


@cpu_only
def test_the_cpu_runs_gpu_threads_only_for_a_body_that_can_tell(device, tmp_path):
    (tmp_path / "lane.h").write_text("__device__ int lane() { return threadIdx.x; }")
    hidden = ElementwiseKernel("", "int64 y", "y = lane()", preamble='#include "lane.h"', options=[f"-I{tmp_path}"])
    plain = ElementwiseKernel("", "raw int64 y", "y[i] = STEP * i", options=["-DSTEP=2"])
    assert hidden(size=5, block_size=3).tolist() == [0, 1, 2, 0, 1] and plain(size=3).tolist() == [0, 2, 4]
    assert [any("__ra_in_spans(__ra" in code for code in k._cached_codes.values()) for k in (hidden, plain)] == [0, 1]


@ROUTES
@cpu_and_one_gpu
def test_a_user_s_names_do_not_meet_ours(device, route):
    preamble = "".join(f"#define {name} 1\n" for name in ("size", "rank", "count", "point", "at", "start", "Plan"))
    preamble += "__device__ float cast(float x) { return x; }\n__device__ float sqrt(float x, float y) { return y; }"
    kernel = ElementwiseKernel("T body", "T kernel", "kernel = cast(sqrt(body)) + size", "float", 1, preamble, **route)
    with profiler.profile() as profile:
        result = kernel(rocarray.asarray(numpy.array([4, 9], "f4")))
    assert result.tolist() == [3, 4] and [row.operations for row in profile.kernels] == [("float",)]
    assert ["__ra_run" in code for code in kernel._cached_codes.values()] == [not route]


@pytest.mark.parametrize("part", ["operation", "preamble", "loop_prep", "after_loop"])
@cpu_and_one_gpu
def test_a_compile_error_is_raised_at_the_call_with_the_user_s_line(device, part):
    kernel = ElementwiseKernel("T x", "T y", **{"operation": "y = x", part: "\n\nint k = missing;"}, name="broken")
    with pytest.raises(rocm.CompileError, match=rf"(?s)broken does not compile for \(float64, .*{part}[:(]3.*missing"):
        kernel(rocarray.ones(3))


@cpu_only
def test_a_fault_on_the_cpu_is_an_exception(device):
    with pytest.raises(rocm.DeviceError, match="wild failed on cpu"):
        ElementwiseKernel("uint64 address", "int32 y", "y = *(int*)address", "wild")(8, size=1)


@cpu_only
def test_a_scalar_is_refused_as_an_output_and_a_view_takes_the_write(device):
    x = rocarray.arange(3.0)
    for kernel, options in ((add(), {}), (ElementwiseKernel("T x, T y", "raw T z", "z[0] = x + y"), {"size": 1})):
        with pytest.raises(TypeError, match=r"'z' is a read-only scalar.*a\[i, \.\.\.\]"):
            kernel(1, 2, x[1], **options)
        kernel(float(x[1]), 2, x[1, ...], **options)
    assert x.tolist() == [0, 5, 2]


@cpu_only
@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: add()(x), TypeError, "takes 2 arguments, or 3 with its outputs, and was given 1"),
        (lambda x: add()(x, x.astype("i4")), TypeError, "'y' is int32, but 'x' makes T float64"),
        (lambda x: add()(x, x, x.astype("f4")), TypeError, "'z' is float32"),
        (lambda x: add()(x, numpy.ones(3)), TypeError, "not ndarray.*asarray"),
        (lambda x: add()(x, "1"), TypeError, "or a number, not str"),
        (lambda x: add()(x, x, 1), TypeError, "'z' must be an array on the device, not int"),
        (lambda x: add()(x, 1j), TypeError, "complex"),
        (lambda x: add()(x.astype("i1"), 300), OverflowError, "300"),
        (lambda x: add()(x, x[:2]), ValueError, "broadcast"),
        (lambda x: add()(x, x, x[:1]), ValueError, r"'z' has the shape \(1,\)"),
        (lambda x: add()(x, x, rocarray.broadcast_to(x, 3)), ValueError, "'z' is read-only"),
        (lambda x: add()(x, x, size=3), ValueError, "size= is for"),
        (lambda x: add()(1, 2), ValueError, "pass size="),
        (lambda x: add()(1, 2, size=-2), ValueError, "negative"),
        (lambda x: add()(x, x, block_size=0), ValueError, "block_size"),
        (lambda x: add()(x, x, out=x), TypeError, "out"),
        (lambda x: add(options=["--nonsense"])(x, x), ValueError, "--nonsense"),
        (lambda x: ElementwiseKernel("float32 x", "", "")(x), TypeError, "float64, but it is declared float32"),
        (lambda x: ElementwiseKernel("T x", "U y", "y = x")(x), TypeError, "no input decides U"),
        (lambda x: ElementwiseKernel("T x", "raw T y", "")(x), ValueError, "pass an array for 'y'"),
        (lambda x: ElementwiseKernel("T x", "", "", "k() {} //"), ValueError, "Invalid kernel name"),
        (lambda x: ElementwiseKernel("T x;int", "", ""), ValueError, "not a parameter"),
        (lambda x: ElementwiseKernel("cooked T x", "", ""), ValueError, "not a parameter"),
        (lambda x: ElementwiseKernel("T i", "", ""), ValueError, "named 'i'"),
        (lambda x: ElementwiseKernel("T x", "T x", ""), ValueError, "two parameters"),
        (lambda x: ElementwiseKernel("object x", "", ""), TypeError, "not 'object'"),
        (lambda x: ElementwiseKernel("T x", "", None), TypeError, "operation must be a str"),
    ],
)
def test_bad_input_is_named(device, call, error, message):
    x = rocarray.arange(3.0)
    with pytest.raises(error, match=message):
        call(x)
    assert x.tolist() == [0, 1, 2]


def test_arrays_on_two_devices_are_refused(gpu):
    with pytest.raises(ValueError, match="cpu"):
        add()(rocarray.ones(3), rocarray.ones(3, device="cpu"))


@cpu_only
def test_kernels_survive_pickling_and_those_of_the_first_release_still_load(device):
    stored = pickle.loads(Path(__file__).with_name("template_kernels_v1.pickle").read_bytes())
    for scale, mean in (stored, copy.deepcopy(stored)):
        assert scale(rocarray.arange(3.0))[0].tolist() == [0, 3, 6] and mean(rocarray.arange(3.0)) == 1
