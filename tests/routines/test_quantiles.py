"""Medians, quantiles and percentiles."""

import numpy
import pytest
from support import ALL_LAYOUTS, assert_same, cpu_and_one_gpu, cpu_only, like_numpy

import rocarray
from rocarray._routines.statistics.quantile_methods import METHODS

FRACTIONS = [0, 0.01, 0.125, 0.25, 0.3125, 0.37, 0.5, 0.75, 0.99, 1]
current_numpy = pytest.mark.skipif(
    numpy.lib.NumpyVersion(numpy.__version__) < "2.4.1", reason="earlier releases differ in types and at ties"
)


def with_nan(xp, sample, dtype="float64"):
    """Rows with no NaN, one, two, all but one, and nothing else."""
    array = sample((5, 8), dtype)
    array[1, 3] = array[2, :2] = array[3, 1:] = array[4] = xp.nan
    return array


@cpu_and_one_gpu
@like_numpy(name=["median", "nanmedian"], raises=False)
def test_medians_with_nan(xp, sample, name):
    array = with_nan(xp, sample)
    return [getattr(xp, name)(array, axis) for axis in (None, 0, 1)]


@cpu_only
@like_numpy(dtypes=["bool", "int8", "uint64", "float16", "float32", "complex128"], name=["median", "nanmedian"])
def test_the_types_of_medians(xp, sample, name):
    return getattr(xp, name)(sample(7)), getattr(xp, name)(sample(8))


@cpu_only
@like_numpy(name=["median", "nanmedian"], raises=False)
def test_a_middle_value_is_not_averaged_with_itself(xp, name):
    return getattr(xp, name)(xp.asarray([1.7e308, 1, numpy.inf]))


@cpu_only
@like_numpy(layouts=ALL_LAYOUTS, axis=[None, 1, (2, 0), (), 3, (0, 0)], keepdims=[False, True], order=False)
def test_axes_and_layouts(xp, sample, axis, keepdims):
    array = sample((3, 4, 5))
    return (
        xp.median(array, axis, keepdims=keepdims),
        xp.percentile(array, [[10, 50, 80]], axis, keepdims=keepdims),
        xp.nanquantile(array, [0.3, 0.6], axis, keepdims=keepdims),
        array,
    )


@cpu_only
@pytest.mark.filterwarnings("ignore:Mean of empty slice")
@like_numpy(name=["median", "nanmedian", "quantile", "nanquantile"], shape=[(), (0,), (0, 3), (3, 0)], axis=[None, -1])
def test_empty_and_0d(xp, sample, name, shape, axis):
    return getattr(xp, name)(sample(shape), *[0.5] * ("quantile" in name), axis)


@current_numpy
@cpu_and_one_gpu
@like_numpy(method=METHODS, order=False, raises=False)
def test_every_method(xp, sample, method):
    array = with_nan(xp, sample)
    return (
        [xp.quantile(sample(length), FRACTIONS, method=method) for length in (1, 2, 8, 9)],
        xp.quantile(array, xp.asarray(FRACTIONS), 1, method=method),
        xp.nanquantile(array, FRACTIONS, 1, method=method),
    )


@current_numpy
@cpu_only
@like_numpy(
    dtypes=["bool", "uint8", "int64", "float32"],
    q=[0.3, 1, [0.3], [0, 1], numpy.float32(0.3)],
    method=["linear", "lower", "midpoint"],
    name=["quantile", "nanpercentile"],
)
def test_the_types_of_quantiles(xp, sample, name, q, method):
    return getattr(xp, name)(sample(9), q, method=method)


@cpu_only
def test_the_gap_between_integers_does_not_wrap(device):
    assert rocarray.quantile(rocarray.asarray([-100, 100], "int8"), [0.25, 0.75]).tolist() == [-50, 50]


@cpu_and_one_gpu
def test_percentiles_never_fall(device):
    values = rocarray.asarray([-7.3e9 / 7] * 3 + [0.25, 11.0])
    assert (numpy.diff(rocarray.percentile(values, numpy.linspace(0, 100, 97)).get()) >= 0).all()


@current_numpy
@cpu_and_one_gpu
@like_numpy(name=["quantile", "nanquantile"], order=False, raises=False)
def test_weights(xp, sample, name):
    array, weights = with_nan(xp, sample), sample((5, 8), "int64", low=0, high=3)
    weights[:, 0] = weights[:, -1] = 1
    return [getattr(xp, name)(array, FRACTIONS, axis, method="inverted_cdf", weights=weights) for axis in (None, 1)]


@cpu_only
@like_numpy(order=False, raises=False)
def test_weights_along_the_axes_alone(xp, sample):
    weights = sample((5, 3), low=0, high=1)
    return xp.percentile(sample((3, 4, 5)), [20, 70], (2, 0), method="inverted_cdf", weights=weights)


@current_numpy
@cpu_only
@like_numpy(
    keywords=[
        *({"q": q} for q in (-0.1, 1.1, numpy.nan, [0.5, 2], [[[0.5]]])),
        {"method": "best"},
        {"out": numpy.zeros((), int)},
        {"a": [1j]},
        {"weights": [1, 1, 1]},
        *(
            {"weights": weights, "method": "inverted_cdf"}
            for weights in ([1, -1, 1], [0, 0, 0], [1, numpy.nan, 1], [1, numpy.inf, 1], [1, 1])
        ),
        {"weights": [1, 1], "method": "inverted_cdf", "axis": 0},
    ],
    raises=True,
)
def test_quantile_refuses(xp, keywords):
    return xp.quantile(**{"a": [1.0, 2.0, 3.0], "q": 0.5, **keywords})


@cpu_only
def test_out(device):
    values = numpy.arange(12.0).reshape(3, 4)
    on_device, on_host = rocarray.zeros((2, 3, 1)), numpy.zeros(4)
    assert rocarray.quantile(values, [0.2, 0.9], 1, on_device, keepdims=True) is on_device
    assert rocarray.median(rocarray.asarray(values), 0, on_host) is on_host
    assert_same((on_device, on_host), (numpy.quantile(values, [0.2, 0.9], 1, keepdims=True), values[1]), order=False)
    with pytest.raises(ValueError, match=r"out= has the shape \(4,\)"):
        rocarray.median(values, 1, on_host)


@cpu_and_one_gpu
@like_numpy(order=False, raises=False)
def test_rows_that_are_long_enough_to_be_only_partitioned(xp, sample):
    array = sample((3, 1000))
    array[1, 17] = xp.nan
    return xp.median(array, 1), xp.quantile(array, [0.9, 0.1, 1], 1), xp.quantile(array, [], 1)
