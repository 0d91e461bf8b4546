"""Binary and grey morphology give SciPy's values."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only
from support.images import Draws, agree, typed

import rocarray
from rocarray.scipy import ndimage

pytestmark = cpu_and_one_gpu

ROUNDS = 25
GREY = ["grey_erosion", "grey_dilation", "grey_opening", "grey_closing", "white_tophat", "black_tophat"]


def test_binary_steps(device):
    draws = Draws("binary")
    for _ in range(ROUNDS):
        image = draws.array(draws.shape(least=4), draws.choice("??f"))
        sizes = draws.sizes(image.ndim, 3)
        structure, origin = draws.footprint(sizes), draws.origins(sizes)
        settings = {"mask": draws.choice([None, draws.array(image.shape, "?")]), "border_value": draws.integer(0, 1)}
        name = "ndimage.binary_" + draws.choice(["erosion", "dilation", "opening", "closing"])
        agree(name, image, structure, draws.integer(1, 10), origin=origin, brute_force=True, **settings)
        agree(name, image, axes=draws.axes(image.ndim)[0], **settings)
        agree("ndimage.binary_hit_or_miss", image, structure, origin1=origin)


def test_steps_until_nothing_changes(device):
    draws = Draws("endless")
    for _ in range(ROUNDS):
        shape = draws.shape(least=4)
        image, mask, sizes = draws.array(shape, "?"), draws.array(shape, "?"), draws.choice([(3,), (2,)]) * len(shape)
        structure = draws.footprint(sizes)
        structure = draws.choice([structure, structure | numpy.flip(structure)])
        structure[(1,) * len(shape)] = True
        settings = {"mask": draws.choice([None, mask, mask]), "border_value": draws.integer(0, 1)}
        agree("ndimage.binary_propagation", draws.rng.random(shape) < 0.02, structure, **settings)
        agree("ndimage.binary_erosion", image, structure, 0, **settings)
        agree("ndimage.binary_fill_holes", image, axes=draws.axes(len(shape))[0])


def test_steps_that_go_round_for_ever_raise(device):
    with pytest.raises(RuntimeError, match="never stops changing"):
        ndimage.binary_dilation(rocarray.array([True, False]), [1, 0, 1], iterations=0)


def test_a_structure_with_no_true_element(device):
    for name in ("ndimage.binary_erosion", "ndimage.binary_dilation"):
        agree(name, numpy.eye(3), numpy.zeros((3, 3)))


def test_structures(device):
    for rank in range(4):
        for connectivity in range(4):
            agree("ndimage.generate_binary_structure", rank, connectivity)
    agree("ndimage.iterate_structure", numpy.array([[0, 1], [1, 1], [0, 1]]), 3, [-1, 0])


@typed("B", later="f")
def test_grey_morphology(device, dtype):
    draws = Draws("grey", dtype)
    for _ in range(ROUNDS):
        image = draws.array(draws.shape(least=4), dtype)
        sizes = draws.sizes(image.ndim)
        footprint, heights = {"footprint": draws.footprint(sizes)}, {"structure": draws.rng.uniform(0, 9, sizes)}
        window = draws.choice([{"size": sizes}, footprint, heights, footprint | heights])
        name = draws.choice([*GREY, "morphological_gradient", "morphological_laplace"])
        agree(f"ndimage.{name}", image, **window, origin=draws.origins(sizes), **draws.edge() | {"cval": 9})


@pytest.mark.exhaustive
def test_bools_wrap_as_bytes_between_steps(device):
    image = Draws("bytes").array((9, 8), "?")
    agree("ndimage.white_tophat", image, structure=numpy.ones((3, 3)))
    agree("ndimage.black_tophat", image, structure=numpy.ones((3, 3)))


IMAGE = numpy.ones((4, 5))


@cpu_only
@pytest.mark.parametrize(
    ("error", "name", "arguments", "keywords"),
    [
        (TypeError, "binary_erosion", (IMAGE,), {"iterations": 1.5}),
        (TypeError, "binary_erosion", (IMAGE * 1j,), {}),
        (RuntimeError, "binary_erosion", (IMAGE, [1, 1]), {}),
        (RuntimeError, "binary_dilation", (IMAGE,), {"mask": IMAGE.T}),
        (ValueError, "grey_erosion", (IMAGE,), {}),
    ],
)
def test_bad_arguments(device, error, name, arguments, keywords):
    agree(f"ndimage.{name}", *arguments, **keywords, raises=error)
