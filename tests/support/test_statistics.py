"""The statistical checks accept the truth, and notice small faults."""

import numpy
import pytest

from support.statistics import assert_frequencies, assert_same_distribution


def test_a_small_shift_and_a_missing_tail_are_noticed():
    a, b = numpy.random.default_rng(0).standard_normal((2, 100_000))
    assert_same_distribution(a, b)
    for faulty in (a + 0.04, a * 1.04, a[a < 2.9]):
        with pytest.raises(AssertionError, match="differ"):
            assert_same_distribution(faulty, b)


def test_a_bias_and_an_impossible_outcome_are_noticed():
    assert_frequencies([5030, 4970, 0], [0.5, 0.5, 0])
    for faulty in ([5400, 4600, 0], [5000, 4999, 1]):
        with pytest.raises(AssertionError):
            assert_frequencies(faulty, [0.5, 0.5, 0])
