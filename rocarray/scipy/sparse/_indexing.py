"""Reading and assigning elements, rows, columns and diagonals."""

import math
import operator
from collections.abc import Iterator
from typing import Any

from rocarray._core.caller import warn
from rocarray._core.construction import asarray
from rocarray._core.joining import concatenate
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.gather import compact
from rocarray._routines.creation.ranges import arange
from rocarray._routines.manipulation.shape import broadcast_arrays, broadcast_to
from rocarray.scipy.sparse._arguments import SparseEfficiencyWarning, on_device
from rocarray.scipy.sparse._arranging import Rows, locate, make_canonical, take_indices, take_lines
from rocarray.scipy.sparse._base import CLASSES, sparray
from rocarray.scipy.sparse._kernels import dense, take
from rocarray.scipy.sparse._keys import Choice, Key, listed, read_key
from rocarray.scipy.sparse._patterns import INT64, Pairs, index_type
from rocarray.scipy.sparse._reductions import Reductions


def _is_pointwise(key: Key) -> bool:
    """Whether a key lists pairs of coordinates, and not every pair from some rows and some columns."""
    rows, columns, _ = key
    if isinstance(rows, ndarray) and isinstance(columns, ndarray):
        return not (rows.shape[1:] == (1,) and columns.shape[:-1] in ((), (1,)))
    return isinstance(rows, int) and isinstance(columns, int)


def _block(rows: Rows, lines: Choice, indices: Choice) -> Rows:
    """A copy of some elements of some canonical lines."""
    device, (count, length) = rows.pattern.device, rows.pattern.extents
    if isinstance(indices, int):
        indices = range(indices, indices + 1)
    if isinstance(indices, range) and indices.step == 1:
        return take_lines(rows, listed(lines, device), None if len(indices) == length else indices)
    if not (isinstance(lines, range) and lines == range(count)):
        rows = take_lines(rows, listed(lines, device))
    return take_indices(rows, listed(indices, device))


class Indexing(Reductions):
    """Indexing always copies. It sees the sum of duplicates as one entry."""

    def _elements(self, rows: ndarray, columns: ndarray) -> ndarray:
        pattern, values = self._rows(self._flipped)
        return take(values, locate(pattern, *(rows, columns)[:: -1 if self._flipped else 1]))

    def _points(self, key: Key) -> tuple[ndarray, ndarray]:
        """The coordinates of every element that a key chooses, in C order."""
        rows, columns = (listed(choice, self.device) for choice in key[:2])
        if not _is_pointwise(key):
            rows = rows[:, None]
        elif isinstance(key.rows, ndarray) and isinstance(key.columns, ndarray):
            rows, columns = key.rows, key.columns
        rows, columns = broadcast_arrays(rows, columns)
        return rows.ravel(), columns.ravel()

    def _key(self, key: Any) -> Key:
        if self.format == "coo" and not isinstance(self, sparray):
            raise TypeError("a coo_matrix cannot be indexed: convert it with tocsr()")
        return read_key(key, self)

    def __getitem__(self, key: Any) -> Any:
        key, is_array = self._key(key), isinstance(self, sparray)
        shape = key.shape if is_array or len(key.shape) != 1 else (1, *key.shape)
        if _is_pointwise(key):
            values = self._elements(*self._points(key))
            if not shape:
                return values[0]
            if len(key.shape) == 1 and self.format != "coo" and isinstance(key.rows, ndarray):
                return values.reshape(shape)
            format = "coo" if len(shape) == 1 else self.format
            return CLASSES[format, is_array](values.reshape(shape))
        by_columns = self.format == "csc"
        rows = _block(self._rows(by_columns), *key[:2][:: -1 if by_columns else 1])
        if self.ndim == len(shape) == 1:
            return self._make(*rows, False, 1).asformat(self.format)
        block = self._make(*rows, by_columns, 2).asformat(self.format)
        return block if not is_array and len(key.shape) == 1 else block.reshape(shape)

    def __setitem__(self, key: Any, value: Any) -> None:
        key = self._key(key)
        sparse = self._relative(value)
        values = asarray(value, self.dtype, device=self.device) if sparse is None else sparse.toarray()
        if values.squeeze().shape != tuple(extent for extent in key.shape if extent != 1):
            values = broadcast_to(values, key.shape)
        if math.prod(key.shape):
            self._assign(*self._points(key), dense(values, self.dtype).ravel(), inserts_zeros=sparse is None)

    def _assign(
        self, rows: ndarray, columns: ndarray, values: ndarray, inserts_zeros: bool, quiet: bool = False
    ) -> None:
        """Of values for the same element, the last is kept. The arrays are new only if entries have to be added."""
        source = self._canonical()
        flipped = source._flipped
        lines, indices = (rows, columns)[:: -1 if flipped else 1]
        pattern, data = source._rows(flipped)
        places = locate(pattern, lines, indices)
        absent = places < 0
        added = compact(absent if inserts_zeros else absent & (values != 0))
        if added.size:
            if not quiet and self.format != "coo":
                warn(f"adding entries to a {type(self).__name__} rebuilds all of it", SparseEfficiencyWarning)
            dtype = index_type(pattern.entries + added.size, like=[pattern.indices])
            first, second = (
                concatenate([old, take(new, added)], dtype=dtype)
                for old, new in zip(pattern.pairs(), (lines, indices), strict=True)
            )
            padding = broadcast_to(asarray(0, self.dtype, device=self.device), added.shape)
            pattern, data = make_canonical(Pairs(first, second, pattern.extents), False).of(
                concatenate([data, padding])
            )
            source = self._make(pattern, data, flipped).asformat(self.format)
            places = locate(pattern, lines, indices)
        present = compact(places >= 0)
        source._data[take(places, present)] = take(values, present)
        if source is not self:
            self._adopt(source._pattern, source._data, source._flipped, self.ndim)

    def __iter__(self) -> Iterator[Any]:
        rows = self.tocsr()._canonical()
        return (rows[i].tocsr() for i in range(self.shape[0]))

    def _diagonal_points(self, k: int, most: float = math.inf) -> tuple[ndarray, ndarray]:
        if self.ndim != 2:
            raise ValueError("a diagonal needs two dimensions")
        top, left = max(-k, 0), max(k, 0)
        steps = arange(
            int(max(min(self.shape[0] - top, self.shape[1] - left, most), 0)), dtype=INT64, device=self.device
        )
        return steps + top, steps + left

    def diagonal(self, k: int = 0) -> ndarray:
        """Return the elements `a[i, i + k]`, as a dense vector."""
        return self._elements(*self._diagonal_points(operator.index(k)))

    def trace(self, offset: int = 0) -> ndarray:
        """Return the sum of a diagonal."""
        return self.diagonal(offset).sum()

    def setdiag(self, values: Any, k: int = 0) -> None:
        """Set the elements `a[i, i + k]` to a scalar, or the first of them to as many values as there are."""
        values, k = on_device(values, self.device).astype(self.dtype), operator.index(k)
        rows, columns = self._diagonal_points(k, len(values) if values.ndim else math.inf)
        if k and not -self.shape[0] < k < self.shape[1]:
            raise ValueError(f"setdiag: the diagonal {k} exceeds the dimensions {self.shape}")
        values = broadcast_to(values[: rows.size] if values.ndim else values, rows.shape)
        self._assign(rows, columns, values, inserts_zeros=True, quiet=True)
