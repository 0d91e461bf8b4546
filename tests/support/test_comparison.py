"""The comparison that the whole suite leans on notices each kind of difference."""

import numpy
import pytest
from numpy import array, float32, inf, nan

from support import ALL_DTYPES, ALL_LAYOUTS, Sampler, assert_same, like_numpy

ONE = array([1], float32)
THREE_ULP_MORE = ONE + 3 * numpy.finfo(float32).eps


@pytest.mark.parametrize(
    ("actual", "expected", "settings"),
    [
        (ONE.astype("d"), ONE, {}),
        (ONE[None], ONE, {}),
        (numpy.ones((2, 3), order="F"), numpy.ones((2, 3)), {}),
        (array([2**53]), array([2**53 + 1]), {"ulp": 9, "rtol": 1}),
        (array([2], "u1").view(bool), array([True]), {}),
        (THREE_ULP_MORE, ONE, {"ulp": 2}),
        (THREE_ULP_MORE, ONE, {"ulp": {"float64": 9}}),
        (array(-0.0), array(0.0), {"atol": 1}),
        (array(complex(1, -0.0)), array(1 + 0j), {"ulp": 1}),
        (array([nan, 1]), array([1, nan]), {"rtol": 1}),
        (array(complex(nan, 1)), array(complex(nan, 2)), {}),
        (array(1e308), array(inf), {"rtol": 1}),
        (array(-inf), array(inf), {"rtol": 1}),
        ((ONE, ONE), (ONE, -ONE), {}),
        ((ONE,), (ONE, ONE), {}),
        ([ONE], (ONE,), {}),
        (1, True, {}),
        (1.0, numpy.float64(1), {}),
    ],
)
def test_a_difference_is_noticed(actual, expected, settings):
    assert_same(expected, expected, **settings)
    with pytest.raises(AssertionError):
        assert_same(actual, expected, **settings)


def test_a_tolerance_admits_what_it_says():
    assert_same(THREE_ULP_MORE, ONE, ulp=3)
    assert_same(THREE_ULP_MORE.astype("F"), ONE.astype("F"), ulp={"float32": 3})
    assert_same(array(-0.0), array(0.0), signed_zeros=False)


@pytest.mark.parametrize(
    ("body", "settings", "failure"),
    [
        (lambda xp: xp.__name__, {}, AssertionError),
        (lambda xp: None, {}, AssertionError),
        (lambda xp: int("x") if xp is numpy else 0, {}, pytest.fail.Exception),
        (lambda xp: int("x") if xp is numpy else int(None), {}, TypeError),
        (lambda xp: xp.no_such_name, {}, AttributeError),
        (lambda xp: 0, {"raises": True}, AssertionError),
        (lambda xp: int("x"), {"raises": False}, ValueError),
    ],
)
def test_like_numpy_fails_unless_both_sides_do_the_same_valid_thing(body, settings, failure):
    @like_numpy(**settings)
    def test(xp):
        return body(xp)

    with pytest.raises(failure):
        test(device=None)


@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_layouts_differ_in_memory_alone(dtype):
    samples = [Sampler(numpy, dtype, layout, seed=1)((3, 8), special=True) for layout in ALL_LAYOUTS]
    for sample in samples:
        assert_same(sample, samples[0], order=False)
    assert len({(sample.strides, sample.flags.owndata) for sample in samples}) == len(ALL_LAYOUTS)
