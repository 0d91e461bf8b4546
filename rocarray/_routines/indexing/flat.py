"""The object behind `ndarray.flat`."""

import operator
from typing import Any, Self

import numpy

from rocarray._core.conversion import Flattened, as_operand
from rocarray._core.ndarray import ndarray
from rocarray._core.primitives.gather import compact, gather
from rocarray._core.primitives.places import Index
from rocarray._core.primitives.scatter import scatter
from rocarray._core.publishing import Transient
from rocarray._core.strided import positions
from rocarray._routines.indexing.advanced import as_values, coordinates, flat_indices, index_array
from rocarray._routines.indexing.taking import cycled, flat_positions

__all__ = ["flatiter"]


class flatiter(Transient, Flattened):
    """An array's elements in C order, to iterate over, index or assign to. `array.flat` gives one."""

    __module__ = "rocarray"
    __slots__ = ("_next",)

    def __init__(self, array: ndarray, /) -> None:
        self._next = 0

    @property
    def index(self) -> int:
        """The flat position of the next element."""
        return self._next

    @property
    def coords(self) -> tuple[int, ...]:
        """The index of the next element."""
        return self._coordinates(self._next)

    def _coordinates(self, position: int) -> tuple[int, ...]:
        return tuple(coordinates(position, self.base.shape)[: self.base.ndim])

    def copy(self) -> ndarray:
        """Return the elements as a new array with one axis."""
        return self.base.flatten()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> numpy.ndarray:
        return self.base.reshape(-1, copy=False if copy is False else None).__array__(dtype, copy)

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> ndarray:
        if self._next >= len(self):
            raise StopIteration
        self._next += 1
        return self.base[self._coordinates(self._next - 1)]

    def _parse(self, key: Any) -> Any:
        """The index of one element as a tuple, or else a slice or an array."""
        if isinstance(key, tuple):
            if len(key) > 1:
                raise IndexError(
                    f"too many indices for flat iterator: it is 1-dimensional, but {len(key)} were indexed"
                )
            key = key[0] if key else ...
        if key is Ellipsis or isinstance(key, slice):
            return slice(None) if key is Ellipsis else key
        index = index_array(key, self.base.device)
        if index.dtype.kind not in "biu" or (index.dtype == bool and index.shape != (len(self),)):
            raise IndexError("a flat iterator takes an integer, a slice, `...`, integers, or a mask of its own length")
        if index.ndim:
            return index
        if not -len(self) <= (position := operator.index(index)) < len(self):
            raise IndexError(f"index {position} is out of bounds for size {len(self)}")
        return self._coordinates(position % len(self))

    def _indices(self, key: Any) -> list[Index]:
        array = self.base
        if isinstance(key, slice):
            chosen = range(array.size)[key]
            flat = positions(array.device, (len(chosen),), (chosen.step if len(chosen) > 1 else 1,), chosen.start)
            return flat_indices(array, flat.copy())
        if key.dtype == bool:
            return flat_indices(array, compact(as_operand(key, array.device)))
        return flat_positions("flat", array, key)

    def __getitem__(self, key: Any) -> ndarray:
        array, key = self.base, self._parse(key)
        if isinstance(key, tuple):
            return array[key]
        if isinstance(key, slice) and array.flags.c_contiguous:
            return array.reshape(-1)[key].copy()
        return gather(array, self._indices(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        array, key = self.base, self._parse(key)
        if not array.flags.writeable:
            raise ValueError("underlying array is read-only")
        if isinstance(key, tuple):
            array[key] = value
            return
        values = as_values(value, array)
        if values.size == 0:
            return
        if isinstance(key, slice) and (array.flags.c_contiguous or key == slice(None)):
            target = array if key == slice(None) else array.reshape(-1)[key]
            target[...] = cycled(values, target.shape)
        else:
            indices = self._indices(key)
            scatter(array, indices, cycled(values, indices[0].values.shape))

    def __eq__(self, other: object) -> Any:
        return self.copy() == other

    def __ne__(self, other: object) -> Any:
        return self.copy() != other

    def __lt__(self, other: Any) -> ndarray:
        return self.copy() < other

    def __le__(self, other: Any) -> ndarray:
        return self.copy() <= other

    def __gt__(self, other: Any) -> ndarray:
        return self.copy() > other

    def __ge__(self, other: Any) -> ndarray:
        return self.copy() >= other
