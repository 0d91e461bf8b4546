"""Evenly spaced numbers: arange and linspace have NumPy's bits."""

import math
import random

import numpy
import pytest
from support import ALL_DTYPES, FLOATS, assert_same, cpu_only, like_numpy

import rocarray


@like_numpy(dtypes=ALL_DTYPES)
def test_arange_of_every_type(xp, dtype):
    return xp.arange(2, dtype=dtype), xp.arange(100, 0, -3, dtype=dtype), xp.arange(0.7, 90, 1.3, dtype=dtype)


@like_numpy(
    limits=[
        (5,),
        (0,),
        (-3,),
        (2.5,),
        (7, 2, -2),
        (0.7, 9.0, 0.3),
        (-0.0, 2),
        (0, 1, math.inf),
        (0, 1, -math.inf),
        (0, 1e-320, 1e300),
        (2**40, 2**40 + 3),
        (-(2**62), 2**62, 2**61),
        (numpy.uint8(4),),
        (numpy.float32(0.1), numpy.float32(1), numpy.float32(0.1)),
        (0, 8 + 20j, 2 + 1j),
        (0, 1, 0),
        (0, math.nan),
        (0, math.inf),
        (1e18, -1e300, -1),
        (),
    ]
)
def test_arange_at_the_edges(xp, limits):
    return xp.arange(*limits)


@like_numpy(raises=False)
def test_arange_wraps_and_takes_keywords_and_scalars(xp):
    three = xp.array([3])[0]
    return xp.arange(250, 260, dtype="u1"), xp.arange(stop=5, step=2), xp.arange(three), xp.arange(1, three, 0.5)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_random_ranges_have_numpys_bits(device, dtype):
    rng = random.Random(7)
    for _ in range(60):
        start, stop = (rng.uniform(-9, 9) * 10 ** rng.randint(-3, 1) for _ in range(2))
        count, endpoint = rng.choice([0, 1, 2, 3, 70, 333]), rng.random() < 0.7
        step = (stop - start) / (count + 0.5)
        assert_same(rocarray.arange(start, stop, step, dtype), numpy.arange(start, stop, step, dtype))
        ends = dtype.type(start), stop
        assert_same(rocarray.linspace(*ends, count, endpoint), numpy.linspace(*ends, count, endpoint))


@like_numpy(raises=False)
def test_linspace_options(xp):
    special = xp.linspace(0, 5e-324, 5), xp.linspace(2, 2, 3), xp.linspace(1j, 2, 5), xp.linspace(-3, 3, 5, dtype=int)
    return special, xp.linspace(0, 1, 5, retstep=True), xp.linspace(0, 1, 1, retstep=True), xp.linspace(0, 1)


@like_numpy(raises=False, axis=[0, -1])
def test_linspace_between_arrays(xp, sample, axis):
    a = sample(3)
    return xp.linspace(a, [[1], [2]], 7, axis=axis, retstep=True), xp.linspace(a[0], a[1], 7), xp.linspace(a, a[0], 7)


@cpu_only
@like_numpy(raises=True, call=[("linspace", 0, 1, -1), ("linspace", 0, 1, 2.0), ("geomspace", 0, 1, 3)])
def test_bad_ranges_are_refused(xp, call):
    return getattr(xp, call[0])(*call[1:])


@like_numpy(raises=False, ulp=4)
def test_logspace(xp):
    bases = xp.logspace(0, 2, 4, base=[2.0, 3.0], axis=-1), xp.logspace([0, 1], 2, 4, base=[2.0, 3.0])
    return xp.logspace(-1, 3, 9), xp.logspace(0, 3, 3, False, 2, "float32"), bases


@like_numpy(raises=False, rtol=1e-14, signed_zeros=False)
def test_geomspace(xp):
    a, turned = xp.geomspace(3, 7000, 9), xp.geomspace(1j, 1000j, 4)
    return a, a[0] == 3, a[-1] == 7000, xp.geomspace(-1, -9, 5, False), turned, xp.geomspace([1, 2], 8, 4, axis=1)
