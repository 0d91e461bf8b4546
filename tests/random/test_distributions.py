"""Each distribution against NumPy's samples, shapes and errors."""

import itertools
import math

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import INTEGERS, cpu_and_one_gpu, cpu_only
from support.statistics import assert_frequencies, assert_same_distribution

import rocarray as xp
from rocarray.random import Philox, default_rng
from rocarray.random._draws import draw, sampler
from rocarray.random._parameters import LAWS

# Rows of parameters, on both sides of each change of method.
CASES = {
    "beta": [(0.02, 0.5), (0.5, 0.5), (0.3, 4), (1, 1), (2, 7), (1e6, 3e6)],
    "binomial": [(1, 0.3), (9, 0.9), (31, 0.5), (32, 0.5), (200, 0.93), (1000, 0.3), (10**12, 2e-11), (10**12, 0.6)],
    "chisquare": [(0.4,), (2,), (50,)],
    "exponential": [(0.5,), (30,)],
    "f": [(1, 1), (5, 20)],
    "gamma": [(0.05, 1), (0.99, 2), (1, 3), (1.5, 1), (40, 0.5), (1e12, 1)],
    "geometric": [(1e-9,), (0.1,), (0.8,), (1,)],
    "gumbel": [(1, 2)],
    "hypergeometric": [(3, 4, 2), (30, 5, 31), (64, 64, 32), (700, 300, 800), (9, 10**8, 10**7), (10**8, 10**7, 10**6)],
    "laplace": [(1, 2)],
    "logistic": [(-1, 2)],
    "lognormal": [(1, 0.5)],
    "logseries": [(0.01,), (0.6,), (0.999999,)],
    "negative_binomial": [(0.5, 0.3), (10, 0.9), (300, 0.01), (3, 1)],
    "noncentral_chisquare": [(0.5, 0), (0.5, 3), (1, 90), (4, 2)],
    "noncentral_f": [(0.7, 4, 2), (5, 9, 30)],
    "normal": [(0, 1), (-3, 10)],
    "pareto": [(0.5,), (8,)],
    "poisson": [(0,), (0.1,), (4,), (15.9,), (16,), (37.5,), (1e4,), (1e10,)],
    "power": [(0.3,), (6,)],
    "rayleigh": [(2,)],
    "standard_cauchy": [()],
    "standard_exponential": [()],
    "standard_gamma": [(0.4,), (3,)],
    "standard_normal": [()],
    "standard_t": [(0.8,), (4,), (300,)],
    "triangular": [(0, 0, 1), (-2, 1, 7), (0, 3, 3)],
    "uniform": [(-2, 5)],
    "vonmises": [(0, 0), (1, 0.01), (3, 2), (-20, 50), (0, 1e5), (1, 1e9)],
    "wald": [(1, 1), (30, 0.1), (0.2, 40)],
    "weibull": [(0.5,), (4,)],
    "zipf": [(1.3,), (2,), (6,)],
}
COUNTS = {"binomial": 1, "hypergeometric": 3}  # how many of the first parameters are integers
ON_GPUS_TOO = ("normal", "gamma", "binomial", "poisson", "hypergeometric", "zipf")
BIT_FOR_BIT = ("uniform", "normal", "exponential", "rayleigh", "gumbel", "laplace", "logistic", "triangular", "wald")
EDGES = [-math.inf, -1.0, -0.0, 0.0, 5e-324, 1e-300, 0.5, 1.0, 1 + 1e-15, 3.0, 1e19, 1e300, math.inf, math.nan]
WHOLE_EDGES = [-1, 0, 1, 40, 10**9 - 1, 10**9, 2**61]


def columns(name, rows):
    types = ["i8"] * COUNTS.get(name, 0) + ["f8"] * 3
    return [numpy.array(column, type_)[:, None] for column, type_ in zip(zip(*rows, strict=True), types, strict=False)]


def compare(name, count):
    rows = CASES[name]
    arguments = (*columns(name, rows), (len(rows), count))
    ours = getattr(default_rng(1), name)(*arguments).get()
    theirs = getattr(numpy.random.default_rng(1), name)(*arguments)
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    for row, a, b in zip(rows, ours, theirs, strict=True):
        assert_same_distribution(a, b, f"{name}{row}")


@cpu_only
@pytest.mark.parametrize("name", CASES)
def test_samples_are_distributed_as_numpys(device, name):
    compare(name, 50_000)


@pytest.mark.exhaustive
@cpu_only
@pytest.mark.parametrize("name", CASES)
def test_large_samples_are_distributed_as_numpys(device, name):
    compare(name, 500_000)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in ON_GPUS_TOO else pytest.mark.exhaustive) for name in CASES]
)
def test_a_gpu_gives_the_cpus_stream(gpu, name):
    arguments = (*columns(name, CASES[name]), (len(CASES[name]), 500))
    with xp.rocm.device("cpu"):
        expected = getattr(default_rng(2), name)(*arguments).get()
    drawn = getattr(default_rng(2), name)(*arguments).get()
    if name.removeprefix("standard_") in BIT_FOR_BIT:
        assert drawn.tobytes() == expected.tobytes()
    assert_allclose(drawn, expected, rtol=1e-12, atol=1e-14)


def outcome(function, *arguments, **keywords):
    try:
        with numpy.errstate(all="ignore"):
            result = function(*arguments, **keywords)
    except (ValueError, TypeError, OverflowError) as error:
        return next(kind for kind in (ValueError, TypeError, OverflowError) if isinstance(error, kind))
    return numpy.shape(result)


@cpu_only
@pytest.mark.parametrize("name", [name for name, rows in CASES.items() if rows[0]])
@pytest.mark.parametrize("kind", ["default_rng", "RandomState"])
def test_edge_parameters_raise_as_in_numpy_or_give_a_result(device, kind, name):
    ours, theirs = (getattr(getattr(module.random, kind)(0), name) for module in (xp, numpy))
    whole, valid = COUNTS.get(name, 0), []
    for row in itertools.product(*[WHOLE_EDGES] * whole, *[EDGES] * (len(CASES[name][0]) - whole)):
        expected = outcome(theirs, *row, size=0)
        assert outcome(ours, *row, size=0) == expected, row
        valid += [row] * (expected == (0,))
    drawn = ours(*columns(name, valid), size=(len(valid), 20)).get()  # no rejection loop may go on for ever
    ordinary = [all(0.5 <= value <= 40 for value in row) for row in valid]
    assert numpy.isfinite(drawn[ordinary]).all()
    assert drawn.dtype.kind == "f" or drawn.min() >= 0


@cpu_only
@pytest.mark.parametrize("name", [name for name, rows in CASES.items() if rows[0]])
def test_a_sampler_survives_the_unchecked_parameters_of_idle_lanes(device, name):
    law = LAWS[name]
    extremes = {"l": [*WHOLE_EDGES, -(2**63), 2**63 - 1, -40], "d": [*EDGES, -1e6, -1e-9]}
    rows = [*CASES[name], *itertools.product(*(extremes[char] for char in law.types))]
    drawn = draw(Philox(0), sampler(name, law.types, law.result), columns(name, rows), (len(rows), 20)).get()
    valid = len(CASES[name])
    assert_array_equal(drawn[:valid], getattr(default_rng(0), name)(*columns(name, CASES[name]), (valid, 20)).get())


@cpu_only
def test_a_hypergeometric_law_keeps_to_its_support(device):
    rows = [(g, b, n) for g in range(7) for b in range(7) for n in range(g + b + 1)]
    good, bad, sample = columns("hypergeometric", rows)
    drawn = default_rng(1).hypergeometric(good, bad, sample, (len(rows), 2000)).get()
    assert (drawn <= numpy.minimum(good, sample)).all() and (drawn >= sample - bad).all()
    for (g, b, n), row in zip(rows, drawn, strict=True):
        ways = [math.comb(g, k) * math.comb(b, n - k) for k in range(n + 1)]
        assert_frequencies(numpy.bincount(row, minlength=n + 1), ways)


@cpu_and_one_gpu
def test_parameters_on_the_device_are_checked_and_an_error_takes_nothing_from_the_stream(device):
    rng = default_rng(0)
    for call, message in [
        (lambda: rng.normal(0, xp.asarray([1, -1.0])), "scale < 0"),
        (lambda: rng.binomial(xp.asarray([1, -1]), xp.asarray([0.5, 0.5])), "n < 0"),
        (lambda: rng.poisson(xp.asarray([1, math.nan])), "NaN"),
        (lambda: rng.triangular([0, 2], xp.ones(2), 3), "left > mode"),
        (lambda: rng.integers(xp.asarray([1, 5]), 5), "low >= high"),
        (lambda: rng.normal(xp.ones(3), size=4), "broadcast"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert rng.bit_generator.state == default_rng(0).bit_generator.state


@cpu_only
def test_shapes_and_types_of_arguments_are_numpys(device):
    ours, theirs = default_rng(0), numpy.random.default_rng(0)
    values = [1, numpy.float32(2), [1, 2, 3], [[1], [2]], numpy.ones(0), numpy.ones(3, "c8"), 1j, numpy.ones((), "i1")]
    for loc, scale, size in itertools.product(values, values[:4], [None, (), 3, (2, 3), [1, 3], 0, -1, 2.0]):
        assert outcome(ours.normal, loc, scale, size) == outcome(theirs.normal, loc, scale, size), (loc, scale, size)
    for n in (3.7, [3.7], numpy.array([3.7]), numpy.array([3], "u8"), True, 2**70):
        assert outcome(ours.binomial, n, 0.5) == outcome(theirs.binomial, n, 0.5), n
    assert xp.isscalar(ours.normal()) and xp.isscalar(ours.integers(3)) and not xp.isscalar(ours.normal(size=()))


@cpu_and_one_gpu
def test_array_parameters_in_any_layout_give_each_element_its_own(device):
    loc = numpy.arange(12, dtype="f4").reshape(3, 4)
    expected = loc.T[::-1] + [1, 0, 3] * default_rng(1).standard_normal((2, 4, 3)).get()
    assert_array_equal(default_rng(1).normal(xp.asarray(loc).T[::-1], [1, 0, 3], (2, 4, 3)).get(), expected)


@cpu_only
def test_float32_and_out(device):
    for name, arguments in [
        ("random", ()),
        ("standard_normal", ()),
        ("standard_exponential", ()),
        ("standard_gamma", (2,)),
    ]:
        ours, out = getattr(default_rng(3), name), xp.empty(50_000, "f4")
        assert ours(*arguments, dtype="f4", out=out) is out
        assert_same_distribution(out.get(), getattr(numpy.random.default_rng(3), name)(*arguments, 50_000, "f4"), name)
        assert outcome(ours, *arguments, dtype="f2") is outcome(ours, *arguments, out=out) is TypeError
        assert outcome(ours, *arguments, out=numpy.empty(3)) is TypeError
        assert outcome(ours, *arguments, 3, "f4", out=out) is outcome(ours, *arguments, None, "f4", out=out[::2])
        assert outcome(ours, *arguments, 3, "f4", out=out) is ValueError


@cpu_only
def test_extreme_parameters_keep_their_moments(device):
    rng, count = default_rng(4), 40_000
    standard = numpy.random.default_rng(4).standard_normal(count)
    assert_same_distribution((rng.poisson(1e18, count).get() - 10**18) / 1e9, standard)
    assert_same_distribution((rng.binomial(4 * 10**18, 0.5, count).get() - 2 * 10**18) / 1e9, standard)
    assert_same_distribution((rng.standard_gamma(1e22, count).get() - 1e22) / 1e11, standard)
    ends = rng.beta(1e-310, 3e-310, count).get()
    assert_frequencies([(ends == 0).sum(), (ends == 1).sum(), ((ends != 0) & (ends != 1)).sum()], [3, 1, 0])


@cpu_only
def test_neighbours_and_spawned_streams_are_independent(device):
    a, b = (child.integers(8, size=64_000).get() for child in default_rng(5).spawn(2))
    for x, y in [(a, b), (a[::2], a[1::2]), (a[:32_000], a[32_000:])]:
        assert_frequencies(numpy.bincount(8 * x + y, minlength=64), numpy.ones(64))


@cpu_and_one_gpu
@pytest.mark.parametrize("dtype", ["?", *INTEGERS])
def test_integers_cover_every_dtype_evenly(device, dtype):
    least, most = (0, 1) if dtype == "?" else (int(numpy.iinfo(dtype).min), int(numpy.iinfo(dtype).max))
    for low, high in [(least, most), (max(least, most - 4), most), (least, least)]:
        ours = default_rng(6).integers(low, high, 5000, dtype, endpoint=True).get()
        assert ours.dtype == dtype and low <= ours.min() and ours.max() <= high
        assert_same_distribution(ours, numpy.random.default_rng(6).integers(low, high, 5000, dtype, endpoint=True))


def test_integers_have_no_bias_where_a_product_alone_would(device):
    drawn = default_rng(7).integers(3 * 2**62, size=6000, dtype="u8").get()
    assert_frequencies(numpy.bincount((drawn % 3).astype(int)), [1, 1, 1])  # without rejection: 2, 1, 1
    assert_frequencies(numpy.bincount((drawn >> 62).astype(int)), [1, 1, 1])


@cpu_only
@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i8", "u8"])
def test_bounds_of_integers_are_checked_as_in_numpy(device, dtype):
    ours, theirs = default_rng(0).integers, numpy.random.default_rng(0).integers
    edges = [-(2**63) - 1, -(2**63), -129, -128, -1, 0, 1, 2, 127, 128, 256, 257, 2**63 - 1, 2**63, 2**64, 2**64 + 1]
    for low, high, endpoint in itertools.product(edges, [None, *edges], [False, True]):
        expected = outcome(theirs, low, high, 2, dtype, endpoint)
        assert outcome(ours, low, high, 2, dtype, endpoint) == expected, (low, high, endpoint)
        assert outcome(ours, [low, low], high, None, dtype, endpoint) == expected, (low, high, endpoint)
        assert outcome(ours, low, high, 0, dtype, endpoint) == (0,)
    assert outcome(ours, 5, dtype=float) is TypeError


@cpu_and_one_gpu
def test_array_bounds_give_what_scalar_ones_do(device):
    for low, high, dtype, forms in [
        (-128, 128, "i1", ("i8", "f8")),
        (2**63, 2**64, "u8", ("f8",)),
        (-(2**63), 2**62, "i8", ("i8",)),
        (3, 200, "i8", ("u1",)),
    ]:
        expected = default_rng(8).integers(low, high, 9, dtype).tolist()
        assert default_rng(8).integers([low] * 9, [high], dtype=dtype).tolist() == expected
        for form, module in itertools.product(forms, (numpy, xp)):
            bounds = (module.asarray(numpy.full(9, bound, form)) for bound in (low, high))
            assert default_rng(8).integers(*bounds, dtype=dtype).tolist() == expected
