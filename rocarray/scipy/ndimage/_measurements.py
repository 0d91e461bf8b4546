"""Statistics of labelled regions.

Each routine measures the whole image if `labels` is None, all that has a positive label if `index` is None, and
otherwise each label in `index`. Values stay on the device. Positions are Python's numbers, for which the call waits.
"""

import functools
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.construction import zeros
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.tally import Bins, tally, total_weights
from rocarray._routines import histograms, quantiles, ufuncs
from rocarray._routines.ranges import arange, linspace
from rocarray._routines.selection import where
from rocarray._routines.shape import broadcast_arrays
from rocarray._routines.sorting import lexsort, searchsorted
from rocarray.scipy.ndimage._arguments import image


class _Region:
    """One region. Its statistics have the types of NumPy's."""

    def __init__(self, array: ndarray, mask: ndarray | None) -> None:
        self.array, self._mask = array, mask

    @functools.cached_property
    def values(self) -> ndarray:
        return self.array.reshape(-1) if self._mask is None else self.array[self._mask]

    def count(self) -> Any:
        return numpy.float64(self.array.size) if self._mask is None else self._mask.sum()

    def total(self, values: ndarray) -> ndarray:
        return (values if self._mask is None else where(self._mask, values, values.dtype.type(0))).sum()

    def spread(self, statistic: ndarray) -> ndarray:
        return statistic

    def extreme(self, least: bool) -> ndarray:
        return self.values.min() if least else self.values.max()

    def position(self, least: bool) -> ndarray:
        place = self.values.argmin() if least else self.values.argmax()
        return place if self._mask is None else self._mask.reshape(-1).nonzero()[0][place]

    def median(self) -> ndarray:
        return quantiles.median(self.values)

    def shaped(self, statistic: ndarray) -> ndarray:
        return statistic


def _consecutive(wanted: ndarray, labels: ndarray) -> bool:
    """Whether a label's place among some sorted ones is its distance from the first."""
    integers = wanted.dtype == numpy.int64 and labels.dtype.kind in "iu" and labels.dtype != numpy.uint64
    return integers and wanted.size > 0 and bool((wanted[1:] - wanted[:-1] == 1).all())


class _Regions:
    """Several regions, in the order of their labels until `shaped` puts them in that of the index."""

    def __init__(self, array: ndarray, labels: ndarray, index: ndarray) -> None:
        self.array, self._size = array, index.size
        wanted, labels = index.flatten(), labels.reshape(-1)
        wanted.sort()
        self._slots = searchsorted(wanted, index)
        if array.device.kind == "cpu" and _consecutive(wanted, labels):  # a search would be the CPU's greatest cost
            places = labels - wanted[0]
            self._groups = where((places >= 0) & (places < self._size), places, self._size)
        elif self._size:
            places = ufuncs.minimum(searchsorted(wanted, labels), self._size - 1)
            self._groups = where(wanted[places] == labels, places, self._size)  # the last is for all other labels
        else:
            self._groups = zeros(labels.shape, numpy.int64, device=array.device)

    @functools.cached_property
    def _counts(self) -> ndarray:
        return tally(self._groups, Bins(self._size))

    @functools.cached_property
    def _ranking(self) -> ndarray:
        """The positions, sorted by region and then by value."""
        positions = (self._groups < self._size).nonzero()[0]
        return positions[lexsort((self.array.reshape(-1)[positions], self._groups[positions]))]

    def _ranked(self, rank: Any) -> ndarray:
        """The position of the element of this rank in each region, or 0 in an empty one."""
        if not self.array.size:
            raise ValueError("an empty image has no least, greatest or middle element")
        if not self._ranking.size:
            return self._counts
        present = self._counts > 0
        return where(present, self._ranking[where(present, self._counts.cumsum() - self._counts + rank, 0)], 0)

    def _at(self, positions: ndarray) -> ndarray:
        return where(self._counts > 0, self.array.reshape(-1)[positions], self.array.dtype.type(0))

    def count(self) -> ndarray:
        return self._counts

    def total(self, values: ndarray) -> ndarray:
        if values.dtype.kind == "c":
            raise TypeError("sums over an index of labels take real numbers: measure each part by itself")
        if not (self._size and values.size):
            return zeros(self._size, numpy.float64, device=values.device)
        return total_weights(self._groups, values.astype(numpy.float64, order="C").reshape(-1), self._size)

    def spread(self, statistic: ndarray) -> Any:
        """Each element's region's statistic."""
        return statistic[ufuncs.minimum(self._groups, self._size - 1)].reshape(self.array.shape) if self._size else 0

    def extreme(self, least: bool) -> ndarray:
        return self._at(self.position(least))

    def position(self, least: bool) -> ndarray:
        return self._ranked(0 if least else self._counts - 1)

    def median(self) -> ndarray:
        low, high = (self._at(self._ranked(rank)) for rank in ((self._counts - 1) // 2, self._counts // 2))
        return (low + high) / 2 if low.dtype.kind in "fc" else (low.astype(numpy.float64) + high) / 2

    def shaped(self, statistic: ndarray) -> ndarray:
        return statistic[self._slots]

    def split(self) -> list[ndarray]:
        """The values of each region in the index."""
        values, counts = self.array.reshape(-1)[self._ranking], self._counts
        ends, sizes = (self.shaped(each).reshape(-1).tolist() for each in (counts.cumsum(), counts))
        return [values[end - size : end] for end, size in zip(ends, sizes, strict=True)]


def _regions(input: ArrayLike, labels: ArrayLike | None, index: ArrayLike | None) -> _Region | _Regions:
    array = image(input, labels)
    if labels is None:
        return _Region(array, None)
    array, numbers = broadcast_arrays(array, as_operand(labels, array.device))
    if index is None:
        return _Region(array, numbers > 0)
    wanted = as_operand(numpy.asarray(index) if isinstance(index, range) else index, array.device)
    return _Regions(array, numbers, wanted) if wanted.ndim else _Region(array, numbers == wanted)


def _mean(regions: _Region | _Regions, values: ndarray) -> ndarray:
    return regions.total(values) / regions.count()


def _tuples(columns: list[ndarray]) -> Any:
    """The coordinates of one point, or a list of them."""
    rows = list(zip(*(column.reshape(-1).tolist() for column in columns), strict=True))
    return rows if columns and columns[0].ndim else rows[0] if rows else ()


def _position(regions: _Region | _Regions, least: bool) -> Any:
    flat = regions.shaped(regions.position(least))
    columns: list[ndarray] = []
    for length in reversed(regions.array.shape):
        flat, columns = flat // length, [flat % length, *columns]
    return _tuples(columns)


def sum_labels(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the sum of each region."""
    regions = _regions(input, labels, index)
    return regions.shaped(regions.total(regions.array))


def sum(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the sum of each region, as `sum_labels` does."""
    return sum_labels(input, labels, index)


def mean(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the mean of each region."""
    regions = _regions(input, labels, index)
    return regions.shaped(_mean(regions, regions.array))


def variance(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the mean square of each region's deviations from its mean."""
    regions = _regions(input, labels, index)
    deviations = regions.array - regions.spread(_mean(regions, regions.array))
    return regions.shaped(_mean(regions, deviations * deviations.conj()))


def standard_deviation(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the root of each region's variance."""
    return ufuncs.sqrt(variance(input, labels, index))


def minimum(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the least value of each region."""
    regions = _regions(input, labels, index)
    return regions.shaped(regions.extreme(True))


def maximum(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the greatest value of each region."""
    regions = _regions(input, labels, index)
    return regions.shaped(regions.extreme(False))


def median(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> ndarray:
    """Return the median of each region."""
    regions = _regions(input, labels, index)
    return regions.shaped(regions.median())


def minimum_position(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Any:
    """Return the index of each region's least value."""
    return _position(_regions(input, labels, index), True)


def maximum_position(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Any:
    """Return the index of each region's greatest value."""
    return _position(_regions(input, labels, index), False)


def extrema(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> tuple[Any, ...]:
    """Return the least and the greatest value of each region, and the indices of both."""
    regions = _regions(input, labels, index)
    values = [regions.shaped(regions.extreme(least)) for least in (True, False)]
    return *values, _position(regions, True), _position(regions, False)


def center_of_mass(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Any:
    """Return the mean index of each region, weighted by its values."""
    regions = _regions(input, labels, index)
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
        raise ValueError("index without defined labels")
    regions = _regions(input, labels, index)
    edges = linspace(min, max, bins + 1, device=regions.array.device)

    def counted(values: ndarray) -> ndarray | None:
        return histograms.histogram(values, edges)[0] if values.size or index is None else None

    return counted(regions.values) if isinstance(regions, _Region) else list(map(counted, regions.split()))
