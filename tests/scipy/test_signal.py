"""Convolutions and correlations are SciPy's, by either method."""

import numpy
import pytest
from support import cpu_and_one_gpu, cpu_only
from support.images import Draws, agree, typed

import rocarray
from rocarray.scipy import signal

pytestmark = cpu_and_one_gpu


def pair(draws, ndim, dtype, mode):
    shapes = [draws.shape(ndim), draws.sizes(ndim, 6)]
    if mode == "valid":
        shapes = [numpy.maximum(*shapes), numpy.minimum(*shapes)]
    return [draws.array(tuple(shapes[which]), dtype) for which in draws.rng.permutation(2)]


@typed("f", later="lD")
def test_direct_sums(device, dtype):
    draws = Draws("direct", dtype)
    for _ in range(30):
        mode, name = draws.choice(["full", "same", "valid"]), "signal." + draws.choice(["convolve", "correlate"])
        agree(name, *pair(draws, draws.integer(1, 3), dtype, mode), mode, "direct", tolerance=32)
        first, second = pair(draws, 2, dtype, mode)
        boundary = draws.choice(["fill", "wrap", "symm"])
        agree(f"{name}2d", first, second, mode, boundary, draws.integer(0, 3), tolerance=32)


@typed("d", later="F")
def test_transforms(device, dtype):
    draws = Draws("transforms", dtype)
    for _ in range(12):
        mode = draws.choice(["full", "same", "valid"])
        first, second = pair(draws, draws.integer(1, 3), dtype, mode)
        agree("signal.fftconvolve", first, second, mode, tolerance=256)
        agree("signal.correlate", first, second, mode, "fft", tolerance=256)
        taps = draws.array((draws.choice([1, len(first)]), *second.shape[1:]), dtype)
        if first.ndim > 1:
            agree("signal.fftconvolve", first, taps, mode, range(1, first.ndim), tolerance=256)


def test_integers_stay_exact_whichever_method_is_chosen(device):
    draws = Draws("exact")
    small = draws.rng.integers(-99, 99, (2, 3500))
    for first, second in (small, small << 22):
        assert (signal.convolve(rocarray.array(first), second).get() == numpy.convolve(first, second)).all()
    agree("signal.convolve", *small[:, :50], method="fft")


def test_0d_and_empty_arrays(device):
    for name in ("convolve", "correlate", "fftconvolve"):
        agree(f"signal.{name}", numpy.array(2j), numpy.array(3 + 1j))
    agree("signal.fftconvolve", numpy.ones(0), numpy.ones(3))


PLANE = numpy.ones((4, 5))


@cpu_only
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("convolve", (PLANE, PLANE[0])),
        ("convolve", (PLANE, PLANE, "most")),
        ("convolve", (PLANE, PLANE, "full", "quick")),
        ("correlate", (PLANE, PLANE.T, "valid")),
        ("fftconvolve", (PLANE, PLANE.T, "full", 0)),
        ("fftconvolve", (PLANE, PLANE, "full", ())),
        ("fftconvolve", (PLANE, PLANE, "full", (0, -2))),
        ("fftconvolve", (PLANE, PLANE, "full", 2)),
        ("convolve2d", (PLANE[0], PLANE[0])),
        ("convolve2d", (PLANE, PLANE, "full", "edge")),
        ("correlate2d", (PLANE, PLANE, "full", "fill", [1, 2])),
    ],
)
def test_bad_arguments(device, name, arguments):
    agree(f"signal.{name}", *arguments, raises=ValueError)
