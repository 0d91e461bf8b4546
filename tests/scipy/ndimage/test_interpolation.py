"""The geometric transformations of ndimage give SciPy's values."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only
from support.comparison import assert_same
from support.images import MODES, Draws, agree, typed
from support.peers import need

import rocarray
from rocarray.scipy import ndimage
from rocarray.scipy.ndimage import _splines

pytestmark = cpu_and_one_gpu

ROUNDS = 16
# SciPy 1.17 starts the recursion for "reflect" wrongly, by an error that falls below rounding in lines this long.
LONG_ENOUGH = 24


def orders(*first):
    marks = {order: () if order in first else pytest.mark.exhaustive for order in range(6)}
    return pytest.mark.parametrize("order", [pytest.param(order, marks=marks[order]) for order in marks])


def image_for(draws, ndim, dtype, order, edge):
    reflected = order > 1 and edge["mode"] in ("reflect", "grid-mirror")
    return draws.array(draws.shape(ndim, LONG_ENOUGH if reflected else 1), dtype)


@orders(3, 5)
def test_the_prefilter(device, order):
    draws = Draws("prefilter", order)
    for mode in MODES:
        shape = draws.shape(2, LONG_ENOUGH if mode in ("reflect", "grid-mirror", "nearest") else 1)
        agree("ndimage.spline_filter1d", draws.array(shape, "d"), order, 0, mode=mode, tolerance=16)
        if order > 1:
            agree("ndimage.spline_filter", draws.array(shape, "D"), order, "D", mode, tolerance=32)


@pytest.mark.parametrize("mode", ["reflect", "mirror", "grid-wrap"])
def test_the_spline_passes_through_the_elements_of_short_lines(device, mode):
    for length in range(1, 6):
        line = Draws(length).array(length, "d")
        assert_same(ndimage.shift(rocarray.array(line), 0, mode=mode), line, atol=1e-14)


@orders(3)
def test_map_coordinates(device, order):
    draws = Draws("map", order)
    for _ in range(ROUNDS):
        edge = draws.edge()
        image = image_for(draws, 2, "d", order, edge)
        points = draws.rng.uniform(-3, 4, (2, 5, 40)) * numpy.reshape(image.shape, (2, 1, 1))
        points[:, 0] = draws.rng.integers(-8, 12, (2, 40)) / 2
        points[:, 1] = draws.rng.random((2, 40)) * (numpy.reshape(image.shape, (2, 1)) - 1)
        prefilter = bool(draws.integer(0, 3))
        agree("ndimage.map_coordinates", image, points, order=order, prefilter=prefilter, **edge, tolerance=256)


@pytest.mark.parametrize(("dtype", "order"), [("f", 3), pytest.param("d", 2, marks=pytest.mark.exhaustive)])
def test_zoom_and_shift(device, dtype, order):
    draws = Draws("zoom", order, dtype)
    for _ in range(ROUNDS):
        edge = draws.edge()
        ndim = draws.integer(1, 3) if edge["mode"] != "constant" or not edge["cval"] else 2
        image = image_for(draws, ndim, dtype, order, edge)
        factors, grid_mode = draws.rng.uniform(0.4, 2, ndim).tolist(), bool(draws.integer(0, 1))
        agree("ndimage.zoom", image, factors, order=order, grid_mode=grid_mode, **edge, tolerance=64)
        agree("ndimage.shift", image, draws.rng.uniform(-9, 9, ndim).tolist(), order=order, **edge, tolerance=64)


@pytest.mark.parametrize(("dtype", "order"), [("B", 1), pytest.param("h", 0, marks=pytest.mark.exhaustive)])
def test_integers_round_as_in_scipy_even_at_halves(device, dtype, order):
    draws = Draws("halves", order, dtype)
    for _ in range(ROUNDS):
        image, edge = draws.array(draws.shape(2), dtype), draws.edge()
        agree("ndimage.zoom", image, draws.choice([1.5, 2, 3]), order=order, grid_mode=draws.integer(0, 1), **edge)
        agree("ndimage.shift", image, (0.5, draws.choice([-1.5, 0.1, 1 / 3])), order=order, **edge)


@pytest.mark.exhaustive
def test_offsets_of_64_bits(device, monkeypatch):
    monkeypatch.setattr(_splines, "_MOST_NARROW", 0)
    image = Draws("wide").array((5, 30, 4), "d")
    agree("ndimage.zoom", image, 1.4, order=1, mode="grid-constant", cval=2, tolerance=4)
    agree("ndimage.rotate", image, 25, (0, 2), tolerance=256)


@pytest.mark.exhaustive
def test_overshoots_saturate(device):
    stripes = numpy.tile(numpy.array([0, 0, 255, 255], "B"), (5, 6))
    agree("ndimage.zoom", stripes, (1, 2.7), mode="mirror")


@typed("f")
def test_rotate(device, dtype):
    draws = Draws("rotate", dtype)
    for _ in range(ROUNDS):
        edge = draws.edge()
        image = image_for(draws, draws.integer(2, 3), dtype, 3, edge)
        angle, axes = draws.choice([90, -180, 630, *draws.rng.uniform(-400, 400, 5)]), draws.rng.permutation(image.ndim)
        agree("ndimage.rotate", image, angle, axes[:2].tolist(), draws.integer(0, 1), **edge, tolerance=1024)


@pytest.mark.parametrize(
    ("ndim", "order"), [(3, 1), *(pytest.param(*case, marks=pytest.mark.exhaustive) for case in [(3, 3), (4, 1)])]
)
def test_affine_transform(device, ndim, order):
    draws = Draws("affine", ndim, order)
    for mode in ("constant", "mirror", "nearest"):
        image, settings = draws.array(draws.shape(ndim), "d"), {"order": order, "mode": mode, "tolerance": 1024}
        whole = numpy.eye(ndim + 1)
        whole[:ndim] += draws.rng.normal(size=(ndim, ndim + 1)) / 4
        for matrix in (whole, whole[:ndim], whole[:ndim, :ndim], whole.diagonal()[:ndim]):
            agree("ndimage.affine_transform", image, matrix, 0.3, draws.shape(ndim), **settings)


@pytest.mark.parametrize("mode", MODES)
def test_wild_coordinates_read_nothing_outside_the_image(device, mode):
    points = rocarray.array([[numpy.nan, numpy.inf, -numpy.inf, 1e300, -1e300, 2.0**63, -(2.0**40)]] * 2)
    values = ndimage.map_coordinates(rocarray.full((3, 4), 5.0), points, mode=mode, cval=5)
    assert_same(values, numpy.full(7, 5.0), atol=1e-13)


def test_an_empty_image_is_the_constant_everywhere(device):
    values = ndimage.map_coordinates(rocarray.ones((0, 3)), [[0, 1], [0, 1]], mode="wrap", cval=2)
    assert values.tolist() == [2, 2]
    agree("ndimage.zoom", numpy.ones((3, 0)), 2)


@cpu_only
def test_grid_mode_warns_of_the_modes_that_do_not_suit_it(device):
    for module in (need("scipy.ndimage"), ndimage):
        with pytest.warns(UserWarning, match="grid-constant"):
            module.zoom(numpy.ones(4, "f"), 2, grid_mode=True)


IMAGE = numpy.ones((4, 5))


@cpu_only
@pytest.mark.parametrize(
    ("error", "name", "arguments", "keywords"),
    [
        (RuntimeError, "zoom", (IMAGE, 2), {"order": 6}),
        (RuntimeError, "zoom", (numpy.array(1.0), 2), {}),
        (ValueError, "zoom", (IMAGE, -1), {}),
        (RuntimeError, "shift", (IMAGE, [1, 2, 3]), {}),
        (RuntimeError, "spline_filter", (IMAGE, 1), {}),
        (RuntimeError, "map_coordinates", (IMAGE, IMAGE), {}),
        (TypeError, "map_coordinates", (IMAGE, IMAGE[:2] * 1j), {}),
        (ValueError, "affine_transform", (IMAGE, numpy.ones((3, 3))), {}),
        (RuntimeError, "affine_transform", (IMAGE, numpy.ones((4, 2))), {}),
        (ValueError, "rotate", (IMAGE, 10, (0, 2)), {}),
        (ValueError, "rotate", (IMAGE[0], 10), {}),
    ],
)
def test_bad_arguments(device, error, name, arguments, keywords):
    agree(f"ndimage.{name}", *arguments, **keywords, raises=error)
