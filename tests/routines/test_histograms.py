"""bincount and the histograms."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only, like_numpy

import rocarray


@pytest.mark.every_gpu
@like_numpy(dtypes=["bool", "int8", "int64"], most=[3, 5000], raises=False)
def test_bincount(xp, sample, most):
    x = sample(40_001, low=0, high=most)
    return xp.bincount(x), xp.bincount(x[::-3], minlength=7)


@like_numpy(raises=False, most=[2, 300])
def test_weights_are_summed_by_bin(xp, sample, most):
    x, weights = sample(3000, "int64", low=0, high=most), sample(3000, "int64") / 4  # whose sums are exact
    return xp.bincount(x, weights), xp.histogram(x, 5, (1, 200), weights=weights)


@like_numpy(dtypes=["uint8", "int64", "float16", "float32", "float64"], raises=False)
def test_histogram(xp, sample):
    a = sample((50, 41), layout="F")
    return xp.histogram(a), xp.histogram(a, 7, (-1, 2.5)), xp.histogram(a, [-3, 0, 0, 1, 50], density=True)


@like_numpy(dtypes=["float32", "float64"], raises=False)
def test_values_on_an_edge_and_special_values(xp, sample, dtype):
    edges = xp.histogram_bin_edges(xp.zeros(0, dtype), 97, (-0.3, 1.1))
    a = xp.concatenate([edges, xp.nextafter(edges, 9), xp.nextafter(edges, -9), sample(99, special=True)])
    return xp.histogram(a, 97, (-0.3, 1.1)), xp.histogram(a, edges), xp.histogram(a, [-numpy.inf, 0, numpy.inf])


@cpu_and_one_gpu
@like_numpy(dtypes=["int64", "float64"], rule=["doane", "fd", "rice", "scott", "sqrt", "sturges", "auto"], raises=False)
def test_rules_for_the_number_of_bins(xp, sample, rule):
    a = sample(300) * sample(300)
    return [xp.histogram_bin_edges(data, rule, limits) for data in (a, a[:1], a[:0]) for limits in (None, (-2, 9))]


@cpu_and_one_gpu
@like_numpy(raises=False)
def test_stones_rule(xp, sample):
    return xp.histogram(sample(300) + sample(300), "stone")


@cpu_and_one_gpu
@like_numpy(bins=[3, (2, 4), [[-1, 0, 2], 3], [-2, 0, 1, 3]], rtol=1e-14, order=False, raises=False)
def test_several_dimensions(xp, sample, bins):
    x, y, weights = sample(200), sample(200), sample(200, "int64", low=1)
    return (
        xp.histogram2d(x, y, bins),
        xp.histogram2d(x, y, bins, [(0, 1), (-3, 3)], True, weights),
        xp.histogramdd(sample((90, 3)), (2, 3, 4), [None, (0, 2), None]),
        xp.histogramdd(x),
    )


CALLS = """
    xp.bincount(-i); xp.bincount(a); xp.bincount(i[None]); xp.bincount(i[0]); xp.bincount(i, a); xp.bincount(i, i * 1j)
    xp.bincount(i, minlength=-1); xp.bincount(i[:0], minlength=2); xp.bincount([]); xp.bincount([1, 1], [2, 3])
    xp.histogram(a, 0); xp.histogram(a, 2.5); xp.histogram(a, "x"); xp.histogram(a, [2, 1]); xp.histogram(a, [[1, 2]])
    xp.histogram(a, 2, (1, 0)); xp.histogram(a / 0); xp.histogram(a, 2, (0, xp.inf)); xp.histogram(a, weights=i)
    xp.histogram(a, "fd", weights=a); xp.histogram(a[:0]); xp.histogram(a * 0); xp.histogram(a[1], 2)
    xp.histogram(a, [1]); xp.histogram(a, 2, weights=a * 1j); xp.histogram(i, i.max(), (i.min(), i.max()), weights=i)
    xp.histogram2d(a, i); xp.histogramdd(a[:, None], [1, 2]); xp.histogramdd([a, a], 2, [(0, 1)]); xp.histogramdd(a, 0)
    xp.histogramdd(a[:0, None], 2); xp.histogramdd([a], [[2, 1]]); xp.histogram(a, [1], weights=a)
"""


@cpu_and_one_gpu
@like_numpy(call=[call.strip() for line in CALLS.strip().splitlines() for call in line.split(";")], order=False)
def test_edges_and_bad_arguments(xp, call):
    return eval(call, {"xp": xp, "a": xp.arange(5.0), "i": xp.array([1, 1, 3])})


def test_what_cannot_be_binned_is_refused():
    with pytest.raises(TypeError, match="complex"):
        rocarray.histogram([1j])
    with pytest.raises(ValueError, match="Too many bins"):
        rocarray.histogram([1, 1 + 2e-16], 10)


@cpu_and_one_gpu
@like_numpy(shape=[(3, 0), (3, 8)], raises=ValueError)
def test_a_histogram_of_no_coordinates_or_too_many_bins_is_refused(xp, shape):
    return xp.histogramdd(xp.zeros(shape), 1000)


@pytest.mark.every_gpu
@like_numpy(largest=[8191, 8192, 30_000], minlength=[0, 8192, 9000], raises=False)
def test_many_numbers_with_runs_among_them(xp, sample, largest, minlength):
    numbers = xp.concatenate([sample(40_000, "int32", low=0, high=largest), xp.full(9000, largest, "int32")])
    return xp.bincount(numbers, minlength=minlength)


@pytest.mark.every_gpu
@like_numpy(bins=[2048, 2049, 9000], raises=False)
def test_many_bins(xp, sample, bins):
    return xp.histogram(sample(40_000, "float32"), bins, (-3, 3))


@cpu_only
@like_numpy(dtypes=["float32", "float64"], bins=[3, 60, 64, 65, 200])
def test_bins_as_narrow_as_the_type_allows(xp, dtype, bins):
    return xp.histogram(xp.ones(3, dtype), bins, (1, 1 + 64 * float(numpy.finfo(dtype).eps)))
