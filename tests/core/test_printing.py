"""Arrays as text."""

import random

import numpy
import pytest
from support import ALL_DTYPES, cpu_only, like_numpy

import rocarray


@like_numpy(dtypes=ALL_DTYPES, raises=False)
def test_arrays_and_scalars_print_as_numpys(sample):
    a = sample((3, 4), special=True)
    return [(repr(shown), str(shown), format(shown)) for shown in (a, a.T, a[:0], a[0, 0, ...], a[0, 1])]


@cpu_only
def test_summaries_are_numpys_under_any_options(device):
    rng = random.Random(6)
    for turn in range(200):
        shape = [rng.choice([1, 2, 6, 7, 8, 9, 30]) for _ in range(rng.randint(1, 3))]
        host = (numpy.random.default_rng(turn).normal(size=shape) ** 5).astype(
            rng.choice(["f8", "f4", "i8", "i2", "?"])
        )
        options = {"threshold": rng.choice([0, 5, 1000]), "edgeitems": rng.randint(1, 4)}
        with numpy.printoptions(**options, linewidth=rng.randint(30, 100), precision=rng.randint(1, 8)):
            ours = rocarray.array(host)[::-1]
            assert (repr(ours), str(ours)) == (repr(host[::-1]), str(host[::-1]))


@like_numpy(raises=False)
def test_only_the_corners_of_a_huge_array_are_fetched(xp, sample):
    terabytes = xp.broadcast_to(sample(20_000), (10_000, 10_000, 20_000))
    return repr(terabytes), str(terabytes)


@pytest.mark.skipif("override_repr" not in numpy.get_printoptions(), reason="this NumPy has no such option")
def test_a_users_own_repr_sees_the_whole_array():
    with rocarray.printoptions(override_repr=lambda array: str(array.sum())):
        assert repr(rocarray.asarray(numpy.arange(2000))) == "1999000"
