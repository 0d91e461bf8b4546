"""Whether samples come from one distribution. Each check rejects the truth about once in a million seeds."""

import math

import numpy

_LOG_ODDS = math.log(2e6)


def assert_same_distribution(ours, theirs, label=""):
    """Kolmogorov and Smirnov's two-sample test, and one of the counts in bins that narrow toward both tails."""
    ours, theirs = (numpy.sort(numpy.ravel(sample)) for sample in (ours, theirs))
    assert not numpy.isnan(ours).any(), label
    points = numpy.concatenate([ours, theirs])
    gap = abs(ours.searchsorted(points, "right") / ours.size - theirs.searchsorted(points, "right") / theirs.size).max()
    assert gap < math.sqrt(_LOG_ODDS / 2 * (1 / ours.size + 1 / theirs.size)), f"{label}: the distributions differ"

    tail = numpy.array([0.002, 0.01, 0.03, 0.1, 0.2, 0.35])
    levels = numpy.concatenate([tail, [0.5], 1 - tail[::-1]])
    edges = numpy.unique(numpy.sort(points)[(levels * points.size).astype(int)])
    a, b = (numpy.diff([0, *sample.searchsorted(edges, "right"), sample.size]) for sample in (ours, theirs))
    a, b = a[a + b > 0], b[a + b > 0]
    ratio = math.sqrt(theirs.size / ours.size)
    assert ((a * ratio - b / ratio) ** 2 / (a + b)).sum() < _chi_square_limit(a.size - 1), f"{label}: the bins differ"


def assert_frequencies(counts, probabilities):
    """Pearson's test of counts against exact probabilities. What is impossible must not occur at all."""
    counts, probabilities = numpy.ravel(counts), numpy.ravel(probabilities)
    possible = probabilities > 0
    assert not counts[~possible].any()
    expected = probabilities[possible] / probabilities.sum() * counts.sum()
    assert ((counts[possible] - expected) ** 2 / expected).sum() < _chi_square_limit(expected.size - 1)


def _chi_square_limit(freedom):
    """Laurent and Massart's bound on the upper tail."""
    return freedom + 2 * math.sqrt(freedom * _LOG_ODDS) + 2 * _LOG_ODDS
