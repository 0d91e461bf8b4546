"""The routines have SciPy's signatures, need no SciPy, and leave images on the device. The example counts right."""

import importlib
import inspect
import re

import numpy
import pytest
from support import cpu_only, one_gpu, run_script
from support.peers import need
from support.processes import REPOSITORY
from support.transfers import bytes_to_the_host

import rocarray
from rocarray.scipy import ndimage, signal
from rocarray.scipy.spatial.distance import cdist

WITHOUT_SCIPY = """
    import runpy, sys
    sys.modules["scipy"], sys.argv = None, sys.argv[1:]
    runpy.run_path(sys.argv[0], run_name="__main__")
"""


def parameters(function):
    return [(each.name, each.kind, each.default) for each in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize("module", ["ndimage", "signal", "spatial.distance"])
def test_the_signatures_are_scipys(module):
    ours, theirs = importlib.import_module(f"rocarray.scipy.{module}"), need(f"scipy.{module}")
    for name in ours.__all__:
        assert parameters(getattr(ours, name)) == parameters(getattr(theirs, name)), name


@one_gpu
def test_nothing_is_read_back(gpu):
    image, weights = rocarray.ones((9, 8), "f"), rocarray.ones((3, 3), "f")

    def pipeline():
        return (
            ndimage.correlate1d(image.astype("B"), weights[0]),
            ndimage.zoom(ndimage.median_filter(ndimage.convolve(image, weights), 3), 2),
            ndimage.binary_dilation(image, numpy.ones((3, 3)), iterations=2),
            cdist(signal.convolve2d(image, weights, "same"), image),
        )

    assert bytes_to_the_host(pipeline) == 0
    assert 0 < bytes_to_the_host(lambda: ndimage.label(image)) <= 8


@pytest.mark.exhaustive
@cpu_only
def test_the_example_finds_every_cell_without_scipy(device, tmp_path):
    need("matplotlib")
    picture = tmp_path / "cells.png"
    output = run_script(WITHOUT_SCIPY, REPOSITORY / "examples" / "count_cells.py", "--side", 256, "--picture", picture)
    assert re.search(r"^cells: +([1-9]\d*) found of \1,", output.stdout, re.MULTILINE)
    assert picture.read_bytes().startswith(b"\x89PNG")
