"""The nan* reductions, weighted means, covariances and correlations."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only, like_numpy

import rocarray

pytestmark = [cpu_and_one_gpu, pytest.mark.filterwarnings("ignore:Degrees of freedom", "ignore:Mean of empty")]

ROUNDING = {"rtol": {"f2": 4e-3, "f4": 2e-6, "f8": 1e-13}, "atol": {"f2": 4e-3, "f4": 2e-6, "f8": 1e-13}}
NAMES = ["nansum", "nanprod", "nanmin", "nanmax", "nanmean", "nanvar", "nanstd"]


def with_nans(xp, dtype, shape=(5, 7)):
    """Scattered NaNs, and one row of nothing else."""
    random = numpy.random.default_rng(3)
    values = random.uniform(-2, 2, shape) + 1j * random.uniform(-2, 2, shape)
    values = (values if dtype.kind == "c" else values.real).astype(dtype)
    if dtype.kind in "fc":
        values[random.random(shape) < 0.3] = numpy.nan
        values[1] *= numpy.nan
    return xp.array(values)


@like_numpy(["float32", "complex128"], raises=False, name=NAMES, **ROUNDING)
def test_nan_reductions(xp, dtype, name):
    return getattr(xp, name)(with_nans(xp, dtype), 1)


@cpu_only
@like_numpy(["int16", "float16", "float32"], raises=False, name=NAMES, **ROUNDING)
def test_axes_of_nan_reductions(xp, dtype, name):
    a, function = with_nans(xp, dtype), getattr(xp, name)
    return function(a), function(a, -1, keepdims=True), function(a[0, 0]), function(a[:0], 1)


@cpu_only
@like_numpy(["float32"], raises=False, rtol=2e-6, name=NAMES)
def test_keywords_of_nan_reductions(xp, dtype, name):
    a, function, out = with_nans(xp, dtype), getattr(xp, name), xp.zeros(5)
    extra = {"initial": 1} if name in NAMES[:4] else {"ddof": 3} if name in NAMES[5:] else {"dtype": "f8"}
    return function(a, 1, where=xp.arange(7) != 2, **extra), function(a, 1, out=out) is out, out


@like_numpy(["float32"], raises=False, **ROUNDING)
def test_nanvar_with_few_elements_or_a_given_mean(xp, dtype):
    a = with_nans(xp, dtype)
    return xp.nanvar(a, 1, ddof=5), xp.nanstd(a, 1, correction=1, mean=xp.nanmean(a, 1, keepdims=True))


@like_numpy(["int16", "float32"], raises=False)
def test_positions_of_extremes(xp, dtype):
    a, out = with_nans(xp, dtype)[2:], xp.zeros(3, int)
    return xp.nanargmin(a), xp.nanargmax(a, 1, keepdims=True), xp.nanargmax(a, 1, out=out) is out, out


@like_numpy(["int16", "float32"], raises=False, **ROUNDING)
def test_average(xp, sample):
    a = sample((2, 3, 4))
    cases = [
        (None, None),
        (1, None),
        (None, sample((2, 3, 4), low=1)),
        (-1, [1, 2, 3, 4]),
        ((2, 0), sample((4, 2), low=1)),
    ]
    return [xp.average(a, *case, returned=True) for case in cases], xp.average(a, 0, [1, 3], keepdims=True)


@like_numpy(["int16", "complex128"], raises=False, order=False, rtol=1e-12, atol=1e-13)
def test_cov_and_corrcoef(xp, sample):
    a, b, counts, weights = sample((3, 6)), sample(6), [1, 2, 1, 3, 0, 1], sample(6, "f8", low=0.5)
    plain = xp.cov(a), xp.cov(b), xp.cov(a, b, bias=True), xp.cov(a.T, b, rowvar=False, ddof=2), xp.cov(a[:0])
    weighted = xp.cov(a, fweights=counts), xp.cov(a, aweights=weights), xp.cov(a, None, True, False, 2, counts, weights)
    signs = [xp.corrcoef(a, b), xp.corrcoef(b), xp.corrcoef(a.T, rowvar=False)]
    return [
        result + 0.0 for result in (*plain, *weighted, *signs)
    ]  # the sign of a zero imaginary part is BLAS's choice


@cpu_only
@like_numpy(["float32"], raises=False, **ROUNDING)
def test_cov_in_a_chosen_type_or_without_freedom(xp, sample):
    return xp.cov(sample((2, 5)), dtype="f4"), xp.corrcoef(sample((2, 5)), dtype="f4"), xp.cov(sample((2, 1)))


@cpu_only
@like_numpy(
    raises=(TypeError, ValueError, ZeroDivisionError, RuntimeError),
    call=[
        lambda xp, a: xp.nanargmax(a, 1),
        lambda xp, a: xp.nanmax(a[:0]),
        lambda xp, a: xp.nanmean(a, dtype=int),
        lambda xp, a: xp.nanmean(a, 0, out=xp.zeros((2, 7))),
        lambda xp, a: xp.nanvar(a, ddof=1, correction=1),
        lambda xp, a: xp.nansum(a, 2),
        lambda xp, a: xp.average(a, weights=[1, 2]),
        lambda xp, a: xp.average(a, 0, [1, 2]),
        lambda xp, a: xp.average(a[:2], 0, [1, -1]),
        lambda xp, a: xp.cov(a[None]),
        lambda xp, a: xp.cov(a, ddof=0.5),
        lambda xp, a: xp.cov(a, fweights=[0.5] * 7),
        lambda xp, a: xp.cov(a, fweights=[1]),
        lambda xp, a: xp.cov(a, aweights=[-1] * 7),
    ],
)
def test_bad_arguments(xp, call):
    return call(xp, with_nans(xp, numpy.dtype(float)))


def test_a_nan_reduction_gives_a_scalar():
    assert all(rocarray.isscalar(getattr(rocarray, name)([1.0, numpy.nan])) for name in NAMES)
