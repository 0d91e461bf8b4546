"""Sums, means, extremes and counts."""

import math
from typing import Any

import numpy

from rocarray._core.construction import ones, to_scalar, zeros
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.gather import compact
from rocarray._core.ufuncs.ufunc import where
from rocarray._routines.arithmetic.ufuncs import fmax, fmin, maximum, minimum
from rocarray.scipy.sparse._arguments import read_axis
from rocarray.scipy.sparse._arithmetic import Arithmetic
from rocarray.scipy.sparse._arranging import Rows
from rocarray.scipy.sparse._base import sparray
from rocarray.scipy.sparse._kernels import take
from rocarray.scipy.sparse._patterns import INT64
from rocarray.scipy.sparse._products import Factor, times_dense


def _fold_lines(function: Any, rows: Rows) -> tuple[ndarray, ndarray]:
    """The numbers of the lines that have entries, and the fold of each one's values."""
    starts = rows.pattern.starts
    lines = compact(starts[1:] != starts[:-1])
    return lines, function.reduceat(rows.values, take(starts, lines)) if lines.size else rows.values.copy()


class Reductions(Arithmetic):
    """Along an axis, the result of a matrix keeps two dimensions and that of an array has one."""

    def _along(self, axis: int) -> tuple[int, ...]:
        """The shape of a reduction along an axis."""
        count = self.shape[1 - axis]
        return (count,) if isinstance(self, sparray) else (count, 1) if axis else (1, count)

    def _sums(self, axis: int, values: ndarray, dtype: numpy.dtype) -> ndarray:
        flip = self._flipped == bool(axis)
        factor = Factor.of(self._parts()[0], flip, keep=self.format != "coo" and not flip)  # a sum keeps no copy
        weights = ones(self.shape[axis], dtype.char.lower() if dtype.kind == "c" else dtype, device=self.device)
        if dtype.kind != "c":
            return times_dense(factor, values, weights)
        sums = zeros(self.shape[1 - axis], dtype, device=self.device)  # by parts: infinity times 1 + 0j has a NaN
        sums.real, sums.imag = (times_dense(factor, part, weights) for part in (values.real, values.imag))
        return sums

    def sum(self, axis: Any = None, dtype: Any = None, out: Any = None) -> ndarray:
        """Return the sum of the elements, or the dense sums along an axis."""
        axis = read_axis(axis, self.ndim)
        if axis is None:  # duplicates of bool or of narrow integers do not add up as their elements do
            result = (self if self.dtype.kind in "fc" else self._canonical())._parts()[1].sum(dtype=dtype)
        else:
            wide = numpy.zeros(0, self.dtype).sum().dtype
            result = (
                self._sums(axis, self._parts()[1], wide).reshape(self._along(axis)).astype(dtype or wide, copy=False)
            )
        if out is None:
            return result
        if out.shape != result.shape and (axis is not None or isinstance(self, sparray) or out.shape != (1, 1)):
            raise ValueError(f"sum: out has the shape {out.shape}, but the result has {result.shape}")
        out[...] = result
        return out

    def mean(self, axis: Any = None, dtype: Any = None, out: Any = None) -> ndarray:
        """Return the mean of the elements, zeros included, or the dense means along an axis."""
        axis = read_axis(axis, self.ndim)
        share = 1.0 / (math.prod(self.shape) if axis is None else self.shape[axis])
        source = self if self.dtype.kind in "fc" else self.astype("d")
        result = source._with_data(source._parts()[1] * share, copy=False).sum(axis, out=out)
        return result if dtype is None or out is not None else result.astype(dtype, copy=False)

    def _count(self, axis: Any) -> Any:
        """How many entries are stored."""
        axis = read_axis(axis, self.ndim)
        if axis is None:
            return self.nnz
        pattern, _ = self._parts()
        if self.format != "coo" and self._flipped != bool(axis):
            return pattern.starts[1:] - pattern.starts[:-1]
        return self._sums(axis, ones(pattern.entries, INT64, device=self.device), INT64)

    def count_nonzero(self, axis: Any = None) -> ndarray:
        """Return how many elements are not zero, in all or along an axis."""
        axis, source = read_axis(axis, self.ndim), self._canonical()
        flags = source._parts()[1] != 0
        return flags.sum() if axis is None else source._sums(axis, flags, INT64)

    def _fold(self, function: Any, axis: Any, out: Any, explicit: bool) -> Any:
        axis = read_axis(axis, self.ndim)
        if out is not None:
            raise ValueError("the extremes of a sparse matrix take no `out`")
        if 0 in (self.shape if axis is None else [self.shape[axis]]):
            raise ValueError(f"a sparse matrix of shape {self.shape} has no extremes along a zero-size axis")
        zero = zeros((), self.dtype, device=self.device)
        if axis is None:
            values = self._rows(self._flipped).values
            if values.size == 0:
                return to_scalar(zero)
            extreme = function.reduce(values)
            return extreme if explicit or values.size == math.prod(self.shape) else function(extreme, zero)
        rows = self._rows(axis == 0)
        lines, values = _fold_lines(function, rows)
        if not explicit:
            lengths = take(rows.pattern.starts[1:] - rows.pattern.starts[:-1], lines)
            values = where(lengths < self.shape[axis], function(values, zero), values)
        places, shape = compact(values != 0), self._along(axis)
        coordinates = zeros(places.size, INT64, device=self.device), take(lines, places)
        first, second = coordinates[:: -1 if axis and len(shape) == 2 else 1]
        return self._from_coordinates(first, second, take(values, places), shape)

    def max(self, axis: Any = None, out: Any = None, *, explicit: bool = False) -> Any:
        """Return the greatest element, or those along an axis as COO. With `explicit`, only stored ones count."""
        return self._fold(maximum, axis, out, explicit)

    def min(self, axis: Any = None, out: Any = None, *, explicit: bool = False) -> Any:
        """Return the least element, or those along an axis as COO. With `explicit`, only stored ones count."""
        return self._fold(minimum, axis, out, explicit)

    def nanmax(self, axis: Any = None, out: Any = None, *, explicit: bool = False) -> Any:
        """Like `max`, but NaN is passed over."""
        return self._fold(fmax, axis, out, explicit)

    def nanmin(self, axis: Any = None, out: Any = None, *, explicit: bool = False) -> Any:
        """Like `min`, but NaN is passed over."""
        return self._fold(fmin, axis, out, explicit)
