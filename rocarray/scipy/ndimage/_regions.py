"""The regions that labels pick out of an image, and the sums and the extremes of each."""

import functools
from typing import Any

import numpy
from numpy.typing import ArrayLike

from rocarray._core.codegen.types import INTEGERS
from rocarray._core.construction import zeros
from rocarray._core.conversion import as_operand
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.kernel import Written, kernel
from rocarray._core.primitives.tally import Bins, tally, total_weights
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.arithmetic import ufuncs
from rocarray._routines.manipulation.shape import broadcast_arrays
from rocarray._routines.sorting import lexsort, searchsorted
from rocarray._routines.statistics import quantiles
from rocarray.scipy.ndimage._arguments import dense, image, type_name

_KEYED = INTEGERS + "fd"  # the types that image_keys.h knows


@functools.cache
def extremes_source(value: str) -> str:
    """The kernels `find_extremes` and `locate_extremes`, for this C++ type."""
    return f'using Value = {value};\n#include "image_extremes.h"\n'


class Region:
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


class Regions:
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
        if not self._ranking.size:
            return self._counts
        present = self._counts > 0
        return where(present, self._ranking[where(present, self._counts.cumsum() - self._counts + rank, 0)], 0)

    def _at(self, positions: ndarray) -> ndarray:
        if not self.array.size:
            raise ValueError("an empty image has no least, greatest or middle element")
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
        values, flip = dense(self.array), -int(least)
        if values.dtype.char not in _KEYED or not self._size:
            return self._ranked(0 if least else self._counts - 1)
        keys, positions = zeros((2, self._size), numpy.int64, device=values.device)
        for name in ("find_extremes", "locate_extremes"):
            entry = kernel(values.device, extremes_source(type_name(values.dtype)), name)
            entry.for_each(values.size, values, self._groups, Written(keys), Written(positions), self._size, flip)
        return where(self._counts > 0, positions ^ flip, 0)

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


def regions_of(input: ArrayLike, labels: ArrayLike | None, index: ArrayLike | None) -> Region | Regions:
    """Read the arguments that the measurements share."""
    array = image(input, labels)
    if labels is None:
        return Region(array, None)
    array, numbers = broadcast_arrays(array, as_operand(labels, array.device))
    if index is None:
        return Region(array, numbers > 0)
    wanted = as_operand(numpy.asarray(index) if isinstance(index, range) else index, array.device)
    return Regions(array, numbers, wanted) if wanted.ndim else Region(array, numbers == wanted)
