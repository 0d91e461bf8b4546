"""`poly1d`, and the routines that fit polynomials and find their roots."""

import pickle

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only, like_numpy

import rocarray

CLOSE = {"rtol": {"f": 1e-4, "d": 1e-10}, "atol": {"f": 1e-5, "d": 1e-12}, "order": False, "signed_zeros": False}


@cpu_and_one_gpu
@like_numpy(["int16", "float32", "complex128"], raises=False, **CLOSE)
def test_poly(xp, sample):
    given = sample(4, low=-3, high=3), sample((3, 3), low=-3, high=3), [1j, -1j, 2], [1j, 2]
    return [xp.poly(each) for each in given], float(xp.poly([]))


@cpu_and_one_gpu
@like_numpy(["int16", "float32", "complex128"], raises=False, **CLOSE)
def test_roots(xp, dtype):
    polynomials = [1, -6, 11, -6], [0, 0, 1, -3, 2, 0, 0], [2, 1], [3], [3, 0], [0, 0], []
    found = [xp.sort(xp.roots(xp.asarray(each, dtype))) for each in polynomials]
    # Releases of NumPy differ in whether real roots have a complex type.
    return [each.astype(xp.result_type(each, 1j)) for each in found], xp.sort(xp.roots([1, 0, 4]).imag)


@cpu_and_one_gpu
@like_numpy(["int16", "float32", "complex128"], raises=False, **CLOSE)
def test_polyfit(xp, sample):
    x, y, w = sample(30, low=-3, high=4), sample((30, 2), layout="F"), sample(30, "f", low=1, high=2)
    solution, residuals, rank, singular_values, rcond = xp.polyfit(x, y, 2, full=True)
    covariances = xp.polyfit(x, y, 2, cov=True), xp.polyfit(x, y[:, 0], 1, w=w, cov="unscaled")
    # The singular values are those of the scaled columns, and NumPy scales complex ones by other than their lengths.
    plain = xp.polyfit(x, y[:, 1], 3), xp.polyfit([0, 1, 2], [1, 2, 4], 0)
    return plain, covariances, solution, residuals, int(rank), singular_values * xp.isrealobj(x), float(rcond)


def test_polyfit_warns_of_too_few_points(device):
    with pytest.warns(numpy.exceptions.RankWarning, match="4 terms have the rank 2"):
        rocarray.polyfit([1, 2], [1, 2], 3)


@cpu_and_one_gpu
@like_numpy(["int64", "float64", "complex128"], raises=False, **CLOSE)
def test_poly1d(xp, sample):
    p, q = xp.poly1d(sample(4, low=1, high=5)), xp.poly1d([0, 1, -2])
    results = p + q, 1 + p, p - [1, 2], 2 - p, p * q, 3 * p, p / 2, *(p / q), *([1, 2, 3] / q), p**2, p**0, -p, +p, p(q)
    others = p.deriv(), p.deriv(5), p.integ(2, [1, 2]), xp.poly1d([1, 2], True), xp.poly1d([0, 0]), xp.poly1d(p)
    by_function = xp.polyadd([1], p), xp.polysub(p, p), xp.polymul(p, [1, 0]), xp.polyder(p), xp.polyint(p)
    facts = p.order, len(p), p[0], p[9], list(p), bool(p == p * 1), bool(p != q), p(2), p(sample((2, 2))), q.r.real
    as_operand = xp.asarray(p), xp.square(p), xp.polyval(p, [1, 2]), numpy.asarray(p)
    return [each.coeffs for each in (*results, *others, *by_function)], facts, as_operand


@like_numpy(raises=False)
def test_poly1d_is_changed_in_place_printed_and_pickled(xp):
    p = xp.poly1d([1.5, 0, -2], variable="z")
    p[1], p[4] = 3, 1
    p.coeffs *= 2
    restored = pickle.loads(pickle.dumps(p))
    return p.c, xp.asarray(p), repr(p), str(p), restored.coef, restored.variable


@cpu_only
@like_numpy(
    raises=True,
    call=[
        *("poly([[1, 2]])", "roots([[1, 2]])", "roots([1, float('nan'), 1])", "poly1d([[1]])", "poly1d([1]) ** -1"),
        *("poly1d([1]) ** 0.5", "poly1d([1]).__setitem__(-1, 0)", "polyfit([1], [1], -1)", "polyfit([], [], 0)"),
        *("polyfit([1, 2], [1], 0)", "polyfit([1], [1], 0, w=[[1]])", "polyfit([1, 2], [1, 2], 1, cov=True)"),
    ],
)
def test_bad_arguments(xp, call):
    return eval(f"xp.{call}")
