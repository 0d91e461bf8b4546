"""The classes: CSR, CSC and COO, each as an array and as a matrix."""

import operator
from types import GenericAlias
from typing import Any, Self

import numpy

from rocarray._core.construction import asarray, ones, zeros
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import device_for
from rocarray._core.primitives.gather import compact
from rocarray._core.runtime.device import Device, current_device
from rocarray._core.storage import is_exported
from rocarray._routines.creation.ranges import arange
from rocarray.scipy.sparse._arguments import (
    as_extents,
    is_integer,
    is_scalar,
    is_scipys,
    on_device,
    read_shape,
    value_type,
)
from rocarray.scipy.sparse._arranging import Rows, sort, without_zeros
from rocarray.scipy.sparse._base import CLASSES, FORMATS, Stored, sparray
from rocarray.scipy.sparse._indexing import Indexing
from rocarray.scipy.sparse._kernels import dense, take
from rocarray.scipy.sparse._patterns import INT64, Lines, Pairs, Pattern, index_type


def _index_array(given: Any, device: Device, copy: bool) -> ndarray:
    """Memory that another library can write is copied, or every use would have to check it again."""
    array = on_device(given, device)
    if array.dtype.kind not in "biu" and (array != array.round()).any():
        raise ValueError(f"indices must be whole numbers, but these of type {array.dtype} are not")
    dtype = index_type(0, like=[array])
    return array.astype(dtype, order="C", copy=(copy and array is given) or is_exported(array))


def _value_array(given: Any, dtype: Any, device: Device, copy: bool) -> ndarray:
    if dtype is None and not isinstance(given, ndarray):
        value_type(given.dtype if isinstance(given, numpy.ndarray) else "d")
    if dtype is not None and not isinstance(given, ndarray):
        given = asarray(given, value_type(dtype), device=device)
    array = on_device(given, device)
    return array.astype(value_type(array.dtype if dtype is None else dtype), copy=copy)


def _extent(indices: ndarray) -> int:
    if indices.size == 0:
        raise ValueError("the dimensions cannot be inferred from no indices: give the shape")
    return max(int(indices.max()) + 1, 0)


class Sparse(Indexing):
    """What is built from a dense array, a sparse one (SciPy's too), a shape, or a tuple of values and indices."""

    def __init__(
        self, arg1: Any, shape: Any = None, dtype: Any = None, copy: bool = False, *, maxprint: int | None = None
    ) -> None:
        ranks = (1, 2) if isinstance(self, sparray) and self.format != "csc" else (2,)
        shape = None if shape is None else read_shape(shape, ranks)
        if maxprint is not None:
            self.maxprint = maxprint
        if is_scipys(arg1):
            host = arg1 if arg1.format in FORMATS else arg1.tocsr()
            arrays = (host.data, host.coords) if host.format == "coo" else (host.data, host.indices, host.indptr)
            arg1 = CLASSES[host.format, isinstance(self, sparray) or host.ndim == 1](arrays, shape=host.shape)
        if isinstance(arg1, Stored):
            source = arg1.asformat(self.format, copy)
            if dtype is not None:
                source = source._with_data(source._parts()[1].astype(value_type(dtype), copy=False), copy=False)
        elif not isinstance(arg1, tuple):
            source = self._from_dense(arg1, dtype)
        elif arg1 and all(map(is_integer, arg1)):
            source = self._from_shape(read_shape(arg1, ranks), dtype)
        elif len(arg1) == 2:
            source = self._from_pairs(*arg1, shape, dtype, copy)
        elif len(arg1) == 3 and self.format != "coo":
            source = self._from_lines(*arg1, shape, dtype, copy)
        else:
            error = TypeError if self.format == "coo" else ValueError
            raise error(f"{type(self).__name__} cannot be made from a tuple of {len(arg1)} items")
        read_shape(source.shape, ranks)
        if shape not in (None, source.shape):
            raise ValueError(f"inconsistent shapes: {shape} was asked for, but the input has {source.shape}")
        source = source.asformat(self.format)
        self._adopt(source._parts()[0], source._data, source._flipped, source.ndim)

    def _given(self, pattern: Pattern, data: ndarray, flipped: bool, ndim: int) -> Any:
        """A relative with a user's arrays. As in SciPy, a matrix narrows its indices and an array does not."""
        if data.shape != pattern.sources[1].shape:
            raise ValueError(f"data has the shape {data.shape}, but there are {pattern.sources[1].size} indices")
        dtype = pattern.indices.dtype if isinstance(self, sparray) else index_type(*pattern.extents, pattern.entries)
        if any(map(operator.is_not, pattern.sources, pattern.arrays)):
            pattern = type(pattern)(*pattern.arrays, pattern.extents, pattern.known_canonical)
        data = data if data.size == pattern.entries else data[: pattern.entries]
        return self._make(pattern.astype(dtype), data, flipped, ndim)

    def _from_shape(self, shape: tuple[int, ...], dtype: Any) -> Any:
        extents, device = as_extents(shape), current_device()
        rows, columns = (zeros(0, index_type(*extents), device=device) for _ in range(2))
        data = zeros(0, value_type(float if dtype is None else dtype), device=device)
        return self._make(Pairs(rows, columns, extents, True), data, False, len(shape))

    def _from_dense(self, given: Any, dtype: Any) -> Any:
        if not isinstance(given, ndarray):
            given = given if hasattr(given, "__dlpack__") else numpy.asarray(given)
            if isinstance(given, numpy.ndarray) and given.dtype.kind not in "biufc":
                value_type(given.dtype)
        array = on_device(given, device_for(given))
        if not isinstance(self, sparray) and array.ndim < 2:
            array = array.reshape(1, array.size)
        if array.ndim not in (1, 2):
            error = TypeError if self.format == "coo" and not isinstance(self, sparray) else ValueError
            raise error(f"{type(self).__name__} cannot be made from an array of {array.ndim} dimensions")
        height, width = as_extents(array.shape)
        flipped = self.format == "csc" and array.ndim == 2
        extents, flat = ((width, height), array.T.ravel()) if flipped else ((height, width), array.ravel())
        places = compact(flat != 0)
        first, second = (dense(part, index_type(*extents, places.size)) for part in divmod(places, max(extents[1], 1)))
        data = take(dense(flat, value_type(flat.dtype if dtype is None else dtype)), places)
        return self._make(Pairs(first, second, extents, True), data, flipped, array.ndim)

    def _from_pairs(self, values: Any, coordinates: Any, shape: Any, dtype: Any, copy: bool) -> Any:
        if not hasattr(coordinates, "__len__"):
            raise TypeError(f"{type(self).__name__} takes (data, (row, col)), and {coordinates!r} is no coordinates")
        device = device_for(values, *coordinates)
        indices = [_index_array(each, device, copy) for each in coordinates]
        shape = read_shape([_extent(each) for each in indices], (1, 2)) if shape is None else shape
        if len(indices) != len(shape):
            raise ValueError(f"there are {len(indices)} index arrays for the shape {shape}")
        rows = indices[0] if len(shape) == 2 else zeros(indices[0].shape, indices[0].dtype, device=device)
        pattern = Pairs.checked(rows, indices[-1], as_extents(shape), ("row", "col"))
        return self._given(pattern, _value_array(values, dtype, device, copy), False, len(shape))

    def _from_lines(self, values: Any, indices: Any, indptr: Any, shape: Any, dtype: Any, copy: bool) -> Any:
        device, step = device_for(values, indices, indptr), -1 if self.format == "csc" else 1
        indices, indptr = _index_array(indices, device, copy), _index_array(indptr, device, copy)
        shape = read_shape((indptr.size - 1, _extent(indices))[::step], (2,)) if shape is None else shape
        pattern = Lines.checked(indptr, indices, as_extents(shape[::step]))
        return self._given(pattern, _value_array(values, dtype, device, copy), step < 0, len(shape))

    def _replace(self, place: int, given: Any) -> None:
        arrays = list(self._arrays)
        arrays[place] = on_device(given, self.device)
        self._arrays = arrays[0], arrays[1]

    def resize(self, *shape: Any) -> None:
        """Change the shape in place. Entries outside the new one are dropped."""
        shape = read_shape(shape[0] if len(shape) == 1 else shape, (self.ndim,))
        (rows, columns, data), (height, width) = self._coordinates(), as_extents(shape)
        places = compact((rows < height) & (columns < width))
        result = self._from_coordinates(take(rows, places), take(columns, places), take(data, places), shape)
        result = result.asformat(self.format)
        self._adopt(result._pattern, result._data, result._flipped, self.ndim)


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
