"""ReductionKernel: every way of sharing out the work gives NumPy's answer."""

import itertools

import numpy
import pytest
from core.user_kernels.template_sources import argmax, total
from support import ALL_LAYOUTS, Sampler, assert_same, cpu_and_one_gpu, cpu_only

import rocarray
from rocarray import ReductionKernel, rocm

pytestmark = pytest.mark.every_gpu


def both(dtype, seed=0):
    return Sampler(rocarray, dtype, seed=seed), Sampler(numpy, dtype, seed=seed)


@pytest.mark.parametrize("axis", [0, 1])
def test_long_rows_short_rows_and_columns(device, axis):
    ours, theirs = both("int64")
    for shape in [(1, 1), (2, 20011), (20011, 3), (700, 9), (7, 1100), (2500, 70), (1, 9000), (5, 0), (0, 5)]:
        assert_same(total(ours(shape), axis=axis), theirs(shape).sum(axis=axis), order=False, where=str(shape))


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.exhaustive)])
@cpu_and_one_gpu
def test_random_axes_layouts_and_broadcasts(device, seed):
    dot = ReductionKernel("T x, T y, T c", "T z", "x * y", "a + b", "z += a * c", "0")
    rng, (ours, theirs) = numpy.random.default_rng(seed), both("int32", seed)
    for _ in range(5):
        shape = tuple(rng.integers(1, 12, rng.integers(5)))
        thin = tuple(extent if rng.random() < 0.6 else 1 for extent in shape)
        axis, keepdims = tuple(k - len(shape) for k in range(len(shape)) if rng.random() < 0.5), rng.random() < 0.5
        shapes = thin, shape, numpy.empty(shape).sum(axis, keepdims=keepdims).shape
        cases = list(zip(shapes, rng.choice(ALL_LAYOUTS, 3), strict=True))
        (x, y, z), (a, b, c) = ([make(s, layout=k if s else "C") for s, k in cases] for make in (ours, theirs))
        assert dot(x, y, 3, out=z, axis=axis, keepdims=keepdims) is z
        assert z.tolist() == (c + 3 * (a * b).sum(axis, keepdims=keepdims)).tolist()


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", ["float16", *(pytest.param(each, marks=pytest.mark.exhaustive) for each in "?bD")])
def test_types(device, dtype):
    host = (numpy.arange(3000) % 3 - 1).astype(dtype)[1:]
    assert_same(total(rocarray.asarray(host))[()], host.sum(dtype=dtype))


@cpu_and_one_gpu
def test_a_long_float32_sum_is_accurate(device):
    x = rocarray.full(400_000, 0.1, "f4")
    assert float(total(x)) == pytest.approx(400_000 * float(numpy.float32(0.1)), rel=2e-6)


def test_a_struct_as_the_state_several_outputs_and_the_element_s_number(device):
    ours, theirs = both("int16")
    for shape, layout, axis in [((3, 5000), "C", 1), ((5000, 3), "C", 0), ((30, 40), "F", None)]:
        x, host = ours(shape, layout=layout), theirs(shape, layout=layout)
        at, top = argmax(x, axis=axis)
        assert (at.tolist(), top.tolist()) == (host.argmax(axis).tolist(), host.max(axis).tolist())


@cpu_and_one_gpu
def test_a_state_too_large_for_a_whole_block(device):
    preamble = """
    struct Counts {
        long long of[40] = {};
        __device__ Counts() {}
        __device__ Counts(int k) { of[k] = 1; }
        __device__ Counts operator+(Counts b) const { for (int k = 0; k < 40; ++k) b.of[k] += of[k]; return b; }
    };"""
    finish = "for (int k = 0; k < 40; ++k) counts[k] = a.of[k]"
    tally = ReductionKernel("int32 x", "raw int64 counts", "x", "a + b", finish, None, "tally", "Counts", 1, preamble)
    host = numpy.random.default_rng(0).integers(0, 40, 5000, "i4")
    assert_same(tally(rocarray.asarray(host), rocarray.empty(40, "i8")), numpy.bincount(host))


@pytest.mark.parametrize("reduce_dims", [True, False])
@cpu_and_one_gpu
def test_indexers_and_raw_inputs(device, reduce_dims):
    finish = "y = a / (_in_ind.size() / _out_ind.size()) + offsets[_i]"
    mean = ReductionKernel("T x, raw T offsets", "T y", "x", "a + b", finish, 0, reduce_dims=reduce_dims)
    ours, theirs = both("float64")
    result = mean(ours((4, 5, 6), layout="F"), rocarray.arange(24.0), axis=[1])
    assert_same(result, theirs((4, 5, 6)).mean(1) + numpy.arange(24).reshape(4, 6), atol=1e-14)


@cpu_and_one_gpu
def test_the_identity_is_the_start_and_none_is_the_first_element(device):
    from_zero, from_first = (ReductionKernel("T x", "T y", "x", "max(a, b)", "y = a", start) for start in ("0", None))
    for shape, axis in itertools.product([(3, 4100), (4100, 3)], [0, 1]):
        host = -1 - numpy.random.default_rng(0).random(shape)
        assert_same(from_first(rocarray.asarray(host), axis=axis), host.max(axis))
        assert not from_zero(rocarray.asarray(host), axis=axis).any()
    with pytest.raises(ValueError, match="no identity"):
        from_first(rocarray.empty((3, 0)), axis=1)


@cpu_and_one_gpu
def test_the_output_may_be_part_of_the_input(device):
    host = numpy.arange(90_000).reshape(300, 300)
    x = rocarray.asarray(host)
    total(x, x[-1], axis=1)
    assert_same(x[-1], host.sum(1))


@cpu_and_one_gpu
def test_streams_and_graphs(device):
    x, graph = rocarray.ones(20_000, "i8"), rocm.Graph()
    y = total(x * 2, stream=rocm.Stream())
    assert y == 40_000
    with graph.capture():
        total(x, y)
    x += 2
    graph.replay()
    assert y == 60_000


@cpu_and_one_gpu
@pytest.mark.parametrize("part", ["map_expr", "reduce_expr", "post_map_expr", "identity", "reduce_type"])
def test_a_compile_error_has_the_user_s_line(device, part):
    parts = {"map_expr": "x", "reduce_expr": "a + b", "post_map_expr": "y = a", "identity": 0, part: "\nmissing"}
    with pytest.raises(rocm.CompileError, match=rf"(?s){part}[:(]2.*missing"):
        ReductionKernel("T x", "T y", **parts)(rocarray.ones(3))


@cpu_only
@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: total(), TypeError, "takes 1 argument,"),
        (lambda x: total(1), ValueError, "nothing to reduce"),
        (lambda x: total(x, axis=2), numpy.exceptions.AxisError, "2"),
        (lambda x: total(x, axis=(0, 0)), ValueError, "duplicate"),
        (lambda x: total(x, x[0], out=x[0]), ValueError, "both"),
        (lambda x: total(x, out=x[0], axis=1), ValueError, r"shape \(3,\), and the result has \(2,\)"),
        (lambda x: total(x, out=x[0, 0]), TypeError, "read-only scalar"),
        (lambda x: argmax(x, out=x), TypeError, "2 outputs"),
        (lambda x: ReductionKernel("T x", "", "x", "a", "", 0), ValueError, "an input and an output"),
        (lambda x: ReductionKernel("T x", "T y", "x", "a", "", 0, "1"), ValueError, "Invalid kernel name"),
    ],
)
def test_bad_input_is_named(device, call, error, message):
    x = rocarray.ones((2, 3))
    with pytest.raises(error, match=message):
        call(x)
    assert (x == 1).all()
