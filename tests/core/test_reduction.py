"""Reductions: axes, layouts, keywords, special values, empty input and accuracy."""

import math

import numpy
import pytest
from support import ALL_DTYPES, ALL_LAYOUTS, assert_same, cpu_and_one_gpu, cpu_only, like_numpy

import rocarray
from rocarray._core.codegen.folds import REORDERABLE
from rocarray._core.primitives import host_extremes

WAVE_EDGES = (1, 31, 32, 33, 63, 64, 65, 511, 512, 513, 1025, 4099)
NAMES = ("sum", "prod", "min", "max", "argmin", "argmax", "any", "all", "mean", "var", "std", "ptp", "count_nonzero")
if numpy.lib.NumpyVersion(numpy.__version__) < "2.3.0":  # whose count_nonzero gives a Python int
    NAMES = NAMES[:-1]
# Sums differ from NumPy's in their order. NumPy also rounds float16 at every step of a variance.
CLOSE = {"rtol": {"float16": 4e-3, "float32": 2e-6, "float64": 4e-15}}


@pytest.mark.every_gpu
@like_numpy(dtypes=["float32"], name=NAMES, raises=False, **CLOSE)
def test_each_reduction(xp, sample, name):
    array = sample((5, 13), low=0.5, high=1.5)
    return getattr(xp, name)(array), getattr(xp, name)(array, axis=0, keepdims=True)


@pytest.mark.exhaustive
@cpu_and_one_gpu
@like_numpy(dtypes=ALL_DTYPES, name=NAMES, **CLOSE)
def test_each_reduction_of_each_dtype(xp, sample, name):
    return getattr(xp, name)(sample((5, 13), low=1, high=3), axis=1)


@pytest.mark.every_gpu
@like_numpy(dtypes=["int64"], layouts=ALL_LAYOUTS, raises=False)
def test_every_set_of_axes(xp, sample):
    array = sample((3, 4, 5))
    axes = [None, 0, 1, -1, (), (0, 1), (2, 0), (1, 2), (0, 1, 2)]
    return [array.sum(axis, keepdims=keepdims) for axis in axes for keepdims in (False, True)]


@pytest.mark.every_gpu
@like_numpy(dtypes=["int16"], layouts=["C", "F", "reversed"], raises=False)
def test_arg_reductions_count_in_c_order_and_take_the_first_tie(xp, sample):
    array = sample((3, 4, 35), low=0, high=4)
    return [array.argmax(axis) for axis in (None, 0, 1, 2)], array.argmax(keepdims=True)


@cpu_only
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("dtype", ["int8", "uint64", "float32", "float64"])
@pytest.mark.parametrize("name", ["argmin", "argmax"])
def test_arg_reductions_of_long_rows_in_memory(device, monkeypatch, name, dtype, threads):
    monkeypatch.setattr(host_extremes, "_BYTES_PER_THREAD", 1)
    monkeypatch.setattr(host_extremes, "compute_units", lambda device: threads)
    ties = numpy.random.default_rng(0).integers(1, 50, (3, 5, 10_001)).astype(dtype)
    late = ties.copy()
    late[2, 1:, -2] = numpy.nan if dtype[0] == "f" else 99 * (name == "argmax")
    for values in (ties, late):
        array = rocarray.asarray(values)
        with rocarray.rocm.profiler.profile() as profile:
            for axis, keepdims in [(None, False), (None, True), (2, False), (2, True)]:
                expected = getattr(values, name)(axis, keepdims=keepdims)
                assert_same(getattr(array, name)(axis, keepdims=keepdims), expected)
        assert [row.name for row in profile.kernels] == [name]


@pytest.mark.every_gpu
@like_numpy(raises=False)
def test_sizes_at_the_edges_of_a_wave(xp, sample):
    arrays = [sample(shape, "int64") for n in WAVE_EDGES for shape in ((n, 3), (3, n))]
    return [(array.sum(), array.sum(0), array.sum(1), array.argmin()) for array in arrays]


@pytest.mark.every_gpu
@like_numpy(dtypes=["int8", "int64", "float32"], raises=False)
def test_the_maximum_of_negative_numbers(xp, sample):
    return [sample(n, low=-90, high=-7).max() for n in (1, 65)]


@like_numpy(dtypes=["float32"], name=["min", "max", "argmin", "argmax", "sum", "all"], raises=False)
def test_nans_and_infinities(xp, name):
    values = numpy.ones((5, 70), "float32")
    values[0, [3, 66]] = values[1, 69] = math.nan
    values[0, 0], values[2], values[3], values[4, 40] = math.inf, math.inf, -math.inf, math.inf
    return getattr(xp, name)(xp.array(values), axis=1)


@like_numpy(raises=False, **CLOSE)
def test_small_types_are_accumulated_in_wide_ones(xp, sample):
    small, half = sample(900, "uint8", low=200, high=256), sample(900, "float16", low=200, high=256)
    totals = small.sum(), small.sum(dtype="uint8")
    return totals, small.mean(), half.mean(), half.mean(dtype="float64"), half.mean(where=half > 0)


@like_numpy(dtypes=["complex64"], raises=False, **CLOSE)
def test_the_variance_of_complex_numbers_is_real(xp, sample):
    array = sample(40)
    return array.var(), array.std(where=sample(40, bool))


@like_numpy(layouts=["C", "F"], raises=False, **CLOSE)
def test_where_and_initial(xp, sample):
    array, mask = sample((6, 7), low=1, high=2), sample((6, 7), bool)
    mask[2] = False
    return (
        array.sum(1, where=mask),
        array.sum(1, where=mask[0], initial=2.5),
        array.prod(1, where=mask, initial=array[0, 0]),
        array.max(1, where=mask, initial=1.5, keepdims=True),
        array.sum(where=False),
        (array > 1.2).all(1, where=mask),
    )


@like_numpy(raises=False, **CLOSE)
@pytest.mark.filterwarnings("ignore:Mean of empty", "ignore:Degrees of freedom")
def test_moments_under_a_mask(xp, sample):
    array, mask = sample((6, 7), low=1, high=9), sample((6, 7), bool)
    mask[2] = False
    return array.mean(1, where=mask), array.var(1, where=mask, ddof=1), array.std(1, where=mask[0], keepdims=True)


@cpu_and_one_gpu
@like_numpy(raises=False, **CLOSE)
def test_the_keywords_of_the_variance(xp, sample):
    array = sample((6, 7))
    return (
        array.var(1, ddof=1),
        xp.std(array, 1, correction=0.5),
        array.var(1, mean=array.mean(1, keepdims=True)),
        xp.std(array, mean=0.0),
        array.std(0, out=xp.empty(7)),
        sample(9, "float32").var(dtype="float64"),
    )


@cpu_only
@like_numpy(raises=False)
def test_moments_in_an_integer_type_are_truncated(xp, sample):
    array = sample((6, 7), "int64")
    return array.mean(1, dtype=int), array.var(1, dtype=int), array.std(dtype=int), array.mean(out=xp.array(0))


@like_numpy(name=["sum", "max", "any", "mean", "argmax", "ptp"], host=[False, True], raises=False, **CLOSE)
def test_out(xp, sample, name, host):
    out = (numpy if host else xp).zeros(10, "int32" if name == "argmax" else "float64")[::-2]
    result = getattr(xp, name)(sample((5, 6), low=1), axis=1, out=out)
    return out, result is out


@like_numpy(raises=False)
def test_out_may_overlap_the_input(xp, sample):
    array = sample((40, 40), "int64")
    array.sum(axis=1, out=array[0])
    array.sum(axis=0, out=array[:, 5], initial=1)
    return array


@cpu_only
@like_numpy(raises=False)
def test_out_takes_part_in_choosing_the_type(xp):
    return xp.sum(xp.array([0.6, 0.6]), out=xp.array(0)), xp.sum(xp.array([200, 200], "uint8"), out=xp.array(0.0))


@cpu_and_one_gpu
@like_numpy(name=sorted(REORDERABLE), raises=False, **CLOSE)
def test_the_reduce_method_with_a_mask(xp, sample, name):
    array = sample((9, 4), "uint8" if name.startswith(("bitwise", "gcd")) else "float64", low=1, high=9)
    initial = {"initial": 3} if getattr(numpy, name).identity is None else {}
    return getattr(xp, name).reduce(array, where=sample((9, 4), bool), **initial)


@cpu_only
@like_numpy(name=NAMES, axis=[None, 0, -1, (0,), 1])
def test_a_0d_array(xp, name, axis):
    return getattr(xp, name)(xp.array(2.0), axis=axis)


@cpu_only
@like_numpy(name=NAMES, shape=[(0,), (0, 3), (3, 0), (0, 0)], axis=[None, 0])
@pytest.mark.filterwarnings("ignore:Mean of empty", "ignore:Degrees of freedom")
def test_empty_input(xp, name, shape, axis):
    return getattr(xp, name)(xp.ones(shape), axis=axis)


@like_numpy(raises=False)
def test_empty_input_gives_the_identity_or_initial(xp):
    empty = xp.ones((0, 3))
    return empty.sum(0), empty.prod(), empty.min(0, initial=3), empty.all(0)


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        (lambda: rocarray.ones(0).mean(), "Mean of empty slice"),
        (lambda: rocarray.mean([]), "Mean of empty slice"),
        (lambda: rocarray.std(rocarray.ones(2), ddof=2), "Degrees of freedom <= 0"),
    ],
)
def test_too_few_elements_warn_at_the_line_of_the_call(compute, message):
    with pytest.warns(RuntimeWarning, match=message) as caught:
        assert math.isnan(compute())
    assert [warning.filename for warning in caught] == [__file__]


BAD_CALLS = {
    "axis out of range": lambda xp, a: a.sum(2),
    "repeated axis": lambda xp, a: a.mean((0, -2)),
    "float axis": lambda xp, a: a.var(1.0),
    "list of axes": lambda xp, a: a.sum([0]),
    "tuple for argmax": lambda xp, a: a.argmax((0,)),
    "out shape": lambda xp, a: a.sum(0, out=xp.ones(2)),
    "out rank": lambda xp, a: a.sum(0, out=xp.ones((1, 3))),
    "out rank with initial": lambda xp, a: a.sum(0, out=xp.ones((2, 3)), initial=1),
    "out read-only": lambda xp, a: a.mean(0, out=xp.broadcast_to(xp.ones(1), 3)),
    "out a scalar": lambda xp, a: a.sum(out=a[0, 0]),
    "argmax out shape": lambda xp, a: a.argmax(0, out=xp.ones(2, int)),
    "argmax out type": lambda xp, a: a.argmax(0, out=xp.ones(3)),
    "mask without initial": lambda xp, a: a.max(where=a > 0),
    "mask shape": lambda xp, a: a.sum(where=xp.ones((2, 2, 3), bool)),
    "mask type": lambda xp, a: a.sum(where=a),
    "initial a list": lambda xp, a: a.sum(initial=[1, 2]),
    "initial an array": lambda xp, a: a.sum(initial=a[0]),
    "initial out of range": lambda xp, a: xp.ones(2, "uint8").max(initial=-1),
    "ddof and correction": lambda xp, a: xp.var(a, ddof=1, correction=1),
    "ddof as text": lambda xp, a: a.var(ddof="1"),
    "mean shape": lambda xp, a: a.var(1, mean=xp.ones(2)),
    "unary reduce": lambda xp, a: xp.sqrt.reduce(a),
    "reduce with two outputs": lambda xp, a: xp.divmod.reduce(a),
}


@cpu_only
@like_numpy(case=BAD_CALLS, raises=True)
def test_a_bad_call(xp, case):
    return BAD_CALLS[case](xp, xp.ones((2, 3)))


@cpu_only
@like_numpy(name=["sum", "var", "argmin"], raises=False)
def test_the_memory_order_of_results(xp, name):
    random, strides = numpy.random.default_rng(5), []
    for _ in range(100):
        array = xp.ones((2, 3, 4, 5)).transpose(random.permutation(4).tolist())[:, ::-1]
        result = getattr(array, name)(axis=int(random.integers(4)), keepdims=bool(random.integers(2)))
        strides.append([step for step, extent in zip(result.strides, result.shape, strict=True) if extent > 1])
    return strides


@pytest.mark.every_gpu
@like_numpy(seed=range(3), raises=False)
def test_random_reductions(xp, sample, seed):
    random, results = numpy.random.default_rng(seed), []
    for _ in range(8):
        shape = random.choice([1, 2, 5, 33], random.integers(1, 4)).tolist()
        array = sample(shape, "int64", layout=random.choice(ALL_LAYOUTS))
        axes = tuple(axis for axis in range(len(shape)) if random.random() < 0.5)
        results.append(array.sum(axes, keepdims=bool(random.integers(2))))
    return results


@pytest.mark.every_gpu
@pytest.mark.parametrize(("shape", "axis"), [(1 << 20, None), ((4, 1 << 17), 1), ((1 << 17, 4), 0)])
def test_float32_sums_are_as_accurate_as_numpys(device, shape, axis):
    values = numpy.random.default_rng(1).random(shape, "float32") + numpy.float32(0.1)
    exact = values.sum(axis, "float64")
    errors = [abs(total - exact).max() for total in (rocarray.array(values).sum(axis).get(), values.sum(axis))]
    assert errors[0] <= errors[1]


def test_the_variance_survives_a_large_mean(device):
    values = 1e9 + numpy.arange(100.0)
    assert_same(rocarray.array(values).var(), numpy.float64(833.25), ulp=1)


@pytest.mark.parametrize("first", [1e6, 0, -1e12])
def test_a_float32_variance_is_exact_whatever_its_first_element(gpu, first):
    values = (1e6 + numpy.random.default_rng(0).standard_normal((3, 50_000))).astype("float32")
    values[:, 0] = first
    for axis in (None, 0, 1):
        assert_same(rocarray.array(values).var(axis), values.var(axis, "float64").astype("float32"), ulp=1)
    assert_same(rocarray.array(values).std(), values.std(dtype="float64").astype("float32"), ulp=1)


@pytest.mark.exhaustive
@cpu_only
def test_a_sum_of_more_than_2_to_the_32_elements(device):
    side = 65_537
    assert rocarray.broadcast_to(rocarray.ones(side, "uint8"), (side, side)).sum() == side**2


@pytest.mark.exhaustive
@cpu_only
@pytest.mark.parametrize("last", [1 << 15, 1 << 16])
def test_positions_past_2_to_the_31_and_32(device, last):
    rows = rocarray.zeros((last + 1, 1), "int8")
    rows[last] = 9
    assert rocarray.broadcast_to(rows, (last + 1, 65_537)).argmax() == last * 65_537
