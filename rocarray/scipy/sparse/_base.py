"""What every sparse array and matrix is made of, and its conversions."""

import importlib
import math
import pickle
from types import GenericAlias
from typing import Any, ClassVar, NoReturn, Self, TypeGuard

import numpy

from rocarray import rocm
from rocarray._core.construction import asarray
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.gather import compact
from rocarray._core.runtime.device import Device
from rocarray.scipy.sparse._arguments import as_extents, is_scipys, on_device, read_shape, value_type
from rocarray.scipy.sparse._arranging import Rows, densify, make_canonical, sort
from rocarray.scipy.sparse._kernels import dense, take
from rocarray.scipy.sparse._patterns import INT64, Pairs, Pattern, index_type

PICKLE_VERSION = 1
FORMATS = {"csr": "Compressed Sparse Row", "csc": "Compressed Sparse Column", "coo": "COOrdinate"}
_LACKING_FORMATS = ("bsr", "dia", "dok", "lil")

CLASSES: dict[tuple[str, bool], Any] = {}  # by format, and whether it is an array. The module of the classes fills it.


class sparray:
    """The base of the sparse arrays, for which `*` and `**` work element by element."""

    __class_getitem__: Any = classmethod(GenericAlias)


class _Lacking:
    """A method of SciPy's classes that is not here."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> NoReturn:
        raise AttributeError(f"rocarray's sparse matrices have no {self._name!r}: SciPy's do, and .get() makes one")


class Stored:
    """Values, two index arrays that the user may replace or change, and the pattern that was last found in those.

    A vector is stored as a matrix of one row. The pattern's lines are the rows, or the columns if it is `_flipped`.
    """

    __array_priority__ = 10.1  # an array on the left of an operator leaves the work to this
    maxprint = 50
    format: ClassVar[str]

    _shape: tuple[int, ...]
    _flipped: bool
    _data: ndarray
    _arrays: tuple[ndarray, ndarray]
    _pattern: Pattern

    def _adopt(self, pattern: Pattern, data: ndarray, flipped: bool, ndim: int = 2) -> Self:
        self._pattern, self._arrays, self._data, self._flipped = pattern, pattern.sources, data, flipped
        self._shape = pattern.extents[:: -1 if flipped else 1][2 - ndim :]
        return self

    def _make(self, pattern: Pattern, data: ndarray, flipped: bool, ndim: int | None = None) -> Any:
        """An array if this is one, or else a matrix, in the format that the pattern has."""
        format = "coo" if isinstance(pattern, Pairs) else "csc" if flipped else "csr"
        kind = type(self) if format == self.format else CLASSES[format, isinstance(self, sparray)]
        value_type(data.dtype)
        return kind.__new__(kind)._adopt(pattern, data, flipped, ndim or self.ndim)

    def _from_coordinates(self, rows: ndarray, columns: ndarray, data: ndarray, shape: tuple[int, ...]) -> Any:
        """A COO relative, from coordinates that are in range and that nothing else holds."""
        extents = as_extents(shape)
        dtype = index_type(*extents, data.size, like=[self._pattern.indices])
        return self._make(Pairs(dense(rows, dtype), dense(columns, dtype), extents), data, False, len(shape))

    def _check(self) -> Pattern:
        """Find the pattern in the index arrays."""
        raise NotImplementedError

    def _parts(self) -> tuple[Any, ndarray]:
        """The pattern and its values. All work on a matrix starts here, so that no kernel sees a bad index."""
        pattern, data = self._pattern, self._data
        if not pattern.describes(*self._arrays):
            pattern = self._pattern = self._check()
        if data.shape != self._arrays[1].shape:
            raise ValueError(f"data has the shape {data.shape}, but there are {self._arrays[1].size} indices")
        return pattern, data if data.size == pattern.entries else data[: pattern.entries]

    def _rows(self, by_columns: bool = False, dtype: Any = None) -> Rows:
        """The canonical rows, or columns. They may be this matrix's own arrays."""
        pattern, data = self._parts()
        return make_canonical(pattern, self._flipped != by_columns).of(asarray(data, dtype))

    def _coordinates(self) -> tuple[ndarray, ndarray, ndarray]:
        """The row, column and value of each stored entry. They may be this matrix's own arrays."""
        pattern, data = self._parts()
        first, second = pattern.pairs()
        return (second, first, data) if self._flipped else (first, second, data)

    def _with_data(self, data: ndarray, copy: bool = True) -> Self:
        pattern, _ = self._parts()
        return self._make(pattern.copy() if copy or data.size != self._data.size else pattern, data, self._flipped)

    def _canonical(self) -> Self:
        """The same matrix in the same format, sorted and with no duplicates. It may be this one."""
        pattern, data = self._parts()
        if self.format != "coo":
            return self if pattern.is_canonical else self._make(*self._rows(self._flipped), self._flipped)
        if not self._flipped and pattern.is_canonical:
            return self
        pattern, data = self._rows()
        return self._make(Pairs(*pattern.pairs(), pattern.extents, True), data, False)

    def _relative(self, other: Any) -> Any:
        """Another sparse operand, ours or SciPy's, as one of ours on this device. Anything else gives None."""
        if is_scipys(other):
            with rocm.device(self.device):
                return CLASSES[other.format if other.format in FORMATS else "csr", other.ndim == 1](other)
        if not isinstance(other, Stored):
            return None
        if other.device != self.device:
            raise ValueError(f"a sparse matrix on {self.device} cannot be used with one on {other.device}")
        return other

    @property
    def _extents(self) -> tuple[int, int]:
        return as_extents(self._shape)

    @property
    def data(self) -> ndarray:
        return self._data

    @data.setter
    def data(self, values: Any) -> None:
        values = on_device(values, self.device)
        value_type(values.dtype)
        self._data = values

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def dtype(self) -> numpy.dtype:
        return self._data.dtype

    @property
    def device(self) -> Device:
        return self._pattern.device

    @property
    def nnz(self) -> int:
        """How many entries are stored, with zeros and duplicates."""
        return self._parts()[0].entries

    size = nnz

    @property
    def has_canonical_format(self) -> bool:
        """Whether the entries are sorted and none repeats. This is found out, and setting it has no effect."""
        pattern, _ = self._parts()
        if self.format == "coo" and self._flipped:
            pattern = Pairs(pattern.arrays[1], pattern.arrays[0], self._extents)
        return pattern.is_canonical

    @has_canonical_format.setter
    def has_canonical_format(self, claim: bool) -> None:
        pass

    def sum_duplicates(self) -> None:
        """Sort the entries and add up those that repeat, in place."""
        if (result := self._canonical()) is not self:
            self._adopt(result._pattern, result._data, result._flipped, self.ndim)

    def copy(self) -> Self:
        return self._with_data(self._parts()[1].copy())

    def astype(self, dtype: Any, casting: Any = "unsafe", copy: bool = True) -> Self:
        """Return the matrix in another type, with its duplicates summed after the cast."""
        if value_type(dtype) == self.dtype:
            return self.copy() if copy else self
        return self._with_data(self._parts()[1].astype(value_type(dtype), casting=casting))._canonical()

    def asformat(self, format: str | None, copy: bool = False) -> Any:
        """Return the matrix as "csr", "csc" or "coo"."""
        if format is None or format == self.format:
            return self.copy() if copy else self
        if format in _LACKING_FORMATS:
            raise NotImplementedError(f"rocarray has no {format.upper()} format: use 'csr', 'csc' or 'coo'")
        if format not in FORMATS:
            raise ValueError(f"Format {format} is unknown: the formats are 'csr', 'csc' and 'coo'")
        pattern, data = self._parts()
        if format == "coo":
            lines, indices = pattern.pairs()
            pairs = Pairs(lines, indices.copy() if copy else indices, pattern.extents, pattern.known_canonical)
            return self._make(pairs, data.copy() if copy else data, self._flipped)
        if format == "csc" and self.ndim == 1:
            raise ValueError(f"a sparse array of shape {self.shape} cannot be converted to CSC, which is 2-D")
        arrange = make_canonical if self.format == "coo" else sort
        pattern, values = arrange(pattern, self._flipped != (format == "csc")).of(data)
        return self._make(pattern, values.copy() if values is data else values, format == "csc")

    def tocsr(self, copy: bool = False) -> Any:
        return self.asformat("csr", copy)

    def tocsc(self, copy: bool = False) -> Any:
        return self.asformat("csc", copy)

    def tocoo(self, copy: bool = True) -> Any:
        return self.asformat("coo", copy)

    argmax, argmin, set_shape, tensordot = (_Lacking() for _ in range(4))
    tobsr, todia, todok, tolil = (_Lacking() for _ in range(4))

    def toarray(self, order: str | None = None, out: Any = None) -> ndarray:
        """Return a dense array on the same device. It is in Fortran order for CSC, unless `order` is given."""
        if out is not None and order is not None:
            raise ValueError("toarray: order cannot be given together with out")
        if out is not None and (out.shape != self.shape or out.dtype != self.dtype):
            raise ValueError(f"toarray: out must have the shape {self.shape} and the type {self.dtype}")
        result = densify(self._rows(self._flipped))
        result = (result.T if self._flipped else result).reshape(self.shape)
        if out is None:
            return asarray(result, order=order or ("F" if self.format == "csc" else "C"))
        out[...] = result
        return out

    todense = toarray

    def get(self, stream: Any = None) -> Any:
        """Return a copy on the host, as SciPy's class of the same name."""
        name = f"{self.format}_{'array' if isinstance(self, sparray) else 'matrix'}"
        kind = getattr(importlib.import_module("scipy.sparse"), name)
        data, *indices = (array.get(stream) for array in self._stored())
        return kind((data, tuple(indices)) if self.format == "coo" else (data, *indices), shape=self.shape)

    def _stored(self) -> tuple[ndarray, ...]:
        """The values, and then the index arrays in the order in which the constructor takes them."""
        pattern, data = self._parts()
        if self.format == "coo":
            return data, *self._coordinates()[2 - self.ndim : 2]
        return data, pattern.indices, pattern.starts

    def transpose(self, axes: Any = None, copy: bool = False) -> Any:
        """Return the transpose, which shares the arrays unless `copy` is set. That of CSR is CSC."""
        if axes is not None and not numpy.array_equal(axes, range(self.ndim)[::-1]):
            if self.format == "coo" and isinstance(self, sparray) and numpy.array_equal(axes, (0, 1)):
                return self.copy() if copy else self
            raise ValueError(f"transpose: the axes of a sparse matrix can only be reversed, not put in order {axes}")
        source = self.copy() if copy else self
        return source if self.ndim == 1 else self._make(source._parts()[0], source._data, not self._flipped)

    @property
    def T(self) -> Any:
        return self.transpose()

    def reshape(self, *shape: Any, order: str = "C", copy: bool = False) -> Any:
        """Return the same elements in another shape, as COO."""
        wanted = tuple(numpy.atleast_1d(shape[0] if len(shape) == 1 else shape).tolist())
        size, known = math.prod(self.shape), math.prod(extent for extent in wanted if extent >= 0)
        if sum(extent < 0 for extent in wanted) == 1 and known:
            wanted = tuple(size // known if extent < 0 else extent for extent in wanted)
        wanted = read_shape(wanted, (1, 2) if isinstance(self, sparray) else (2,))
        if math.prod(wanted) != size or (size >= 2**63 and wanted != self.shape):
            raise ValueError(f"cannot reshape a sparse matrix of shape {self.shape} into shape {wanted}")
        if order not in ("C", "F"):
            raise ValueError(f"reshape: order must be 'C' or 'F', not {order!r}")
        if wanted == self.shape:
            return self.copy() if copy else self
        rows, columns, data = self._coordinates()
        height, width = as_extents(wanted)
        if order == "C":
            rows, columns = divmod(rows.astype(INT64) * self._extents[1] + columns, max(width, 1))
        else:
            columns, rows = divmod(columns.astype(INT64) * self._extents[0] + rows, max(height, 1))
        return self._from_coordinates(rows, columns, data.copy() if copy else data, wanted)

    def nonzero(self) -> tuple[ndarray, ...]:
        """Return the coordinates of the stored entries that are not zero."""
        *coordinates, data = (self.tocsr() if self.format == "csc" else self)._coordinates()
        places = compact(data != 0)
        return tuple(take(indices, places) for indices in coordinates[2 - self.ndim :])

    def __bool__(self) -> bool:
        if math.prod(self.shape) != 1:
            raise ValueError("the truth value of a sparse array that has not exactly one element is ambiguous")
        return self.nnz != 0

    def __len__(self) -> int:
        raise TypeError("the length of a sparse array is ambiguous: use nnz or shape[0]")

    def __repr__(self) -> str:
        kind = "array" if isinstance(self, sparray) else "matrix"
        return (
            f"<{FORMATS[self.format]} sparse {kind} of dtype '{self.dtype}'\n"
            f"\twith {self._data.size} stored elements and shape {self.shape}>"
        )

    def __str__(self) -> str:
        arrays, count = self._coordinates()[2 - self.ndim :], self.nnz

        def listing(start: int, stop: int) -> str:
            *coordinates, values = (array[start:stop].get() for array in arrays)
            places = zip(*(indices.tolist() for indices in coordinates), strict=True)
            return "".join(f"\n  {place}\t{value}" for place, value in zip(places, values, strict=True))

        if count <= self.maxprint:
            return f"{self!r}\n  Coords\tValues{listing(0, count)}" if count else repr(self)
        head = self.maxprint // 2
        return f"{self!r}\n  Coords\tValues{listing(0, head)}\n  :\t:{listing(count - self.maxprint + head, count)}"

    def __reduce__(self) -> tuple[Any, ...]:
        extras = {name: value for name, value in vars(self).items() if name not in Stored.__annotations__}
        return _unpickle, (PICKLE_VERSION, type(self), self.shape, *self._stored()), extras or None


def _unpickle(version: int, *fields: Any) -> Stored:
    """Rebuild a pickled matrix. Stored pickles must open for ever: a change of the fields is a new version."""
    if version != PICKLE_VERSION:
        raise pickle.UnpicklingError(
            f"this sparse matrix was pickled in format {version!r}, and this rocarray reads format {PICKLE_VERSION}: "
            "upgrade rocarray"
        )
    kind, shape, data, *indices = fields
    matrix = kind.__new__(kind)  # a subclass's constructor may take other arguments
    arrays = (data, tuple(indices)) if kind.format == "coo" else (data, *indices)
    made = CLASSES[kind.format, issubclass(kind, sparray)](arrays, shape=shape)
    return matrix._adopt(made._pattern, made._data, made._flipped, made.ndim)


_unpickle.__module__ = "rocarray.scipy.sparse"  # the name that pickles hold, so that this module is free to move


def issparse(x: object) -> TypeGuard[Any]:
    """Return whether `x` is one of this module's sparse arrays or matrices."""
    return isinstance(x, Stored)
