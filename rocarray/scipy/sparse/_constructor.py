"""The constructor that all formats share, and the arguments that it takes."""

import operator
from typing import Any

import numpy

from rocarray._core.construction import asarray, zeros
from rocarray._core.ndarray import ndarray
from rocarray._core.operands import device_for
from rocarray._core.primitives.gather import compact
from rocarray._core.runtime.device import Device, current_device
from rocarray._core.storage import is_exported
from rocarray.scipy.sparse._arguments import (
    as_extents,
    is_integer,
    is_scipys,
    on_device,
    read_shape,
    value_type,
)
from rocarray.scipy.sparse._base import CLASSES, FORMATS, Stored, sparray
from rocarray.scipy.sparse._indexing import Indexing
from rocarray.scipy.sparse._kernels import dense, take
from rocarray.scipy.sparse._patterns import Lines, Pairs, Pattern, index_type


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
