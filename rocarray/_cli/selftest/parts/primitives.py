"""Reductions, scans, sorts, indexing and random numbers."""

from typing import Any

import numpy

import rocarray
from rocarray._cli.selftest.comparing import agree, require, same, sample
from rocarray._core.primitives.gather_regions import gather_by_regions

SHAPES = ((3, 40_000), (2000, 9), (300, 300))  # long rows, short rows, and a square for the columns


def check_reductions() -> None:
    for shape in SHAPES:
        agree(lambda xp, a: (a.sum(), a.sum(0), a.sum(1), a.argmax(1), a.min(0), a.var(1)), sample(shape) + 1)


def check_scans() -> None:
    for shape in SHAPES:
        agree(lambda xp, a: (a.cumsum(), a.cumsum(0), a.cumsum(1)), sample(shape, "int32"))


def check_reductions_in_order() -> None:
    agree(lambda xp, a: (xp.add.reduceat(a, [0, 7, 100], 1), xp.subtract.reduce(a)), sample((30, 300), "int32"))


def check_sorts() -> None:
    for shape in ((20, 100), (4, 5000), (1, 40_000)):
        agree(lambda xp, a: (xp.sort(a), xp.argsort(a, kind="stable")), sample(shape))
    agree(lambda xp, a: xp.sort(a), sample(5000, "complex64"))


def check_selections() -> None:
    for shape in ((20, 101), (3, 1001), (2, 40_001)):
        agree(lambda xp, a: (xp.median(a, axis=1), xp.partition(a, 7)[:, 7]), sample(shape))
    agree(lambda xp, a: (xp.unique(a), xp.searchsorted(xp.sort(a), a)), sample(40_000, "int32"))


def check_indexing() -> None:
    def scatter(xp: Any, a: Any, places: Any) -> Any:
        written, counts, largest = a.copy(), xp.zeros(200, "int64"), xp.zeros(200, a.dtype)
        written[places] = a
        xp.add.at(counts, places, 1)
        xp.maximum.at(largest, places, a)
        return a[places], a[a > 0], written, counts, largest

    agree(scatter, sample(10_000), sample(10_000, "int64", seed=1))


def check_gathering_by_regions() -> None:
    """Indexing takes this way only into 128 MB or more."""
    host = numpy.arange(3_000_000, dtype="int32")[::-1].copy()
    places = numpy.random.default_rng(0).integers(host.size, size=20_000)
    if (out := rocarray.empty(places.size, host.dtype)).device.kind != "cpu":
        gather_by_regions(rocarray.asarray(host), rocarray.asarray(places), host.size, host.itemsize, out, None)
    else:
        out = rocarray.asarray(host)[places]
    same(out, host[places])


def check_counting() -> None:
    agree(lambda xp, a: xp.histogram(a, 20, weights=abs(a))[0], sample(10_000, "float64"))
    agree(lambda xp, a, n: (xp.histogram(a, 20)[0], xp.bincount(abs(n))), sample(10_000), sample(10_000, "int64"))


def check_sliding_and_integer_products() -> None:
    agree(lambda xp, a: (xp.convolve(a.ravel(), a[0, :9]), a @ a), sample((70, 70), "int32"))


def check_random_numbers() -> None:
    """The CPU draws the same stream, but may have no compiler here. So: the moments, to six standard errors."""
    count, generator = 100_000, rocarray.random.default_rng(0)
    draws = {
        "uniform": (generator.random(count), 1 / 2, 1 / 12),
        "normal": (generator.standard_normal(count), 0, 1),
        "gamma": (generator.gamma(3, size=count), 3, 3),
        "poisson": (generator.poisson(20, count), 20, 20),
    }
    for name, (values, mean, variance) in draws.items():
        host = values.get()
        require(abs(host.mean() - mean) < 6 * numpy.sqrt(variance / count), f"{name}: the mean is {host.mean()}")
        require(abs(host.var() / variance - 1) < 12 / numpy.sqrt(count), f"{name}: the variance is {host.var()}")
