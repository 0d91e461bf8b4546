"""The filters of ndimage give SciPy's values, for random arguments and at the limits of each kernel."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only
from support.comparison import assert_same
from support.images import MODES, Draws, agree, typed

import rocarray
from rocarray.scipy import ndimage
from rocarray.scipy.ndimage import _networks

pytestmark = cpu_and_one_gpu

ROUNDS = 25


def rounding(dtype):
    """Sums from float32 to float32 are rounded in that type. All others are SciPy's to the last bit."""
    return 16 if dtype in "fF" else None


@typed("fB", later="?D")
def test_correlation_and_convolution_along_an_axis(device, dtype):
    draws = Draws("along", dtype)
    for _ in range(ROUNDS):
        image, size = draws.array(draws.shape(draws.integer(1, 4)), dtype), draws.integer(1, 23)
        weights = draws.array(size, draws.choice("dD") if dtype == "D" else "d") / size
        weights = weights + draws.choice([0, 1, -1]) * weights[::-1]
        settings = {"origin": draws.origins([size])[0], "axis": draws.integer(-image.ndim, image.ndim - 1)}
        name = draws.choice(["ndimage.correlate1d", "ndimage.convolve1d"])
        given = draws.choice([weights, weights.tolist()])
        agree(name, image, given, **settings, **draws.edge(), tolerance=rounding(dtype))


@typed("fB", later="d")
def test_gaussians_and_derivatives(device, dtype):
    draws = Draws("gaussian", dtype)
    for _ in range(ROUNDS):
        image = draws.array(draws.shape(), dtype)
        axes, count = draws.axes(image.ndim)
        sigma, modes = [draws.choice([0, 0.6, 1, 2.5]) for _ in range(count)], list(draws.rng.choice(MODES, count))
        order = [draws.integer(0, 1 if dtype == "B" else 3) for _ in range(count)]
        agree("ndimage.gaussian_filter", image, sigma, order, mode=modes, cval=1.5, axes=axes, tolerance=32)
        agree("ndimage.gaussian_filter1d", image, 1.5, 0, radius=draws.integer(0, 9), **draws.edge(), tolerance=16)
        agree(draws.choice(["ndimage.sobel", "ndimage.prewitt"]), image, 0, **draws.edge(), tolerance=64)
        agree("ndimage.laplace", image, axes=axes, **draws.edge(), tolerance=32)
        if dtype != "B":
            name = draws.choice(["ndimage.gaussian_laplace", "ndimage.gaussian_gradient_magnitude"])
            agree(name, image, 1.2, axes=axes, truncate=3, **draws.edge(), tolerance=64)


@typed("B", later="f")
def test_box_filters(device, dtype):
    draws = Draws("box", dtype)
    for _ in range(ROUNDS):
        image = draws.array(draws.shape(), dtype)
        axes, count = draws.axes(image.ndim)
        sizes = draws.sizes(count, draws.choice([4, 40]))
        name = "ndimage." + draws.choice(["uniform", "minimum", "maximum"])
        edge = draws.edge() | {"cval": 3.0}
        agree(f"{name}_filter", image, sizes, origin=draws.origins(sizes), axes=axes, **edge, tolerance=16)
        agree(f"{name}_filter1d", image, sizes[0], 0, origin=draws.origins(sizes)[0], **edge, tolerance=16)


@pytest.mark.parametrize(
    ("shape", "axis", "width"),
    [
        ((2, 2500), 1, 19),
        ((300, 2), 1, 5),
        ((150, 37), 0, 57),
        ((150, 37), 0, 58),
        ((40, 300), 0, 3),
        ((700, 3), 0, 301),
        ((2, 40, 2), 1, 1793),
        ((3, 50), 1, 4200),
        ((17000,), 0, 4),
    ],
    ids=str,
)
@pytest.mark.devices()  # only these kernels have threads that work together, and the stand-ins differ in their order
def test_lines_of_several_tiles_and_windows_wider_than_one(device, shape, axis, width):
    draws = Draws(shape, width)
    image = draws.array(shape, "B")
    agree("ndimage.correlate1d", image, draws.rng.random(width) / width, axis, mode="mirror")
    agree("ndimage.uniform_filter1d", image, width, axis, mode="wrap")


@typed("f", later="BF")
def test_correlation_and_convolution(device, dtype):
    draws = Draws("correlate", dtype)
    for _ in range(ROUNDS):
        image = draws.array(draws.shape(), dtype)
        axes, count = draws.axes(image.ndim)
        sizes = draws.sizes(count)
        weights = draws.array(sizes, draws.choice("dD") if dtype == "F" else "d") * draws.footprint(sizes)
        name, origin = draws.choice(["ndimage.correlate", "ndimage.convolve"]), draws.origins(sizes)
        if axes is not None and count < image.ndim:
            axes = sorted(axis % image.ndim for axis in axes)
        agree(name, image, weights, origin=origin, axes=axes, **draws.edge(), tolerance=rounding(dtype))


def test_what_lies_under_a_zero_weight_is_ignored(device):
    image = numpy.ones((5, 6), "f")
    image[2, 3] = numpy.nan
    agree("ndimage.correlate", image, numpy.eye(3))


@typed("f", later="Bl")
def test_ranks(device, dtype):
    draws = Draws("rank", dtype)
    for _ in range(ROUNDS):
        image = draws.array(draws.shape(draws.integer(2, 3), least=3), dtype)
        sizes = draws.choice([(3, 3), (1, 9), (9, 1), (12, 11)])
        settings = {"origin": draws.origins(sizes), "axes": (-2, -1), "mode": draws.choice(MODES), "cval": 3}
        agree("ndimage.median_filter", image, sizes, **settings)
        footprint = numpy.zeros(sizes, bool)
        footprint.flat[draws.rng.permutation(9)[:6]] = True
        agree("ndimage.rank_filter", image, draws.choice([0, 1, -2, -1]), footprint=footprint, **settings)
        agree("ndimage.percentile_filter", image, draws.integer(-99, 99) | 1, (12, 11), axes=(0, 1))


def test_ranks_in_long_windows_along_rows(device):
    draws = Draws("long")
    for shape in [(3000,), (5, 400), (3, 2, 70)]:
        image = draws.array(shape, "f").round(1)
        agree("ndimage.rank_filter", image, draws.integer(1, 128), [1] * (len(shape) - 1) + [130], mode="wrap")


@pytest.mark.exhaustive
@pytest.mark.parametrize(("mode", "numpys"), [("reflect", "symmetric"), ("mirror", "reflect"), ("wrap", "wrap")])
def test_windows_many_times_as_large_as_the_image(device, mode, numpys):
    # SciPy's n-d filters read outside the array when they reflect it four times.
    image = Draws("large").array((2, 3), "B")
    windows = numpy.lib.stride_tricks.sliding_window_view(numpy.pad(image, 13, numpys), (27, 27))
    assert_same(ndimage.median_filter(rocarray.array(image), 27, mode=mode), numpy.median(windows, (2, 3)).astype("B"))


@pytest.mark.parametrize("wires", _networks._SIZES)
def test_each_network_finds_the_median(wires):
    # A network that is right for zeros and ones is right for all, and these are the ones that are nearest to wrong.
    rng = numpy.random.default_rng(wires)
    ones = wires // 2 + rng.integers(0, 2, 20000)
    values = list(rng.permuted(numpy.arange(wires)[:, None] < ones, axis=0))
    for low, high in _networks.comparators(wires):
        values[low], values[high] = values[low] & values[high], values[low] | values[high]
    assert (values[wires // 2] == (ones > wires // 2)).all()


def test_a_rank_filter_takes_nan_as_the_greatest(device):
    row = rocarray.array([[1, -numpy.nan, 3, -numpy.inf, numpy.nan, 0, 5, 2, 4]], "f")
    assert ndimage.median_filter(row, (1, 9))[0, 4] == 3


@pytest.mark.exhaustive
def test_five_axes(device):
    image = Draws("five").array((3, 4, 2, 5, 3), "f")
    agree("ndimage.correlate", image, numpy.ones((2, 3, 2, 1, 2)), mode="mirror", tolerance=16)
    agree("ndimage.median_filter", image, (2, 1, 2, 1, 2), mode="constant", cval=0.25)


@pytest.mark.parametrize("name", ["gaussian_filter", "median_filter", "minimum_filter", "shift"])
def test_the_output_may_be_the_input_a_view_or_on_the_host(device, name):
    routine, image = getattr(ndimage, name), rocarray.array(Draws("output").array((9, 12), "f"), order="C")
    expected = routine(image, 3).get()
    wide = rocarray.zeros((9, 24), "f")
    for output in (wide[:, ::2], rocarray.empty((9, 12), "f"), numpy.empty((9, 12), "f"), image):
        assert routine(image, 3, output=output) is output
        assert_same(output, expected, order=False)
    assert not wide[:, 1::2].any()
    with pytest.raises(ValueError, match="read-only"):
        routine(image, 3, output=rocarray.broadcast_to(image[0], (9, 12)))


@pytest.mark.parametrize(("name", "shape"), [("correlate", (3, 3)), ("correlate1d", (20000,))])
@cpu_only
def test_the_output_may_be_the_weights(device, name, shape):
    image, weights = (rocarray.array(Draws(name, key).array(shape, "f"), order="C") for key in range(2))
    expected = getattr(ndimage, name)(image, weights).get()
    assert_same(getattr(ndimage, name)(image, weights, output=weights), expected)


@pytest.mark.exhaustive
def test_the_output_may_have_another_type(device):
    image = Draws("types").array((6, 7), "B")
    agree("ndimage.sobel", image, output=numpy.int16)
    agree("ndimage.gaussian_filter", image, 1, output="f", tolerance=rounding("f"))


@pytest.mark.parametrize("shape", [(0,), (3, 0), ()], ids=str)
def test_empty_and_0d_images(device, shape):
    image = numpy.ones(shape, "f")
    agree("ndimage.gaussian_filter", image, 1)
    agree("ndimage.correlate", image, numpy.full((2,) * len(shape), 3.0))
    agree("ndimage.maximum_filter", image, 3)


IMAGE = numpy.ones((4, 5))


@cpu_only
@pytest.mark.parametrize(
    ("error", "name", "arguments", "keywords"),
    [
        (RuntimeError, "gaussian_filter", (IMAGE, 1), {"mode": "edge"}),
        (RuntimeError, "gaussian_filter", (IMAGE, [1, 2, 3]), {}),
        (RuntimeError, "gaussian_filter", (IMAGE.astype("e"), 1), {}),
        (RuntimeError, "gaussian_filter", (IMAGE, 1), {"output": numpy.ones(3)}),
        (RuntimeError, "gaussian_filter", (IMAGE + 1j, 1), {"output": IMAGE}),
        (ValueError, "gaussian_filter", (IMAGE, 1, -1), {}),
        (ValueError, "gaussian_filter", (IMAGE, 1), {"radius": 1.5}),
        (ValueError, "gaussian_filter", (IMAGE, 1), {"axes": (0, -2)}),
        (ValueError, "uniform_filter", (IMAGE, 3), {"axes": (2,)}),
        (ValueError, "uniform_filter", (IMAGE, 3), {"origin": 2}),
        (RuntimeError, "uniform_filter1d", (IMAGE, 0), {}),
        (numpy.exceptions.AxisError, "sobel", (IMAGE, 2), {}),
        (RuntimeError, "correlate1d", (IMAGE, []), {}),
        (ValueError, "correlate1d", (IMAGE, [1j]), {"cval": 1j}),
        (RuntimeError, "correlate", (IMAGE, [1, 2]), {}),
        (RuntimeError, "correlate", (IMAGE, IMAGE), {"mode": ["wrap", "mirror"]}),
        (ValueError, "convolve", (IMAGE, IMAGE), {"origin": 3}),
        (TypeError, "median_filter", (IMAGE + 1j, 3), {}),
        (RuntimeError, "median_filter", (IMAGE,), {}),
        (RuntimeError, "rank_filter", (IMAGE, 9, 3), {}),
        (TypeError, "rank_filter", (IMAGE, 1.5, 3), {}),
        (RuntimeError, "percentile_filter", (IMAGE, 101, 3), {}),
        (ValueError, "minimum_filter", (IMAGE,), {"footprint": 0 * IMAGE}),
    ],
)
def test_bad_arguments(device, error, name, arguments, keywords):
    agree(f"ndimage.{name}", *arguments, **keywords, raises=error)
