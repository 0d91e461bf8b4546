"""Orders, selections and the distributions of vectors."""

import collections
import itertools
import math

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import cpu_and_one_gpu, cpu_only, one_gpu
from support.statistics import assert_frequencies, assert_same_distribution

import rocarray as xp
from rocarray.random import RandomState, default_rng

CUBE = numpy.arange(60).reshape(3, 4, 5)
COVARIANCE = numpy.array([[1.0, 0.6, -1], [0.6, 4, 0], [-1, 0, 9]])


@cpu_only
def test_every_order_is_as_likely(device):
    rows = default_rng(0).permuted(xp.broadcast_to(xp.arange(4), (24_000, 4)), axis=1).tolist()
    counts = collections.Counter(map(tuple, rows))
    assert set(counts) == set(itertools.permutations(range(4)))
    assert_frequencies(list(counts.values()), numpy.ones(24))


@cpu_and_one_gpu
def test_permutation_and_shuffle_move_whole_slices_by_the_sorted_bits(device):
    for axis in (0, 1, -1):
        order = default_rng(1).bit_generator.random_raw(CUBE.shape[axis]).get().argsort()
        assert default_rng(1).permutation(CUBE.shape[axis]).tolist() == order.tolist()
        assert_array_equal(default_rng(1).permutation(CUBE, axis).get(), CUBE.take(order, axis))
        ours, on_host = xp.asarray(CUBE.T.copy()).T, CUBE.copy()
        assert default_rng(1).shuffle(ours, axis) is None and default_rng(1).shuffle(on_host, axis) is None
        assert_array_equal(ours.get(), CUBE.take(order, axis))
        assert_array_equal(on_host, CUBE.take(order, axis))
    words = list("abcdefgh")
    RandomState(1).shuffle(words)
    assert words == ["abcdefgh"[place] for place in RandomState(1).permutation(8).tolist()]


@cpu_and_one_gpu
def test_permuted_keeps_each_line_and_works_in_place(device):
    for axis in (None, 0, -1):
        array = xp.asarray(CUBE)
        result = default_rng(2).permuted(array, axis=axis).get()
        assert_array_equal(array.get(), CUBE)
        assert_array_equal(numpy.sort(result, axis), numpy.sort(CUBE, axis))
        assert (result != CUBE).any() and default_rng(2).permuted(array, axis=axis, out=array) is array
        assert_array_equal(array.get(), result)


@cpu_and_one_gpu
def test_choice_follows_the_probabilities(device):
    p = numpy.array([0, 0.1, 0, 0.25, 0.65, 0])
    drawn = default_rng(3).choice(6, 10_000, p=p).get()
    assert_frequencies(numpy.bincount(drawn, minlength=6), p)
    assert_array_equal(default_rng(3).choice(xp.arange(6) * 2, 10_000, p=xp.asarray(p)).get(), drawn * 2)
    assert_frequencies(numpy.bincount(default_rng(3).choice(7, 7000).get()), numpy.ones(7))


@cpu_only
def test_choice_without_replacement_takes_one_after_another(device):
    rng, p, counts = default_rng(4), numpy.array([0.6, 0, 0.3, 0.1]), numpy.zeros((4, 4), int)
    for _ in range(1500):
        counts[tuple(rng.choice(4, 2, replace=False, p=p).tolist())] += 1
    assert_frequencies(counts, (p / (1 - p))[:, None] * p * (1 - numpy.eye(4)))
    assert sorted(rng.choice(3, 2, replace=False, p=[0, 5e-324, 1]).tolist()) == [1, 2]


@cpu_and_one_gpu
@pytest.mark.parametrize(("population", "count"), [(2000, 2000), (9000, 2000), (21_000, 2000), (10**15, 2000)])
def test_choice_without_replacement_is_distinct_and_even_in_any_population(device, population, count):
    drawn = default_rng(5).choice(population, count, replace=False).get()
    assert len(set(drawn)) == count and drawn.min() >= 0 and drawn.max() < population
    for part in (drawn[: count // 2], drawn[count // 2 :]):
        assert_frequencies(numpy.bincount(part * 10 // population, minlength=10), numpy.ones(10))


CALLS = """
    choice(5); choice(5, ()); choice(5, (2, 3)); choice([1.5, 2.5]); choice([1.5], ()); choice(0); choice(0, 0)
    choice([]); choice([], (0, 2)); choice(-1); choice(2.5); choice(3, 4, False); choice(3, -1); choice(CUBE)
    choice(CUBE, (2, 1), axis=1); choice(CUBE, 5, False, axis=-1); choice(CUBE, axis=3); choice(2, p=[0.5, 0.6])
    choice(2, p=[1.5, -0.5]); choice(2, p=[1]); choice(2, p=[[0.5, 0.5]]); choice(2, p=[math.nan, 1])
    choice(2, 2, False, [1, 0]); choice(3, p=numpy.full(3, 0.33333, "f4")); choice(3, p=numpy.full(3, 0.33333))
    permutation(0); permutation(-2); permutation([]); permutation(2.5); permutation(CUBE, 3); permutation([[1.0, 2]])
    shuffle(3); shuffle((1, 2)); shuffle([1, 2], 1); shuffle(xp.zeros(())); shuffle(xp.broadcast_to(xp.ones(1), 3))
    permuted([]); permuted(CUBE, axis=3); permuted(CUBE, out=xp.zeros(60, int)); permuted([1.5], out=xp.zeros(1, int))
    permuted([1], out=[0]); permuted([1, 2], out=xp.zeros(2)); permuted(3)
    dirichlet([1, 2]); dirichlet([1, 2], (3, 0)); dirichlet([1, -1]); dirichlet([[1, 2]]); dirichlet([0, 1])
    dirichlet([]); multinomial(5, [1]); multinomial(5, [0.2] * 5, (2, 3)); multinomial(-1, [1]); multinomial(5, [])
    multinomial(5, [0.7, 0.7, 0]); multinomial(5, [0.5, 2]); multinomial([[1], [2]], [[0.5, 0.5]] * 3)
    multinomial([1, 2], [0.5, 0.5], 3); multinomial([1, 2], [0.5, 0.5], (3, 2)); multinomial(5, [0.5, 0.5], 0)
    multivariate_hypergeometric([3, 4, 5], 6, (2, 1)); multivariate_hypergeometric([], 0, 2)
    multivariate_hypergeometric([3], 4); multivariate_hypergeometric([3, -1], 1); multivariate_hypergeometric([1.5], 1)
    multivariate_hypergeometric([3], 1.0); multivariate_hypergeometric([10**9], 1); multivariate_hypergeometric([2], -1)
    multivariate_hypergeometric([3], 1, method="x"); multivariate_hypergeometric([3, 2], 1, method="count")
    multivariate_normal([0, 0, 0], COVARIANCE); multivariate_normal([0, 0, 0], COVARIANCE, (2, 0))
    multivariate_normal([0, 0], COVARIANCE); multivariate_normal(0, [[1]]); multivariate_normal([0], [1])
    multivariate_normal([0], xp.asarray([[-1]]), check_valid="raise"); multivariate_normal([0], [[1]], method="x")
    multivariate_normal([0], [[-1]], check_valid="raise"); multivariate_normal([0], [[-1]], check_valid="ignore")
    multivariate_normal([0], xp.zeros((1, 1)), method="cholesky"); multivariate_normal([0], [[1]], check_valid="x")
"""


@cpu_only
@pytest.mark.filterwarnings("ignore:you are shuffling")
@pytest.mark.parametrize("call", [call.strip() for line in CALLS.strip().splitlines() for call in line.split(";")])
def test_shapes_dtypes_and_errors_are_numpys(device, call):
    def outcome(module):
        try:
            result = eval(f"xp.random.default_rng(0).{call}", {**globals(), "xp": module})
        except Exception as error:
            return IndexError if isinstance(error, IndexError) else type(error)  # AxisError is one
        array = module.asarray(result)
        return array.shape, array.dtype, module.isscalar(result)

    assert outcome(xp) == outcome(numpy)


@cpu_only
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("dirichlet", ([0.2, 1, 0, 7],)),
        ("dirichlet", ([0.05, 0.02, 0.08],)),
        ("multinomial", (40, [0.1, 0, 0.3, 0.05, 0.9])),
        ("multinomial", (10**6, [0.25, 0.7, 0.05])),
        ("multivariate_hypergeometric", ([5, 0, 300, 41, 90], 200)),
        ("multivariate_normal", ([1, 2, 3], COVARIANCE)),
    ],
)
def test_vectors_are_distributed_as_numpys(device, name, arguments):
    ours = getattr(default_rng(6), name)(*arguments, 30_000).get()
    theirs = getattr(numpy.random.default_rng(6), name)(*arguments, 30_000)
    for mix in (*numpy.eye(ours.shape[1]), numpy.arange(ours.shape[1]) % 2, numpy.ones(ours.shape[1])):
        # NumPy's shares come from subtraction, which leaves nothing meaningful below the last place of 1.
        assert_same_distribution((ours @ mix).round(10), (theirs @ mix).round(10), f"{mix}")


@cpu_only
def test_tiny_concentrations_give_one_share_everything(device):
    shares = default_rng(7).dirichlet([1e-320, 3e-320, 0], 4000).get()
    assert_array_equal(numpy.sort(shares), numpy.tile([0, 0, 1], (4000, 1)))
    assert_frequencies(shares.sum(0), [1, 3, 0])
    assert default_rng(7).dirichlet([0, 0]).tolist() == [0, 0]
    with pytest.raises(ValueError, match="alpha <= 0"):
        RandomState(7).dirichlet([0, 1])


@cpu_only
@pytest.mark.parametrize("method", ["svd", "eigh", "cholesky"])
@pytest.mark.parametrize("module", [numpy, xp], ids=["host", "device"])
def test_every_factorization_gives_the_covariance(device, module, method):
    given = module.asarray(COVARIANCE if method == "svd" else numpy.tril(COVARIANCE))
    drawn = default_rng(8).multivariate_normal([0, 0, 0], given, 40_000, "raise", method=method).get()
    whitened = numpy.linalg.solve(numpy.linalg.cholesky(COVARIANCE), drawn.T)
    assert_allclose(numpy.cov(whitened), numpy.eye(3), atol=5 * math.sqrt(2 / 40_000))


@cpu_only
@pytest.mark.parametrize("module", [numpy, xp], ids=["host", "device"])
def test_a_singular_covariance_is_accepted_and_an_indefinite_one_warns(device, module):
    line = numpy.array([0, 0.1, -0.7, 3])
    drawn = default_rng(9).multivariate_normal(line * 0, module.asarray(numpy.outer(line, line)), 99, "raise").get()
    assert_allclose(drawn, drawn[:, 3:] / 3 * line, atol=1e-6)
    assert 2 < drawn[:, 3].std() < 4
    with pytest.warns(RuntimeWarning, match="positive-semidefinite"):
        RandomState(9).multivariate_normal([0, 0], module.asarray([[1.0, 2], [2, 1]]))


@one_gpu
@pytest.mark.parametrize(
    ("name", "first", "others"),
    [
        pytest.param("dirichlet", [0.2, 1, 7], (), marks=pytest.mark.exhaustive),
        ("multinomial", [40, 900], ([0.1, 0.3, 0.6],)),
        pytest.param("multivariate_hypergeometric", [5, 300, 41], (200,), marks=pytest.mark.exhaustive),
        ("multivariate_normal", [1, 2, 3], (COVARIANCE,)),
    ],
)
def test_a_gpu_gives_the_cpus_vectors(device, name, first, others):
    ours, expected = (
        getattr(default_rng(10), name)(xp.asarray(first, device=place), *others, (50, 2)) for place in (device, "cpu")
    )
    assert ours.device == device
    assert_allclose(ours.get(), expected.get(), rtol=1e-12, atol=1e-14)
