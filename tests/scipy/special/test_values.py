"""The special functions' values: against mpmath over their range, and against SciPy at poles, zeros and infinities."""

import math

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, like_numpy
from support.peers import need
from support.special_references import COMPLEX, REAL, worst_error, worst_inverse_error

import rocarray
from rocarray.scipy import special

pytestmark = [cpu_and_one_gpu, pytest.mark.gpus_later]  # each function is a kernel, and none has lanes that cooperate

INVERSES = ["gammaincinv", "gammainccinv"]
INF, NAN = numpy.inf, numpy.nan
EDGES = [0, 1e-30, 0.25, 0.5, 1, 2, 3, 4, 8, 10, 25, 200.5, 800, 2.0**70, INF]
EDGES = [*EDGES, *(-x for x in map(float, EDGES)), NAN]


def formats(double, single):
    return pytest.mark.parametrize("char", [double, pytest.param(single, marks=pytest.mark.exhaustive)])


@formats("d", "f")
@pytest.mark.parametrize("name", REAL)
def test_a_real_function_is_within_its_bound(device, name, char):
    error, at = worst_error(name, char, 20)
    assert error <= REAL[name].bound, at


@formats("d", "f")
@pytest.mark.parametrize("name", INVERSES)
def test_an_inverse_is_within_its_bound(device, name, char):
    error, at = worst_inverse_error(name, char, 40)
    assert error <= 64, at


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", COMPLEX)
def test_a_complex_function_is_within_its_bound(device, name):
    error, at = worst_error(name, "D", 40)
    assert error <= COMPLEX[name].bound, at


@formats("d", "f")
@pytest.mark.parametrize("name", [name for name in REAL if getattr(special, name).nin == 1])
def test_edges_are_scipys(device, name, char):
    x = numpy.array([x for x in EDGES if name[0] not in "jy" or abs(x) != 2.0**70], char)  # SciPy loses that phase
    expected = getattr(need("scipy.special"), name)(x)
    least = 10 * numpy.finfo(char).eps if name == "psi" else numpy.finfo(char).tiny  # -0.5 is next to a zero of psi
    tolerances = {"rtol": {"f": 2e-6, "d": 1e-12}, "atol": least, "signed_zeros": False}
    assert_same(getattr(special, name)(rocarray.asarray(x)), expected, **tolerances)


def pairs(xp, first, second):
    return [xp.asarray(grid.ravel()) for grid in numpy.meshgrid(numpy.array(first, float), numpy.array(second, float))]


@like_numpy(name=["gammainc", "gammaincc", "xlogy", "xlog1py"], rtol=1e-11, atol=1e-300, signed_zeros=False)
def test_edges_of_two_arguments_are_scipys(xp, sp, name):
    return getattr(sp.special, name)(*pairs(xp, EDGES, EDGES))


@like_numpy(name=INVERSES, rtol=1e-11, atol=1e-300)
def test_edges_of_the_inverses_are_scipys(xp, sp, name):
    return getattr(sp.special, name)(*pairs(xp, [x for x in EDGES if x != 0], [0, 1e-30, 0.25, 0.5, 1, NAN]))


def test_what_has_no_value_is_nan(device):
    """SciPy gives 0 or infinity for some of these."""
    for name in INVERSES:
        assert rocarray.isnan(getattr(special, name)(*pairs(rocarray, [-0.0, 1e-30, 2], [-0.5, 2, INF]))).all()
    assert rocarray.isnan(special.beta(*pairs(rocarray, EDGES, [NAN]))).all()


@like_numpy(name=["beta", "betaln"], rtol=1e-11, atol=1e-300, signed_zeros=False)
def test_beta_at_poles(xp, sp, name):
    values = [0, 1e-300, 0.5, 1, 2, 3, 12, 200, -0.5, -1, -2, -2.5, -3, -15]
    result = getattr(sp.special, name)(*pairs(xp, values, values))
    return xp.where(xp.isinf(result) & (name == "beta"), INF, result)  # a pole has no sign


@like_numpy(name=["gammainc", "gammaincc", *INVERSES], rtol=1e-8)
def test_incomplete_gamma_of_huge_shapes(xp, sp, name):
    a, z = pairs(xp, [1e5, 1e8, 1e12], [-4, -1, 0, 0.5, 4])
    return getattr(sp.special, name)(a, sp.special.ndtr(z) if name in INVERSES else a + z * a**0.5)


@pytest.mark.exhaustive
@like_numpy(["F"], name=["erf", "gamma", "rgamma", "xlogy"], rtol=1e-6, signed_zeros=False)
def test_complex_arguments(xp, sp, name, dtype):
    z = xp.asarray([0, 1, -2, -2.5, 0.5j, 3j, 1 + 2j, -4 - 0.5j, NAN], dtype)
    if name == "xlogy":
        return sp.special.xlogy(z, z[::-1] + 4)
    return getattr(sp.special, name)(z if name == "erf" else xp.append(z, xp.asarray([INF], dtype)))


def test_gammaln_left_of_zero_is_rounded_once_in_single_precision(device):
    x = numpy.linspace(-10.3, -2.1, 4001, dtype="f")
    expected = need("scipy.special").gammaln(x.astype("d")).astype("f")
    assert_same(special.gammaln(rocarray.asarray(x)), expected, rtol=2e-7)


def test_simple_values_are_exact(device):
    zeros = rocarray.zeros(5)
    for name, value in dict(erfcx=1, ndtr=0.5, j0=1, j1=0, i0=1, i0e=1, expit=0.5, erfinv=0).items():
        assert getattr(special, name)(zeros).tolist() == [value] * 5, name


@formats("d", "f")
def test_factorials_are_exact(device, char):
    expected = numpy.array([float(math.factorial(n)) for n in range(23)], char)
    assert_same(special.gamma(rocarray.asarray(numpy.arange(1, 24, dtype=char))), expected)


@pytest.mark.parametrize("name", ["erf", "erfinv", "j1", "i1", "i1e", "rgamma"])
def test_zero_keeps_its_sign(device, name):
    assert_same(getattr(special, name)(rocarray.array([0.0, -0.0] * 3)), numpy.array([0.0, -0.0] * 3))
