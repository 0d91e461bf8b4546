"""Statistics of labelled regions.

Each routine measures the whole image if `labels` is None, all that has a positive label if `index` is None, and
otherwise each label in `index`. Values stay on the device. Positions are Python's numbers, for which the call waits.
"""

from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.ndarray import ndarray
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.creation.ranges import arange, linspace
from rocarray._routines.statistics import histograms
from rocarray.scipy.ndimage._regions import Region, Regions, regions_of


def _mean(regions: Region | Regions, values: ndarray) -> ndarray:
    return regions.total(values) / regions.count()


def _tuples(columns: list[ndarray]) -> Any:
    """The coordinates of one point, or a list of them."""
    rows = list(zip(*(column.reshape(-1).tolist() for column in columns), strict=True))
    return rows if columns and columns[0].ndim else rows[0] if rows else ()


def _position(regions: Region | Regions, least: bool) -> Any:
    flat = regions.shaped(regions.position(least))
    columns: list[ndarray] = []
    for length in reversed(regions.array.shape):
        flat, columns = flat // length, [flat % length, *columns]
    return _tuples(columns)


def sum_labels(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the sum of each region."""
    regions = regions_of(input, labels, index)
    return regions.shaped(regions.total(regions.array))


def sum(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the sum of each region, as `sum_labels` does."""
    return sum_labels(input, labels, index)


def mean(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the mean of each region."""
    regions = regions_of(input, labels, index)
    return regions.shaped(_mean(regions, regions.array))


def variance(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the mean square of each region's deviations from its mean."""
    regions = regions_of(input, labels, index)
    deviations = regions.array - regions.spread(_mean(regions, regions.array))
    return regions.shaped(_mean(regions, deviations * deviations.conj()))


def standard_deviation(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the root of each region's variance."""
    return ufuncs.sqrt(variance(input, labels, index))


def minimum(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the least value of each region."""
    regions = regions_of(input, labels, index)
    return regions.shaped(regions.extreme(True))


def maximum(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the greatest value of each region."""
    regions = regions_of(input, labels, index)
    return regions.shaped(regions.extreme(False))


def median(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the median of each region."""
    regions = regions_of(input, labels, index)
    return regions.shaped(regions.median())


def minimum_position(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Any:
    """Return the index of each region's least value."""
    return _position(regions_of(input, labels, index), True)


def maximum_position(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Any:
    """Return the index of each region's greatest value."""
    return _position(regions_of(input, labels, index), False)


def extrema(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> tuple[Any, ...]:
    """Return the least and the greatest value of each region, and the indices of both."""
    regions = regions_of(input, labels, index)
    values = [regions.shaped(regions.extreme(least)) for least in (True, False)]
    return *values, _position(regions, True), _position(regions, False)


def center_of_mass(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Any:
    """Return the mean index of each region, weighted by its values."""
    regions = regions_of(input, labels, index)
    array, columns = regions.array, []
    mass = regions.total(array)
    for axis, length in enumerate(array.shape):
        places = arange(length, dtype=numpy.float64, device=array.device).reshape(-1, *[1] * (array.ndim - 1 - axis))
        columns.append(regions.shaped(regions.total(array * places) / mass))
    return _tuples(columns)


def histogram(
    input: ArrayLike, min: float, max: float, bins: int, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Any:
    """Return the counts of a region's values in equal bins. For several, return a list, with None for an empty one."""
    if labels is None and index is not None:
        raise ValueError("an index picks among labels, and there are none")
    regions = regions_of(input, labels, index)
    edges = linspace(min, max, bins + 1, device=regions.array.device)

    def counted(values: ndarray) -> ndarray | None:
        return histograms.histogram(values, edges)[0] if values.size or index is None else None

    return counted(regions.values) if isinstance(regions, Region) else list(map(counted, regions.split()))
