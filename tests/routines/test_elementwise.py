"""The routines that are composed of ufunc calls."""

import math

import numpy
import pytest
from support import ALL_DTYPES, ONE_OF_EACH_KIND, cpu_and_one_gpu, cpu_only, like_numpy

NUMPY = numpy.lib.NumpyVersion(numpy.__version__)


@like_numpy(dtypes=["float32"], layouts=["C", "F"], raises=False)
def test_where(xp, sample):
    a, b = sample((5, 6), special=True), sample((5, 6))
    return xp.where(a > 0, a, b), xp.where(a, 0, b), xp.where([True, False] * 3, a, numpy.arange(6, dtype="float32"))


@cpu_only
@like_numpy(arguments=[(True, 1, 2.5), (0, numpy.int8(1), 300), ([1, 0], 2**63, 1), ([1, 0], 2**70, 1), ([1], 1)])
def test_where_on_host_operands(xp, arguments):
    return xp.where(*arguments)


@like_numpy(dtypes=["float32", "uint8"], raises=False, signed_zeros=False)
def test_clip(xp, sample):
    a = sample(50, special=True)
    return xp.clip(a, 1, 3), a.clip(2), a.clip(max=2), xp.clip(a, sample(50), sample(50)), xp.clip(a, 3, 1, out=a)


@cpu_only
@pytest.mark.skipif(NUMPY < "2.1.0", reason="NumPy gained these spellings in 2.1")
@like_numpy(
    keywords=[
        {},
        {"min": 5},
        {"min": -5, "max": 300},
        {"a_min": 300, "a_max": 400},
        {"a_min": 1},
        {"a_min": 1, "a_max": 2, "max": 3},
        {"min": 1, "max": 50, "dtype": "float32"},
    ]
)
def test_the_arguments_of_clip(xp, sample, keywords):
    return xp.clip(sample(9, "uint8"), **keywords)


@like_numpy(dtypes=["float32", "int16"], decimals=[0, 2, -1], raises=False)
def test_round(xp, sample, decimals):
    return xp.round(sample((4, 9), special=True), decimals), xp.around(xp.array([15, 25, -35], sample.dtype), decimals)


@cpu_only
@like_numpy(dtypes=["bool", "float64", "complex128"], layouts=["F"], decimals=[0, 1, 25, 400], order=NUMPY >= "2.4.0")
def test_round_of_other_types_and_extreme_places(xp, sample, decimals):
    return sample((4, 9)).round(decimals)


@cpu_only
@like_numpy(dtypes=["float64", "complex128", "int64"], host=[False, True], raises=False)
def test_round_into_out(xp, sample, dtype, host):
    out = (numpy if host else xp).zeros(9, dtype)
    return xp.round(sample(9), 1, out) is out, out


@cpu_only
@like_numpy(value=[2.675, 25, 1.25 + 2.5j], form=["python", "array", "scalar"], raises=False)
def test_a_0d_input_gives_a_scalar(xp, value, form):
    given = {"python": value, "array": xp.array(value), "scalar": xp.array(value)[()]}[form]
    results = [xp.round(given, 1), xp.nan_to_num(given), xp.isclose(given, 1), xp.clip(given, 1, 2)]
    results += [xp.sinc(given * 0), xp.var(given)]
    return results, [xp.isscalar(result) for result in results]


@cpu_and_one_gpu
@like_numpy(dtypes=["float32", "uint8"], equal_nan=[False, True], raises=False)
def test_isclose(xp, sample, equal_nan):
    a, b = sample(300, special=True), sample(300, special=True)
    return xp.isclose(a, b, 0.3, 0.5, equal_nan), xp.isclose(a, 1, atol=1, equal_nan=equal_nan)


@cpu_only
@like_numpy(other=[math.inf, math.nan, 1 + 1e-6, True, numpy.int8(-128), [[1.0], [0.0]]], raises=False)
def test_isclose_with_host_operands(xp, other):
    a = xp.array([1, 0, math.inf, math.nan, -128])
    return xp.isclose(a, other, equal_nan=True), xp.isclose(other, a, equal_nan=True)


@like_numpy(raises=False)
def test_allclose_and_array_equal(xp):
    a = xp.array([1.0, math.nan])
    return [
        xp.allclose(a, a + 1e-9),
        xp.allclose(a, a + 1e-9, equal_nan=True),
        xp.array_equal(a, a),
        xp.array_equal(a, a.copy(), equal_nan=True),
        xp.array_equal(a[:1], [1]),
        xp.array_equal(a[:1], 1),
        xp.array_equal(a, None),
    ]


@cpu_and_one_gpu
@like_numpy(dtypes=["float32", "complex64", "int16"], layouts=["F"], raises=False)
def test_nan_to_num(xp, sample):
    a = sample((8, 9), special=True)
    return xp.nan_to_num(a), xp.nan_to_num(a, nan=math.inf, posinf=-math.inf, neginf=math.nan), a


@cpu_only
@like_numpy(host=[False, True], raises=False)
def test_nan_to_num_in_place_with_an_array_of_replacements(xp, host):
    a = (numpy if host else xp).array([math.nan, 1.0, math.nan])
    return xp.nan_to_num(a, copy=False, nan=xp.array([7.0, 8.0, 9.0])) is a, a


@cpu_and_one_gpu
@like_numpy(dtypes=["float32", "int16", "complex64"])
def test_signed_infinities(xp, sample):
    a = sample(60, special=True)
    return xp.isposinf(a), xp.isneginf(a, out=xp.ones(60, bool))


@cpu_and_one_gpu
@like_numpy(dtypes=["float64", "complex128"], ulp=4, raises=False)
def test_angle(xp, sample):
    z = sample(60, special=True)
    return xp.angle(z), xp.angle(z, deg=True)


@like_numpy(dtypes=["float32"], ulp=4, raises=False)
def test_sinc(xp, sample):
    return xp.sinc(sample(60, special=True))


@like_numpy(dtypes=["bool", "uint8"], layouts=["C", "F"], raises=False)
def test_diff(xp, sample):
    a = sample((4, 6))
    return xp.diff(a), xp.diff(a, 2, axis=0), xp.diff(a, 0), xp.diff(a, 9)


@cpu_only
@like_numpy(keywords=[{"prepend": 0}, {"append": [[1.5], [2]]}, {"prepend": [1, 2]}, {"n": -1}, {"axis": 2}])
def test_the_arguments_of_diff(xp, sample, keywords):
    return xp.diff(sample((2, 3), "int64"), **keywords)


@like_numpy(layouts=["F"], raises=False)
def test_outer(xp, sample):
    return xp.outer(sample((2, 3)), sample(4)), xp.outer([1.0, 2.0], 3.0, out=xp.ones((2, 1))), xp.outer([], sample(2))


@cpu_only
@like_numpy(dtypes=ALL_DTYPES, name=["round", "nan_to_num", "angle", "sinc", "diff", "isposinf"])
def test_result_types(xp, dtype, name):
    return getattr(xp, name)(xp.empty((0, 2), dtype))


@pytest.mark.exhaustive
@cpu_only
@like_numpy(dtypes=ONE_OF_EACH_KIND, name=["round", "nan_to_num", "angle", "sinc", "diff"], ulp=8, signed_zeros=False)
def test_values_of_each_kind(xp, sample, name):
    return getattr(xp, name)(sample(30))
