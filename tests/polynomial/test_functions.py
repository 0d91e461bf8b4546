"""The functions of `polynomial` on coefficients, in each of the six bases."""

import math
import pickle
from importlib import import_module

import numpy
import pytest
from support import assert_same, cpu_and_one_gpu, cpu_only, like_numpy

import rocarray

PREFIXES = {
    "polynomial": "poly",
    "chebyshev": "cheb",
    "legendre": "leg",
    "laguerre": "lag",
    "hermite": "herm",
    "hermite_e": "herme",
}
ORTHOGONAL = list(PREFIXES)[1:]
# The recurrences round in another order than NumPy's, so a term that cancels is off by a last place of the others.
CLOSE = {"rtol": {"f": 2e-5, "d": 1e-11}, "atol": {"f": 2e-4, "d": 1e-11}, "order": False, "signed_zeros": False}


class Functions:
    """A module's names without their prefix."""

    def __init__(self, xp, module):
        self.module, self.prefix = import_module(f"{xp.__name__}.polynomial.{module}"), PREFIXES[module]

    def __getattr__(self, name):
        return getattr(self.module, name.replace("X", self.prefix) if "X" in name else self.prefix + name)


def in_every_basis(*dtypes, module=PREFIXES, **settings):
    compare = like_numpy(dtypes or None, module=module, raises=False, **CLOSE | settings)
    # The catalogue of routines calls each function on a GPU, so the sweeps over types stay on the CPU.
    return lambda test: (cpu_only if dtypes else cpu_and_one_gpu)(compare(test))


@in_every_basis("int16", "float32", "complex128")
def test_arithmetic(xp, sample, module):
    f, a, b = Functions(xp, module), sample(5, low=1, high=3), sample(3, low=1, high=3, layout="reversed")
    sums = f.add(a, b), f.sub(b, a), f.sub(a, a), f.add([1, 2, 0], 3), f.mulx(a), f.mulx([0]), f.mulx(2)
    products = f.mul(a, b), f.mul(b, [2, 0]), f.mul(a, 0), [f.pow(b, n) for n in (0, 1, 3)]
    quotient, rest = f.div(a, b)  # NumPy widens this remainder to float64 in some bases
    return sums, products, quotient, rest.astype(quotient.dtype), f.div(b, a), f.div(a, [2]), f.div(b, [1, 2, 3])


@in_every_basis("int16", "float32", "complex128")
def test_values(xp, sample, module):
    f, c, x = Functions(xp, module), sample((4, 3, 2), low=0, high=2), sample((3, 2), low=-2, high=2, layout="F")
    one = f.val(x, c[:, 0, 0]), f.val(0.5, c), f.val(x, c, tensor=False), f.val(x, 3), f.val([2, 3], [1, 2])
    several = f.val2d(x, x / 2, c), f.val3d(x, x, -x, c), f.grid2d(x, x[0], c), f.grid3d(x[0], x[2, :1], x[1], c)
    tables = f.vander(x, 3), f.vander(2, 0), f.vander2d(x, x / 2, [1, 2]), f.vander3d(x, x, -x, [2, 0, 1])
    return one, several, tables, f.val(x[:0], c), f.val([math.nan, 1.0], [1, 2, 3])


@in_every_basis("int16", "float32", "complex128")
def test_calculus(xp, sample, module):
    f, c = Functions(xp, module), sample((6, 3), low=0, high=3)
    derivatives = [f.der(c, m) for m in (0, 1, 2, 6)], f.der(c, scl=0.5, axis=-1), f.der([1, 2, 3]), f.der(4)
    integrals = f.int(c), f.int(c, 0), f.int(c, 2, [1, 2], -1, 0.5, axis=1), f.int(c[:, 0], 2, 3), f.int([0], 2, [0, 1])
    return derivatives, integrals, c


@in_every_basis("float64", "complex128")
def test_roots(xp, sample, module):
    f, c, roots = Functions(xp, module), sample(5, low=1, high=2), sample(5, low=-1, high=1)
    real = f.roots(f.fromroots([-0.5, 0.25, 1])) + 0j  # NumPy 2.5 gives some bases' real roots a complex type
    found = real, f.roots([3]), f.roots([1, 2, 0]), abs(f.val(f.roots(c), c)) < 1e-8
    return f.fromroots(roots), f.fromroots([]), f.fromroots([2]), f.companion(c), f.companion([1, 2]), found


@in_every_basis("float64", "complex128", rtol=1e-8)
def test_fits(xp, sample, module):
    f, x, y, w = Functions(xp, module), sample(30, low=-1, high=1), sample((30, 2)), sample(30, "d", low=1, high=2)
    series, (residuals, rank, singular_values, rcond) = f.fit(x, y, 3, full=True, w=w)
    plain = f.fit(x, y[:, 0], 2), f.fit(x, y, [3, 0, 1]), f.fit([0, 1, 2], [1, 3, 4], 1, rcond=1e-3)
    return plain, series, residuals, int(rank), singular_values, float(rcond)


@in_every_basis("float32", "complex128", module=ORTHOGONAL)
def test_conversion_to_and_from_powers(xp, sample, module, dtype):
    f, c = Functions(xp, module), sample(6, low=0, high=1)
    results = [convert(given) for convert in (getattr(f, "2poly"), f.poly2X) for given in (c, c[:2], c[:1])]
    return [result.astype(dtype) for result in results], f.poly2X([1, 2, 3, 0])  # NumPy widens some to float64


@in_every_basis(module=ORTHOGONAL, atol=1e-15)
def test_quadrature(xp, sample, module):
    f = Functions(xp, module)
    return [f.gauss(count) for count in (1, 2, 7, 40)], f.weight(sample(9, low=0, high=1))


@in_every_basis()
def test_constants_lines_and_trimming(xp, module):
    f = Functions(xp, module)
    lines = f.line(3, 2), f.line(3, 0), f.line(xp.asarray(0.5)[()], 1j)
    return f.zero, f.one, f.x, f.domain, lines, f.trim([1, 2, 0.01, 0], 0.1), f.trim([0, 0]), f.trim([1, math.nan])


@cpu_and_one_gpu
@like_numpy(raises=False, **CLOSE)
def test_functions_of_one_basis(xp, sample):
    power, chebyshev, roots = xp.polynomial.polynomial, xp.polynomial.chebyshev, sample((3, 2))
    products = [power.polyvalfromroots(x, roots) for x in (2, sample((2, 2)))]
    products.append(power.polyvalfromroots([1, 2], roots, False))
    points, series = (chebyshev.chebpts1(5), chebyshev.chebpts2(4.0)), chebyshev.chebinterpolate(xp.hypot, 8, (2,))
    return products, points, series, power.polypow([1, 1], 20), power.polyvalfromroots(2, [])


@cpu_and_one_gpu
@like_numpy(raises=False, **CLOSE)
def test_utilities(xp, sample):
    tools, x = xp.polynomial.polyutils, sample(7)
    series = tools.as_series([sample(2, "f"), [1, 0], 2]), tools.as_series([sample(2, "f"), sample(1, "F")], trim=False)
    trimmed = tools.trimseq([1, 0, 2, 0]), tools.trimseq(xp.zeros(3)), tools.trimseq([]), tools.trimcoef(x, 3)
    maps = tools.getdomain(x), tools.getdomain(sample(5, "D")), tools.mapdomain(x, [0, 4], (1, 2))
    return series, trimmed, maps, tools.mapparms((0, 2), (1, 5)), tools.format_float(x[0] * 1e20, parens=True)


@cpu_only
@like_numpy(
    raises=True,
    call=[
        *("add([], [1])", "add([[1]], [1])", "mul([True], [1])", "div([1], [0, 0])", "trim([1], -1)"),
        *("pow([1, 1], -1)", "pow([1, 1], 1.5)", "pow([1, 1], 17)", "der([1], -1)", "der([1], 0.5)"),
        "der([1], axis=1)",
        *("int([1], -1)", "int([1], 1, [1, 2])", "int([1], lbnd=[0])", "int([1], scl=[1])", "vander([1], -1)"),
        *("vander([1], 1.5)", "vander2d([1], [1], [1])", "val2d([1], [1, 2], [[1]])", "companion([1])", "gauss(0)"),
        *("gauss(1.5)", "fit([1], [1], -1)", "fit([1], [1], 1.5)", "fit([1], [1], [])", "fit([], [], 0)"),
        *("fit([[1]], [1], 0)", "fit([1, 2], [1], 0)", "fit([1], [[[1]]], 0)", "fit([1], [1], 0, w=[1, 2])"),
    ],
)
def test_bad_arguments(xp, call):
    return eval(f"f.{call}", {"f": Functions(xp, "legendre")})


def test_a_fit_with_too_few_points_warns(device):
    with pytest.warns(numpy.exceptions.RankWarning, match="poorly conditioned"):
        rocarray.polynomial.chebyshev.chebfit([0, 1], [1, 2], 3)


@cpu_only
@pytest.mark.parametrize("module", PREFIXES)
def test_identities_hold_for_random_series(device, module):
    f, random = Functions(rocarray, module), numpy.random.default_rng(5)
    x = rocarray.linspace(0, 1, 9)
    for _ in range(12):
        a, b = (random.uniform(1, 2, random.integers(1, 8)) for _ in "ab")
        quotient, rest = f.div(a, b)
        assert_same(f.val(x, f.mul(a, b)), (f.val(x, a) * f.val(x, b)).get(), rtol=1e-7, atol=1e-7)
        assert_same(f.add(f.mul(quotient, b), rest), a, rtol=1e-7)
        assert_same(f.valnd([x, x], numpy.outer(a, b)), (f.val(x, a) * f.val(x, b)).get(), rtol=1e-7, atol=1e-7)
        assert_same(f.der(f.int(a, 2), 2), a, rtol=1e-12)


@cpu_only
def test_high_degrees_stay_accurate(device):
    chebyshev, hermite = rocarray.polynomial.chebyshev, rocarray.polynomial.hermite
    highest = chebyshev.chebfromroots(chebyshev.chebpts1(64)) * 2.0**63
    assert_same(highest, numpy.eye(65)[64], atol=1e-11, signed_zeros=False)
    nodes, weights = hermite.hermgauss(500)  # the polynomials overflow at the outer nodes
    assert_same((weights * nodes**2).sum(), numpy.float64(math.sqrt(math.pi) / 2), rtol=1e-12)


def test_functions_pickle_by_name_and_numpys_hand_our_arrays_over():
    function = rocarray.polynomial.legendre.legval
    assert pickle.loads(pickle.dumps(function)) is function
    x = rocarray.ones(2)
    assert isinstance(numpy.polynomial.polynomial.polyval2d(x, x, rocarray.ones((2, 2))), rocarray.ndarray)
