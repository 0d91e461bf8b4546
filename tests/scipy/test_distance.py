"""`cdist` gives SciPy's distances for each metric."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only
from support.images import Draws, agree

import rocarray
from rocarray.scipy.spatial.distance import cdist

pytestmark = cpu_and_one_gpu

CDIST = "spatial.distance.cdist"
LATER = ["braycurtis", "canberra", "chebyshev", "cityblock", "correlation", "cosine", "hamming", "sqeuclidean"]


@pytest.mark.parametrize("metric", ["euclidean", *(pytest.param(m, marks=pytest.mark.exhaustive) for m in LATER)])
def test_metrics_that_take_weights(device, metric):
    draws = Draws(metric)
    for rows, columns, size in [(1, 1, 3), (7, 37, 9), (13, 4, 70)]:
        first, second = (draws.array((count, size), "d").round(1) for count in (rows, columns))
        agree(CDIST, first, second.astype("f"), metric, tolerance=16)
        agree(CDIST, first, second, metric, w=numpy.arange(size) / 3, tolerance=16)


@cpu_only  # they are matrix products
@pytest.mark.parametrize("metric", ["dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"])
def test_metrics_of_bits(device, metric):
    draws = Draws(metric)
    first, second = draws.rng.random((2, 20, 4)) < 0.4
    agree(CDIST, first, second, metric, tolerance=4)
    agree(CDIST, first, second, metric, w=draws.rng.random(4), tolerance=4)


@cpu_only
@pytest.mark.parametrize(
    ("metric", "keywords"),
    [
        ("seuclidean", {}),
        ("seuclidean", {"V": numpy.array([1, 2, 3])}),
        ("mahalanobis", {}),
        ("mahalanobis", {"VI": numpy.tri(3) + numpy.eye(3)}),
        ("minkowski", {}),
        pytest.param("minkowski", {"p": 2.5}, marks=pytest.mark.exhaustive),
        pytest.param("jensenshannon", {}, marks=pytest.mark.exhaustive),
    ],
)
def test_metrics_with_parameters(device, metric, keywords):
    first, second = Draws(metric).rng.random((2, 9, 3))
    first[0], second[0, 1] = 0, 0
    agree(CDIST, first, second, metric, **keywords, tolerance=64)


def test_close_points_far_from_the_origin_keep_their_distance(device):
    points, out = rocarray.array([[1e9, 0], [1e9 + 3, 4]]), rocarray.empty((2, 2))
    assert cdist(points, points, out=out) is out
    assert out.tolist() == [[0, 5], [5, 0]]


@pytest.mark.parametrize("shapes", [[(0, 3), (2, 3)], [(2, 0), (3, 0)]], ids=str)
def test_no_points_or_no_coordinates(device, shapes):
    agree(CDIST, *map(numpy.ones, shapes))


POINTS = numpy.ones((4, 3))


@cpu_only
@pytest.mark.parametrize(
    ("error", "arguments", "keywords"),
    [
        (ValueError, (POINTS, POINTS[0]), {}),
        (ValueError, (POINTS, POINTS.T), {}),
        (ValueError, (POINTS, POINTS, "far"), {}),
        (ValueError, (POINTS, POINTS), {"w": [1, 2]}),
        (ValueError, (POINTS, POINTS), {"w": [1, -2, 1]}),
        (ValueError, (POINTS, POINTS), {"out": numpy.ones((4, 4), "f")}),
        (ValueError, (POINTS[:1], POINTS[:1], "mahalanobis"), {}),
        (TypeError, (POINTS, POINTS), {"p": 3}),
    ],
)
def test_bad_arguments(device, error, arguments, keywords):
    agree(CDIST, *arguments, **keywords, raises=error)
