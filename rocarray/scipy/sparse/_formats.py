"""The classes: CSR, CSC and COO, each as an array and as a matrix."""

import operator
from types import GenericAlias
from typing import Any, Self

import numpy

from rocarray._core.construction import ones, zeros
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.gather import compact
from rocarray._routines.creation.ranges import arange
from rocarray.scipy.sparse._arguments import (
    is_integer,
    is_scalar,
)
from rocarray.scipy.sparse._arranging import Rows, sort, without_zeros
from rocarray.scipy.sparse._base import CLASSES, sparray
from rocarray.scipy.sparse._constructor import Sparse
from rocarray.scipy.sparse._kernels import take
from rocarray.scipy.sparse._patterns import INT64, Lines, Pairs


class Compressed(Sparse):
    """CSR and CSC, which are also built from `(data, indices, indptr)`."""

    def _check(self) -> Lines:
        return Lines.checked(*self._arrays, self._pattern.extents)

    @property
    def indptr(self) -> ndarray:
        return self._arrays[0]

    @indptr.setter
    def indptr(self, array: Any) -> None:
        self._replace(0, array)

    @property
    def indices(self) -> ndarray:
        return self._arrays[1]

    @indices.setter
    def indices(self, array: Any) -> None:
        self._replace(1, array)

    @property
    def has_sorted_indices(self) -> bool:
        """Whether each line's indices ascend. This is found out, and setting it has no effect."""
        return self._parts()[0].is_sorted

    @has_sorted_indices.setter
    def has_sorted_indices(self, claim: bool) -> None:
        pass

    def check_format(self, full_check: bool = True) -> None:
        """Raise ValueError if the arrays are malformed, as any use of them would."""
        self._parts()

    def sort_indices(self) -> None:
        """Sort each line's entries, in place."""
        pattern, data = self._parts()
        if not pattern.is_sorted:
            self._adopt(*sort(pattern, False).of(data), self._flipped, self.ndim)

    def sorted_indices(self) -> Self:
        """Return a copy whose lines are sorted."""
        result = self.copy()
        result.sort_indices()
        return result

    def eliminate_zeros(self) -> None:
        """Drop the stored zeros, in place."""
        self._adopt(*without_zeros(Rows(*self._parts())), self._flipped, self.ndim)

    def prune(self) -> None:
        """Drop what the arrays hold past the end of the last line."""
        pattern, data = self._parts()
        if data is not self._data:
            self._adopt(pattern.copy(), data.copy(), self._flipped, self.ndim)


class Coordinates(Sparse):
    """COO."""

    format = "coo"

    def _check(self) -> Pairs:
        return Pairs.checked(*self._arrays, self._pattern.extents, ("col", "row") if self._flipped else ("row", "col"))

    @property
    def row(self) -> ndarray:
        return self._arrays[self._flipped]

    @row.setter
    def row(self, array: Any) -> None:
        self._replace(self._flipped, array)

    @property
    def col(self) -> ndarray:
        return self._arrays[not self._flipped]

    @col.setter
    def col(self, array: Any) -> None:
        self._replace(not self._flipped, array)

    @property
    def coords(self) -> tuple[ndarray, ...]:
        return (self.row, self.col)[2 - self.ndim :]

    @coords.setter
    def coords(self, arrays: Any) -> None:
        if len(arrays) != self.ndim:
            raise ValueError(f"there are {len(arrays)} index arrays for the shape {self.shape}")
        self.col = arrays[-1]
        self.row = arrays[0] if self.ndim == 2 else zeros(self.col.shape, self.col.dtype, device=self.device)

    def tocoo(self, copy: bool = False) -> Self:
        return self.copy() if copy else self

    def eliminate_zeros(self) -> None:
        """Drop the stored zeros, in place."""
        pattern, data = self._parts()
        places = compact(data != 0)
        first, second = (take(array, places) for array in pattern.arrays)
        kept = Pairs(first, second, pattern.extents, pattern.known_canonical)
        self._adopt(kept, take(data, places), self._flipped, self.ndim)


class spmatrix(Sparse):
    """The base of the sparse matrices, which are always 2-D and for which `*` and `**` are matrix products."""

    __class_getitem__: Any = classmethod(GenericAlias)

    def __mul__(self, other: Any) -> Any:
        return self.multiply(other) if is_scalar(other) else self.__matmul__(other)

    def __rmul__(self, other: Any) -> Any:
        return self.multiply(other) if is_scalar(other) else self.__rmatmul__(other)

    def __pow__(self, n: Any) -> Any:
        return matrix_power(self, n)

    def asfptype(self) -> Self:
        """Return the matrix in the narrowest floating-point type that holds its own."""
        return self.astype(numpy.promote_types(self.dtype, "f"), copy=False)

    def get_shape(self) -> tuple[int, ...]:
        return self.shape

    def getformat(self) -> str:
        return self.format

    def getH(self) -> Any:
        """Return the conjugate transpose."""
        return self.conjugate().T

    def getnnz(self, axis: Any = None) -> Any:
        """Return how many entries are stored, in all or along an axis."""
        return self._count(axis)

    def getrow(self, i: int) -> Any:
        """Return a copy of a row, as CSR."""
        return (self.tocsr() if self.format == "coo" else self)[operator.index(i)].tocsr()

    def getcol(self, j: int) -> Any:
        """Return a copy of a column, as CSC if this is CSC and otherwise as CSR."""
        return (self.tocsr() if self.format == "coo" else self)[:, operator.index(j)]


class csr_array(Compressed, sparray):
    """A sparse array in compressed rows, of one or two dimensions."""

    format = "csr"


class csc_array(Compressed, sparray):
    """A sparse array in compressed columns."""

    format = "csc"


class coo_array(Coordinates, sparray):
    """A sparse array of coordinates and values, of one or two dimensions."""


class csr_matrix(spmatrix, Compressed):
    """A sparse matrix in compressed rows."""

    format = "csr"


class csc_matrix(spmatrix, Compressed):
    """A sparse matrix in compressed columns."""

    format = "csc"


class coo_matrix(spmatrix, Coordinates):
    """A sparse matrix of coordinates and values."""


for _kind in (csr_array, csc_array, coo_array, csr_matrix, csc_matrix, coo_matrix):
    CLASSES[_kind.format, issubclass(_kind, sparray)] = _kind
    _kind.__module__ = "rocarray.scipy.sparse"  # the name that pickles hold


def matrix_power(A: Any, power: int) -> Any:
    """Return a square sparse matrix multiplied by itself `power` times."""
    if A.ndim != 2 or A.shape[0] != A.shape[1]:
        raise TypeError(f"matrix_power: the matrix must be square, but has the shape {A.shape}")
    if not is_integer(power) or power < 0:
        raise ValueError(f"matrix_power: the exponent must be an integer >= 0, not {power!r}")
    if power == 0:
        steps = arange(A.shape[0], dtype=INT64, device=A.device)
        return A._from_coordinates(steps, steps.copy(), ones(steps.size, A.dtype, device=A.device), A.shape).tocsr()
    if power == 1:
        return A.copy()
    half = matrix_power(A, power // 2)
    return A @ half @ half if power % 2 else half @ half


def isspmatrix(x: object) -> bool:
    """Return whether `x` is a sparse matrix, which a sparse array is not."""
    return isinstance(x, spmatrix)


def isspmatrix_csr(x: object) -> bool:
    """Return whether `x` is a `csr_matrix`."""
    return isinstance(x, csr_matrix)


def isspmatrix_csc(x: object) -> bool:
    """Return whether `x` is a `csc_matrix`."""
    return isinstance(x, csc_matrix)


def isspmatrix_coo(x: object) -> bool:
    """Return whether `x` is a `coo_matrix`."""
    return isinstance(x, coo_matrix)
