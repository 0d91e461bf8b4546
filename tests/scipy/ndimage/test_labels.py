"""Objects get SciPy's numbers, boxes and statistics."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only
from support.comparison import assert_same
from support.images import Draws, agree, on_device
from support.peers import need

import rocarray
from rocarray.scipy import ndimage

pytestmark = cpu_and_one_gpu

ONE_REGION = [pytest.param(index, marks=pytest.mark.exhaustive) for index in (None, 2)]


def test_labels_and_boxes(device):
    draws = Draws("label")
    for _ in range(40):
        image = draws.array(draws.shape(), draws.choice("??f"))
        links = draws.rng.random((3,) * image.ndim) < draws.choice([0.1, 0.4, 1])
        structure = draws.choice([None, links | numpy.flip(links)])
        agree("ndimage.label", image, structure)
        agree("ndimage.find_objects", need("scipy.ndimage").label(image, structure)[0], draws.choice([0, 0, 3, 99]))


@pytest.mark.parametrize("density", [0.59, 1])
def test_objects_that_wind_through_the_work_of_many_threads(device, density):
    agree("ndimage.label", Draws("winding").rng.random((60, 1100)) < density)


@pytest.mark.parametrize("shape", [(), (0,), (2, 0)], ids=str)
def test_empty_and_0d_images(device, shape):
    agree("ndimage.label", numpy.ones(shape))


def test_labels_go_into_an_output_that_can_hold_them(device):
    dots, output = numpy.arange(600) % 2 == 0, rocarray.zeros(600, "H")
    assert ndimage.label(dots, output=output) == output.max() == 300
    agree("ndimage.label", dots, output=numpy.uint8, raises=RuntimeError)


@cpu_only
@pytest.mark.parametrize(
    ("error", "structure"),
    [(RuntimeError, [1, 1, 1]), (ValueError, numpy.ones((3, 2))), (AssertionError, numpy.tri(3))],
)
def test_bad_structures(device, error, structure):
    agree("ndimage.label", numpy.eye(4), structure, raises=error)


@pytest.mark.gpus_later
@pytest.mark.parametrize("index", [*ONE_REGION, [3, 1, 2], [7, 8], [3, 1, 9, 1, 0], [[1, 2], [4, -1]]], ids=str)
def test_statistics_of_regions(device, index):
    draws, scipy = Draws("regions"), need("scipy.ndimage")
    image, labels = draws.rng.random((11, 13)), draws.rng.integers(0, 5, (11, 13))
    for name in ("sum", "sum_labels", "mean", "variance", "standard_deviation", "minimum", "maximum"):
        agree(f"ndimage.{name}", image, labels, index, tolerance=16)
    moved = on_device(image), on_device(labels), index
    present = index is None or numpy.isin(index, labels)  # for an absent label, SciPy's median is another's element
    assert_same(ndimage.median(*moved), scipy.median(image, labels, index) * present)
    for name in ("minimum_position", "maximum_position"):
        assert getattr(ndimage, name)(*moved) == getattr(scipy, name)(image, labels, index)
    assert ndimage.extrema(*moved)[2:] == scipy.extrema(image, labels, index)[2:]
    if numpy.ndim(index) < 2:
        with numpy.errstate(invalid="ignore"):
            centres = numpy.array(scipy.center_of_mass(image, labels, index))
        assert_same(numpy.array(ndimage.center_of_mass(*moved)), centres, rtol=1e-13, order=False)
        counts = scipy.histogram(image, 0.2, 0.9, 4, labels, index)
        assert_same(ndimage.histogram(moved[0], 0.2, 0.9, 4, *moved[1:]), list(counts) if numpy.ndim(index) else counts)


def test_ties_go_to_the_first_minimum_and_the_last_maximum(device):
    image, labels = rocarray.array([2.0, -1, -1, 2, 0, 0]), [1, 1, 1, 1, 3, 3]
    assert ndimage.extrema(image, labels, [1, 3])[2:] == ([(1,), (4,)], [(3,), (5,)])


@pytest.mark.exhaustive
def test_statistics_of_the_whole_image(device):
    image = Draws("whole").rng.random((11, 13))
    for name in ("sum", "mean", "variance", "minimum", "median"):
        agree(f"ndimage.{name}", image, tolerance=16)
