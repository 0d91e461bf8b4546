"""The six classes of series."""

import copy
import pickle

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, like_numpy

import rocarray

CLASSES = ("Polynomial", "Chebyshev", "Legendre", "Laguerre", "Hermite", "HermiteE")
CLOSE = {"rtol": 1e-9, "atol": 1e-10, "order": False, "signed_zeros": False}


def parts(*series):
    return [(type(each).__name__, each.coef, each.domain, each.window, each.symbol) for each in series]


@cpu_and_one_gpu
@like_numpy(name=CLASSES, raises=False, **CLOSE)
def test_operators(xp, sample, name):
    kind = getattr(xp.polynomial, name)
    p, q = (kind(sample(length, low=1, high=2), [0, 4], symbol="t") for length in (4, 2))
    vector = sample(2, low=1, high=2)
    results = p + q, p - 1, 2 - p, p * q, vector * p, vector[0] * p, p * [1, 2], p / 2, p / vector[0], p**2, -p, +p
    quotients = p // q, p % q, *divmod(p, q), [1, 2, 3] // q, 5 % q
    equalities = [*map(bool, (p == p.copy(), p != q, p == 1, p == kind(p.coef), p.has_samedomain(q)))]
    facts = equalities, len(p), p.degree(), list(p)
    return parts(*results, *quotients, p(q)), facts, p(sample((2, 3))), p([1, 2]), p(0.5)


@cpu_and_one_gpu
@like_numpy(name=CLASSES, raises=False, **CLOSE)
def test_methods_and_constructors(xp, sample, name):
    kind, other = getattr(xp.polynomial, name), xp.polynomial.Legendre
    p, x, y = kind([1, 2, 3, 1e-9], [0, 4], [-1, 2]), sample(20), sample(20)
    derived = p.deriv(2), p.integ(), p.integ(2, [1, 2], lbnd=1), p.trim(1e-6), p.cutdeg(1), p.truncate(9)
    converted = p.convert(), p.convert([1, 2], other, [0, 1]), other.cast(p)
    made = kind.basis(3), kind.identity([0, 2]), kind.fromroots([1, 2, 4]), kind.fromroots([1, 2, 4], None)
    fitted = kind.fit(x, y, 3), kind.fit(x, y, [0, 2], domain=[], w=abs(y)), kind.fit(x, y, 1, full=True)[0]
    roots = made[3].roots() + 0j  # NumPy 2.5 gives some bases' real roots a complex type
    rest = p.mapparms(), p.linspace(5), p.linspace(3, [1, 2]), roots, kind.domain, kind.basis_name
    return parts(*derived, *converted, *made, *fitted), rest


@cpu_and_one_gpu
@like_numpy(raises=False, **CLOSE)
def test_interpolation_and_numpys_series(xp):
    kind = xp.polynomial.Chebyshev
    return parts(kind.interpolate(xp.exp, 6, [0, 2]), kind.cast(numpy.polynomial.Hermite([1, 2, 3], [0, 1])))


@cpu_only
@like_numpy(name=CLASSES, raises=False)
def test_text(xp, name):
    p = getattr(xp.polynomial, name)([1, -2.5, 3], [0, 1], symbol="z")
    return repr(p), str(p), f"{p:ascii}", p._repr_latex_()


@cpu_only
@like_numpy(
    raises=True,
    call=[
        *("P([])", "P([1], [0])", "P([1], window=[0, 1, 2])", "P([1], symbol='2x')", "P([1], symbol=2)", "hash(p)"),
        *("p + P([1], [0, 1])", "p * P([1], window=[0, 1])", "p - P([1], symbol='t')", "p + T([1])", "p + 'a'"),
        *("p + [[1]]", "p / p", "p / [1]", "1 / p", "p // 0", "p ** 101", "p ** -1", "p.truncate(0)", "P.basis(1.5)"),
    ],
)
def test_bad_arguments(xp, call):
    kind = xp.polynomial.Polynomial
    return eval(call, {"P": kind, "T": xp.polynomial.Chebyshev, "p": kind([1, 2])})


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda p: pickle.loads(pickle.dumps(p))])
def test_copies_are_equal_and_separate(device, duplicate):
    p = rocarray.polynomial.Laguerre([1, 2j], [0, 3], symbol="s")
    q = duplicate(p)
    assert q == p and q.coef.device == device
    q.coef[0] = 5
    assert_same(p.coef, numpy.array([1, 2j]))


def test_a_series_stays_on_the_device_of_its_coefficients(gpu):
    p = rocarray.polynomial.Legendre(rocarray.asarray([1.0, 2.0, 3.0], device="cpu"))
    results = (p * p + 1).integ(k=1).convert(kind=rocarray.polynomial.Hermite).coef, p([1, 2]), p.roots(), *p.linspace()
    assert {str(result.device) for result in results} == {"cpu"}
