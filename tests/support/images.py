"""Compare a routine of rocarray.scipy with SciPy's, and draw random arguments for those of ndimage."""

import importlib
import warnings
import zlib

import numpy
import pytest

import rocarray
from support.comparison import assert_same
from support.peers import need

MODES = ["reflect", "constant", "nearest", "mirror", "wrap", "grid-mirror", "grid-constant", "grid-wrap"]


def on_device(value):
    """A NumPy array's values and order of axes on the current device. Anything else stays as it is."""
    return rocarray.array(value) if isinstance(value, numpy.ndarray) else value


def agree(routine, *arguments, tolerance=None, raises=None, **keywords):
    """Assert that a routine such as "ndimage.zoom" returns what SciPy's does, or with `raises`, that both raise that.

    Floats may differ by `tolerance` times the precision of their type, times the largest finite one in play.
    """
    __tracebackhide__ = True
    module, _, name = routine.rpartition(".")
    theirs = getattr(need(f"scipy.{module}"), name)
    ours = getattr(importlib.import_module(f"rocarray.scipy.{module}"), name)
    moved = [on_device(value) for value in arguments], {key: on_device(value) for key, value in keywords.items()}
    if raises:
        with pytest.raises(raises):
            theirs(*arguments, **keywords)
        with pytest.raises(raises):
            ours(*moved[0], **moved[1])
        return
    with warnings.catch_warnings(), numpy.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        expected, actual = theirs(*arguments, **keywords), ours(*moved[0], **moved[1])
    if getattr(expected, "dtype", None) == numpy.bool_:
        expected = expected.view("u1") != 0  # SciPy's filters leave other bytes than 1 for true
    allowed = 0
    if tolerance and expected.dtype.kind in "fc":
        sizes = [abs(array[numpy.isfinite(array)].astype("D")).max(initial=0) for array in (expected, arguments[0])]
        allowed = tolerance * numpy.finfo(expected.dtype).eps * max(sizes)
    described = [f"{value.dtype}{value.shape}" if hasattr(value, "shape") else value for value in arguments]
    assert_same(actual, expected, atol=allowed, order=False, signed_zeros=False, where=f"{name}{described}{keywords}")


class Draws:
    """Random arguments, which repeat for the same key."""

    def __init__(self, *key):
        self.rng = numpy.random.default_rng(zlib.crc32(repr(key).encode()))

    def choice(self, options):
        return options[self.rng.integers(len(options))]

    def integer(self, low, high):
        """From `low` to `high`, both included."""
        return int(self.rng.integers(low, high + 1))

    def shape(self, ndim=None, least=1):
        """Small, often with an axis that is shorter than a window or longer than a kernel's run."""
        ndim = ndim or self.integer(1, 3)
        lengths = [max(least, self.choice([1, 2, 3, 4, 5, 7, 9])) for _ in range(ndim)]
        lengths[self.integer(0, ndim - 1)] = self.integer(least, 80 if ndim < 4 else 10)
        return tuple(lengths)

    def array(self, shape, dtype):
        dtype = numpy.dtype(dtype)
        if dtype.kind == "b":
            values = self.rng.random(shape) < self.choice([0.2, 0.5, 0.6, 0.9])
        elif dtype.kind in "iu":
            limits = numpy.iinfo(dtype)
            values = self.rng.integers(max(limits.min, -(10**6)), min(limits.max, 10**6), shape, endpoint=True)
        else:
            values = self.rng.normal(size=shape) + (1j * self.rng.normal(size=shape) if dtype.kind == "c" else 0)
        return numpy.asarray(values, dtype, order=self.choice("CCF"))

    def axes(self, ndim):
        """A value for `axes`, and how many axes it names."""
        if self.integer(0, 1):
            return None, ndim
        chosen = self.rng.permutation(ndim)[: self.integer(1, ndim)]
        return tuple(int(axis) - ndim * self.integer(0, 1) for axis in chosen), len(chosen)

    def sizes(self, count, most=4):
        return tuple(self.integer(1, most) for _ in range(count))

    def origins(self, sizes):
        return [self.integer(-(size // 2), (size - 1) // 2) for size in sizes]

    def footprint(self, sizes):
        """With at least one true element."""
        footprint = self.rng.random(sizes) < 0.7
        footprint.flat[self.integer(0, footprint.size - 1)] = True
        return footprint

    def edge(self):
        return {"mode": self.choice(MODES), "cval": self.choice([0.0, 1.0, 7.0, 2.5])}


def typed(first, later=""):
    """Parametrize `dtype` by characters. Each has kernels of its own to compile, so most are in the second tier."""
    cases = [*first, *(pytest.param(char, marks=pytest.mark.exhaustive) for char in later)]
    return pytest.mark.parametrize("dtype", cases)
